"""Which rows are near a point under any kernel, and which rows make a block."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from gplib._numerics import linalg
from gplib._types import Indices, Matrix, Vector

COUNT = 64  # nearest rows; on real data, more gain 1% at most
BLOCK = 64  # rows that share their neighbours, and so one factorisation
THINNING = 8  # each subset keeps one row in this many of the last
POOL = 16  # times as many rows as are wanted, among which to look for a season's phase


class Nearest:
    """Finds the `count` nearest rows, and more from ever thinner random subsets.

    Those carry the broad shape into a gap. Under a periodic term, rows at the same
    phase of other cycles are near too.
    """

    def __init__(self, kernel: Any, X: Matrix, count: int) -> None:
        self.X, self.count, self.weights = X, count, steepness(kernel, X)
        self.shuffled = np.random.default_rng(0).permutation(len(X))
        self.Z, sizes = self.scaled(X), [len(X)]
        while sizes[-1] > count >= 4 and sizes[-1] >= THINNING:
            sizes.append(sizes[-1] // THINNING)
        self.trees = [KDTree(self.Z[self.shuffled[:size]], 32) for size in sizes]
        self.seasons = [
            term
            for term in kernel.summands
            if any(role.name == "Period" for role in term.named_roles.values())
        ]

    def scaled(self, X: Matrix) -> Matrix:
        """Rounded, so that ties on a grid are broken alike in any units."""
        return np.asarray(np.round((X - self.X[0]) * self.weights * 2**20))

    def __call__(self, X_new: Matrix) -> list[Indices]:
        """For each new point, its neighbours."""
        found = self.by_distance(X_new, self.count)
        if self.seasons:
            pools = np.hstack(self.by_distance(X_new, POOL * self.count))
            pairs = zip(X_new[:, None], pools, strict=True)
            found.append(np.array([self._in_phase(x, pool) for x, pool in pairs]))
        return [np.unique(rows) for rows in np.hstack(found)]

    def shared(self, X_new: Matrix, most: int) -> Indices:
        """Neighbours for several points together: the nearest of each come first."""
        near, *thin = self.by_distance(X_new, self.count)
        parts = [_first(each.T.ravel(), most // 8) for each in thin]
        return np.unique(np.concatenate([_first(near.T.ravel(), most), *parts]))

    def groups(self, X_new: Matrix) -> list[Indices]:
        """New points in compact groups, which share much of their work."""
        Z = self.scaled(X_new)
        return self.cut(Z, np.arange(len(Z)), BLOCK) if len(Z) else []

    def blocks(self, size: int) -> Iterator[tuple[Indices, Indices]]:
        """Compact blocks of rows, in an order, each with its earlier neighbours."""
        blocks, start, count = self.cut(self.Z, self.shuffled, size), 0, self.count
        place = np.argsort(order := np.concatenate(blocks))

        def earlier(found: Indices, most: int) -> Indices:
            return _first(found[place[found] < start], most)

        for block in blocks:
            # Every fourth row's nearest come first, and then their next nearest.
            near, *thin = self.by_distance(self.X[block[::4]], 2 * count + size)
            just_before = order[max(start - count, 0) : start][::-1]
            found = [earlier(np.append(near.T, just_before), count)]
            found += [earlier(each.T.ravel(), count // 8) for each in thin]
            yield np.unique(np.concatenate(found)), block
            start += len(block)

    def cut(self, Z: Matrix, rows: Indices, size: int) -> list[Indices]:
        """Halve the rows across their widest direction, until the parts are small."""
        if len(rows) <= size:
            return [rows]
        widest = np.argmax(Z[rows[:: len(rows) // 500 + 1]].var(axis=0))
        rows = rows[np.argsort(Z[rows, widest], stable=True)]
        n_parts = -(-len(rows) // size)
        halves = np.split(rows, [len(rows) * (n_parts // 2) // n_parts])
        return [part for half in halves for part in self.cut(Z, half, size)]

    def covariances(self, kernel: Any, sets: list[Indices]) -> Iterator[Matrix]:
        """K among each set of rows. Sets that overlap enough share the work."""
        union = np.unique(np.concatenate(sets))
        if len(sets) > 1 and len(union) ** 2 > sum(len(s) ** 2 for s in sets) / 2:
            for half in (sets[: len(sets) // 2], sets[len(sets) // 2 :]):
                yield from self.covariances(kernel, half)
            return
        K = linalg.whole(kernel.checked_covariance, seen := self.X[union], seen)
        for rows in (np.searchsorted(union, each) for each in sets):
            yield K.take(rows, axis=0).take(rows, axis=1)

    def by_distance(self, X_new: Matrix, count: int) -> list[Indices]:
        """From each subset, the nearest first: `count`, or a quarter as many."""
        Z, found = self.scaled(X_new), list[Indices]()
        for tree in self.trees:
            k = min(count // 4 if found else count, tree.n)
            found.append(self.shuffled[tree.query(Z, k)[1]].reshape(len(Z), k))
        return found

    def _in_phase(self, x: Matrix, pool: Indices) -> Indices:
        likeness = (term.covariance(x, self.X[pool])[0] for term in self.seasons)
        best = [
            np.argsort(-np.float32(k), stable=True)[: self.count // 2] for k in likeness
        ]
        return pool[np.concatenate(best)]


class Graph:
    """The blocks of the rows of X, and who is whose neighbour under this kernel."""

    def __init__(self, kernel: Any, X: Matrix, count: int = COUNT) -> None:
        self.nearest = Nearest(kernel, X, count)

    @cached_property
    def blocks(self) -> list[tuple[Indices, int]]:
        """A block's earlier neighbours and then its own rows, and where those start."""
        pairs = self.nearest.blocks(BLOCK)
        return [(np.append(near, own), len(near)) for near, own in pairs]


def _first(rows: Indices, most: int) -> Indices:
    """The first so many different ones."""
    return rows[np.sort(np.unique(rows, return_index=True)[1])[:most]]


def steepness(kernel: Any, X: Matrix) -> Vector:
    """For each column, 1 over the step along it that changes f by a set amount.

    For a kernel with length-scales, that is in proportion to 1 over those.
    """
    here, reach = X[:: len(X) // 8 + 1], np.ptp(X, axis=0)
    steps, changes = 2.0 ** np.arange(-24, 8), []
    for direction in np.diag(reach):
        there = np.vstack(here + steps[:, None, None] * direction)
        with np.errstate(all="ignore"):
            K = kernel.covariance(there, here).reshape(len(steps), len(here), -1)
            own = kernel.diagonal(there).reshape(len(steps), -1) + kernel.diagonal(here)
            change = np.mean(own - 2 * K.diagonal(0, 1, 2), axis=1)
        # A white term makes a jump at any step, which says nothing of distance.
        changes.append(np.fmax.accumulate(np.fmax(change - change[0], 0)))
    level = np.max((table := np.array(changes))[:, steps <= 1]) / 50
    needed = [np.interp(level, c, steps, right=np.inf) for c in np.sqrt(level * table)]
    weights = 1 / np.array(needed) / np.where(reach > 0, reach, np.inf)
    return np.asarray(weights / (np.max(weights * reach) or 1) * 2**10)
