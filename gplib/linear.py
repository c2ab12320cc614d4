"""Linear models: least squares, ridge and the Bayesian one (chapters 1 and 2).

X is used as given. For an intercept, include a column of ones. Everything goes through
a QR factorisation and never forms XᵀX, which would lose twice as many digits.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular

from gplib import linalg
from gplib._validation import (
    Columns,
    Matrix,
    Seed,
    Vector,
    as_array,
    as_count,
    as_inputs,
    as_new_inputs,
    as_number,
    as_observations,
    as_positive,
    column_names,
    noise_at_new_rows,
    noise_per_row,
    require_affordable,
)
from gplib.gaussian import Gaussian, Prediction, as_covariance

BLOCK_ROWS = 4096
MAX_CONDITION = 1e13  # beyond this, fewer than three digits of the weights are right


def least_squares(X: ArrayLike, y: ArrayLike) -> Vector:
    """The weights that minimise ‖y − Xw‖², equation (1.10), by way of (1.13).

    Examples
    --------
    >>> least_squares([[1, 0], [1, 1], [1, 2]], [1, 3, 5]).round(6)
    array([1., 2.])
    """
    return ridge(X, y, penalty=0.0)


def ridge(X: ArrayLike, y: ArrayLike, penalty: float) -> Vector:
    """The weights that minimise ‖y − Xw‖² + penalty ‖w‖², equation (2.7).

    Examples
    --------
    >>> ridge([1, 1, 1], [2, 2, 2], penalty=1.0).round(6)
    array([1.5])
    """
    inputs, targets = as_observations(X, y)
    gamma = as_number(as_positive(penalty, "penalty", allow_zero=True), "penalty")
    p = inputs.shape[1]
    # The penalty is p more observations, each saying that one weight is 0.
    R = _triangle(compress(inputs, targets), np.sqrt(gamma) * np.eye(p, p + 1))
    if gamma == 0:
        _require_independent(R[:p, :p], len(inputs))
    return np.asarray(solve_triangular(R[:p, :p], R[:p, p]), dtype=np.float64)


@dataclass(frozen=True, eq=False, init=False)
class BayesianLinearModel:
    """The prior w ~ N(0, prior_covariance), observed as y = Xw + Gaussian noise.

    The prior is equation (2.1), and the observations are equation (1.3).

    Parameters
    ----------
    prior_covariance
        One variance for all the weights, a variance for each, or a full matrix.
    noise_variance
        A positive number, or one known value per observation, as in equation (2.13).

    Examples
    --------
    >>> posterior = BayesianLinearModel(1.0, 1.0).condition([1, 1, 1], [2, 2, 2])
    >>> print(posterior.weights.mean.round(3), posterior.weights.std.round(3))
    [1.5] [0.5]
    """

    prior_covariance: float | Vector | Matrix
    noise_variance: float | Vector

    def __init__(self, prior_covariance: ArrayLike, noise_variance: ArrayLike) -> None:
        given = as_array(prior_covariance, "prior_covariance")
        covariance: float | Matrix
        if given.ndim == 2:
            covariance = as_covariance(given, len(given), "prior_covariance")
        else:
            covariance = as_positive(given, "prior_covariance", allow_zero=True)
        noise = as_positive(noise_variance, "noise_variance")
        vars(self).update(prior_covariance=covariance, noise_variance=noise)

    def sample(self, X_new: ArrayLike, n_samples: int = 1, rng: Seed = None) -> Matrix:
        """Draws of f from the prior, without noise, in shape (n_samples, m)."""
        inputs = as_inputs(X_new, "X_new")
        return self._before_data(inputs.shape[1], None).sample(inputs, n_samples, rng)

    def condition(self, X: ArrayLike, y: ArrayLike) -> "LinearPosterior":
        """The posterior after observing `y` at the rows of `X`, equation (2.5)."""
        inputs, targets = as_observations(X, y)
        before = self._before_data(inputs.shape[1], column_names(X))
        return before._updated(inputs, targets, self.noise_variance)

    def _before_data(self, p: int, columns: Columns) -> "LinearPosterior":
        require_affordable(p, p, "X")
        covariance = np.asarray(self.prior_covariance)
        if covariance.ndim and len(covariance) != p:
            raise ValueError(
                f"prior_covariance is for {len(covariance)} weights, but X has {p} "
                "column(s). Give it one variance, or one row, per column."
            )
        is_full = covariance.ndim == 2
        root = (
            linalg.square_root(covariance) if is_full else covariance**0.5 * np.eye(p)
        )
        return LinearPosterior(self, np.zeros(p), root, columns, 0.0)


@dataclass(frozen=True, eq=False, repr=False)
class LinearPosterior:
    """A Bayesian linear model after seeing data. It keeps the weights, not the data.

    The weights are `mean` + `root` z for standard normal z. Working with this square
    root of their covariance keeps predictions accurate when the columns are alike.
    `log_marginal_likelihood` is the log evidence of all data so far, equation (2.12).
    """

    prior: BayesianLinearModel
    mean: Vector
    root: Matrix
    columns: Columns
    log_marginal_likelihood: float

    def __post_init__(self) -> None:
        self.mean.flags.writeable = self.root.flags.writeable = False

    @property
    def weights(self) -> Gaussian:
        """The posterior distribution of the weights, equation (2.5)."""
        return Gaussian.unchecked(self.mean, self.root @ self.root.T)

    def predict_f(self, X_new: ArrayLike) -> Prediction:
        """The mean and variance of the function at each new row, equation (2.8)."""
        inputs = self._inputs(X_new)
        spread = inputs @ self.root
        return Prediction(inputs @ self.mean, np.einsum("ij,ij->i", spread, spread))

    def predict_y(
        self, X_new: ArrayLike, noise_variance: ArrayLike | None = None
    ) -> Prediction:
        """The same for a new observation, which is noisy too, equation (2.9).

        Pass the new rows' `noise_variance` if the model has one per observation.
        """
        f = self.predict_f(X_new)
        noise = noise_at_new_rows(
            noise_variance, self.prior.noise_variance, len(f.mean)
        )
        return Prediction(f.mean, f.variance + noise)

    def joint(self, X_new: ArrayLike) -> Gaussian:
        """The distribution of f at all the new rows together."""
        inputs = self._inputs(X_new)
        require_affordable(len(inputs), len(inputs), "X_new")
        spread = inputs @ self.root
        return Gaussian.unchecked(inputs @ self.mean, spread @ spread.T)

    def sample(self, X_new: ArrayLike, n_samples: int = 1, rng: Seed = None) -> Matrix:
        """Draws of f, without noise, in shape (n_samples, m)."""
        shape = (as_count(n_samples, "n_samples"), len(self.mean))
        standard = np.random.default_rng(rng).standard_normal(shape)
        draws: Matrix = (self.mean + standard @ self.root.T) @ self._inputs(X_new).T
        return draws

    def condition(
        self, X: ArrayLike, y: ArrayLike, noise_variance: ArrayLike | None = None
    ) -> "LinearPosterior":
        """Learn from more data, with this posterior as the prior, equation (2.10)."""
        _, targets = as_observations(X, y)
        noise = noise_at_new_rows(
            noise_variance, self.prior.noise_variance, len(targets)
        )
        checked = as_positive(noise, "noise_variance")
        return self._updated(self._inputs(X, "X"), targets, checked)

    def _updated(
        self, X: Matrix, y: Vector, noise_variance: float | Vector
    ) -> "LinearPosterior":
        """Bayes' rule for z, whose prior is N(0, I): a ridge problem with penalty 1."""
        p, sd = len(self.mean), np.sqrt(noise_per_row(noise_variance, len(y)))
        data = compress(X, y - X @ self.mean, sd)
        data[:, :p] = data[:, :p] @ self.root
        R = _triangle(data, np.eye(p, p + 1))
        # RᵀR is the posterior precision of z, and R[p, p]² is what is left unexplained.
        root = linalg.whiten(R[:p, :p].T, self.root.T).T
        half_log_determinant = np.log(np.abs(np.diag(R)[:p])).sum() + np.log(sd).sum()
        constant = 0.5 * len(y) * np.log(2 * np.pi)
        log_evidence = float(-0.5 * R[p, p] ** 2 - half_log_determinant - constant)
        total = self.log_marginal_likelihood + log_evidence
        mean = self.mean + root @ R[:p, p]
        return LinearPosterior(self.prior, mean, root, self.columns, total)

    def _inputs(self, X_new: ArrayLike, name: str = "X_new") -> Matrix:
        return as_new_inputs(X_new, self.root, self.columns, name)

    def __repr__(self) -> str:
        with np.printoptions(precision=4):
            return (
                f"LinearPosterior(mean={self.mean}, std={self.weights.std}, "
                f"log_marginal_likelihood={self.log_marginal_likelihood:.4g})"
            )


