"""Rows so wild that a model does better to give each a noise of its own."""

import numpy as np

from gplib._numerics import linalg
from gplib._numerics.search.problem import Problem
from gplib._types import Matrix, Vector
from gplib.automatic import large
from gplib.gp import GP

RARE = 30  # one row in this many may be an outlier; more are the way of the data


def outliers_under(model: GP, problem: Problem) -> list[int]:
    """Their positions, in order. A long series is taken a stretch at a time."""
    X, y, n = problem.X, problem.y, len(problem.y)
    if "noise_variance" not in problem.free:
        return []  # an exact value is never wrong
    if n > large.EXACT_ROWS:
        stretches = np.array_split(np.arange(n), 1 + 3 * n // large.EXACT_ROWS)
        return [
            int(i[k]) for i in stretches for k in outliers_under(model, problem.on(i))
        ]
    solution = model.with_error_bars(problem.error_bars).solve(X, y)
    inverse = linalg.inverse(solution.cholesky, overwrite=True)
    return wild_rows(inverse, solution.alpha, y - model.checked_mean(X))


def wild_rows(inverse: Matrix, alpha: Vector, y: Vector) -> list[int]:
    """From the upper triangle of K_y⁻¹, and y less its prior mean.

    Rows go one at a time, the worst first, and all the variances shrink to suit those
    that are left. It looks past one that gains nothing, as two can mask each other.
    """
    alpha, precision, n = alpha.copy(), inverse.diagonal().copy(), len(y)
    misfit = whole = float(alpha @ y)
    rows, gains, earlier = list[int](), [0.0], np.empty((0, n))
    for _ in range(max(n // RARE, n >= RARE / 3) if linalg.varies(y) else 0):
        z2 = alpha**2 / precision
        rows.append(i := int(np.argmax(z2)))
        before, misfit = misfit, max(misfit - z2[i], 1e-12 * whole)
        # As in (13.9), its variance costs ½ log n, and its being one of n rows log n.
        own = 1 + np.log(max(z2[i] * n / misfit, 1))
        gains.append((n * np.log(before / misfit) - own - 3 * np.log(n)) / 2)
        # Without row i, K_y⁻¹ loses the outer product of this vector with itself.
        column = np.append(inverse[:i, i], inverse[i, i:]) - earlier[:, i] @ earlier
        earlier = np.vstack([earlier, lost := column / np.sqrt(precision[i])])
        alpha -= lost * alpha[i] / lost[i]
        precision -= lost**2
        precision[i] = np.inf
    return sorted(rows[: np.argmax(np.cumsum(gains))])
