"""The linear models beside scikit-learn's, interleaved on one thread.

Usage: python benchmarks/linear.py [ridge] [least_squares] [bayesian] [evidence] [ard]
       [features]

The target is a ratio of at most 1, or 5 where scikit-learn takes under 50 ms.
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import linear_model
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import PolynomialFeatures
from threadpoolctl import threadpool_limits
from timing import race

from gplib import features
from gplib.ard import fit_ard, maximize_linear_evidence
from gplib.linear import BayesianLinearModel, least_squares, ridge


def problem(n: int, p: int, n_relevant: int | None = None) -> tuple[Any, Any]:
    rng = np.random.default_rng(0)
    X, w = rng.standard_normal((n, p)), rng.standard_normal(n_relevant or p)
    return X, X[:, : len(w)] @ w + rng.standard_normal(n)


def time_ridge(n: int, p: int) -> None:
    X, y = problem(n, p)
    theirs = linear_model.Ridge(1.0, fit_intercept=False)
    race(f"ridge, {n} × {p}", lambda: ridge(X, y, 1.0), lambda: theirs.fit(X, y).coef_)


def time_least_squares(n: int, p: int) -> None:
    X, y = problem(n, p)
    theirs = linear_model.LinearRegression(fit_intercept=False)
    title = f"least_squares, {n} × {p}"
    race(title, lambda: least_squares(X, y), lambda: theirs.fit(X, y).coef_)


def time_bayesian(n: int, p: int) -> None:
    (X, y), X_new = problem(n, p), np.random.default_rng(1).standard_normal((1000, p))
    model, rng = BayesianLinearModel(1.0, 1.0), np.random.default_rng(2)
    # One iteration, under hyperpriors that hold both variances at 1.
    held = dict.fromkeys(("alpha_1", "alpha_2", "lambda_1", "lambda_2"), 1e20)
    theirs = linear_model.BayesianRidge(max_iter=1, fit_intercept=False, **held)
    race(
        f"condition, {n} × {p}",
        lambda: model.condition(X, y).weights.mean,
        lambda: theirs.fit(X, y).coef_,
    )
    posterior = model.condition(X, y)
    race(
        f"predict_y at 1000 rows, {n} × {p}",
        lambda: posterior.predict_y(X_new).std,
        lambda: theirs.predict(X_new, return_std=True)[1],
    )

    race(
        f"joint at 1000 rows, {n} × {p}",
        lambda: posterior.joint(X_new).covariance,
        lambda: X_new @ theirs.sigma_ @ X_new.T,
    )

    def their_draws() -> Any:  # scikit-learn leaves this to numpy
        w = rng.multivariate_normal(theirs.coef_, theirs.sigma_, 10, method="cholesky")
        return w @ X_new.T

    title = f"sample 10 at 1000 rows, {n} × {p}"
    race(title, lambda: posterior.sample(X_new, 10, rng), their_draws, None)


def time_evidence(n: int, p: int) -> None:
    X, y = problem(n, p)
    race(
        f"maximize_linear_evidence, {n} × {p}",
        lambda: maximize_linear_evidence(X, y).weights.mean,
        lambda: linear_model.BayesianRidge(fit_intercept=False).fit(X, y).coef_,
        1e-3 if n > p else None,
    )


def time_ard(n: int, p: int, n_relevant: int) -> None:
    X, y = problem(n, p, n_relevant)
    race(
        f"fit_ard, {n} × {p}, {n_relevant} relevant",
        lambda: fit_ard(X, y).weights.mean,
        lambda: linear_model.ARDRegression().fit(X, y).coef_,
        0.05 if n > p else None,
    )


def time_features(n: int, d: int, degree: int) -> None:
    X, _ = problem(n, d)
    race(
        f"polynomial of degree {degree}, {n} × {d}",
        lambda: features.polynomial(X, degree),
        lambda: PolynomialFeatures(degree).fit_transform(X),
    )
    race(
        f"radial, up to 500 centres, {n} × {d}",
        lambda: features.radial(X, X[:500], np.sqrt(d)),
        lambda: rbf_kernel(X, X[:500], gamma=0.5 / d),
    )
    angles = 2 * np.pi * np.arange(1, 21)
    race(  # scikit-learn leaves this to numpy
        f"fourier, 20 harmonics, {n} rows",
        lambda: features.fourier(X[:, 0], 1.0, 20),
        lambda: np.hstack([np.cos(X[:, :1] * angles), np.sin(X[:, :1] * angles)]),
    )


CASES: dict[str, tuple[Callable[..., None], list[tuple[int, ...]]]] = {
    "ridge": (
        time_ridge,
        [
            (50, 5),
            (500_000, 20),
            (20_000, 500),
            (100, 3000),
            (10, 30_000),
            (1000, 8000),
        ],
    ),
    "least_squares": (time_least_squares, [(50, 5), (500_000, 20), (1200, 1000)]),
    "bayesian": (time_bayesian, [(50, 5), (100_000, 100), (100, 2000)]),
    "evidence": (time_evidence, [(50, 5), (100_000, 100), (100, 1500)]),
    "ard": (
        time_ard,
        [
            (50, 5, 2),
            (1000, 100, 100),
            (5000, 400, 20),
            (5000, 400, 400),
            (100, 200, 5),
            (500, 1000, 20),
            (100, 2000, 5),
        ],
    ),
    "features": (
        time_features,
        [(50, 1, 5), (50_000, 8, 3), (1000, 200, 2), (1000, 3000, 1)],
    ),
}

if __name__ == "__main__":
    with threadpool_limits(1):
        for name in sys.argv[1:] or CASES:
            timer, sizes = CASES[name]
            for size in sizes:
                timer(*size)
