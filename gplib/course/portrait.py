"""The picture that `posterior.plot()` draws."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from matplotlib import dates, get_backend
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gplib._fitted.inputs import Input, importances, inputs_of
from gplib._fitted.summary import best_of
from gplib._inputs import checks
from gplib._inputs.data import Encoded
from gplib._inputs.dates import Dates
from gplib._numerics.rows import some_rows, spreads
from gplib._types import Indices, Matrix, Vector
from gplib.averaging import AveragedPosterior
from gplib.course import plots, style
from gplib.prediction import Prediction

MOST_PANELS, MOST_LABELS, MOST_DOTS = 12, 20, 2000
CURVE_POINTS, MAP_SIDE = 150, 60
INTERVALS = {"f": "95% credible interval", "y": "95% prediction interval"}

Bands = dict[Literal["f", "y"], list[Vector]]


class ShownOnce(Figure):
    """A notebook would show it as a cell's result, and again as an open figure."""

    def _repr_html_(self) -> Any:
        import matplotlib.pyplot as plt

        if "inline" in get_backend():
            plt.close(self)
        return None


def draw(
    posterior: Any,
    prior: Any,
    along: Hashable,
    row: int | None,
    ax: Axes | None,
    transform: Callable[[Vector], Vector] | None,
) -> Figure:
    if not (transform is None or callable(transform)):
        raise TypeError(f"transform is {transform!r}. Give a function, such as np.exp.")
    if not len(posterior.y):
        raise ValueError("The posterior has no data, so there is no range to draw.")
    if row is not None and checks.as_count(row, "row") >= len(posterior.y):
        raise ValueError(f"row is {row}. Give one from 0 to {len(posterior.y) - 1}.")
    if isinstance(posterior, AveragedPosterior):  # the eye cannot tell more from these
        posterior = replace(posterior, models=posterior.models[::5])
    portrait, inputs = (
        Portrait(posterior, prior, transform, row),
        inputs_of(posterior.data),
    )
    if along is not None:
        places = posterior.data.columns_of(along)
        inputs = [each for each in inputs if each.places == places]
    if ax is not None:
        if len(inputs) > 1:
            raise ValueError("One ax holds one panel. Say which column, with along=.")
        portrait.panel(ax, inputs[0])
        _make_room(ax)
        return ax.get_figure()  # type: ignore[return-value]
    values = (np.unique(each.numbers(portrait.X)) for each in inputs if not each.labels)
    if len(inputs) == 2 and sum(len(each) > 3 for each in values) == 2:
        figure, panels = _new_figure(2, (4.6, 3.7))
        portrait.maps(panels, *inputs)
        return figure
    title = "" if len(inputs) == 1 == len(inputs_of(posterior.data)) else portrait.title
    if len(inputs) > MOST_PANELS:
        importance = importances(best_of(posterior))
        title = f"The {MOST_PANELS} most important of {len(inputs)} columns. {title}"
        inputs = sorted(inputs, key=lambda each: -importance[each.key])[:MOST_PANELS]
    figure, panels = _new_figure(len(inputs), (3.2, 2.5) if inputs[1:] else (6.4, 3.6))
    for panel, each in zip(panels, inputs, strict=True):
        portrait.panel(panel, each)
        if panel is not panels[0]:
            panel.sharey(panels[0])
        if not panel.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            panel.set_ylabel("")
            panel.tick_params(labelleft=False)
    panels[0].autoscale(axis="y")
    pairs = (
        pair
        for each in panels
        for pair in zip(*each.get_legend_handles_labels(), strict=True)
    )
    keys = {label: handle for handle, label in pairs}
    options: Any = {"loc": "outside upper center", "frameon": False, "title": title}
    figure.legend(
        keys.values(),
        keys,
        ncols=4 if len(inputs) in (3, *range(5, 13)) else 2,
        **options,
    )
    return figure


