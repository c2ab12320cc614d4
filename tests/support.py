"""What several test modules share."""

import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from gplib import Mean, approximate
from gplib.kernels import (
    RBF,
    Brownian,
    Constant,
    Distance,
    Kernel,
    Linear,
    Matern,
    Periodic,
    Place,
    Polynomial,
    RationalQuadratic,
    White,
)

ROOT = Path(__file__).resolve().parents[1]

seeds = st.integers(0, 2**32 - 1)


class Cauchy(Kernel):
    """A kernel as a student would write it."""

    width: float = 1.0
    variance: float = 1.0

    def covariance(self, X, X2):
        scaled = (X[:, None] - X2[None]) / self.width
        return self.variance / (1 + np.sum(scaled**2, axis=2))


class Dip(Mean):
    """A mean as a student would write it."""

    level: float = 0.0
    depth: float = 1.0
    centre: Place = 0.0
    width: Distance = 1.0

    def __call__(self, X):
        distance = (X[:, 0] - self.centre) / self.width
        return self.level - self.depth * np.exp(-(distance**2) / 2)


def stationary_kernels(d):
    ard = np.linspace(0.7, 1.9, d)
    return [
        RBF(0.8, 1.7),
        RBF(ard, 1.7),
        *(Matern(ell, 0.6, nu=nu) for nu in (0.5, 1.5, 2.5) for ell in (0.8, ard)),
        RationalQuadratic(1.3, 0.6, alpha=0.7),
        RationalQuadratic(ard, 0.6, alpha=2.5),
        Periodic(0.9, 1.4, period=1.3),
        Periodic(ard, 1.4, period=ard + 0.4),
        White(0.3),
        Constant(2.2),
        4 * RBF(ard) * Periodic(period=0.9) + Matern(0.5),
    ]


def all_kernels(d):
    """Every kind of kernel that takes d inputs, with no hyperparameter at 1."""
    return [
        *stationary_kernels(d),
        Linear(0.4),
        Polynomial(3, 0.6, 0.2),
        (RBF(0.8) + Linear(0.3)) * (Constant(0.5) + Matern(1.2)) * Polynomial(1),
        Cauchy(0.7, 1.3),
        Cauchy(np.linspace(0.7, 1.9, d)) * RBF(2.0) + White(0.1),
        *([Brownian(1.6)] if d == 1 else []),
    ]


def peak_bytes(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def read_table(name):
    return pd.read_csv(ROOT / "tests" / "data" / f"{name}.csv", comment="#")


def rmse(predicted, wanted):
    return np.sqrt(np.mean((predicted - np.asarray(wanted)) ** 2))


def share_in_band(prediction, y):
    lower, upper = prediction.interval(0.95)
    return np.mean((lower <= y) & (y <= upper))


def conditioned_as_in_fit(posterior, X, y, points=None):
    """Its prior conditioned again, but on `fit`'s own pseudo-observations if need be.

    `condition` stays Laplace's method, where `fit` goes on to expectation propagation.
    """
    again = approximate.condition(posterior.prior, X, y, posterior.likelihood, points)
    if posterior.likelihood.is_additive:
        return again
    pseudo = posterior.gaussian
    noise = pseudo.prior.noise_variance * pseudo.data.times_entered
    exact = replace(posterior.prior, noise_variance=noise).condition(X, pseudo.y)
    return replace(again, solution=exact.solution)
