"""Averaging over hyperparameters by MCMC, in place of choosing one set (chapter 8)."""

from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from gplib import _printing
from gplib._inputs.data import Data, observed
from gplib._numerics import quadrature, threads
from gplib._numerics.search import chains
from gplib._numerics.search.problem import Problem
from gplib._posteriors import Fitted
from gplib._types import ArrayLike, Matrix, Seed, Vector
from gplib.evidence import LogNormal
from gplib.gp import GP, Posterior
from gplib.prediction import Prediction

N_MODELS = 200  # successive draws are so alike that more would add little


@dataclass(frozen=True, eq=False)
class Mixture(Prediction):
    """The average of several Gaussian predictions, one in each row of the matrices."""

    means: Matrix = field(repr=False)
    variances: Matrix = field(repr=False)

    @classmethod
    def of(cls, parts: list[Prediction]) -> "Mixture":
        """Equation (8.12): their mean variance, plus the variance of their means."""
        means = np.array([part.mean for part in parts])
        variances = np.array([part.variance for part in parts])
        total = variances.mean(axis=0) + means.var(axis=0)
        return cls(means.mean(axis=0), total, means, variances)

    def _cdf(self, y: Vector) -> Vector:
        return quadrature.mixture_cdf(y, self.means, np.sqrt(self.variances))

    def _quantile(self, level: float) -> Vector:
        """That of the mixture itself, so its intervals need not be symmetric."""
        return quadrature.mixture_quantile(level, self.means, np.sqrt(self.variances))


@dataclass(frozen=True, eq=False, repr=False)
class AveragedPosterior(Fitted):
    """Draws of the hyperparameters, and predictions that average over them.

    Attributes
    ----------
    samples
        For each free hyperparameter its draws, in shape (n_chains, n_steps), with a
        last axis if it has a value per input.
    r_hat
        For each, the split R̂ of its chains. Above 1.1, they do not yet agree.
    models
        The GPs at evenly spaced draws, over which predictions average.
    """

    samples: dict[str, Matrix]
    r_hat: dict[str, float]
    models: tuple[GP, ...]
    data: Data

    def mean_at(self, X_new: ArrayLike) -> Vector:
        """The mean of f alone."""
        return np.asarray(np.mean([p.mean_at(X_new) for p in self._posteriors()], 0))

    def predict_f(self, X_new: ArrayLike) -> Mixture:
        """The function at each new input, averaged over the draws: equation (8.11)."""
        return Mixture.of([each.predict_f(X_new) for each in self._posteriors()])

    def predict_y(
        self, X_new: ArrayLike, noise_variance: ArrayLike | None = None
    ) -> Mixture:
        """The same for a new observation."""
        posteriors = self._posteriors()
        return Mixture.of([p.predict_y(X_new, noise_variance) for p in posteriors])

    def slope(self, X_new: ArrayLike, along: Hashable = None) -> Mixture:
        """The same for the slope of f."""
        return Mixture.of([each.slope(X_new, along) for each in self._posteriors()])

    def average(self, X_new: ArrayLike, weights: ArrayLike | None = None) -> Mixture:
        """The same for the average of f over the new inputs."""
        return Mixture.of([each.average(X_new, weights) for each in self._posteriors()])

    def _posteriors(self) -> Iterator[Posterior]:
        X, y = self.data.distinct
        return (Posterior(model, self.data, model.solve(X, y)) for model in self.models)

    __repr__ = _printing.averaged


@threads.one_thread
def sample_hyperparameters(
    prior: GP,
    X: ArrayLike,
    y: ArrayLike,
    *,
    fixed: Collection[str] = (),
    hyperprior: Mapping[str, LogNormal] | None = None,
    n_steps: int = 1500,
    n_chains: int = 4,
    rng: Seed = None,
) -> AveragedPosterior:
    """Draw hyperparameters in proportion to evidence × hyperprior, by Metropolis.

    The evidence levels off at extreme values, so every positive hyperparameter needs a
    hyperprior. One that is not given is a `LogNormal` around a size typical of the
    data, with `log_sd` 2. A constant mean and a signed field have a flat one, and a
    `Place` a Gaussian one, twice as wide as its input. Chains start far apart, tune
    their steps in a warm-up that is discarded, and then take `n_steps` each. It warns
    with `ConvergenceWarning` if they disagree. If the noise is learned, a row that
    copies another counts once.
    """
    problem, data = Problem.of(*observed(prior, X, y), fixed)
    beliefs, points = chains.sample(problem, hyperprior or {}, n_steps, n_chains, rng)
    samples = beliefs.values(points)
    r_hat = chains.judged(beliefs, points)
    evenly = np.vstack([*points])[:: max(1, n_chains * n_steps // N_MODELS)]
    return AveragedPosterior(samples, r_hat, tuple(map(beliefs.model, evenly)), data)
