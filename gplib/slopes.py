"""The slope of a GP is a GP too, whose covariances are slopes of k (chapter 13)."""

from dataclasses import dataclass

import numpy as np

from gplib._numerics.differences import Differences
from gplib._types import Matrix, Vector


@dataclass(frozen=True, eq=False)
class Slope(Differences):
    """With this for a kernel, any solver predicts (f(x + h) − f(x − h)) / 2h.

    Each term of a sum has its own h, a tiny share of its length-scale.
    """

    def checked_covariance(self, X_new: Matrix, X: Matrix) -> Matrix:
        """Between the slope at a new input and f at an old one: ∂k/∂x*, in (13.15)."""
        total = np.zeros((len(X_new), len(X)))
        for k, up, down, width in self.ends(X_new):
            total += (k.covariance(up, X) - k.covariance(down, X)) / width[:, None]
        return total

    def diagonal(self, X_new: Matrix) -> Vector:
        """The prior variance of the slope: ∂²k/∂x∂x′, in (13.15)."""
        total = np.zeros(len(X_new))
        for k, up, down, width in self.ends(X_new):
            total += self.variance_of_change(k, up, down) / width**2
        return total
