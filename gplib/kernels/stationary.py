"""Kernels that depend on x − x′ alone."""

from abc import abstractmethod
from dataclasses import KW_ONLY

import numpy as np
from scipy.spatial.distance import cdist

from gplib._inputs import checks
from gplib._numerics import derivatives, linalg
from gplib._types import Matrix, Slopes, Vector
from gplib.kernels._roles import (
    Amplitude,
    Distance,
    PerInput,
    Period,
    Positive,
    Ratio,
    Unstated,
)
from gplib.kernels.algebra import FixedShape
from gplib.kernels.base import Kernel


class Stationary(Kernel):
    """A kernel with the same variance everywhere, and one or more length-scales."""

    lengthscale: Distance = 1.0
    variance: Amplitude = 1.0

    def check_inputs(self, X: Matrix, name: str) -> None:
        checks.one_or_each(self.lengthscale, "lengthscale", X.shape[1], "column")


class Radial(Stationary):
    """variance × profile(r²), where r² is the scaled distance of equation (9.9)."""

    @abstractmethod
    def profile(self, r2: Matrix) -> Matrix:
        """The correlation at squared scaled distance r²."""

    @abstractmethod
    def decay(self, r2: Matrix) -> Matrix | float:
        """−2 times the derivative of log profile with respect to r²."""

    def squared_distances(self, X: Matrix, X2: Matrix) -> Matrix:
        """r² = Σⱼ (xⱼ − x′ⱼ)² / ℓⱼ², equation (9.9)."""
        return linalg.squared_distances(X, X2, _per_input(self.lengthscale, X))

    def covariance(self, X: Matrix, X2: Matrix) -> Matrix:
        return self.variance * self.profile(self.squared_distances(X, X2))

    def diagonal(self, X: Matrix) -> Vector:
        return np.full(len(X), self.variance)

    def gradient(self, X: Matrix, X2: Matrix, A: Matrix) -> Slopes:
        """As in (8.8), ∂K/∂(log ℓⱼ) is K ∘ decay ∘ (xⱼ − x′ⱼ)² / ℓⱼ²."""
        r2 = self.squared_distances(X, X2)
        W = self.profile(r2)
        W *= A
        by_variance = self.variance * W.sum()
        W *= self.decay(r2)
        if np.size(scale := np.ravel(self.lengthscale)) == 1:
            sums = np.ravel(np.vdot(W, r2))
        else:
            sums = linalg.weighted_squares(W, X, X2, scale).sum(axis=0)
        return self.named_slopes(lengthscale=self.variance * sums, variance=by_variance)


class RBF(Radial):
    """k = variance × exp(−r²/2), equation (7.5). Draws are infinitely smooth.

    Examples
    --------
    >>> RBF(lengthscale=2.0)([0, 2]).round(3)
    array([[1.   , 0.607],
           [0.607, 1.   ]])
    """

    def profile(self, r2: Matrix) -> Matrix:
        exponent = -0.5 * r2
        return np.exp(exponent, out=exponent)

    def decay(self, r2: Matrix) -> float:
        return 1.0


class Matern(Radial):
    """k = variance × p(s) exp(−s) with s = √(2ν) r, equation (7.6).

    For `nu` = 0.5, 1.5 and 2.5, p(s) is 1, 1 + s and 1 + s + s²/3, and draws have
    no, one and two derivatives. The limit `nu=np.inf` is the RBF.
    """

    _: KW_ONLY
    nu: float = Unstated(2.5)
    settings = ("nu",)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.nu not in (0.5, 1.5, 2.5, np.inf):
            raise ValueError(f"nu is {self.nu!r}. Choose 0.5, 1.5, 2.5 or np.inf.")

    def profile(self, r2: Matrix) -> Matrix:
        if self.nu == np.inf:
            return np.exp(-0.5 * r2)
        s: Matrix = np.sqrt(2 * self.nu * r2)
        K: Matrix = np.exp(-s)
        if self.nu > 0.5:
            K *= 1 + s if self.nu == 1.5 else 5 / 3 * r2 + s + 1
        return K

    def decay(self, r2: Matrix) -> Matrix | float:
        if self.nu == np.inf:
            return 1.0
        s: Matrix = np.sqrt(2 * self.nu * r2)
        if self.nu == 0.5:  # infinite at s = 0, where it only ever multiplies s²
            return np.divide(1.0, s, out=np.zeros_like(s), where=s > 1e-8)
        return 3 / (1 + s) if self.nu == 1.5 else 5 * (1 + s) / (3 + s * (3 + s))


class RationalQuadratic(Radial):
    """k = variance × (1 + r²/2α)^(−α), equation (7.9): RBFs of many length-scales."""

    _: KW_ONLY
    alpha: Positive = 1.0

    def profile(self, r2: Matrix) -> Matrix:
        return np.exp(-self.alpha * np.log1p(r2 / (2 * self.alpha)))

    def decay(self, r2: Matrix) -> Matrix:
        return 1 / (1 + r2 / (2 * self.alpha))

    def gradient(self, X: Matrix, X2: Matrix, A: Matrix) -> Slopes:
        r2 = self.squared_distances(X, X2)
        u = r2 / (2 * self.alpha)
        change = self.alpha * self.profile(r2) * (u / (1 + u) - np.log1p(u))
        by_alpha = self.named_slopes(alpha=self.variance * np.vdot(A, change))
        return super().gradient(X, X2, A) | by_alpha


class Periodic(Stationary):
    """k = variance × exp(−2 Σⱼ sin²(π (xⱼ − x′ⱼ) / Tⱼ) / ℓⱼ²), equation (7.8).

    `period`, T, is in the units of x, and may be given per input. `lengthscale` has no
    units: it sets how much happens within one period.
    """

    lengthscale: Ratio = 1.0
    _: KW_ONLY
    period: Period = 1.0

    def covariance(self, X: Matrix, X2: Matrix) -> Matrix:
        return self.variance * self._correlation(X, X2)

    def diagonal(self, X: Matrix) -> Vector:
        return np.full(len(X), self.variance)

    def gradient(self, X: Matrix, X2: Matrix, A: Matrix) -> Slopes:
        W = self.variance * A * self._correlation(X, X2)
        others = derivatives.of_waves(W, X, X2, *self._by_input(X))
        return self.named_slopes(variance=W.sum(), **others)

    def check_inputs(self, X: Matrix, name: str) -> None:
        super().check_inputs(X, name)
        checks.one_or_each(self.period, "period", X.shape[1], "column")

    def _correlation(self, X: Matrix, X2: Matrix) -> Matrix:
        exponent = np.zeros((len(X), len(X2)))
        for x, x2, T, lengthscale in zip(X.T, X2.T, *self._by_input(X), strict=True):
            exponent -= linalg.wave(x, x2, T) ** 2 * (2 / lengthscale**2)
        return np.exp(exponent, out=exponent)

    def _by_input(self, X: Matrix) -> tuple[Vector, Vector]:
        return _per_input(self.period, X), _per_input(self.lengthscale, X)


class White(FixedShape):
    """k = variance where x = x′ and 0 elsewhere, equation (7.2).

    This is part of f, so two observations at one input share their value of it. For
    measurement error use the `noise_variance` of a `GP`.
    """

    def shape(self, X: Matrix, X2: Matrix) -> Matrix:
        return np.where(cdist(X, X2, "chebyshev") == 0, 1.0, 0.0)


def _per_input(value: PerInput, X: Matrix) -> Vector:
    return np.full(X.shape[1], value, dtype=np.float64)
