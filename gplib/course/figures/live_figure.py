"""A live figure: a drawing function, its controls, and its description."""

import inspect
import io
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeAlias

import matplotlib.style
from PIL import Image

from gplib.course import style
from gplib.course.figures.controls import Control
from gplib.course.figures.panels import Panel

State: TypeAlias = tuple[int, ...]  # the position of each control


class LiveFigure:
    """Draws any state of the controls, for a kernel and for the website alike."""

    def __init__(
        self,
        draw: Callable[..., object],
        controls: Mapping[str, Control],
        alt: str | Sequence[str],
    ) -> None:
        self.draw, self.controls, self.name = draw, dict(controls), draw.__name__
        parameters = inspect.signature(draw).parameters
        for name, control in controls.items():
            if not isinstance(control, Control):
                raise TypeError(f"{name} is {control!r}. Give a Slider or a Choice.")
            if name not in parameters:
                raise ValueError(
                    f"{self.name} has no parameter for the control {name}."
                )
        axes_names = [
            name
            for name, parameter in parameters.items()
            if name not in controls and parameter.default is parameter.empty
        ]
        self.alts = [alt] if isinstance(alt, str) else list(alt)
        if len(self.alts) != len(axes_names) or not all(self.alts):
            raise ValueError(
                f"{self.name} takes the axes {axes_names}, which are its "
                "parameters without a control. Give one alt text for each."
            )
        self.labels = [
            c.label or name.replace("_", " ") for name, c in controls.items()
        ]
        self.panels = {name: Panel() for name in axes_names}
        self.start: State = tuple(control.start for control in controls.values())

    def states(self) -> Iterator[State]:
        """Every state, with the last control changing fastest."""
        return itertools.product(
            *(range(len(c.values)) for c in self.controls.values())
        )

    def describe(self, state: State) -> str:
        """The state in words, for an error message."""
        positions = zip(self.controls.items(), state, strict=True)
        settings = ", ".join(f"{name}={c.texts[i]}" for (name, c), i in positions)
        return f"{self.name}({settings})"

    @contextmanager
    def drawn(self, state: State) -> Iterator[tuple[list[Panel], str]]:
        """The panels and the caption at `state`. Render them inside the block."""
        positions = zip(self.controls.items(), state, strict=True)
        values = {name: control.values[i] for (name, control), i in positions}
        with matplotlib.style.context(style.RC):
            axes = {name: panel.new_axes() for name, panel in self.panels.items()}
            try:
                result = self.draw(**axes, **values)
                for panel in self.panels.values():
                    panel.add_legend()
                caption = result if isinstance(result, str) else ""
                yield list(self.panels.values()), caption
            except Exception as error:
                error.add_note(f"While drawing {self.describe(state)}")
                raise

    def pngs(self, state: State) -> tuple[list[bytes], str]:
        """A PNG of each panel, and the caption."""
        with self.drawn(state) as (panels, caption):
            return [_png(panel) for panel in panels], caption


def _png(panel: Panel) -> bytes:
    panel.canvas.draw()  # type: ignore[no-untyped-call]
    size, pixels = panel.canvas.get_width_height(), panel.canvas.buffer_rgba()  # type: ignore[no-untyped-call]
    buffer = io.BytesIO()
    picture = Image.frombuffer("RGBA", size, pixels).convert("RGB")
    picture.save(buffer, format="png", compress_level=1)  # speed matters more than size
    return buffer.getvalue()
