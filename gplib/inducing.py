"""Inducing points: a GP on n rows for n m² operations, by the collapsed bound.

f is split into what its values at m inputs Z explain, which is a linear model, and a
remainder that keeps its prior (chapter 15). Nothing here holds an n × m matrix whole.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gplib import _printing
from gplib._inputs import data
from gplib._numerics import derivatives, linalg, rows, safety, threads
from gplib._progress import progress_bar
from gplib._types import ArrayLike, Matrix, Slopes, Value, Vector
from gplib.gp import GP, BasePosterior, Solution
from gplib.kernels import Kernel
from gplib.solvers import Solver

ROUNDING = 1e-13  # a variance below this share of the prior's has no digits left
BATCH = 2000  # rows that compete to be inducing inputs
FIRST_COUNT = 250


class TooSmoothWarning(UserWarning):
    """The inducing points that `fit` was given leave out detail that the data show."""


class Features:
    """ψ(x) = L⁻¹ k(Z, x), where L Lᵀ = k(Z, Z), equation (15.3).

    An input that the others determine adds nothing, so it goes, and L needs no jitter.
    """

    def __init__(self, kernel: Kernel, Z: Matrix) -> None:
        K_uu = linalg.whole(kernel.checked_covariance, Z, Z).copy()
        kept, self.L = linalg.independent_rows(K_uu, ROUNDING)
        self.kernel, self.Z = kernel, Z[kept]

    def __call__(self, X: Matrix) -> Matrix:
        """Ψ, with a row for each input."""
        return linalg.whiten(self.L, self.cross(X).T).T

    def cross(self, X: Matrix) -> Matrix:
        return linalg.whole(self.kernel.checked_covariance, X, self.Z)

    def remainder(self, X: Matrix, Psi: Matrix) -> Vector:
        """The remainder's variance, k(x, x) − ‖ψ(x)‖², equation (15.4)."""
        variance = self.kernel.diagonal(X)
        return safety.valid_variance(variance - np.vecdot(Psi, Psi), variance)


@dataclass(frozen=True, eq=False)
class InducingSolution(Solution):
    """Its `X` is what was kept of `Z`, and `cholesky` is the L of the features."""

    Z: Matrix
    A_cholesky: Matrix
    residuals: Vector
    unexplained: Vector

    def explained(self, K_star: Matrix, product: linalg.Product) -> Matrix:
        """Equation (15.11): ψᵀψ is explained, but for the weights' doubt, ψᵀA⁻¹ψ."""
        psi = linalg.whiten(self.cholesky, K_star)
        return product(psi) - product(linalg.whiten(self.A_cholesky, psi))


class InducingPosterior(BasePosterior):
    """An approximate posterior. `condition` makes one, and so does `fit` on many rows.

    Attributes
    ----------
    prior
        The GP that it came from.
    X
        The observed inputs, whose values are `y` and whose names, if any, `columns`.
    """

    solution: InducingSolution

    @property
    def inducing_inputs(self) -> Matrix:
        """Z, with a row for each of the m inducing points."""
        return self.solution.Z

    @cached_property
    def bound(self) -> float:
        """The lower bound on the log evidence of every row, equation (15.9)."""
        if not self.data.copies:
            return self.solution.log_evidence
        solver = Inducing(self.prior, self.X, self.solution.Z)
        return solver.regress(self.y).log_evidence

    @property
    def residuals(self) -> Vector:
        """y less the posterior mean."""
        return self.data.spread(self.solution.residuals)

    @property
    def unexplained(self) -> Vector:
        """The variance of f at each row of X given f at Z, the diagonal of K − Q.

        Its sum is the t of equation (15.8).
        """
        return self.data.spread(self.solution.unexplained)

    @property
    def trace_term(self) -> float:
        """What `unexplained` takes from the bound, t / 2σ² in equation (15.9)."""
        noise = self.prior.checked_noise(self.X, self.y)
        return float(np.sum(self.unexplained / noise) / 2)

    __repr__ = _printing.inducing


class Inducing(Solver):
    """Regression on the features of `Z`. `keep` spends memory to save later passes."""

    solution: InducingSolution
    posterior = InducingPosterior

    def __init__(self, prior: GP, X: Matrix, Z: Matrix, keep: bool = False) -> None:
        super().__init__(prior, X)
        self.Z, self.psi = Z, Features(prior.kernel, Z)
        self.Psi = linalg.RowBlocks(self.psi, X, len(self.psi.Z), keep)

    def regress(self, y: Vector, noise: Vector | None = None) -> InducingSolution:
        """q(w) = N(w̄, A⁻¹), equation (15.10), and the bound, equation (15.12)."""
        self.take(y, noise)
        self.Psi.keep |= noise is not None  # pseudo-observations come again
        psi, (n, m) = self.psi, self.Psi.shape
        s = safety.positive_noise(self.noise)
        A, projected, unexplained = np.eye(m), np.zeros(m), np.empty(n)
        with progress_bar(f"Conditioning on {m} points", "rows", n) as bar:
            for i, Psi in self.Psi:
                scaled = Psi / np.sqrt(s[i, None])
                A += scaled.T @ scaled
                projected += Psi.T @ ((y[i] - self.mean[i]) / s[i])
                unexplained[i] = psi.remainder(self.X[i], Psi)
                bar.update(len(Psi))
        with safety.explained_by(safety.NOISE_LOST):
            L_A = linalg.jittered_cholesky(A, 0.0)
        self.A, self.w = A, linalg.solve(L_A, projected)
        # ψ(x)ᵀw̄ is k(x, Z) L⁻ᵀw̄, so one solve serves every x.
        c = linalg.whiten(psi.L, self.w, transposed=True)
        self.f = self.mean + self.Psi.times(self.w, lambda X: psi.cross(X) @ c)
        self.alpha = (residuals := y - self.f) / s
        # This is (yᵀy − yᵀΨw̄) / σ² without the subtraction, which loses digits.
        misfit = self.alpha @ residuals + self.w @ self.w
        log_det = 2 * np.log(np.diag(L_A)).sum() + np.log(s).sum()
        complexity = -(log_det + np.sum(unexplained / s)) / 2  # with the t of (15.8)
        bound = float(complexity - (misfit + n * np.log(2 * np.pi)) / 2)
        self.solution = InducingSolution(
            psi.Z, psi.L, c, 0.0, complexity, bound, self.Z, L_A, residuals, unexplained
        )
        return self.solution

    def fitted(self) -> Vector:
        return self.f

    def leverages(self) -> Vector:
        L_A = self.solution.A_cholesky
        doubt = [linalg.squares(linalg.whiten(L_A, Psi.T)) for _, Psi in self.Psi]
        return (np.concatenate(doubt) + self.solution.unexplained) / self.noise

    @property
    def precision(self) -> Vector:
        return (1 - self.leverages()) / self.noise

    def times_inverse(self, v: Vector) -> Vector:
        w = linalg.solve(self.solution.A_cholesky, self.Psi.T_times(v / self.noise))
        return (v - self.Psi.times(w, lambda X: self.psi(X) @ w)) / self.noise

    def slopes(self, v: Vector) -> Slopes:
        u = self.times_inverse(v) if v.any() else v
        return self.prior.named_slopes(self.X, *derivatives.of_the_bound(self, u))


