"""The user's own columns, found again in the matrix that a GP sees."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gplib._inputs.data import Data, Encoded
from gplib._inputs.dates import Dates
from gplib._numerics.rows import some_rows
from gplib._printing import column_name, short
from gplib._types import Matrix, Vector
from gplib.importance import importance

PREDICTIONS = 6000  # that importance may take in all, or else 150 for each column


@dataclass(frozen=True, eq=False)
class Input:
    """One of the table's columns, which its `code` made the columns `places` of X."""

    key: Hashable
    places: list[int]
    code: Any

    def __str__(self) -> str:
        return column_name(self.key)

    @property
    def labels(self) -> tuple[Any, ...]:
        """What the numbers 0, 1, … stand for, unless it holds numbers or dates."""
        return getattr(self.code, "known", None) or getattr(self.code, "levels", ())

    def numbers(self, X: Matrix) -> Vector:
        own = X[:, self.places]
        return own[:, 0] if len(self.places) == 1 else own.argmax(axis=1).astype(float)

    def set_to(self, numbers: Vector, X: Matrix) -> Matrix:
        """X, or its one row repeated, with these numbers in this column."""
        X, width = (
            np.array(np.broadcast_to(X, (len(numbers), X.shape[-1]))),
            len(self.places),
        )
        X[:, self.places] = (
            numbers[:, None] == np.arange(width) if width > 1 else numbers[:, None]
        )
        return X

    def decoded(self, numbers: Any) -> Any:
        """Dates again, if they were. With a zone they may be in UTC."""
        if not isinstance(self.code, Dates):
            return numbers
        return self.code.first + np.round(numbers * 864e5).astype("m8[ms]")

    def in_words(self, low: float, high: float) -> str:
        size = max(abs(low), abs(high))  # a year needs more digits than most numbers
        digits = (
            2 + int(np.clip(np.log10(size / (high - low)) + 0.5, 1, 9))
            if high > low
            else 6
        )
        ends: Any = (short(end, digits) for end in (low, high))
        if self.labels:
            ends = (repr((*self.labels, "another")[int(j)]) for j in (low, high))
        elif isinstance(self.code, Dates):
            unit: Any = "D" if high - low > 3 or low % 1 == high % 1 == 0 else "m"
            ends = np.datetime_as_string(self.decoded(np.array([low, high])), unit)
        return f"{self} is {' to '.join(dict.fromkeys(ends))}"


def inputs_of(data: Data) -> list[Input]:
    places: dict[int, list[int]] = {}
    for j, position in enumerate(data.positions):
        places.setdefault(position, []).append(j)
    codes = (data.encoder.codes or dict.fromkeys(places)).values()
    keys = data.encoder.names or places
    return [Input(*each) for each in zip(keys, places.values(), codes, strict=True)]


def importances(posterior: Any) -> dict[Hashable, float]:
    """That of each column, the greatest first."""
    inputs, rng = inputs_of(posterior.data), np.random.default_rng(0)
    count = int(np.clip(PREDICTIONS / len(inputs), 150, 600))
    some = posterior.X[some_rows(posterior.X, count)]
    rows = np.arange(min(count, 10 * len(some))) % len(some)
    mean, others = posterior.mean_at(Encoded(some))[rows], rng.permutation(rows)
    # A harmonic mean, since a wild row or a sure class has a vast noise variance.
    each_noise = getattr(posterior, "gaussian", posterior).prior.checked_noise(
        posterior.X, posterior.y
    )
    noise, found = 1 / np.mean(1 / np.maximum(each_noise, 1e-290)), {}
    for each in inputs:
        redrawn = each.set_to(each.numbers(some[others]), some[rows])
        altered = posterior.mean_at(Encoded(redrawn))
        found[each.key] = importance(mean, altered, noise)
    return dict(sorted(found.items(), key=lambda pair: -pair[1]))
