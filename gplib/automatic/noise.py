"""A noise that varies: with the prediction, with an input, or by category.

Under the right noise, every squared leave-one-out z averages 1. So the logarithm of the
noise variance is learned by a Gamma regression of those squares.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from gplib._numerics import linalg
from gplib._numerics.nearest import Nearest
from gplib._numerics.search.problem import Problem
from gplib._types import Matrix, Three, Vector
from gplib.gp import GP
from gplib.kernels import Kernel
from gplib.solvers import Dense

DECISIVE = 2.0  # nats: a wider search also finds more accidents
PRIOR_SDS = np.array([0.3, 1, 3])  # of a curve's weights: from slight to a hundredfold


@dataclass(frozen=True, eq=False)
class Curves:
    """Broken lines along one column, a row of `heights` each. They end level."""

    column: int
    knots: Vector
    heights: Matrix

    @classmethod
    def basis(cls, column: int, knots: Vector) -> Self:
        """A line in the column's values, and ever weaker cosines of their rank."""
        k = np.arange(1, min(len(knots), 7))[:, None]
        waves = np.cos(np.pi * k * np.linspace(0, 1, len(knots))) / k
        line = (knots - knots.mean()) / knots.std()
        return cls(column, knots, np.vstack([line, waves]))

    def __call__(self, X: Matrix) -> Matrix:
        x = X[:, self.column]
        return np.array([np.interp(x, self.knots, line) for line in self.heights])


@dataclass(frozen=True, eq=False)
class Earlier:
    """The posterior mean of an earlier fit."""

    prior: GP
    X: Matrix
    alpha: Vector

    def __call__(self, X: Matrix) -> Vector:
        def shift(rows: Matrix) -> Vector:
            return linalg.whole(self.prior.kernel.covariance, rows, self.X) @ self.alpha

        return self.prior.checked_mean(X) + linalg.in_blocks(shift, X, len(self.X))


@dataclass(frozen=True, eq=False)
class EarlierNearby:
    """The average of an earlier fit's predictions at the three nearest rows."""

    kernel: Kernel
    X: Matrix
    fitted: Vector

    @cached_property
    def nearest(self) -> Nearest:
        return Nearest(self.kernel, self.X, 3)

    def __call__(self, X: Matrix) -> Vector:
        return np.asarray(self.fitted[self.nearest.by_distance(X, 3)[0]].mean(axis=1))


@dataclass(eq=False)
class NoiseShape:
    """Each row's noise variance over the typical one. Its log is a sum of `curves`.

    Attributes
    ----------
    earlier
        An earlier fit's prediction, which is one more column, the last.
    level
        The average of that sum over the rows that it was learned from.
    freedom
        The effective number of its parameters.
    outliers
        Observations, as (x, y), each with a multiple of its own.
    """

    causes: list[str] = field(default_factory=list)
    curves: list[Curves] = field(default_factory=list)
    earlier: Callable[[Matrix], Vector] | None = None
    level: float = 0.0
    freedom: float = 0.0
    outliers: dict[tuple[float, float], float] = field(default_factory=dict)
    _last: tuple[Matrix | None, Vector] = field(default=(None, np.ones(0)), init=False)

    def __call__(self, X: Matrix, y: Vector | None = None) -> Vector:
        known, shape = self._last
        if X is not known:  # a climb asks again at every step
            columns = np.column_stack([X, self.earlier(X)]) if self.earlier else X
            logs = sum((each(columns)[0] for each in self.curves), np.zeros(len(X)))
            self._last = X, (shape := np.exp(logs - self.level))
        for (x, value), multiple in self.outliers.items():
            shape = np.where((X[:, 0] == x) & (y == value), multiple, shape)
        return shape

    def __repr__(self) -> str:
        return f"varying with {' and '.join(self.causes)}" if self.causes else ""


