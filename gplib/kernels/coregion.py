"""A learned covariance between labels, for several related outputs (chapter 13)."""

import numpy as np

from gplib._types import Matrix, Slopes
from gplib.kernels._labelled import Labelled


class Coregion(Labelled):
    """k(c, c′) = B[c, c′], with B = variance × (WWᵀ + diag(own)): equation (13.13).

    Put it `on` a column of labels, and multiply by a kernel of the other inputs. Labels
    may then move together, apart or not at all. W has `rank` columns, and a row for
    each label, in sorted order. `weights` holds it row by row. A new label is taken to
    be an average one. For a level for each label too, add `Linear().on` that column.

    Examples
    --------
    >>> from gplib import fit
    >>> from gplib.kernels import RBF
    >>> t, station = np.tile(np.arange(12), 2), np.repeat(["east", "west"], 12)
    >>> y = np.sin(t / 2) * np.where(station == "east", 1, -2)
    >>> rows = np.array([t, station], dtype=object).T
    >>> kernel = fit(rows, y, kernel=RBF().on(0) * Coregion().on(1)).prior.kernel
    >>> B = kernel.named_kernels["coregion"].matrix
    >>> (B / B[0, 0]).round(1)
    array([[ 1., -2.],
           [-2.,  4.]])
    """

    @property
    def matrix(self) -> Matrix:
        """B, with the labels that it has met in sorted order."""
        W = np.reshape(self.weights, (-1, self.rank))
        return np.asarray(self.variance * (W @ W.T + np.diag(np.ravel(self.own))))

    def covariance(self, X: Matrix, X2: Matrix) -> Matrix:
        return self.one_hot(X) @ self.with_a_new_label(self.matrix) @ self.one_hot(X2).T

    def gradient(self, X: Matrix, X2: Matrix, A: Matrix) -> Slopes:
        G = (self.one_hot(X).T @ A @ self.one_hot(X2))[:-1, :-1]  # the slope by B
        by_W = self.variance * (G + G.T) @ np.reshape(self.weights, (-1, self.rank))
        by_own, by_size = self.variance * G.diagonal() * self.own, G * self.matrix
        return self.named_slopes(
            weights=by_W.ravel(), own=by_own, variance=by_size.sum()
        )
