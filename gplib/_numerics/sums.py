"""The variance of a weighted sum of f, in a time that grows as its terms do."""

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from gplib._numerics import linalg
from gplib._numerics.nearest import Nearest, steepness
from gplib._types import Matrix, Vector

EXACT_POINTS = 10_000  # every pair of these takes about half a second
EXACT_PAIRS = 40_000  # and of these, about as long as the chain rule on a million


def variance(solution: Any, kernel: Any, X: Matrix, w: Vector) -> float:
    """Var[wᵀf] under a solver's answer.

    Among many points, it is the covariance between two independent samples of them,
    which has no bias. Each takes one point from every compact group of equal weight.
    """
    if len(X) <= EXACT_POINTS:
        return max(float(solution.variance_of_sums(kernel, X, w[:, None])[0]), 0.0)
    scaled = (X - X[0]) * steepness(kernel, X)
    order, count = KDTree(scaled, 4).indices, EXACT_POINTS
    totals = np.cumsum(np.abs(w[order]))
    places = np.arange(count) + np.random.default_rng(0).random((2, count))
    drawn = order[np.searchsorted(totals, places * (totals[-1] / count)).ravel()]
    rows, which = np.unique(drawn, return_inverse=True)
    each = np.sign(w[drawn]) * totals[-1] / count / 2
    # Cov[a, b] = Var[(a + b) / 2] − Var[(a − b) / 2]
    signs = 1, np.repeat([1, -1], count)
    W = np.column_stack([np.bincount(which, sign * each) for sign in signs])
    together, apart = solution.variance_of_sums(kernel, X[rows], W)
    # If sampling error swamps the variance, then all that is known is that it is less.
    return float(together - apart if together > 1.01 * apart else max(together, 0))


def prior_variances(kernel: Any, X: Matrix, W: Matrix) -> Vector:
    """wᵀKw for each column of W. On very many rows, K is that of the chain rule."""
    if len(X) <= EXACT_PAIRS:
        return linalg.quadratic(kernel.checked_covariance, X, W)
    W, total = W.copy(), np.zeros(W.shape[1])
    for earlier, own in reversed([*Nearest(kernel, X, 128).blocks(128)]):
        K = kernel.checked_covariance(both := X[np.append(earlier, own)], both)
        # f at a block is a regression on earlier rows, which so take on its weights.
        slopes, left = linalg.regression(K, len(earlier), K.diagonal().max())
        total += np.sum(W[own] * (left @ W[own]), axis=0)
        W[earlier] += slopes.T @ W[own]
    return total