def learn_shape(problem: Problem, model: GP, residuals: Three) -> NoiseShape | None:
    """The shape that a `Fit`'s residuals call for, in place of its model's own."""
    alpha, left_out, squares = residuals
    squares = squares * model.checked_noise(problem.X)
    if not squares.any():
        return None
    earlier: Callable[[Matrix], Vector] = Earlier(model, problem.X, alpha)
    if problem.solver is not Dense:  # that sum would be slow, and its α is not exact
        earlier = EarlierNearby(model.kernel, problem.X, left_out)
        # Nor may a narrow peak of f, with its large errors, have a noise of its own.
        left_out = np.clip(mean := earlier(problem.X), *np.quantile(mean, [0.01, 0.99]))
        z2 = residuals[2]
        squares = np.minimum(z2, np.quantile(z2, 0.99)) * model.checked_noise(problem.X)
    columns = np.column_stack([problem.X, left_out])
    deciles = np.quantile(columns, np.linspace(0, 1, 11), axis=0, method="nearest")
    bases: dict[int, list[Curves]] = {}  # a label's columns are one cause
    for j, cause in enumerate([*problem.origin, -1]):
        if len(knots := np.unique(deciles[:, j])) > 1:
            bases.setdefault(cause, []).append(Curves.basis(j, knots))
    raw = {c: np.vstack([each(columns) for each in bases[c]]).T for c in bases}
    weights, freedom = _select({c: F - F.mean(axis=0) for c, F in raw.items()}, squares)
    shape = NoiseShape(freedom=freedom)
    for cause, w in weights.items():
        shape.causes.append(_name(problem, bases[cause][0].column))
        shape.level += float(np.mean(raw[cause] @ w))
        for basis in bases[cause]:
            own, w = np.split(w, [len(basis.heights)])
            shape.curves.append(
                Curves(basis.column, basis.knots, own[None] @ basis.heights)
            )
    shape.earlier = earlier if -1 in weights else None
    return shape if weights else None


def _select(
    features: dict[int, Matrix], squares: Vector
) -> tuple[dict[int, Vector], float]:
    """Add the likeliest cause while one is decisive. It gives their weights."""
    spectra = {c: np.linalg.svd(Phi, False)[:2] for c, Phi in features.items()}
    sds, w, freedom, z2 = dict[int, float](), np.empty(0), 0.0, squares / squares.mean()
    while spectra:
        # z² has a variance of 2, or more if the tails are heavy. Then it says less.
        dispersion = max(float(z2.var()), 2.0)
        gains = {c: _gains(*spectra[c], z2 - 1, dispersion) for c in spectra}
        # The luckiest of many inputs gains something. The prediction has no rivals.
        luck = np.log(max(len(features) - 1, 1))
        net = {c: gain.max() - luck * (c >= 0) for c, gain in gains.items()}
        if net[best := max(net, key=net.__getitem__)] < DECISIVE:
            break
        sds[best] = PRIOR_SDS[gains[best].argmax()]
        del spectra[best]
        Phi = np.hstack([sd * features[cause] for cause, sd in sds.items()])
        w, z2, freedom = _gamma_regression(Phi, squares, dispersion)
    parts = np.split(w, np.cumsum([features[c].shape[1] for c in sds], dtype=int))
    return {c: sds[c] * own for c, own in zip(sds, parts, strict=False)}, freedom


def _gains(U: Matrix, singular: Vector, r: Vector, dispersion: float) -> Vector:
    """The log evidence for a linear model of r, over none, under each prior sd."""
    ratio = np.outer(PRIOR_SDS, singular) ** 2 / dispersion
    fit = ratio / (1 + ratio) @ (U.T @ r) ** 2 / dispersion
    return np.asarray((fit - np.log1p(ratio).sum(axis=1)) / 2)


def _gamma_regression(
    Phi: Matrix, squares: Vector, dispersion: float
) -> tuple[Vector, Vector, float]:
    """Weights with a standard normal prior, the z² that they leave, and their number.

    With a log link, Fisher's information is the same at every step.
    """
    w, gram = np.zeros(Phi.shape[1]), Phi.T @ Phi
    inverse = np.linalg.inv(gram + dispersion * np.eye(len(w)))
    for _ in range(30):
        z2 = squares / np.exp(Phi @ w)
        z2 /= z2.mean()
        step = inverse @ (Phi.T @ (z2 - 1) - dispersion * w)
        w += step / (1 + (size := np.abs(Phi @ step).max()))  # or it may overshoot
        if size < 1e-4:
            break
    return w, z2, float(np.vdot(inverse, gram))


def _name(problem: Problem, j: int) -> str:
    if j == problem.X.shape[1]:
        return "the prediction"
    column = (problem.columns or range(j + 1))[j]
    return f"column {getattr(column, 'column', column)!r}"
