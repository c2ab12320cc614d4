"""Gaussian process regression: a prior over functions and its posterior (chapter 6)."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from gplib import _printing
from gplib._inputs import checks
from gplib._inputs.data import Data, Encoded, observed
from gplib._inputs.encoder import Encoder
from gplib._numerics import linalg, safety, sums, threads
from gplib._posteriors import Fitted, Regression, on_every_row
from gplib._priors import HasHyperparameters
from gplib._types import ArrayLike, Matrix, Seed, Value, Vector
from gplib.gaussian import Gaussian
from gplib.kernels import Kernel
from gplib.prediction import Prediction, Predictor
from gplib.slopes import Slope


@dataclass(frozen=True, eq=False, repr=False)
class GP(HasHyperparameters):
    """The prior f ~ GP(mean, kernel), observed as y = f(x) + Gaussian noise.

    Parameters
    ----------
    kernel
        The covariance function of f.
    noise_variance
        The variance of the noise: a number, or one known value per observation.
    mean
        A number, or a function from inputs of shape (n, d) to n values. If that
        function is a `Mean`, its fields can be learned.
    encoder
        Set on a prior that was learned from a table, so that it reads tables in the
        same way: dates, labels and copied rows.
    noise_shape
        Set on a prior whose noise was found to vary. It gives each row's noise variance
        as a multiple of `noise_variance`, which is then the typical one.
    jitter_variance
        Set on a prior that was learned with error bars: the part of `noise_variance`
        that `fit` had to add to them.

    Examples
    --------
    >>> from gplib.kernels import RBF
    >>> posterior = GP(RBF()).condition([0, 1, 2], [0.1, 0.5, 0.9])
    >>> f = posterior.predict_f([0.5, 3])
    >>> print(f.mean.round(3), f.std.round(3))
    [0.25  0.566] [0.134 0.721]
    """

    kernel: Kernel
    noise_variance: Value = 0.0
    mean: float | Callable[[Matrix], ArrayLike] = 0.0
    encoder: Encoder | None = None
    noise_shape: Callable[[Matrix, Vector | None], Vector] | None = None
    jitter_variance: float = 0.0

    def checked_noise(self, X: Matrix, y: Vector | None = None) -> Vector:
        """The diagonal of equation (13.10). Given y, it allows for known outliers."""
        noise = checks.one_or_each(self.noise_variance, "noise_variance", len(X))
        if self.noise_shape is None or np.ndim(self.noise_variance):
            return noise
        return noise * self.noise_shape(X, y)

    def joint(self, X_new: ArrayLike) -> Gaussian:
        """The prior distribution of f at the rows of `X_new`, equation (6.2)."""
        prior, X = self.on_checked(X_new, "X_new")
        checks.require_affordable(len(X), len(X), "X_new")
        K = safety.valid_kernel_matrix(prior.kernel(X), X)
        return Gaussian.unchecked(prior.checked_mean(X), K)

    def sample(self, X_new: ArrayLike, n_samples: int = 1, rng: Seed = None) -> Matrix:
        """Draws of f from the prior, without noise, in shape (n_samples, m)."""
        return self.joint(X_new).sample(n_samples, rng)

    def condition(self, X: ArrayLike, y: ArrayLike) -> "Posterior":
        """The posterior after observing `y` at the rows of `X`, equation (6.9)."""
        prior, data = observed(self, X, y)
        return Posterior(prior, data, prior.solve(*data.distinct))

    @threads.one_thread
    def solve(self, X: Matrix, y: Vector) -> "Solution":
        """Regress checked data, whose covariance is K_y = K + σ²I: equation (6.7)."""
        checks.require_affordable(len(X), len(X), "X")
        noise = self.checked_noise(X, y)
        K_y = linalg.symmetric(self.kernel.checked_covariance, X, plus_diagonal=noise)
        with safety.explained_by(partial(safety.why_no_fit, self.kernel, X, y, noise)):
            return regress(K_y, X, y, self.checked_mean(X), noise.min(initial=np.inf))


def regress(
    K_y: Matrix, X: Matrix, y: Vector, mean: Vector, least_noise: float
) -> "Solution":
    """α = K_y⁻¹ (y − m), equation (6.10), and the log evidence, equation (6.12)."""
    L, jitter = linalg.cholesky(K_y, y, mean, least_noise)  # L Lᵀ = K_y
    whitened = linalg.whiten(L, y - mean)  # L⁻¹ (y − m)
    alpha = linalg.whiten(L, whitened, transposed=True)
    data_fit = -0.5 * np.sum(whitened**2)  # −½ (y − m)ᵀ K_y⁻¹ (y − m)
    complexity = -np.log(np.diag(L)).sum()  # −½ log |K_y|
    log_evidence = data_fit + complexity - len(y) / 2 * np.log(2 * np.pi)
    return Solution(X, L, alpha, jitter, complexity, float(log_evidence))


@dataclass(frozen=True, eq=False)
class Solution:
    """All that a regression on the inputs `X` needs to keep, in order to predict."""

    X: Matrix
    cholesky: Matrix
    alpha: Vector
    jitter: float
    complexity: float
    log_evidence: float

    def cross(self, kernel: Kernel, X_new: Matrix) -> Matrix:
        """K*, with a row for each of `X` and a column for each new input."""
        return linalg.whole(kernel.checked_covariance, X_new, self.X).T

    def explained(self, K_star: Matrix, product: linalg.Product) -> Matrix:
        """K*ᵀ K_y⁻¹ K* = VᵀV, with V = L⁻¹ K*. `product` gives VᵀV, or its diagonal."""
        return product(linalg.whiten(self.cholesky, K_star))

    def shift(self, kernel: Kernel, X_new: Matrix) -> Vector:
        """K*ᵀα, by which the data move the mean: equation (6.10)."""

        def product(X_star: Matrix) -> Vector:
            return self.cross(kernel, X_star).T @ self.alpha

        return linalg.in_blocks(product, X_new, len(self.X))

    def predict(self, kernel: Kernel, X_new: Matrix, mean: Value = 0.0) -> Prediction:
        """Equation (6.9) for the part of f that has this kernel and prior mean."""

        def moments(X_star: Matrix) -> tuple[Vector, Vector]:
            K_star, prior_variance = self.cross(kernel, X_star), kernel.diagonal(X_star)
            variance = prior_variance - self.explained(K_star, linalg.squares)
            shift = K_star.T @ self.alpha
            return shift, safety.valid_variance(variance, prior_variance)

        shift, variance = linalg.in_blocks(moments, X_new, len(self.X))
        return Prediction(mean + shift, variance)

    def joint(self, kernel: Kernel, X_new: Matrix, before: Gaussian) -> Gaussian:
        """Equation (6.9) in full, from the prior at the new inputs."""
        K_star = self.cross(kernel, X_new)
        covariance = before.covariance - self.explained(K_star, linalg.gram)
        safety.valid_variance(np.diag(covariance), before.variance)
        return Gaussian.unchecked(before.mean + K_star.T @ self.alpha, covariance)

    def variance_of_sums(self, kernel: Kernel, X_new: Matrix, W: Matrix) -> Vector:
        """wᵀK**w − (K*w)ᵀ K_y⁻¹ (K*w) for each column w of W: equation (13.14)."""
        K_star_W = linalg.times(kernel.checked_covariance, self.X, X_new, W)
        before = linalg.quadratic(kernel.checked_covariance, X_new, W)
        return before - self.explained(K_star_W, linalg.squares)


@dataclass(frozen=True, eq=False, repr=False)
class BasePosterior(Fitted, Predictor):
    """Prediction, which is the same for every likelihood and every solver."""

    prior: GP
    data: Data
    solution: Regression

    def mean_at(self, X_new: ArrayLike) -> Vector:
        """The mean of f alone, equation (6.10), which can cost far less."""
        X = self.data.new_inputs(X_new, self.prior.kernel)
        return self.prior.checked_mean(X) + self.solution.shift(self.prior.kernel, X)

    def predict_f(self, X_new: ArrayLike) -> Prediction:
        """The mean and variance of the function at each new input, equation (6.9)."""
        X = self.data.new_inputs(X_new, self.prior.kernel)
        return self.solution.predict(self.prior.kernel, X, self.prior.checked_mean(X))

    def components(self, X_new: ArrayLike) -> dict[str, Prediction]:
        """A prediction for each term of a sum of kernels, equation (7.12).

        Their means and the prior mean add up to the mean of f. Their variances do not
        add up, because the data correlates the terms.
        """
        X = self.data.new_inputs(X_new, self.prior.kernel)
        terms = self.prior.kernel.terms
        return {name: self.solution.predict(term, X) for name, term in terms.items()}

    def joint(self, X_new: ArrayLike) -> Gaussian:
        """The distribution of f at all the new inputs together, equation (6.9)."""
        X = self.data.new_inputs(X_new, self.prior.kernel)
        return self.solution.joint(self.prior.kernel, X, self.prior.joint(X))

    def sample(self, X_new: ArrayLike, n_samples: int = 1, rng: Seed = None) -> Matrix:
        """Draws of f from the posterior, without noise, in shape (n_samples, m)."""
        return self.joint(X_new).sample(n_samples, rng)

    def slope(self, X_new: ArrayLike, along: Hashable = None) -> Prediction:
        """The slope of f at each new input, equation (13.15).

        `along` is a column's name or position, and may be left out if there is only
        one. A slope along dates is per day. It raises a `ValueError` if f is too rough
        to have a slope, as under `Matern(nu=0.5)`.

        Examples
        --------
        >>> from gplib.kernels import RBF
        >>> x = np.linspace(0, 6, 15)
        >>> GP(RBF()).condition(x, np.sin(x)).slope([np.pi]).mean.round(2)
        array([-1.])
        """
        X, j = self.data.new_inputs(X_new, self.prior.kernel), self.data.column(along)
        slope = Slope.along(j, self.prior.kernel, np.vstack([self.X, X]))
        return self.solution.predict(slope, X, slope.of(self.prior.checked_mean, X))

    @threads.one_thread
    def average(self, X_new: ArrayLike, weights: ArrayLike | None = None) -> Prediction:
        """The average of f over the new inputs, as one number: equation (13.14).

        The `weights` are divided by their sum. For any number of points the mean is
        exact. Above 10,000, the variance comes from a stratified sample of them.

        Examples
        --------
        >>> from gplib.kernels import RBF
        >>> posterior = GP(RBF()).condition([0, 1, 2], [0.1, 0.5, 0.9])
        >>> level = posterior.average(np.linspace(0, 2, 101))
        >>> print(f"{level.mean:.2f} ± {level.std:.2f}")
        0.51 ± 0.02
        """
        X, w = self.data.weighted(X_new, weights, kernel := self.prior.kernel)
        variance = sums.variance(self.solution, kernel, X, w)
        return Prediction(w @ self.mean_at(Encoded(X)), variance)  # type: ignore[arg-type]


class Posterior(BasePosterior):
    """A GP after seeing data. `GP.condition` makes one.

    Attributes
    ----------
    prior
        The GP that it came from.
    X
        The observed inputs, whose values are `y` and whose names, if any, `columns`.
    """

    solution: Solution

    @property
    def cholesky(self) -> Matrix:
        """The lower triangular L with L Lᵀ = K + noise + jitter."""
        return linalg.read_only(self._on_every_row.cholesky)

    @property
    def alpha(self) -> Vector:
        """(L Lᵀ)⁻¹ (y − m), the coefficients of equation (6.10)."""
        return linalg.read_only(self._on_every_row.alpha)

    @property
    def jitter(self) -> float:
        """The variance that the diagonal needed, to be factorised; often 0."""
        return self.solution.jitter

    @cached_property
    def log_marginal_likelihood(self) -> float:
        """The log evidence, log p(y | X), equation (6.12).

        It counts every row, as a rival model's would, even if copies count once.
        """
        every = self.prior.solve(self.X, self.y) if self.data.copies else self.solution
        return every.log_evidence

    def leave_one_out(self) -> Prediction:
        """A prediction of each observed y from all the others, equation (10.4).

        The hyperparameters stay as they are, though they may have seen every y. A row
        is left out together with its copies.
        """
        variance = 1 / np.diag(linalg.inverse(self.solution.cholesky))
        error = self.data.spread(self.solution.alpha * variance)
        return Prediction(self.y - error, self.data.spread(variance))

    @cached_property
    def _on_every_row(self) -> Solution:
        return on_every_row(self)

    __repr__ = _printing.exact
