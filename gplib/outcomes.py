"""The distribution of a new y under each likelihood: the integral of (14.10)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gplib._numerics import quadrature
from gplib._types import Value, Vector
from gplib.prediction import Prediction


class ClassPrediction(Prediction):
    """A y that is 0 or 1. Its `mean` is the probability of 1."""

    @classmethod
    def of(cls, f: Prediction) -> Self:
        """Equation (14.10): the logistic function, averaged over f."""
        p = quadrature.mean_of_logistic(f.mean, f.std)
        return cls(p, p * (1 - p))

    def _cdf(self, y: Vector) -> Vector:
        return np.select([y < 0, y < 1], [0.0, 1 - self.mean], 1.0)

    def _quantile(self, level: float) -> Vector:
        return np.where(1 - self.mean >= level, 0.0, 1.0)


@dataclass(frozen=True, eq=False)
class BinomialPrediction(Prediction):
    """The successes in some `trials`, whose log odds are `f`."""

    f: Prediction
    trials: Vector

    @classmethod
    def of(cls, f: Prediction, n: Vector) -> Self:
        """The trials share one f, so any two of them have a covariance."""
        p = quadrature.mean_of_logistic(f.mean, f.std)
        covariance = quadrature.variance_of_logistic(f.mean, f.std)
        return cls(n * p, n * p * (1 - p) + n * (n - 1) * covariance, f, n)

    def _cdf(self, y: Vector) -> Vector:
        return quadrature.binomial_cdf(y, self.f, self.trials)

    def _quantile(self, level: float) -> Vector:
        return quadrature.binomial_quantile(level, self.f, self.trials)


@dataclass(frozen=True, eq=False)
class GammaPrediction(Prediction):
    """exp(`f`), times a Gamma variable of mean 1 and variance `dispersion`."""

    f: Prediction
    dispersion: Vector

    @classmethod
    def of(cls, f: Prediction, dispersion: Vector, log_ceiling: Value = np.inf) -> Self:
        first, second = (quadrature.log_share_kept(f, log_ceiling, k) for k in (1, 2))
        with np.errstate(over="ignore"):
            mean = np.exp(f.mean + f.variance / 2 + first)
            relative = np.expm1(f.variance + second - 2 * first + np.log1p(dispersion))
            return cls(mean, mean**2 * relative, f, dispersion)

    def _cdf(self, y: Vector) -> Vector:
        return quadrature.gamma_cdf(y, self.f, self.dispersion)

    def _quantile(self, level: float) -> Vector:
        return quadrature.gamma_quantile(level, self.f, self.dispersion)


class CountPrediction(GammaPrediction):
    """A count at the rate exp(`f`), times a Gamma variable of variance `dispersion`."""

    @classmethod
    def of(cls, f: Prediction, dispersion: Vector, log_ceiling: Value = np.inf) -> Self:
        """With no dispersion or ceiling, these are the moments of equation (14.13)."""
        rate = super().of(f, dispersion, log_ceiling)
        return cls(rate.mean, rate.mean + rate.variance, f, dispersion)

    def _cdf(self, y: Vector) -> Vector:
        return quadrature.count_cdf(y, self.f, self.dispersion)

    def _quantile(self, level: float) -> Vector:
        return quadrature.count_quantile(level, self.f, self.dispersion)


@dataclass(frozen=True, eq=False)
class StudentPrediction(Prediction):
    """A Gaussian `f` plus Student's t. The variance is infinite if `nu` is up to 2."""

    f: Prediction
    scale: Vector
    nu: float

    @classmethod
    def of(cls, f: Prediction, squared_scale: Vector, nu: float) -> Self:
        """The variance of t is ν / (ν − 2) times its squared scale."""
        noise = squared_scale * nu / (nu - 2) if nu > 2 else np.inf
        return cls(f.mean, f.variance + noise, f, np.sqrt(squared_scale), nu)

    def _cdf(self, y: Vector) -> Vector:
        return quadrature.student_cdf(y, self.f, self.scale, self.nu)

    def _quantile(self, level: float) -> Vector:
        return quadrature.student_quantile(level, self.f, self.scale, self.nu)
