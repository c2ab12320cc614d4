"""Steps for a difference quotient of f: small for accuracy, yet well above rounding."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from gplib._numerics import linalg
from gplib._types import Matrix, Vector

# Over a step, f changes by this share of its variance, so half the digits are left.
VISIBLE = 1e-8


@dataclass(frozen=True, eq=False)
class Differences:
    """A step along `column` for each term that varies with it, and one for the mean."""

    column: int
    steps: list[tuple[Any, float]]
    mean_step: float

    @classmethod
    def along(cls, column: int, kernel: Any, X: Matrix) -> Self:
        """Steps for inputs like X, or a `ValueError` if some term has no slope."""
        x, here = X[:, column], X[:: len(X) // 8 + 1]
        size = float(np.abs(x).max(initial=0)) or 1.0
        span, finest = np.ptp(x) if len(x) and np.ptp(x) else size, size * 2.0**-42
        ladder = 4.0 ** np.arange(np.log2(finest) // 2, np.log2(span) / 2 + 8)
        self, rows = (
            cls(column, [], max(1e-6 * span, finest)),
            np.tile(here, (len(ladder), 1)),
        )
        for term in kernel.summands if len(x) else ():
            with np.errstate(all="ignore"):  # a long step may leave the kernel's domain
                ends = self._moved(rows, np.repeat(ladder, len(here)))[:2]
                change = self.variance_of_change(term, *ends).reshape(len(ladder), -1)
            change = change.mean(axis=1)
            is_visible = change[:-1] > VISIBLE * term.diagonal(here).mean()
            if not is_visible.any():
                continue  # the term does not vary with this column
            # With a slope, the variance of a change grows as the step squared.
            if not change[(i := is_visible.argmax()) + 1] > 4**1.75 * change[i]:
                raise ValueError(
                    f"f has no slope, since the term {term!r} is too rough along "
                    "that column. Fit a smoother kernel, such as Matern(nu=1.5). "
                    "Or take the change between two points, from joint."
                )
            self.steps.append((term, ladder[i]))
        return self

    def ends(self, X: Matrix) -> Iterator[tuple[Any, Matrix, Matrix, Vector]]:
        """For each term: X a step up and a step down, and how far apart those are."""
        return ((term, *self._moved(X, step)) for term, step in self.steps)

    def of(self, function: Callable[[Matrix], Vector], X: Matrix) -> Vector:
        """The slope of a function that is not random."""
        up, down, width = self._moved(X, self.mean_step)
        return (function(up) - function(down)) / width

    @staticmethod
    def variance_of_change(kernel: Any, A: Matrix, B: Matrix) -> Vector:
        """Var[f(a) − f(b)], for each row a of A and its fellow in B."""
        pairs = ((A[i], B[i]) for i in linalg.slices(max(len(A), 1), 32))
        shared = np.hstack([kernel.covariance(a, b).diagonal() for a, b in pairs])
        return np.asarray(kernel.diagonal(A) + kernel.diagonal(B) - 2 * shared)

    def _moved(self, X: Matrix, step: Any) -> tuple[Matrix, Matrix, Vector]:
        up, down = X.copy(), X.copy()
        up[:, self.column] += step
        down[:, self.column] -= step
        return up, down, up[:, self.column] - down[:, self.column]
