"""What a solver does, and the exact one, with the gradient of its evidence (chapter 8).

A solver does Gaussian regression. Any likelihood can use any solver, since all that it
asks for is a regression on targets and noise variances of its own making.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from gplib._numerics import linalg, safety
from gplib._types import Indices, Matrix, Slopes, Vector
from gplib.gp import GP, BasePosterior, Posterior, Solution, regress
from gplib.prediction import Prediction


class Solver(ABC):
    """Regressions under one prior, on one set of checked inputs.

    Its methods answer for the latest, which had the targets `y` and this `noise`, and
    which gave `solution` and `alpha` = K_y⁻¹ (y − m).
    """

    y: Vector
    noise: Vector
    solution: Any
    alpha: Vector
    posterior: type[BasePosterior]
    accuracy = 1e-7  # a change in f below which to regress again would be idle

    def __init__(self, prior: GP, X: Matrix) -> None:
        self.prior, self.X, self.mean = prior, X, prior.checked_mean(X)
        self.prior_noise = prior.checked_noise(X)

    @abstractmethod
    def regress(self, y: Vector, noise: Vector | None = None) -> Any:
        """With these noise variances, or else with the prior's."""

    def take(self, y: Vector, noise: Vector | None) -> None:
        if noise is None:
            noise = self.prior_noise = self.prior.checked_noise(self.X, y)
        self.y, self.noise = y, noise

    @property
    def learned_noise(self) -> Vector:
        return self.prior.learned_part(self.prior_noise)

    @property
    def log_evidence(self) -> float:
        return float(self.solution.log_evidence)

    @property
    def complexity(self) -> float:
        """The part of that which does not depend on y."""
        return float(self.solution.complexity)

    @property
    def expected(self) -> Vector:
        """The mean of f at each row, before the regression that takes it in."""
        return self.mean

    @property
    @abstractmethod
    def precision(self) -> Vector:
        """The diagonal of K_y⁻¹."""

    def fitted(self) -> Vector:
        """The posterior mean of f at each row."""
        return self.y - self.noise * self.alpha

    def leverages(self) -> Vector:
        """The posterior variance of f at each row, over that row's noise variance."""
        return np.maximum(1 - self.noise * self.precision, 0.0)

    def left_out(self) -> Vector:
        """The mean of f at each row, given only the others: equation (10.4)."""
        return self.y - self.alpha / self.precision

    def beliefs(self) -> Prediction:
        """The posterior of f at each row."""
        return self.solution.predict(self.prior.kernel, self.X, self.mean)  # type: ignore[no-any-return]

    @abstractmethod
    def times_inverse(self, v: Vector) -> Vector:
        """K_y⁻¹ v."""

    @abstractmethod
    def slopes(self, v: Vector) -> Slopes:
        """The gradient of the log evidence, plus uᵀ (∂K) α + uᵀ ∂m for u = K_y⁻¹ v.

        Laplace's method needs those terms. The slope by `learned_noise` is right
        without them, and if the noise is the prior's.
        """

    def pieces(self) -> Iterator[tuple[Indices, int, Solution]]:
        """Any exact regressions within, with their rows and the first that counts."""
        return iter(())


class Dense(Solver):
    """Exact regression, in the memory of one n × n matrix, or two if it is repeated.

    All the methods but `fitted` use up the solution's Cholesky factor.
    """

    solution: Solution
    posterior = Posterior

    def regress(self, y: Vector, noise: Vector | None = None) -> Solution:
        vars(self).pop("inverse", None)
        self.take(y, noise)
        if noise is None:
            self.solution = self.prior.solve(self.X, y)
        else:
            with safety.explained_by(safety.INVALID):
                K_y = linalg.plus_diagonal(self.K, noise)
                self.solution = regress(K_y, self.X, y, self.mean, np.inf)
        self.alpha = self.solution.alpha
        return self.solution

    @cached_property
    def K(self) -> Matrix:
        return safety.with_room_to_round(self.prior.kernel.checked_covariance, self.X)

    @cached_property
    def inverse(self) -> Matrix:
        """K_y⁻¹, on and above the diagonal."""
        return linalg.inverse(self.solution.cholesky, overwrite=True)

    def fitted(self) -> Vector:
        if "K" in vars(self):  # the short cut would lose the digits of a huge noise
            return self.mean + self.K @ self.alpha
        return super().fitted()

    def pieces(self) -> Iterator[tuple[Indices, int, Solution]]:
        yield np.arange(len(self.y)), 0, self.solution

    @property
    def precision(self) -> Vector:
        return self.inverse.diagonal()

    def times_inverse(self, v: Vector) -> Vector:
        return self.inverse @ v + v @ self.inverse - self.inverse.diagonal() * v

    def slopes(self, v: Vector) -> Slopes:
        """Equation (8.7): each is the sum of G ∘ ∂K_y, with G = ½ (ααᵀ − K_y⁻¹)."""
        u = self.times_inverse(v) if v.any() else v
        alpha, inverse, kernel = self.alpha, self.inverse, self.prior.kernel
        left, right = np.array([alpha + u, alpha]).T, np.array([alpha, u])

        def G(i: slice, j: slice) -> Matrix:
            outer: Matrix = left[i] @ right[:, j]  # ααᵀ + uαᵀ + αuᵀ
            return 0.5 * (outer - inverse[i, j])

        by_kernel = linalg.contract(kernel.full_gradient, self.X, G)
        # By equation (8.8), ∂K_y is σ²I for the noise.
        by_noise = float(self.learned_noise @ (alpha**2 - inverse.diagonal())) / 2
        return self.prior.named_slopes(self.X, by_kernel, by_noise, left[:, 0])