def _new_figure(count: int, size: tuple[float, float]) -> tuple[Figure, list[Axes]]:
    import matplotlib.pyplot as plt

    across = 2 if count == 4 else min(count, 3)
    down = -(-count // across)
    inches = size[0] * across, size[1] * down + 0.6
    figure = plt.figure(figsize=inches, layout="constrained", FigureClass=ShownOnce)
    return figure, [figure.add_subplot(down, across, j + 1) for j in range(count)]


@dataclass(frozen=True, eq=False)
class Portrait:
    posterior: Any
    prior: Any
    transform: Callable[[Vector], Vector] | None
    given_row: int | None

    @cached_property
    def rows(self) -> Indices:
        return some_rows(self.posterior.X, MOST_DOTS)

    @cached_property
    def X(self) -> Matrix:
        return np.asarray(self.posterior.X[self.rows])

    @cached_property
    def link(self) -> Any:
        """The likelihood, if f is not on the scale of y."""
        likelihood = getattr(self.posterior, "likelihood", None)
        return likelihood if likelihood and not likelihood.is_additive else None

    @cached_property
    def y(self) -> Vector:
        """For each unit of any exposure, or each trial."""
        known = self.posterior.data.known
        return np.asarray(
            (self.posterior.y / (1 if known is None else known))[self.rows]
        )

    @cached_property
    def residuals(self) -> Vector:
        return self.y - self.mean_at(self.X)

    @cached_property
    def row(self) -> int:
        """A real row, since the medians themselves may be far from any data."""
        if self.given_row is not None:
            return self.given_row
        scale = np.where(scale := spreads(self.X), scale, 1)
        distances = np.abs(self.X - np.median(self.X, axis=0)) / scale
        return int(self.rows[distances.sum(axis=1).argmin()])

    @property
    def title(self) -> str:
        return f"Other columns are held as in row {self.row}."

    @property
    def y_label(self) -> str:
        data = self.posterior.data
        name = "y" if data.target is None else str(data.target)
        if data.classes:
            return f"probability that {name} is {data.classes[1]}"
        if data.encoder.aside:
            column, position = data.encoder.aside
            return f"{name} / {column or f'column {position}'}"
        return name

    def mean_at(self, X: Matrix) -> Vector:
        return np.asarray(self.posterior.mean_at(Encoded(X)))

    def shown(self, f: Vector) -> Vector:
        """Values of f on the scale of y."""
        if self.link:
            noise = 0 * f + np.mean(self.prior.noise_variance)
            f = self.link.predict(Prediction(f, 0 * f), noise).mean
        return self.transformed(f)

    def transformed(self, y: Vector) -> Vector:
        return np.asarray(self.transform(y) if self.transform else y)

    def panel(self, ax: Axes, along: Input) -> None:
        x, is_alone = along.numbers(self.X), len(along.places) == self.X.shape[1]
        grid = np.linspace(*self._limits(along), CURVE_POINTS)
        if along.labels:
            values, counts = np.unique(x, return_counts=True)
            grid = np.sort(values[np.argsort(-counts, stable=True)[:MOST_LABELS]])
        elif is_alone:  # so that no detail falls between its points
            grid = np.union1d(grid, x)
        new = Encoded(along.set_to(grid, self.posterior.X[self.row]))
        f = self.posterior.predict_f(new)
        middle, bands = self.shown(f.mean), self._bands(new, f)
        if along.labels:
            _marks(ax, along, grid, middle, bands)
        else:
            name = "median" if self.link or self.transform else "mean"
            at, label = along.decoded(grid), f"posterior {name}"
            ax.plot(at, middle, color=style.POSTERIOR, label=label, zorder=3)
            for of, (low, high) in bands.items():
                plots.band(ax, at, low, high, of, label=INTERVALS[of])
            _name_dates(ax.xaxis, along)
        if is_alone or self.link:
            self._dots(ax, along, grid, self.y, "data")
        else:
            on_slice = np.interp(x, grid, f.mean)
            self._dots(ax, along, grid, on_slice + self.residuals, "partial residuals")
        ax.set_xlabel(
            "x" if is_alone and along.key == 0 else str(along), parse_math=False
        )
        ax.set_ylabel(self.y_label, parse_math=False)

    def _bands(self, new: Encoded, f: Prediction) -> Bands:
        bands: Bands = {"f": [*map(self.shown, f.interval(0.95))]}
        # New rows' error bars and exposures are unknown, and a class has no interval.
        data, has_error_bars = self.posterior.data, np.ndim(self.prior.noise_variance)
        if not (data.classes or data.encoder.aside or has_error_bars):
            ends = self.posterior.predict_y(new).interval(0.95)
            bands["y"] = [*map(self.transformed, ends)]
        return bands

    def _dots(self, ax: Axes, along: Input, grid: Vector, y: Vector, name: str) -> None:
        x = along.decoded(along.numbers(self.X))
        if along.labels:  # in a strip beside each mark
            beside = np.random.default_rng(0).uniform(0.12, 0.4, len(x))
            x = np.where(np.isin(x, grid), np.searchsorted(grid, x) + beside, np.nan)
        size = float(np.clip(80 / np.sqrt(len(x)), 2, 8 if name == "data" else 5))
        look: Any = {"color": style.DATA, "zorder": 2}
        ax.plot(x, self.transformed(y), ".", ms=size, mew=0, label=name, **look)
        if np.ndim(errors := self.prior.noise_variance):
            sd = np.sqrt(np.maximum(errors[self.rows] - self.prior.jitter_variance, 0))
            low, high = self.transformed(y - sd), self.transformed(y + sd)
            ax.vlines(x, low, high, lw=0.5, alpha=0.6, **look)

    def maps(self, panels: list[Axes], across: Input, up: Input) -> None:
        xs, ys = (np.linspace(*self._limits(each), MAP_SIDE) for each in (across, up))
        grid = up.set_to(
            np.repeat(ys, MAP_SIDE),
            across.set_to(np.tile(xs, MAP_SIDE), self.posterior.X[self.row]),
        )
        f = self.posterior.predict_f(Encoded(grid))
        is_plain = not (self.link or self.transform)
        sd = (
            f.std
            if is_plain
            else (self.shown(f.mean + f.std) - self.shown(f.mean - f.std)) / 2
        )
        layers = [
            ("mean" if is_plain else "median", self.shown(f.mean), "viridis"),
            ("sd", sd, "Oranges"),
        ]
        for ax, (name, values, colours) in zip(panels, layers, strict=True):
            corners = across.decoded(xs), up.decoded(ys)
            mesh = ax.pcolormesh(
                *corners, values.reshape(MAP_SIDE, -1), cmap=colours, rasterized=True
            )
            ax.figure.colorbar(mesh, ax=ax)
            ax.set_title(f"{self.y_label}: {name}", parse_math=False, size="medium")
            places = (each.decoded(each.numbers(self.X)) for each in (across, up))
            if len(self.posterior.y) <= MOST_DOTS:  # some of many would hide the map
                ax.plot(
                    *places,
                    ".",
                    ms=5 if len(self.X) <= 300 else 2,
                    c=style.DATA,
                    mec="white",
                    mew=0.3,
                )
            for axis, each in ((ax.xaxis, across), (ax.yaxis, up)):
                axis.set_label_text(str(each), parse_math=False)
                _name_dates(axis, each)

    def _limits(self, along: Input) -> tuple[float, float]:
        x = along.numbers(self.posterior.X)
        margin = 0.0 if np.ptp(x) else max(abs(x[0]) / 10, 0.5)
        return x.min() - margin, x.max() + margin


def _make_room(ax: Axes) -> None:
    """In a figure with fixed margins, long numbers would push the label out of view."""
    figure, box, extent = ax.figure, ax.get_position(), ax.yaxis.get_tightbbox()
    if extent and (hidden := -extent.x0 / figure.bbox.width) > 0:
        ax.set_position((box.x0 + hidden, box.y0, box.width - hidden, box.height))


def _marks(ax: Axes, along: Input, grid: Vector, middle: Vector, bands: Bands) -> None:
    """For each label, a mark with its intervals, in the colours of the bands."""
    places = np.arange(len(grid))
    for of, (low, high) in reversed(bands.items()):
        colour = plots.tint(style.POSTERIOR if of == "f" else style.NOISE)
        ax.vlines(places, low, high, color=colour, lw=8, label=INTERVALS[of])
    ax.plot(places, middle, "_", ms=10, mew=2, color=style.POSTERIOR)
    ticks = [plots.short_name((*along.labels, "another")[int(j)]) for j in grid]
    angle, side = (
        (40, "right") if sum(map(len, ticks)) + len(ticks) > 26 else (0, "center")
    )
    ax.set_xticks(places, ticks, parse_math=False, rotation=angle, ha=side)
    ax.set_xlim(-0.4, len(grid) - 0.4)


def _name_dates(axis: Any, along: Input) -> None:
    if isinstance(along.code, Dates):
        zone = None if along.code.by_calendar else along.code.zone
        untyped: Any = dates
        axis.set_major_locator(ticks := untyped.AutoDateLocator(zone, 3, 6))
        axis.set_major_formatter(untyped.ConciseDateFormatter(ticks, zone))