def compress(X: Matrix, y: Vector, sd: float | Vector = 1.0) -> Matrix:
    """p + 1 rows [R | c] with ‖c − Rw‖² = ‖(y − Xw) / sd‖² for every w.

    They stand in for any number of observations, and are built block by block.
    """
    require_affordable(X.shape[1], X.shape[1], "X")
    divisor = np.broadcast_to(sd, len(y))[:, None]
    R: Matrix = np.zeros((X.shape[1] + 1, X.shape[1] + 1))
    for start in range(0, len(y), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        R = _triangle(np.column_stack([X[rows], y[rows]]) / divisor[rows], R)
    return R


def _triangle(*blocks: Matrix) -> Matrix:
    return np.asarray(np.linalg.qr(np.vstack(blocks), mode="r"), dtype=np.float64)


def _require_independent(R: Matrix, n_rows: int) -> None:
    if n_rows < len(R):
        raise ValueError(
            f"X has {n_rows} row(s) but {len(R)} columns, so its columns are dependent "
            "and many weights fit equally well. Use ridge or BayesianLinearModel."
        )
    # Rescale, so that columns in very different units do not count as a fault.
    lengths = np.linalg.norm(R, axis=0)
    unit = R / np.where(lengths > 0, lengths, 1.0)
    if np.linalg.cond(unit) > MAX_CONDITION:
        conditions = (np.linalg.cond(unit[:j, :j]) for j in range(1, len(R) + 1))
        column = next(j for j, c in enumerate(conditions) if c > MAX_CONDITION)
        raise ValueError(
            f"The columns of X are dependent: to within rounding, column {column} is a "
            "combination of those before it. Drop it, or use ridge. If the columns are "
            "powers of an input far from 0, centring and scaling that input cures this."
        )
