"""The changes that `find_kernel` tries. Each gives a few starts for one candidate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Self, TypeAlias

import numpy as np

from gplib._numerics.frequencies import frequencies, multiples
from gplib._numerics.search.problem import Problem
from gplib._numerics.search.starts import likely_periods
from gplib._types import Vector
from gplib.automatic.noise import learn_shape
from gplib.automatic.terms import (
    SEASONS,
    TERMS,
    Growth,
    periods_of,
    terms_of,
    with_term,
)
from gplib.evidence.periods import power
from gplib.gp import GP, Posterior
from gplib.kernels import Kernel, Matern, Periodic

Change: TypeAlias = Callable[[Posterior], list[GP]]

TREND_SPANS = 4  # the trend's length-scale: it is nearly a line, but it may bend


@dataclass(frozen=True, eq=False)
class Changes:
    """For inputs that cover `span`, and seasons with one of the frequencies `grid`.

    `step` is the gap between the inputs, or NaN if they are not evenly spaced. `rows`
    are those that weigh the candidates.
    """

    span: float
    grid: Vector
    step: float
    rows: Problem

    @classmethod
    def along(cls, rows: Problem) -> Self:
        x, y = rows.X[:, 0], rows.y
        gaps = np.diff(np.unique(x))
        usual = gaps[np.abs(gaps / np.median(gaps) - 1) < 0.11]  # February is one
        step = usual.mean() if 2 * len(usual) > len(gaps) else np.nan
        return cls(float(np.ptp(x)), frequencies(x, y), float(step), rows)

    def is_whole(self, period: float) -> bool:
        """Whether it is a whole number of steps, and so is not to be learned."""
        return bool(abs(period / self.step - np.round(period / self.step)) < 1e-9)

    def in_order(self) -> list[Change]:
        """Broad features come first, so that fine ones are not blamed for them."""
        return [
            self.add_trend,
            self.add_rough,
            self.add_season,
            self.add_quick_season,
            *_for_each_season(self.round),
            *_for_each_season(self.grow, self.drift),
            partial(self.grow, "rough"),
            self.add_smooth,
            self.add_season,
            self.recur,
            self.recur_loosely,
            *_for_each_season(self.lengthen, self.shorten),
            *(partial(self.drop, name) for name in TERMS),
            self.vary_noise if self.rows.error_bars is None else self.switch_jitter,
        ]

    def add_trend(self, best: Posterior) -> list[GP]:
        trend = Matern(TREND_SPANS * self.span, nu=2.5, name="trend")
        return _added(best, [trend], sizes=(10, 300))

    def add_rough(self, best: Posterior) -> list[GP]:
        rough = [Matern(s * self.span, nu=0.5, name="rough") for s in (0.03, 0.3)]
        return _added(best, rough, sizes=(0.5, 3))

    def add_smooth(self, best: Posterior) -> list[GP]:
        smooth = [Matern(s * self.span, nu=2.5, name="smooth") for s in (0.05, 0.3)]
        return _added(best, smooth, sizes=(1, 100))

    def add_season(self, best: Posterior, longest: float = np.inf) -> list[GP]:
        unused = [name for name in SEASONS if name not in terms_of(best.prior)]
        periods = likely_periods(best, best.X[:, 0], self.grid) if unused else []
        # A wave that only beats against a known season is a change in that season.
        known = np.outer(range(1, 7), [1 / T for T in periods_of(best.prior).values()])
        periods = [T for T in periods if np.all(abs(1 / T - known) > 1.5 / self.span)]
        seasons = [
            Periodic(detail, period=T, name=unused[0])
            for T in periods
            for detail in self._details(T)
            if longest > T
        ]
        return _added(best, seasons, sizes=(0.5, 10))

    def add_quick_season(self, best: Posterior) -> list[GP]:
        """A second one, before a drift can imitate it. A slow one may be mere trend."""
        return self.add_season(best, self.span / 6) if periods_of(best.prior) else []

    def recur(self, best: Posterior) -> list[GP]:
        """A smooth or rough term may be imitating a season, and so be hiding it."""
        if terms_of(best.prior).keys().isdisjoint(["smooth", "rough"]):
            return []
        bare = with_term(with_term(best.prior, "smooth", None), "rough", None)
        bare = replace(bare, noise_variance=_error(best))
        return self.add_season(bare.condition(best.X, best.y))

    def recur_loosely(self, best: Posterior) -> list[GP]:
        """Or a season that drifts, whose power is spread thinly over its harmonics."""
        terms = terms_of(best.prior)
        if "season" in terms or "rough" not in terms or not len(self.grid):
            return []
        heights, harmonics = power(best, best.X[:, 0], self.grid), np.arange(1, 5)
        waves = np.outer(self.grid, harmonics)
        totals = np.interp(waves, self.grid, heights, right=1).sum(axis=1)
        drift = Matern(self.span / 2, nu=0.5, name="season_drift")
        bare = with_term(with_term(best.prior, "smooth", None), "rough", None)
        seasons = (
            Periodic(0.7, best.y.var(), period=1 / self.grid[j], name="season")
            for j in np.argsort(totals)[-30:]
        )
        return [with_term(bare, "season", season * drift) for season in seasons]

    def round(self, name: str, best: Posterior) -> list[GP]:
        """Calendars make periods of exactly 7 days, or 12 months."""
        period = periods_of(best.prior).get(name, np.nan)
        slip = self.span * self.step / period**2  # in cycles, if it is one step out
        if self.is_whole(period) or not slip > 0.25:
            return []
        whole = np.round(period / self.step) * self.step
        return [best.prior.with_hyperparameters({f"{name}.period": whole})]

    def grow(self, name: str, best: Posterior) -> list[GP]:
        middle = float(np.median(best.X))
        return _times(best, name, [Growth(0.0, middle, name=f"{name}_growth")])

    def drift(self, name: str, best: Posterior) -> list[GP]:
        memories = self.span * np.array([0.3, 2, 10])
        drifts = [Matern(memory, nu=0.5, name=f"{name}_drift") for memory in memories]
        return _times(best, name, drifts)

    def lengthen(self, name: str, best: Posterior) -> list[GP]:
        """What was taken for a season may be one harmonic of it."""
        period = periods_of(best.prior).get(name, np.inf)
        return self._retuned(name, best, multiples(period, self.grid))

    def shorten(self, name: str, best: Posterior) -> list[GP]:
        """Or it may be several cycles."""
        period = periods_of(best.prior).get(name, 0.0)
        parts = [period / k for k in (2, 3) if period and k / period <= self.grid[-1]]
        return self._retuned(name, best, parts)

    def drop(self, name: str, best: Posterior) -> list[GP]:
        """Later terms may have left an earlier one with nothing to explain."""
        terms = terms_of(best.prior)
        if name not in terms or len(terms) == 1:
            return []
        without = with_term(best.prior, name, None)
        models = [without, replace(without, noise_variance=_error(best))]
        if name in SEASONS and periods_of(without):  # another season may take it on
            finer = [{f"{other}.lengthscale": 0.5} for other in periods_of(without)]
            return models + [without.with_hyperparameters(each) for each in finer]
        enough = best.log_marginal_likelihood - np.log(len(best.y))
        return [
            m for m in map(self.allowed, models) if self.rows.log_evidence(m) > enough
        ]

    def vary_noise(self, best: Posterior) -> list[GP]:
        if best.prior.noise_shape or "noise_variance" not in self.rows.free:
            return []
        rows, guess = Problem(best.prior, best.X, best.y, ()), best.leave_one_out()
        squares = (best.y - guess.mean) ** 2 / guess.variance
        shape = learn_shape(rows, best.prior, (best.alpha, guess.mean, squares))
        return [replace(best.prior, noise_shape=shape)] if shape else []

    def switch_jitter(self, best: Posterior) -> list[GP]:
        """Error bars may be all of the noise, or they may not."""
        jitter = 0.0 if best.prior.noise_variance else _error(best) / 3
        return [replace(best.prior, noise_variance=jitter)]

    def allowed(self, model: GP) -> GP:
        """The model, with the noise of the search if that is not to be learned."""
        if "noise_variance" in self.rows.free:
            return model
        return replace(model, noise_variance=self.rows.prior.noise_variance)

    def _retuned(self, name: str, best: Posterior, periods: list[float]) -> list[GP]:
        changes = [
            {f"{name}.period": T, f"{name}.lengthscale": detail}
            for T in periods
            for detail in self._details(T)
        ]
        return [best.prior.with_hyperparameters(change) for change in changes]

    def _details(self, period: float) -> tuple[float, float]:
        """Length-scales for a season as jagged as the gaps allow, and a plain one."""
        return max(0.4, float(1 / (period * self.grid[-1]))), 2.0


def _for_each_season(*changes: Callable[[str, Posterior], list[GP]]) -> list[Change]:
    return [partial(change, name) for name in SEASONS for change in changes]


def _error(best: Posterior) -> float:
    """The usual variance of an observation, given those before it."""
    return float(np.median(best.cholesky.diagonal()) ** 2)


def _added(
    best: Posterior, terms: Sequence[Kernel], sizes: tuple[float, ...]
) -> list[GP]:
    """A new term, sized by the errors so far."""
    models, error = [], _error(best)
    for term, size in product(terms, sizes):
        if (name := str(term.name)) not in terms_of(best.prior):
            sized = term.with_hyperparameters({f"{name}.variance": size * error})
            models.append(with_term(best.prior, name, sized))
    # Each also with less noise, or less roughness, which the new term may replace.
    return models + [
        model.with_hyperparameters({name: model.hyperparameters[name] / factor})
        for model in models
        for name, factor in (("noise_variance", 10), ("rough.variance", 30))
        if name in model.hyperparameters
    ]


def _times(best: Posterior, name: str, factors: Sequence[Kernel]) -> list[GP]:
    term, members = terms_of(best.prior).get(name), best.prior.kernel.named_kernels
    new = [factor for factor in factors if factor.name not in members]
    return [with_term(best.prior, name, term * factor) for factor in new if term]
