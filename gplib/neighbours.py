"""Vecchia's approximation: a GP on n rows in a time that grows as n (chapter 15).

By the chain rule, the density of y is that of each block of rows given all the earlier
rows. Here a block is given only its neighbours among them, and so is a new point.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from gplib import _printing
from gplib._inputs import checks, data
from gplib._numerics import linalg, safety, threads
from gplib._numerics.nearest import COUNT, Graph, Nearest
from gplib._numerics.together import Together
from gplib._types import ArrayLike, Indices, Matrix, Slopes, Value, Vector
from gplib.gaussian import Gaussian
from gplib.gp import GP, BasePosterior, Solution, regress
from gplib.kernels import Kernel
from gplib.prediction import Prediction
from gplib.solvers import Solver

KEPT = 512  # blocks whose matrices are remembered between passes


@dataclass(frozen=True, eq=False)
class NeighbourSolution(Together):
    """The observations themselves, of which each prediction takes its own few."""

    kernel: Kernel
    nearest: Nearest
    y: Vector
    mean: Vector
    noise: Vector

    def local(self, rows: Indices, K: Matrix) -> Solution:
        """The exact regression on these rows, whose kernel matrix is K."""
        X, y, noise = self.nearest.X[rows], self.y[rows], self.noise[rows]
        with safety.explained_by(partial(safety.why_no_fit, self.kernel, X, y, noise)):
            least = noise.min(initial=np.inf)
            return regress(K + np.diag(noise), X, y, self.mean[rows], least)

    @threads.one_thread
    def predict(
        self, kernel: Kernel, X_new: Matrix, mean: Value = 0.0, leave_out: Any = None
    ) -> Prediction:
        """Equation (15.20), which is (6.9) with each point's own neighbours."""
        shift, explained = np.zeros((2, len(X_new)))
        for i, _, near in self.regressions(X_new, leave_out):
            k_star = near.cross(kernel, X_new[[i]])[:, 0]
            shift[i] = k_star @ near.alpha
            explained[i] = np.sum(linalg.whiten(near.cholesky, k_star) ** 2)
        before = kernel.diagonal(X_new)
        variance = safety.valid_variance(before - explained, before)
        return Prediction(mean + shift, variance)

    def shift(self, kernel: Kernel, X_new: Matrix) -> Vector:
        return self.predict(kernel, X_new).mean

    def joint(self, kernel: Kernel, X_new: Matrix, before: Gaussian) -> Gaussian:
        f = self.predict(kernel, X_new, before.mean)
        covariance = self.covariance(kernel, X_new, before.covariance, f.std)
        return Gaussian.unchecked(f.mean, covariance)


class NeighbourPosterior(BasePosterior):
    """An approximate posterior. `condition` makes one, and so does `fit` on many rows.

    Attributes
    ----------
    prior
        The GP that it came from.
    X
        The observed inputs, whose values are `y` and whose names, if any, `columns`.
    """

    solution: NeighbourSolution

    @property
    def n_neighbours(self) -> int:
        """How many of the nearest rows a prediction uses, besides some farther ones."""
        return self.solution.nearest.count

    @cached_property
    def log_marginal_likelihood(self) -> float:
        """Vecchia's approximation to the log evidence, equation (15.18)."""
        graph = Graph(self.prior.kernel, self.X, self.n_neighbours)
        (solver := Neighbours(self.prior, self.X, graph)).regress(self.y)
        with threads.threads_for(0):
            return solver.log_evidence

    def leave_one_out(self) -> Prediction:
        """A prediction of each observed y from its neighbours, but not its copies."""
        q, spread = self.solution, self.data.spread
        f = q.predict(self.prior.kernel, q.nearest.X, q.mean, np.arange(len(q.y)))
        return Prediction(spread(f.mean), spread(f.variance + q.noise))

    __repr__ = _printing.neighbours


