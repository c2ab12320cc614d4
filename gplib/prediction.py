"""What every posterior shares: it predicts f, and y follows by adding the noise."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri

from gplib._inputs import checks
from gplib._numerics import quadrature
from gplib._types import ArrayLike, Vector


@dataclass(frozen=True, eq=False)
class Prediction:
    """A Gaussian at each of m points, without the correlations between them."""

    mean: Vector
    variance: Vector

    @property
    def std(self) -> Vector:
        """The standard deviation at each point."""
        return np.sqrt(self.variance)

    def interval(self, probability: float = 0.95) -> tuple[Vector, Vector]:
        """The ends of the central interval at each point, with this probability.

        For a class or a count it holds at least that much.
        """
        tail = (1 - checks.as_probability(probability)) / 2
        return self._quantile(tail), self._quantile(1 - tail)

    def cdf(self, y: ArrayLike) -> Vector:
        """The probability at each point of a value of `y` or less.

        `y` is one number, or one for each point. The chance of passing it is 1 − cdf.

        Examples
        --------
        >>> Prediction(np.array([0.0, 2.0]), np.ones(2)).cdf(2).round(3)
        array([0.977, 0.5  ])
        """
        return self._cdf(checks.at_each_point(y, self.mean))

    def _cdf(self, y: Vector) -> Vector:
        return quadrature.normal_cdf(y, self.mean, self.std)[()]

    def _quantile(self, level: float) -> Vector:
        return np.asarray(self.mean + ndtri(level) * self.std)[()]


class Predictor(ABC):
    """A posterior. It supplies `predict_f`, and its `prior` the noise variance."""

    prior: Any

    @abstractmethod
    def predict_f(self, X_new: ArrayLike) -> Prediction:
        """The mean and variance of the function at each new input."""

    def predict_y(
        self, X_new: ArrayLike, noise_variance: ArrayLike | None = None
    ) -> Prediction:
        """A new observation: f plus noise, equations (2.9) and (6.11).

        Pass the new points' `noise_variance` if the model was given one for each row.
        Any jitter that `fit` learned is added to it. Under a likelihood, that takes the
        place of the noise, as in equation (14.10).
        """
        f, known = self.predict_f(X_new), self.prior.noise_variance
        noise = checks.noise_at_new_rows(noise_variance, known, len(f.mean))
        return self._observed(X_new, f, noise, is_given=noise_variance is not None)

    def _observed(
        self, X_new: ArrayLike, f: Prediction, noise: Vector, is_given: bool
    ) -> Prediction:
        return Prediction(f.mean, f.variance + noise)
