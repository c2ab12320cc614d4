"""Sums and products of kernels, and of kernels and numbers."""

from abc import abstractmethod
from collections.abc import Hashable
from functools import reduce
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np

from gplib._types import Matrix, Slopes, Vector
from gplib.kernels._roles import Amplitude
from gplib.kernels._tree import flattened
from gplib.kernels.base import Kernel


class FixedShape(Kernel):
    """A kernel whose only hyperparameter is its variance."""

    variance: Amplitude = 1.0

    @abstractmethod
    def shape(self, X: Matrix, X2: Matrix) -> Matrix:
        """The covariances when the variance is 1."""

    def covariance(self, X: Matrix, X2: Matrix) -> Matrix:
        return self.variance * self.shape(X, X2)

    def gradient(self, X: Matrix, X2: Matrix, A: Matrix) -> Slopes:
        return self.named_slopes(variance=self.variance * np.vdot(A, self.shape(X, X2)))


class Constant(FixedShape):
    """k = variance, equation (7.3): every draw is a horizontal line."""

    def shape(self, X: Matrix, X2: Matrix) -> Matrix:
        return np.ones((len(X), len(X2)))

    def diagonal(self, X: Matrix) -> Vector:
        return np.full(len(X), self.variance)


class Combination(Kernel):
    """Kernels joined by one operation, entry by entry."""

    parts: tuple[Kernel, ...]
    is_glue = True
    operation: ClassVar[np.ufunc]

    @classmethod
    def of(cls, *operands: Any) -> Self:
        """Join kernels into one flat combination. A number stands for a `Constant`."""
        kernels = (Constant(float(k)) if isinstance(k, Real) else k for k in operands)
        return cls(flattened(kernels, cls))

    def covariance(self, X: Matrix, X2: Matrix) -> Matrix:
        return reduce(self.operation, (k.checked_covariance(X, X2) for k in self.parts))

    def diagonal(self, X: Matrix) -> Vector:
        return reduce(self.operation, (part.diagonal(X) for part in self.parts))

    def inner_inputs(self, X: Matrix) -> list[Matrix]:
        return [X] * len(self.parts)


class Sum(Combination):
    """k₁ + k₂: the kernel of the sum of independent functions, equation (7.10)."""

    operation = np.add

    def gradient(self, X: Matrix, X2: Matrix, A: Matrix) -> Slopes:
        slopes = (slope for k in self.parts for slope in k.full_gradient(X, X2, A))
        return dict(zip(self.named_roles, slopes, strict=True))

    @property
    def summands(self) -> tuple[Kernel, ...]:
        return self.parts

    def on(self, *columns: Hashable) -> Kernel:
        return Sum.of(*(part.on(*columns) for part in self.parts))  # keeps its terms

    def __repr__(self) -> str:
        return " + ".join(map(repr, self.parts))


class Product(Combination):
    """k₁ k₂: inputs are alike when both kernels say so, equation (7.11)."""

    operation = np.multiply

    def gradient(self, X: Matrix, X2: Matrix, A: Matrix) -> Slopes:
        slopes, factors = [], [part.covariance(X, X2) for part in self.parts]
        for i, part in enumerate(self.parts):
            # The product rule: the other factors only reweight A.
            others = factors[:i] + factors[i + 1 :]
            slopes += part.full_gradient(X, X2, reduce(np.multiply, others, A))
        return dict(zip(self.named_roles, slopes, strict=True))

    def __repr__(self) -> str:
        return " * ".join(f"({k})" if k.summands[1:] else f"{k}" for k in self.parts)