class Neighbours(Solver):
    """A regression for each block, whose prior is the posterior from its neighbours.

    So whatever it says of a row, such as `alpha`, comes from that regression alone.
    """

    solution: NeighbourSolution
    posterior = NeighbourPosterior

    def __init__(self, prior: GP, X: Matrix, graph: Graph) -> None:
        super().__init__(prior, X)
        self.accuracy = min(len(X) / 1e6, 0.01)  # the more rows, the dearer a pass
        self.graph, k = graph, prior.kernel.checked_covariance
        self.K = lru_cache(KEPT)(lambda b: k(seen := X[graph.blocks[b][0]], seen))

    def regress(self, y: Vector, noise: Vector | None = None) -> NeighbourSolution:
        """A prediction needs no pass over the blocks, so that waits until it must."""
        for name in ("by_row", "precision"):
            vars(self).pop(name, None)
        self.take(y, noise)
        graph, K = self.graph, self.K
        known = self.prior.kernel, graph.nearest, y, self.mean, self.noise
        self.solution = solution = NeighbourSolution(*known)
        self.local = lru_cache(KEPT)(lambda b: solution.local(graph.blocks[b][0], K(b)))
        return solution

    def pieces(self) -> Iterator[tuple[Indices, int, Solution]]:
        return ((*block, self.local(b)) for b, block in enumerate(self.graph.blocks))

    @cached_property
    def by_row(self) -> Matrix:
        """z and the diagonal of L, from (15.19), then α, E[f] before and E[f] after."""
        found = np.empty((5, len(self.y)))
        for b, (rows, start, local) in enumerate(self.pieces()):
            L, alpha, mean = local.cholesky, local.alpha, self.mean[rows]
            z = linalg.whiten(L, self.y[rows] - mean)
            before, after = mean + L[:, :start] @ z[:start], mean + self.K(b) @ alpha
            every = np.array([z, L.diagonal(), alpha, before, after])
            found[:, rows[start:]] = every[:, start:]
        return found

    @property
    def log_evidence(self) -> float:
        """Equation (15.19), summed over the blocks."""
        z = self.by_row[0]
        return float(self.complexity - (z @ z + len(z) * np.log(2 * np.pi)) / 2)

    complexity = property(lambda self: -float(np.log(self.by_row[1]).sum()))
    alpha = property(lambda self: self.by_row[2])
    expected = property(lambda self: self.by_row[3])

    def fitted(self) -> Vector:
        return np.asarray(self.by_row[4])

    def beliefs(self) -> Prediction:
        return Prediction(self.fitted(), self.noise * self.leverages())

    @cached_property
    def precision(self) -> Vector:
        diagonal = np.empty(len(self.y))
        for rows, start, local in self.pieces():
            own = local.cholesky[start:, start:]
            diagonal[rows[start:]] = linalg.inverse(own).diagonal()
        return diagonal

    def times_inverse(self, v: Vector) -> Vector:
        product = np.empty(len(v))
        for rows, start, local in self.pieces():
            product[rows[start:]] = linalg.solve(local.cholesky, v[rows])[start:]
        return product

    def slopes(self, v: Vector) -> Slopes:
        """Equation (8.7) for a block with its neighbours, less that for those alone."""
        kernel, parts, by_mean = self.prior.kernel, [], np.zeros(len(v))
        for rows, start, local in self.pieces():
            # The block adds UUᵀ to its neighbours' K_y⁻¹, and so adds a to their α.
            U = linalg.last_of_inverse(local.cholesky, start)
            a = U @ ((self.y[rows] - self.mean[rows]) @ U)
            u = U @ (v[rows[start:]] @ U[start:])
            G = np.outer(a + u, local.alpha) - (np.outer(a, a) + U @ U.T) / 2
            by_mean[rows] += a + u
            by_kernel = kernel.full_gradient(local.X, local.X, G)
            parts.append([*by_kernel, self.learned_noise[rows] @ G.diagonal()])
        *by_kernel, by_noise = linalg.total(parts)
        return self.prior.named_slopes(self.X, by_kernel, by_noise, by_mean)


@threads.one_thread
def condition(
    prior: GP, X: ArrayLike, y: ArrayLike, count: int = COUNT
) -> NeighbourPosterior:
    """The approximate posterior under `prior`, from `count` neighbours of each point.

    Rows are near if the kernel says that f differs little between them. A prediction
    also uses a quarter as many from each of a few ever thinner subsets of the rows, and
    under a periodic term half as many at the same phase. It suits a function with much
    detail and little noise. With `count` at least the number of rows, it is exact.

    Examples
    --------
    >>> from gplib.kernels import RBF
    >>> x = np.arange(100_000)
    >>> posterior = condition(GP(RBF(2.0), 0.01), x, np.sin(x / 2))
    >>> posterior.mean_at([20_001 * np.pi]).round(1)
    array([1.])
    """
    prior, seen = data.observed(prior, X, y)
    checks.require_rows(seen.X, 1, "An approximation")
    inputs, targets = seen.distinct
    count = min(checks.as_count(count, "count", 1), len(targets))
    checks.require_affordable(count, count, "count")
    solver = Neighbours(prior, inputs, Graph(prior.kernel, inputs, count))
    return NeighbourPosterior(prior, seen, solver.regress(targets))
