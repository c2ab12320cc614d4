"""GP regression beside scikit-learn and GPy, interleaved on one thread.

Usage: python benchmarks/regression.py [gradient] [predict] [concrete]
"""

import sys
import time
import tracemalloc
import warnings
from typing import Any

import GPy
import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.model_selection import GroupShuffleSplit
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits
from timing import interleaved, show

from gplib import GP, Prediction, fit
from gplib.course import datasets
from gplib.evidence import log_evidence_and_gradient
from gplib.kernels import RBF

NOISE = 0.1


def problem(n: int, d: int) -> tuple[Any, Any, Any]:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, d))
    y = np.sin(X[:, 0]) + np.sqrt(NOISE) * rng.standard_normal(n)
    return X, y, np.sqrt(d) * np.linspace(0.7, 1.4, d)


def gpy_model(X: Any, y: Any, lengthscale: Any) -> Any:
    kernel = GPy.kern.RBF(X.shape[1], lengthscale=lengthscale, ARD=True)
    return GPy.models.GPRegression(X, y[:, None], kernel, noise_var=NOISE)


def gradient(n: int, d: int) -> None:
    X, y, lengthscale = problem(n, d)
    prior = GP(RBF(lengthscale), NOISE)
    kernel = 1.0 * kernels.RBF(lengthscale) + kernels.WhiteKernel(NOISE)
    scikit = GaussianProcessRegressor(kernel, optimizer=None).fit(X, y)
    gpy = gpy_model(X, y, lengthscale)
    exponent = np.log(prior.kernel(X) + NOISE * np.eye(n))

    def floor() -> None:
        factor, _ = dpotrf(np.exp(exponent).T, lower=1, overwrite_a=1, clean=0)
        dpotri(factor, lower=1, overwrite_c=1)

    def with_gpy() -> float:
        gpy.optimizer_array = gpy.optimizer_array + 1e-12  # or it would use its cache
        return float(gpy.log_likelihood())

    jobs = {
        "gplib": lambda: log_evidence_and_gradient(prior, X, y)[0],
        "scikit-learn": lambda: scikit.log_marginal_likelihood(kernel.theta, True)[0],
        "GPy": with_gpy,
    }
    values = [job() for job in jobs.values()]
    np.testing.assert_allclose(values, values[0], rtol=1e-6)
    show(
        f"Gradient, n={n}, d={d}",
        interleaved({"floor": floor, **jobs}, 15 if n < 2000 else 7),
        "floor",
    )
    tracemalloc.start()
    jobs["gplib"]()
    print(
        f"  extra memory: {tracemalloc.get_traced_memory()[1] / (8 * n * n):.2f} n × n"
    )
    tracemalloc.stop()


def predict(n: int, m: int, d: int) -> None:
    X, y, lengthscale = problem(n, d)
    X_new = np.random.default_rng(1).standard_normal((m, d))

    def with_gplib() -> Any:
        return GP(RBF(lengthscale), NOISE).condition(X, y).predict_f(X_new).std

    def with_scikit() -> Any:
        kernel = kernels.RBF(lengthscale)
        model = GaussianProcessRegressor(kernel, alpha=NOISE, optimizer=None)
        return model.fit(X, y).predict(X_new, return_std=True)[1]

    def with_gpy() -> Any:
        return gpy_model(X, y, lengthscale).predict_noiseless(X_new)[1][:, 0] ** 0.5

    for peer in (with_scikit, with_gpy):
        np.testing.assert_allclose(peer(), with_gplib(), rtol=1e-4)
    jobs = {"gplib": with_gplib, "scikit-learn": with_scikit, "GPy": with_gpy}
    seconds = interleaved(jobs, 101 if n < 100 else 7)
    show(f"Condition and predict, n={n}, m={m}, d={d}", seconds, "gplib")


def concrete() -> None:
    X, y = datasets.concrete()
    # One mixture tested at several ages must not be on both sides of a split.
    mixture = np.unique(X[:, :-1], axis=0, return_inverse=True)[1]

    def with_gplib(train: Any, test: Any) -> Prediction:
        return fit(X[train], y[train]).predict_y(X[test])

    def with_scikit(train: Any, test: Any) -> Prediction:
        scale = StandardScaler().fit(X[train]).transform
        kernel = 1.0 * kernels.Matern(np.ones(8), nu=2.5) + kernels.WhiteKernel()
        model = GaussianProcessRegressor(kernel, normalize_y=True)
        mean, std = model.fit(scale(X[train]), y[train]).predict(scale(X[test]), True)
        return Prediction(mean, std**2)

    scores: dict[str, list[list[float]]] = {"gplib": [], "scikit-learn": []}
    splits = GroupShuffleSplit(5, test_size=0.1, random_state=0).split(X, y, mixture)
    for train, test in splits:
        for rows, method in zip(
            scores.values(), (with_gplib, with_scikit), strict=True
        ):
            start = time.process_time()
            got = method(train, test)
            seconds, z = time.process_time() - start, (y[test] - got.mean) / got.std
            rmse = np.sqrt(np.mean((y[test] - got.mean) ** 2))
            log_loss = np.mean(z**2 + np.log(2 * np.pi * got.variance)) / 2
            rows.append([rmse, log_loss, np.mean(np.abs(z) < 1.96), seconds])
    means = {name: np.mean(rows, axis=0) for name, rows in scores.items()}
    means["ratio"] = means["gplib"] / means["scikit-learn"]
    print("Concrete, five splits: RMSE, log loss, 95% coverage, seconds")
    for name, row in means.items():
        print(f"  {name:13}", row.round(3))


if __name__ == "__main__":
    chosen = sys.argv[1:] or ["gradient", "predict", "concrete"]
    warnings.filterwarnings("ignore", module="sklearn|paramz")
    with threadpool_limits(1):
        if "gradient" in chosen:
            gradient(1000, 8)
            gradient(2000, 20)
        if "predict" in chosen:
            predict(20, 300, 1)
            predict(2000, 2000, 8)
        if "concrete" in chosen:
            concrete()
