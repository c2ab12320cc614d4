"""Empirical Bayes for the linear model: one prior variance, or one per weight.

The second is automatic relevance determination (ARD), the subject of chapter 9.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import fminbound

from gplib import linalg
from gplib._progress import progress_bar
from gplib._validation import (
    Columns,
    Matrix,
    Vector,
    as_new_inputs,
    as_number,
    as_observations,
    as_positive,
    column_names,
    noise_at_new_rows,
    require_rows,
)
from gplib.evidence import ConvergenceWarning
from gplib.gaussian import Gaussian, Prediction
from gplib.linear import BayesianLinearModel, LinearPosterior, compress

LEAST_NOISE = 1e-12  # as a share of the variance of y
STEPS_PER_WEIGHT = 200


def maximize_linear_evidence(X: ArrayLike, y: ArrayLike) -> LinearPosterior:
    """The Bayesian linear model with the best prior variance τ² and noise variance.

    It maximises equation (8.3) with one τ² for all the weights. So give the columns
    similar scales, and centre them and y unless X has a column of ones. The values
    found are in the result's `prior`.
    """
    inputs, targets = as_observations(X, y)
    require_rows(targets, 2, "Learning hyperparameters")
    data, n = compress(inputs, targets), len(targets)
    # Along the left singular vectors of X, y has independent entries.
    U, singular_values, _ = np.linalg.svd(data[:, :-1])
    eigenvalues, squares = np.append(singular_values**2, 0), (U.T @ data[:, -1]) ** 2
    floor = LEAST_NOISE * (np.mean(targets**2) or 1.0)

    def noise(log_ratio: float) -> float:
        """The best σ² for a given τ²/σ²."""
        return float(
            max(np.sum(squares / (1 + np.exp(log_ratio) * eigenvalues)) / n, floor)
        )

    def loss(log_ratio: float) -> float:
        stretch = np.log1p(np.exp(log_ratio) * eigenvalues).sum()
        return float(n * np.log(noise(log_ratio)) + stretch)

    # There may be several optima, so scan before refining.
    grid = np.arange(-25, 80, 0.25) - np.log(eigenvalues[0] or 1.0)
    rough = min(grid, key=loss)
    best = float(fminbound(loss, rough - 0.25, rough + 0.25))
    return BayesianLinearModel(np.exp(best) * noise(best), noise(best)).condition(X, y)


@dataclass(frozen=True, eq=False, repr=False)
class SparsePosterior:
    """A linear model with an intercept, in the data's units. `fit_ard` makes one.

    Attributes
    ----------
    prior_variance
        1/λ for each weight; exactly 0 for one that was pruned.
    centred
        The posterior for the inputs and targets minus their means.
    """

    prior_variance: Vector
    noise_variance: float
    centred: LinearPosterior
    x_mean: Vector
    y_mean: float
    n: int
    columns: Columns

    @property
    def relevant(self) -> NDArray[np.bool_]:
        """Which columns were kept."""
        return self.prior_variance > 0

    @property
    def weights(self) -> Gaussian:
        """The posterior of all the weights. The pruned ones are 0, with certainty."""
        return self.centred.weights

    @property
    def intercept(self) -> float:
        """The posterior mean of f at x = 0."""
        return float(self.y_mean - self.x_mean @ self.centred.mean)

    def predict_f(self, X_new: ArrayLike) -> Prediction:
        """The mean and variance of the function at each new row."""
        inputs = as_new_inputs(X_new, self.x_mean[None], self.columns)
        f = self.centred.predict_f(inputs - self.x_mean)
        # The level at the centre of the data is as uncertain as an average of n values.
        return Prediction(
            self.y_mean + f.mean, f.variance + self.noise_variance / self.n
        )

    def predict_y(
        self, X_new: ArrayLike, noise_variance: ArrayLike | None = None
    ) -> Prediction:
        """The same for a new observation, which is noisy too."""
        f = self.predict_f(X_new)
        noise = noise_at_new_rows(noise_variance, self.noise_variance, len(f.mean))
        return Prediction(f.mean, f.variance + noise)

    def __repr__(self) -> str:
        names, w = self.columns or range(len(self.x_mean)), self.weights
        lines = [
            f"SparsePosterior: {self.relevant.sum()} of {len(names)} columns kept, "
            f"intercept {self.intercept:.4g}, noise_variance {self.noise_variance:.4g}"
        ]
        for j in np.flatnonzero(self.relevant).tolist():
            lines.append(f"  {names[j]}: {w.mean[j]:.4g} ± {w.std[j]:.2g}")
        return "\n".join(lines)


def fit_ard(
    X: ArrayLike, y: ArrayLike, *, noise_variance: float | None = None
) -> SparsePosterior:
    """Maximise the evidence over one prior variance per weight, which prunes some.

    The intercept has a flat prior, so X needs no column of ones. The noise variance is
    learned unless it is given. The result does not depend on the units of any column.

    Examples
    --------
    >>> X = [[-2, 1], [-1, -1], [0, 0], [1, -1], [2, 1]]
    >>> sparse = fit_ard(X, [1.1, 2.8, 5.0, 7.2, 8.9])
    >>> print(sparse.relevant, sparse.weights.mean.round(1), round(sparse.intercept, 1))
    [ True False] [2. 0.] 5.0
    """
    inputs, targets = as_observations(X, y)
    require_rows(targets, 3, "fit_ard")
    x_mean, y_mean, n = inputs.mean(axis=0), float(targets.mean()), len(targets)
    # Work in standard deviations. An infinite scale turns a constant into exactly 0.
    x_scale = np.where(linalg.varies(inputs), inputs.std(axis=0), np.inf)
    varies = linalg.varies(targets)
    y_scale = float(targets.std()) if varies else abs(y_mean) or 1.0
    centred_X, centred_y = inputs - x_mean, (targets - y_mean) * varies
    data = compress(centred_X, centred_y)
    known = None
    if noise_variance is not None:
        given = as_number(
            as_positive(noise_variance, "noise_variance"), "noise_variance"
        )
        known = given / y_scale**2
    # Centring has used up one of the n observations.
    variance, noise = _ascend(data / np.append(x_scale, y_scale), n - 1, known)
    prior_variance, noise = variance * (y_scale / x_scale) ** 2, noise * y_scale**2
    centred = BayesianLinearModel(prior_variance, noise).condition(centred_X, centred_y)
    return SparsePosterior(
        prior_variance, noise, centred, x_mean, y_mean, n, column_names(X)
    )


def _ascend(data: Matrix, n: int, known_noise: float | None) -> tuple[Vector, float]:
    """Coordinate ascent: set the variance that gains most to its optimum, (9.4)."""
    p = data.shape[1] - 1
    variance, noise = np.zeros(p), known_noise or 0.5
    with progress_bar("Finding the relevant columns", "steps") as bar:
        for _ in range(STEPS_PER_WEIGHT * (p + 1)):
            bar.update()
            a, b, misfit, n_used = _statistics(data / np.sqrt(noise), variance)
            best = np.divide(b**2 - a, a**2, out=np.zeros(p), where=b**2 > a)
            after, before = (
                b**2 * v / (1 + v * a) - np.log1p(v * a) for v in (best, variance)
            )
            j = np.argmax(np.round(after - before, 9))  # rounding must not break ties
            new_noise = known_noise or max(noise * misfit / (n - n_used), LEAST_NOISE)
            if known_noise is None and n_used > 0.9 * n:
                raise ValueError(
                    f"X has so many columns for its {n + 1} rows that they explain the "
                    "noise as well. Give noise_variance, or use fewer columns."
                )
            if after[j] - before[j] < 1e-8 and abs(np.log(new_noise / noise)) < 1e-6:
                return np.where(best > 0, variance, 0.0), noise
            variance[j], noise = best[j], new_noise
    message = "fit_ard stopped short of a maximum. Are some columns nearly the same?"
    warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return variance, noise


def _statistics(data: Matrix, variance: Vector) -> tuple[Vector, Vector, float, float]:
    """For [Φ | y] with unit noise: a, b, ‖y − Φw̄‖² and the weights' effective number.

    With K₋ⱼ the covariance of y without feature j, equation (9.2) defines
    a = φⱼᵀ K₋ⱼ⁻¹ φⱼ and b = φⱼᵀ K₋ⱼ⁻¹ y.
    """
    kept = np.flatnonzero(variance)
    sd, identity = np.sqrt(variance[kept]), np.eye(len(kept))
    Q, R = np.linalg.qr(np.vstack([data[:, kept] * sd, identity]))
    explained = Q[: len(data)].T @ data
    left = np.vstack([data, np.zeros((len(kept), data.shape[1]))]) - Q @ explained
    a, b = np.sum(left[:, :-1] ** 2, axis=0), left[:, :-1].T @ left[:, -1]
    # For a kept feature, take its own part out of K by way of the weights' posterior.
    root = linalg.whiten(R.T, identity).T
    shrinkage = np.sum(root**2, axis=1)  # posterior variance over prior variance
    a[kept] /= shrinkage
    b[kept] = root @ explained[:, -1] / (sd * shrinkage)
    return a, b, float(np.sum(left[: len(data), -1] ** 2)), float(np.sum(1 - shrinkage))