@threads.one_thread
def condition(
    prior: GP, X: ArrayLike, y: ArrayLike, inducing: int | ArrayLike
) -> InducingPosterior:
    """The approximate posterior under `prior`, whose noise variance must be above 0.

    `inducing` is the inducing inputs, or how many `choose_inputs` should find. Too few
    give a mean that is too smooth, and a large `trace_term`.

    Examples
    --------
    >>> from gplib.kernels import RBF
    >>> x = np.linspace(0, 6, 50_000)
    >>> posterior = condition(GP(RBF(), 0.01), x, np.sin(x), np.linspace(0, 6, 12))
    >>> posterior.mean_at([np.pi / 2]).round(2)
    array([1.])
    """
    prior, seen = data.observed(prior, X, y)
    (inputs, targets), Z = seen.distinct, inputs_for(prior, seen, inducing)
    solution = Inducing(prior, inputs, Z).regress(targets)
    return InducingPosterior(prior, seen, solution)


@threads.one_thread
def bound_and_gradient(
    prior: GP, X: ArrayLike, y: ArrayLike, inducing: int | ArrayLike
) -> tuple[float, Slopes]:
    """The bound, and its derivatives as in `log_evidence_and_gradient`, at fixed Z."""
    prior, seen = data.observed(prior, X, y)
    solver = Inducing(prior, seen.X, inputs_for(prior, seen, inducing), keep=True)
    bound = solver.regress(seen.y).log_evidence
    return bound, prior.own_slopes(solver.slopes(0 * seen.y))


def inputs_for(prior: GP, seen: data.Data, inducing: int | ArrayLike) -> Matrix:
    """The inducing inputs that a user gave, or as many as were asked for."""
    Z = seen.inducing(inducing, prior.kernel)
    return choose_inputs(prior.kernel, seen.distinct[0], Z) if isinstance(Z, int) else Z


@threads.one_thread
def choose_inputs(kernel: Kernel, X: ArrayLike, count: int) -> Matrix:
    """`count` rows of X by pivoted Cholesky, equation (15.13), or fewer if they do.

    Each is the row where f is least certain, given f at those before it. Above 2,000
    rows, it is the least certain of a batch. Nothing changes from run to run.

    Examples
    --------
    >>> from gplib.kernels import RBF
    >>> choose_inputs(RBF(4.0), np.arange(11), 3).ravel()
    array([ 0., 10.,  5.])
    """
    kernel, inputs, count = data.to_choose_from(kernel, X, count)
    Z = more_inputs(kernel, inputs, inputs[:0], kernel.diagonal(inputs))
    while len(Z) < count:
        left = unexplained_at(kernel, Z, inputs)
        if len(Z) == len(Z := more_inputs(kernel, inputs, Z, left)):
            break
    return Z[:count]


def unexplained_at(kernel: Kernel, Z: Matrix, X: Matrix) -> Vector:
    """The variance of f at each row of X, given f at Z."""
    blocks = linalg.RowBlocks(psi := Features(kernel, Z), X, len(Z), False)
    return np.hstack([psi.remainder(X[i], Psi) for i, Psi in blocks])


def more_inputs(
    kernel: Kernel, X: Matrix, Z: Matrix, unexplained: Vector, need: Value = 1.0
) -> Matrix:
    """Z and as many again, from rows where `need` × what is `unexplained` is most."""
    count, least = max(len(Z), FIRST_COUNT), 10 * ROUNDING * kernel.diagonal(X).max()
    drawn = rows.some_rows(X, max(BATCH, 2 * count), 0, need * unexplained, seed=len(Z))
    batch, scale = X[drawn], np.sqrt(np.broadcast_to(need, len(X))[drawn])
    remainder = linalg.whole(kernel.checked_covariance, batch, batch).copy()
    if len(Z):
        remainder -= linalg.gram(Features(kernel, Z)(batch).T)
    chosen = linalg.pivoted_cholesky(scale * remainder * scale[:, None], least)[0]
    return np.vstack([Z, batch[chosen[:count]]]) if len(chosen) or len(Z) else X[:1]
