"""Expectation propagation: better pseudo-observations, once the prior is learned.

Among separable classes, or in a run of zero counts, the true posterior is one-sided.
Laplace's Gaussian sits at its mode, and spills over to the other side. This one has
about its mean and variance instead.
"""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from gplib._numerics import linalg
from gplib._types import Matrix
from gplib.inference import Approximation
from gplib.laplace import LEAST_CURVATURE, MAX_STEPS
from gplib.solvers import Solver

GRID = np.linspace(-6, 6, 97)  # in sds of the present belief about a row's f


def propagated(found: Approximation, is_mean_free: bool) -> Approximation:
    """Update all the pseudo-observations together, until the beliefs settle."""
    solver = found.solver
    data = found.y, found.likelihood.known + 0 * found.y, solver.prior_noise

    def moments(rows: Matrix) -> Matrix:
        """Of the belief, in sds, with a row's likelihood in place of its stand-in."""
        y, known, noise, mean, sd, precision, pull = rows.T[:, :, None]
        with np.errstate(over="ignore"):
            log_p = found.likelihood.given(known).log_density(
                y, mean + sd * GRID, noise
            )
        p = softmax(log_p - (1 - precision) * GRID**2 / 2 - pull * GRID, axis=1)
        return np.array([shift := p @ GRID, p @ GRID**2 - shift**2])

    for _ in range(MAX_STEPS):
        # In sds from the mean, a pseudo-observation has this precision and slope.
        f = solver.beliefs()
        mean, sd = f.mean, np.maximum(f.std, 1e-4)  # a kernel may leave no doubt
        precision = np.minimum(sd**2 / solver.noise, 1)
        rows = [*data, mean, sd, precision, solver.alpha * sd]
        shift, variance = linalg.in_blocks(moments, np.column_stack(rows), len(GRID))
        change = max(np.abs(shift).max(), np.abs(variance - 1).max() / 2)
        if change < max(0.01, 10 * solver.accuracy):
            break
        # Half a step, since all the rows move at once.
        W = np.maximum((precision + (1 / variance - 1) / 2) / sd**2, LEAST_CURVATURE)
        g = solver.alpha + shift / variance / sd / 2
        if is_mean_free:  # Laplace's choice of it suited Laplace's Gaussian
            solver.mean = solver.mean + _rise(solver)
            solver.prior = replace(solver.prior, mean=solver.mean[0])
        solver.regress(mean + g / W, 1 / W)
    return found


def _rise(solver: Solver) -> float:
    """To the constant mean with the highest evidence: 1ᵀα / 1ᵀK_y⁻¹1.

    Through neighbours, a block's α is only its own share, so each piece is whitened.
    """
    sums = np.zeros(2)
    for rows, start, local in solver.pieces():
        both = np.column_stack([solver.y[rows] - solver.mean[rows], np.ones(len(rows))])
        whitened = linalg.whiten(local.cholesky, both)[start:]
        sums += whitened[:, 1] @ whitened
    if not sums.any():
        sums[:] = solver.alpha.sum(), solver.times_inverse(np.ones(len(solver.y))).sum()
    return float(sums[0] / sums[1])
