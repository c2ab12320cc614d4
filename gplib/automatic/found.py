"""What `find_kernel` returns: an average over the kernels that score about alike."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from textwrap import shorten
from typing import Self

import numpy as np

from gplib import neighbours
from gplib._inputs.data import Data
from gplib._inputs.labels import Ranks
from gplib._printing import noise, show, solver
from gplib._types import ArrayLike, Matrix, Value, Vector
from gplib.automatic.candidates import Candidate
from gplib.automatic.noise import NoiseShape
from gplib.automatic.terms import SEASONS, describe, periods_of, terms_of
from gplib.averaging import Mixture
from gplib.gaussian import Gaussian
from gplib.gp import GP, BasePosterior, Posterior, Solution
from gplib.kernels import Constant, Sum
from gplib.prediction import Prediction
from gplib.solvers import Dense, Solver

Outliers = dict[tuple[float, float], float]


@dataclass(frozen=True, eq=False, repr=False)
class FoundPosterior(Posterior):
    """What `find_kernel` returns. Its predictions are an average over `members`.

    Its `prior`, its evidence and `leave_one_out` are those of the best alone.

    Attributes
    ----------
    candidates
        All that the search weighed, in order.
    members
        The posterior under the best kernel, and under any that came close to it.
    """

    candidates: tuple[Candidate, ...]
    members: tuple[BasePosterior, ...]
    _solver: Callable[[GP, Matrix], Solver]
    _models: tuple[GP, ...]
    _error_bars: Value | None
    _outliers: Outliers

    @classmethod
    def of(
        cls,
        models: Sequence[GP],
        candidates: Sequence[Candidate],
        data: Data,
        error_bars: Value | None,
        outliers: Outliers,
        kind: Callable[[GP, Matrix], Solver],
    ) -> Self:
        members = tuple(
            _conditioned(m, data, error_bars, outliers, kind) for m in models
        )
        best, origin = members[0], (kind, tuple(models), error_bars, outliers)
        return cls(best.prior, data, best.solution, tuple(candidates), members, *origin)

    @cached_property
    def log_marginal_likelihood(self) -> float:
        """The log evidence of the best kernel. On many rows, it is by neighbours."""
        return self._best.log_marginal_likelihood

    def leave_one_out(self) -> Prediction:
        return self._best.leave_one_out()

    @cached_property
    def _best(self) -> Posterior | neighbours.NeighbourPosterior:
        if isinstance(best := self.members[0], Posterior):
            return best
        return neighbours.condition(self.prior, self.X, self.y)

    @cached_property
    def _on_every_row(self) -> Solution:
        """`cholesky` and `alpha` are exact, or else are refused."""
        if self._solver is Dense:
            return super()._on_every_row
        return self.prior.condition(self.X, self.y)._on_every_row

    @property
    def _stated(self) -> GP:
        return self._models[0].with_error_bars(self._error_bars)

    @property
    def periods(self) -> dict[str, float]:
        """The period of each season, in the units of X, or in days for dates."""
        return periods_of(self.prior)

    @property
    def outliers(self) -> list[int]:
        """The positions of rows so wild that they count for next to nothing."""
        pairs, wild = zip(self.X[:, 0], self.y, strict=True), self._outliers
        return [row for row, pair in enumerate(pairs) if pair in wild]

    def mean_at(self, X_new: ArrayLike) -> Vector:
        return np.asarray(np.mean([p.mean_at(X_new) for p in self.members], axis=0))

    def predict_f(self, X_new: ArrayLike) -> Prediction:
        return _averaged([p.predict_f(X_new) for p in self.members])

    def predict_y(
        self, X_new: ArrayLike, noise_variance: ArrayLike | None = None
    ) -> Prediction:
        return _averaged([p.predict_y(X_new, noise_variance) for p in self.members])

    def slope(self, X_new: ArrayLike, along: Hashable = None) -> Prediction:
        """The average over those members that have a slope, if the best is one."""
        parts = [self.members[0].slope(X_new, along)]
        for member in self.members[1:]:
            with suppress(ValueError):
                parts.append(member.slope(X_new, along))
        return _averaged(parts)

    def average(self, X_new: ArrayLike, weights: ArrayLike | None = None) -> Prediction:
        return _averaged([p.average(X_new, weights) for p in self.members])

    def joint(self, X_new: ArrayLike) -> Gaussian:
        """The Gaussian with the mean and covariance of the average."""
        mean = self.mean_at(X_new)
        each = (p.joint(X_new) for p in self.members)
        total = sum(f.covariance + np.outer(f.mean - mean, f.mean - mean) for f in each)
        return Gaussian.unchecked(mean, np.asarray(total) / len(self.members))

    def components(self, X_new: ArrayLike) -> dict[str, Prediction]:
        """The terms of the best kernel, each averaged over the members.

        Another member's extra term counts with the first of its kind, season or not.
        """
        X, own = self.data.new_inputs(X_new, self.prior.kernel), [*terms_of(self.prior)]

        def home(name: str) -> str:
            return min(
                own, key=lambda k: (k != name, (k in SEASONS) != (name in SEASONS))
            )

        def part(p: BasePosterior, name: str) -> Prediction:
            terms = [term for k, term in terms_of(p.prior).items() if home(k) == name]
            return p.solution.predict(Sum.of(*terms or [Constant(0.0)]), X)

        return {k: _averaged([part(p, k) for p in self.members]) for k in own}

    def under(self, candidate: Candidate) -> BasePosterior:
        """The posterior that one candidate gives, on the same data."""
        known = self.data, self._error_bars, self._outliers, self._solver
        return _conditioned(candidate.model, *known)

    def __repr__(self) -> str:
        words = " + ".join(describe(self.prior, unit_of(self.data)).values())
        count = len(self.members)
        wild = ", ".join(f"row {i} ({self.y[i]:g})" for i in self.outliers)
        rows = {
            **terms_of(self.prior),
            "noise": noise(self._stated),
            "mean": show(self.prior.mean),
            "log evidence": f"{self.log_marginal_likelihood:.1f} (n={len(self.y)})",
            "outliers": shorten(wild, 200, placeholder=" and more"),
            "solver": solver(self.solution),
            "predicts by": f"an average of the best {count}" if count > 1 else "",
        }
        lines = [f"  {name:13}{value}" for name, value in rows.items() if value]
        title = f"Posterior under the best of {len(self.candidates)} kernels: {words}"
        return "\n".join([title, *lines])


def with_outliers(model: GP, outliers: Outliers) -> GP:
    """The model in which each of these (x, y) has this multiple of the noise."""
    if not outliers:
        return model
    shape = model.noise_shape or NoiseShape()
    return replace(model, noise_shape=replace(shape, outliers=outliers))  # type: ignore[type-var]


def _conditioned(
    model: GP,
    data: Data,
    error_bars: Value | None,
    outliers: Outliers,
    kind: Callable[[GP, Matrix], Solver],
) -> BasePosterior:
    prior = with_outliers(model, outliers).with_error_bars(error_bars)
    if np.ndim(noise := prior.noise_variance):  # then its shape would be ignored
        multiples = NoiseShape(outliers=outliers)(data.X, data.y)
        noise = np.where(multiples > 1, multiples * np.mean(noise), noise)
        prior = replace(prior, noise_variance=noise)
    solver = kind(replace(prior, noise_variance=data.once(noise)), data.distinct[0])
    return solver.posterior(prior, data, solver.regress(data.distinct[1]))


def unit_of(data: Data) -> str:
    """A lone column is encoded only if it holds dates, durations or ranks."""
    codes = data.encoder.codes or {}
    return " days" if codes and Ranks not in map(type, codes.values()) else ""


def _averaged(parts: list[Prediction]) -> Prediction:
    """The Gaussian with the mean and variance of their mixture."""
    mixture = Mixture.of(parts)
    return Prediction(mixture.mean, mixture.variance)
