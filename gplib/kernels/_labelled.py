"""The bookkeeping of `Coregion`, which has hyperparameters for each label it meets."""

from dataclasses import field, replace
from typing import Annotated, Self

import numpy as np

from gplib._inputs import checks
from gplib._inputs.labels import MAX_LABELS
from gplib._types import Matrix, Vector
from gplib.kernels._roles import SHARES, WEIGHTS, Amplitude, PerInput
from gplib.kernels.base import Kernel


class Labelled(Kernel):
    """`codes` are the numbers that stand for the labels, or the places of their 1s."""

    rank: int = 1
    weights: Annotated[PerInput, WEIGHTS] = 1.0
    own: Annotated[PerInput, SHARES] = 0.5
    variance: Amplitude = 1.0
    codes: Vector | None = field(default=None, repr=False, kw_only=True)
    settings = ("codes",)

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.as_count(self.rank, "rank", minimum=1)

    def check_inputs(self, X: Matrix, name: str) -> None:
        is_one_hot = np.isin(X, (0, 1)).all() and np.all(X.sum(axis=1) == 1)
        if not (is_one_hot if X.shape[1] > 1 else np.all(X % 1 == 0)):
            raise ValueError(
                f"{name} is not one column of labels. Give Coregion one, as in "
                'Coregion().on("station"). In an array, the labels are whole numbers.'
            )

    def for_inputs(self, X: Matrix) -> Self:
        if self.codes is not None:
            return self
        codes = np.unique(X) if X.shape[1] == 1 else np.flatnonzero(X.any(axis=0))
        if (count := len(codes)) > MAX_LABELS:
            raise ValueError(
                f"Coregion takes {MAX_LABELS:,} labels, and not {count:,}."
            )
        weights = self.weights
        if not np.ndim(weights):  # columns of W that started alike would stay alike
            angles = np.outer(np.arange(count) + 0.5, np.arange(self.rank)) / count
            weights = weights * np.cos(np.pi * angles) / (1 + np.arange(self.rank))
        weights = checks.one_or_each(weights, "weights", count * self.rank, "entry")
        own = checks.one_or_each(self.own, "own", count, "label")
        return replace(self, weights=weights, own=own, codes=codes.astype(float))

    def one_hot(self, X: Matrix) -> Matrix:
        """A column for each known label, and a last for any other."""
        codes = np.asarray(self.codes)
        known = codes == X if X.shape[1] == 1 else X[:, codes.astype(int)]
        return np.column_stack([known, 1 - known.sum(axis=1)]).astype(float)

    def with_a_new_label(self, B: Matrix) -> Matrix:
        """It has the others' average variance, and their average weights."""
        W = np.reshape(self.weights, (-1, self.rank))
        shared = self.variance * W @ W.mean(axis=0)
        return np.block([[B, shared[:, None]], [shared, B.diagonal().mean()]])
