"""Each public function of a GP beside scikit-learn's, interleaved on one thread.

Usage: python benchmarks/functions.py [kernels] [posterior] [gaussian] [learning]
       [large]

The target is a ratio of at most 1, or 5 where the rival takes under 50 ms.
"""

import sys
import warnings
from typing import Any

import numpy as np
from scipy import stats
from scipy.linalg import cho_solve, cholesky
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk
from threadpoolctl import threadpool_limits
from timing import interleaved, race, show

from gplib import GP, Gaussian, fit, kernels, maximize_evidence, sample_hyperparameters
from gplib.evidence import log_evidence_and_gradient

NOISE = 0.01


def problem(n: int, d: int, seed: int = 0) -> tuple[Any, Any]:
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, d))
    f = np.sin(2 * X[:, 0]) + X[:, d // 2] * X[:, -1] / 2
    return X, f + np.sqrt(NOISE) * rng.standard_normal(n)


def time_kernels(n: int, d: int) -> None:
    (X, _), ell = problem(n, d), np.sqrt(d)
    pairs = {
        "RBF": (kernels.RBF(ell), sk.RBF(ell)),
        "Matern": (kernels.Matern(ell), sk.Matern(ell, nu=2.5)),
        "RationalQuadratic": (
            kernels.RationalQuadratic(ell),
            sk.RationalQuadratic(ell),
        ),
        "Linear": (kernels.Linear(), sk.DotProduct(0.0)),
        "Polynomial": (kernels.Polynomial(3), sk.DotProduct() ** 3),
        "Constant": (kernels.Constant(), sk.ConstantKernel()),
        "2 RBF + Linear": (
            2 * kernels.RBF(ell) + kernels.Linear(),
            2 * sk.RBF(ell) + sk.DotProduct(0.0),
        ),
    }
    if d == 1:  # on more inputs, scikit-learn's is another function
        pairs["Periodic"] = kernels.Periodic(), sk.ExpSineSquared()
    for name, (ours, theirs) in pairs.items():
        race(f"{name}, {n} × {d}", lambda k=ours: k(X), lambda k=theirs: k(X), 1e-4)
    ours, theirs = pairs["2 RBF + Linear"]
    race(f"diag, {n} × {d}", lambda: ours.diag(X), lambda: theirs.diag(X))


def time_posterior(n: int, m: int, d: int) -> None:
    (X, y), (X_new, _), ell = problem(n, d), problem(m, d, 1), np.sqrt(d)
    prior, kernel = GP(kernels.Matern(ell), NOISE), sk.Matern(ell, nu=2.5)
    theirs = GaussianProcessRegressor(kernel, alpha=NOISE, optimizer=None).fit(X, y)
    ours, few, rng = prior.condition(X, y), X_new[:1000], np.random.default_rng(0)

    def their_leave_one_out() -> Any:  # scikit-learn leaves this to scipy
        return 1 / np.diag(cho_solve((theirs.L_, True), np.eye(n)))

    pairs = {
        "condition": (
            lambda: prior.condition(X, y).log_marginal_likelihood,
            lambda: theirs.fit(X, y).log_marginal_likelihood_value_,
        ),
        "mean_at": (lambda: ours.mean_at(X_new), lambda: theirs.predict(X_new)),
        "predict_f": (
            lambda: ours.predict_f(X_new).std,
            lambda: theirs.predict(X_new, return_std=True)[1],
        ),
        "components": (
            lambda: ours.components(few)["matern"].std,
            lambda: theirs.predict(few, return_std=True)[1],
        ),
        "joint": (
            lambda: ours.joint(few).covariance,
            lambda: theirs.predict(few, return_cov=True)[1],
        ),
        "leave_one_out": (lambda: ours.leave_one_out().variance, their_leave_one_out),
        "log_evidence_and_gradient": (
            lambda: log_evidence_and_gradient(prior, X, y)[1]["matern.lengthscale"],
            lambda: theirs.log_marginal_likelihood(kernel.theta, True)[1][0],
        ),
    }
    for name, jobs in pairs.items():
        race(f"{name}, {n} × {d} and {m} new", *jobs, 1e-4)
    title = f"sample, {n} × {d} and {len(few)} new"
    race(title, lambda: ours.sample(few, 3, rng), lambda: theirs.sample_y(few, 3), None)


def time_gaussian(d: int) -> None:
    """The rival here is scipy.stats."""
    points, _ = problem(100, d)
    mean, covariance = np.zeros(d), kernels.Matern()(np.arange(d))
    race(
        f"Gaussian.log_density, {d}",
        lambda: Gaussian(mean, covariance).log_density(points),
        lambda: stats.multivariate_normal(mean, covariance).logpdf(points),
    )
    race(
        f"Gaussian.sample, {d}",
        lambda: Gaussian(mean, covariance).sample(100),
        lambda: stats.multivariate_normal.rvs(mean, covariance, 100),
        None,
    )


def time_learning(n: int, d: int) -> None:
    (X, y), ell = problem(n, d), np.full(d, np.sqrt(d))
    prior = GP(kernels.Matern(ell), 0.1)
    kernel = 1.0 * sk.Matern(ell, nu=2.5) + sk.WhiteKernel(0.1)

    def theirs(restarts: int) -> Any:
        options = {"n_restarts_optimizer": restarts, "random_state": 0}
        return GaussianProcessRegressor(kernel, normalize_y=True, **options).fit(X, y)

    def their_steps() -> None:  # as many evaluations as the chain has, warm-up included
        for _ in range(400 + 50 * (d + 3)):
            fitted.log_marginal_likelihood(kernel.theta)

    fitted, size = theirs(0), f"{n} × {d}"
    race(f"fit, {size}", lambda: fit(X, y), lambda: theirs(0), None)
    race(
        f"maximize_evidence, four climbs, {size}",
        lambda: maximize_evidence(prior, X, y),
        lambda: theirs(3),
        None,
    )
    race(
        f"sample_hyperparameters, {size}",
        lambda: sample_hyperparameters(prior, X, y, n_steps=50, n_chains=1, rng=0),
        their_steps,
        None,
    )


def time_large() -> None:
    """One draw beside a factorisation (target 2), and `fit` beside a gradient (15)."""
    x = np.linspace(0, 10, 5000)
    smooth, rough = GP(kernels.RBF()), GP(kernels.Matern(nu=0.5))
    posterior, K = rough.condition(x[::50], np.sin(x[::50])), rough.kernel(x)
    jobs = {
        "Cholesky": lambda: cholesky(K, lower=True, check_finite=False),
        "RBF": lambda: smooth.sample(x),
        "Matérn 1/2": lambda: rough.sample(x),
        "its posterior": lambda: posterior.sample(x),
    }
    show("One draw at 5000 points", interleaved(jobs, 3), "Cholesky")

    (X, y), (X_new, y_new) = problem(3000, 6), problem(3000, 6, 1)
    quick = fit(X, y)
    jobs = {
        "gradient": lambda: log_evidence_and_gradient(quick.prior, X, y),
        "fit": lambda: fit(X, y),
    }
    show("3000 × 6", interleaved(jobs, 3), "gradient")
    full = maximize_evidence(quick.prior, X, y, restarts=0)
    ours, best = (np.linalg.norm(p.mean_at(X_new) - y_new) for p in (quick, full))
    print(f"  RMSE over that of a full climb on every row: {ours / best:.4f}")


CASES: dict[str, tuple[Any, list[tuple[int, ...]]]] = {
    "kernels": (time_kernels, [(30, 1), (3000, 1), (3000, 10), (300, 2000)]),
    "posterior": (time_posterior, [(20, 100, 1), (5000, 10_000, 4), (300, 1000, 2000)]),
    "gaussian": (time_gaussian, [(2,), (2000,)]),
    "learning": (time_learning, [(20, 1), (600, 3), (100, 60)]),
    "large": (time_large, [()]),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")  # short chains and rivals' bounds
    with threadpool_limits(1):
        for name in sys.argv[1:] or CASES:
            timer, sizes = CASES[name]
            for size in sizes:
                timer(*size)
