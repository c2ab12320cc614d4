"""New points taken together, when each is predicted from neighbours of its own."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gplib._numerics import linalg, sums, threads
from gplib._numerics.nearest import BLOCK, Nearest
from gplib._progress import progress_bar
from gplib._types import Indices, Matrix, Vector


class Together:
    """The part of `NeighbourSolution` that no chapter works out."""

    kernel: Any
    nearest: Nearest
    noise: Vector
    local: Any

    def regressions(
        self, X_new: Matrix, leave_out: Indices | None = None
    ) -> Iterator[tuple[int, Indices, Any]]:
        """Each new point's position, its neighbours, and the regression on those.

        `leave_out` has a row for each point, which is not to be among them.
        """
        with progress_bar("Predicting from neighbours", "points", len(X_new)) as bar:
            for group in self.nearest.groups(X_new):
                sets = self.nearest(X_new[group])
                if leave_out is not None:
                    sets = [
                        s[s != i] for i, s in zip(leave_out[group], sets, strict=True)
                    ]
                matrices = self.nearest.covariances(self.kernel, sets)
                for i, rows, K in zip(group, sets, matrices, strict=True):
                    yield i, rows, self.local(rows, K)
                bar.update(len(group))

    @threads.one_thread
    def covariance(
        self, kernel: Any, X_new: Matrix, prior: Matrix, sd: Vector
    ) -> Matrix:
        """The chain rule again: each group of new points, given nearby earlier ones.

        That gives the correlations, which are then scaled to these sds.
        """
        root, count = 0 * prior, self.nearest.count
        for earlier, own in (
            Nearest(kernel, X_new, count).blocks(BLOCK) if len(sd) else ()
        ):
            both = np.append(earlier, own)
            rows = self.nearest.shared(X_new[both], 8 * count)
            near = self.local(rows, next(self.nearest.covariances(self.kernel, [rows])))
            largest = (C := prior[np.ix_(both, both)]).diagonal().max()
            C -= near.explained(near.cross(kernel, X_new[both]), linalg.gram)
            # f at the group is a regression on f at the earlier points, plus its own.
            slopes, left = linalg.regression(C, len(earlier), largest)
            root[own] = slopes @ root[earlier]
            root[np.ix_(own, own)] = linalg.square_root(left)
        lengths = np.linalg.norm(root, axis=1)
        root *= (sd / np.where(lengths > 0, lengths, 1))[:, None]
        return linalg.gram(root.T)

    def variance_of_sums(self, kernel: Any, X_new: Matrix, W: Matrix) -> Vector:
        """A sum of predictions is cᵀy. This is the variance of its error, wᵀf − cᵀy."""
        C = np.zeros((len(self.noise), W.shape[1]))
        for i, rows, near in self.regressions(X_new):
            k_star = near.cross(kernel, X_new[[i]])[:, 0]
            C[rows] += np.outer(linalg.solve(near.cholesky, k_star), W[i])
        used = C.any(axis=1)
        points = np.vstack([X_new, self.nearest.X[used]])
        of_f = sums.prior_variances(kernel, points, np.vstack([W, -C[used]]))
        return np.asarray(of_f + self.noise @ C**2)
