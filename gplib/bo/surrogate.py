"""The GP that stands in for the objective, on the unit cube."""

from dataclasses import replace

import numpy as np

from gplib._validation import Matrix, Vector
from gplib.bo.acquisition import incumbent
from gplib.evidence.gradient import ExactEvidence
from gplib.evidence.problem import Problem
from gplib.evidence.sizes import sized
from gplib.evidence.surface import LogNormal, Surface
from gplib.gp import GP, Posterior
from gplib.kernels import Matern

LENGTHSCALE_LOG_SD = 1.0


def fit_surrogate(X: Matrix, values: Vector, previous: GP | None) -> Posterior:
    """A GP for `values`, with its hyperparameters climbed from `previous`, if any."""
    # A failed evaluation counts as the worst value, so that the search turns away.
    y = np.where(np.isfinite(values), values, values[np.isfinite(values)].max())
    # That is how far apart two random points in the cube are.
    lengthscale = np.full(X.shape[1], np.sqrt(X.shape[1] / 6))
    shape = GP(Matern(lengthscale, nu=2.5))
    problem = Problem(shape, X, y, free=tuple(shape.hyperparameters))
    prior, variance = sized(problem, {}), problem.variance
    hyperprior = {
        "matern.lengthscale": LogNormal(lengthscale, LENGTHSCALE_LOG_SD),
        "matern.variance": LogNormal(variance, 4.0),
        "noise_variance": LogNormal(1e-6 * variance, 4.0),  # low, unless data says not
    }
    surface = Surface(ExactEvidence(X, y), replace(problem, prior=prior), hyperprior)
    # The last fit is a good start, but may be a trap left over from fewer data.
    starts = [prior, previous] if previous else [prior]
    # A fit that is nearly the best serves as well, and the next one goes on from it.
    best = surface.summit(starts, max_evaluations=100)
    return surface.model(best.point).condition(X, y)


def with_pending(posterior: Posterior, pending: Matrix) -> Posterior:
    """Pretend that evaluations under way came out as predicted, but set no record.

    The uncertainty there collapses, so the next point of a batch goes elsewhere.
    """
    if len(pending) == 0:
        return posterior
    _, best = incumbent(posterior, posterior.X)
    guesses = np.maximum(posterior.mean_at(pending), best)
    X, y = np.vstack([posterior.X, pending]), np.append(posterior.y, guesses)
    return posterior.prior.condition(X, y)
