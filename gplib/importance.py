"""How much a fitted model relies on a column, as `summary` reports it (chapter 13)."""

import numpy as np

from gplib._types import Vector


def importance(mean: Vector, altered: Vector, noise_variance: float) -> float:
    """Equation (13.16), which is Jansen's estimate of a total Sobol index.

    `mean` is the posterior mean at some rows, and `altered` the same after one column
    has been drawn again, from other rows.
    """
    return float(np.mean((mean - altered) ** 2) / 2 / (mean.var() + noise_variance))
