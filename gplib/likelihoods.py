"""How y depends on f when it is a class, a count, or prone to outliers (chapter 14).

A likelihood takes the place of the Gaussian noise, as in equation (14.1). Those here
are log-concave, and use Laplace's method. `StudentT` has a method of its own.
"""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
from scipy.special import betaln, expit, gammaln, log_expit

from gplib import outcomes
from gplib._inputs import kinds
from gplib._types import Three, Value, Vector
from gplib.laplace import LogConcave
from gplib.prediction import Prediction
from gplib.reweighting import StudentT

__all__ = ["Bernoulli", "Binomial", "Gamma", "LogConcave", "Poisson", "StudentT"]


@dataclass(frozen=True, repr=False)
class Bernoulli(kinds.TwoClasses, LogConcave):
    """Two classes: the second has probability 1 / (1 + exp(−f)), equation (14.2).

    y may hold booleans, 0 and 1, or any two labels. The second is the one that sorts
    last, such as True, 1 or "yes".

    Examples
    --------
    >>> from gplib import fit
    >>> hours, passed = np.arange(8), ["no", "no", "no", "yes"] + ["no"] + 3 * ["yes"]
    >>> posterior = fit(hours, passed, likelihood=Bernoulli())
    >>> posterior.classes, posterior.predict_y([0, 3.5, 7]).mean.round(1)
    (('no', 'yes'), array([0.2, 0.5, 0.8]))
    """

    def log_density(self, y: Vector, f: Vector, noise_variance: Value = 0.0) -> Vector:
        return np.asarray(log_expit((2 * y - 1) * f))

    def derivatives(self, y: Vector, f: Vector, noise_variance: Value) -> Three:
        p, q = expit(f), expit(-f)  # q is 1 − p, with its digits kept when p is near 1
        return y * q - (1 - y) * p, p * q, q - p

    def predict(self, f: Prediction, noise_variance: Vector) -> Prediction:
        return outcomes.ClassPrediction.of(f)


@dataclass(frozen=True, repr=False)
class Binomial(kinds.Successes, LogConcave):
    """Successes in n trials, each with probability 1 / (1 + exp(−f)): equation (14.20).

    The trials must be independent. If rows scatter more than that allows, `summary`
    says that f follows the scatter, or that the intervals are too narrow.

    Parameters
    ----------
    trials
        The name or position of the column of X that holds each row's n. No kernel
        sees it. `predict_y` needs it for the new rows too, and `predict_f` does not.
    """

    trials: Hashable

    def log_density(self, y: Vector, f: Vector, noise_variance: Value = 0.0) -> Vector:
        n = self.known
        ways = -betaln(y + 1, n - y + 1) - np.log(n + 1)
        return np.asarray(ways + y * log_expit(f) + (n - y) * log_expit(-f))

    def derivatives(self, y: Vector, f: Vector, noise_variance: Value) -> Three:
        n, p, q = self.known, expit(f), expit(-f)
        return y * q - (n - y) * p, n * p * q, q - p

    def predict(self, f: Prediction, noise_variance: Vector) -> Prediction:
        return outcomes.BinomialPrediction.of(f, self.known + 0 * f.mean)


@dataclass(frozen=True, repr=False)
class Poisson(kinds.Counts, LogConcave):
    """Counts, at the rate λ = exp(f), equation (14.12).

    Real counts often vary more than a Poisson's do. If the GP has a noise variance σ²,
    each row's rate is multiplied by a Gamma variable of mean 1 and variance σ². That
    gives the negative binomial, whose variance is λ + σ²λ². `fit` learns σ².

    Where f is very uncertain, the mean of exp(f) is made by rates that nobody believes
    in. So in the mean and variance that `fit` predicts, no rate counts for more than
    ten times the largest seen, or than ten times its own median.

    Parameters
    ----------
    exposure
        The name or position of a column of X, such as a population or a duration, by
        which the rate is multiplied: equation (14.19). No kernel sees it. `predict_y`
        needs it for the new rows too, and `predict_f` does not.
    """

    exposure: Hashable = None

    def log_density(self, y: Vector, f: Vector, noise_variance: Value = 0.0) -> Vector:
        f = f + np.log(self.known)
        if not np.any(noise_variance):
            return np.asarray(y * f - np.exp(f) - gammaln(y + 1))
        shape = 1 / np.maximum(noise_variance, 1e-30)
        ways, odds = -betaln(shape, y + 1) - np.log(shape + y), f - np.log(shape)
        return np.asarray(ways + y * log_expit(odds) + shape * log_expit(-odds))

    def derivatives(self, y: Vector, f: Vector, noise_variance: Value) -> Three:
        rate = self.known * np.exp(f)
        share = 1 / (1 + noise_variance * rate)  # Poisson's share of the variance
        W = rate * share * share * (1 + noise_variance * y)
        return (y - rate) * share, W, 2 * share - 1

    def predict(self, f: Prediction, noise_variance: Vector) -> Prediction:
        log_mean = Prediction(f.mean + np.log(self.known), f.variance)
        ceiling = self.log_ceiling(f.mean)
        return outcomes.CountPrediction.of(log_mean, noise_variance, ceiling)


@dataclass(frozen=True, repr=False)
class Gamma(kinds.Amounts, LogConcave):
    """Positive and skewed amounts, whose mean is exp(f): equation (14.21).

    The GP's noise variance is the squared ratio of y's sd to its mean, and `fit` learns
    it. Where f is very uncertain, the predicted mean is capped as for `Poisson`.
    """

    def log_density(self, y: Vector, f: Vector, noise_variance: Value = 1.0) -> Vector:
        shape, log_ratio = 1 / noise_variance, np.log(y) - f
        constant = shape * np.log(shape) - gammaln(shape) - np.log(y)
        return np.asarray(constant + shape * (log_ratio - np.exp(log_ratio)))

    def derivatives(self, y: Vector, f: Vector, noise_variance: Value) -> Three:
        W = y * np.exp(-f) / noise_variance
        return W - 1 / noise_variance, W, -np.ones_like(W)

    def predict(self, f: Prediction, noise_variance: Vector) -> Prediction:
        return outcomes.GammaPrediction.of(f, noise_variance, self.log_ceiling(f.mean))

    def least_variance(self, y: Vector) -> float:
        return 0.0
