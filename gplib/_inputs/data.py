"""Checked observations, and the prior made ready for them."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from gplib._inputs import aside, checks, names
from gplib._inputs.copies import find_copies
from gplib._inputs.encoder import Encoder, encoded, learn_encoding
from gplib._types import ArrayLike, Classes, Copies, Matrix, Vector

if TYPE_CHECKING:
    from gplib.gp import GP
    from gplib.inference import Likelihood
    from gplib.kernels import Kernel

MAX_POINTS = 8000  # inducing points: an m × m matrix then takes 0.5 GB


@dataclass(frozen=True, eq=False)
class Encoded:
    """New rows that are numbers already, for a posterior to take as they are."""

    X: Matrix

    def __array__(self, dtype: Any = None, copy: Any = None) -> Matrix:
        return self.X


@dataclass(frozen=True, eq=False)
class Data:
    """Every row that was given, as numbers.

    If some are copies, `copies` holds the rows to keep, and which stands for each row.
    `known` is a number that came with each row, such as its exposure, and `target` is
    the name of y.
    """

    X: Matrix
    y: Vector
    encoder: Encoder
    classes: Classes = None
    copies: Copies = None
    known: Vector | None = None
    target: Hashable = None

    def once(self, values: Any) -> Any:
        """A value for each distinct row, from one for every row, or one for all."""
        return values[self.copies[0]] if self.copies and np.ndim(values) else values

    @property
    def distinct(self) -> tuple[Matrix, Vector]:
        """X and y without the copies."""
        return self.once(self.X)[:], self.once(self.y)[:]

    def spread(self, values: Any) -> Vector:
        """A value for every row, from one for each distinct row."""
        return np.asarray(values[self.copies[1]] if self.copies else values)

    @property
    def times_entered(self) -> Vector:
        """For each row, how many rows count as one with it."""
        source = self.copies[1] if self.copies else np.arange(len(self.y))
        return np.bincount(source)[source].astype(float)

    def merged(self, kernel: "Kernel", is_measured: bool) -> Self:
        """These data, with their copies found."""
        # A column that the kernel ignores, such as a row's number, tells no rows apart.
        seen = {id(part): part for part in kernel.inputs_of_members(self.X)}
        parts = [*seen.values(), *([] if self.known is None else [self.known])]
        copies = find_copies(np.column_stack(parts), self.y, is_measured)
        return replace(self, copies=copies)

    def new_inputs(self, X_new: Any, kernel: "Kernel", name: str = "X_new") -> Matrix:
        """More rows of the same table, as numbers."""
        if isinstance(X_new, Encoded):
            return X_new.X
        if self.X.shape == (0, 1):  # an empty list says nothing about the columns
            inputs = checks.as_inputs(X_new, name)
        else:
            inputs = self.X if X_new is self.X else self.encoder.encode(X_new, name)
        kernel.check_inputs(inputs, name)
        return inputs

    @property
    def positions(self) -> list[int]:
        """For each column of X, where its source stood in the user's table."""
        origin = names.origins(self.encoder.columns, self.X.shape[1])
        return [
            j + (j >= (self.encoder.aside or (0, np.inf))[1]) for j in origin.tolist()
        ]

    def columns_of(self, along: Any) -> list[int]:
        """The columns of X that came from one of the user's, by name or position."""
        if self.encoder.aside:
            along = self.encoder.aside[1] if along == self.encoder.aside[0] else along
            along = names.shifted(
                along, self.encoder.aside[1], len({*self.positions}) + 1
            )
        return names.positions_of(
            [along], self.encoder.columns, self.X.shape[1], "along"
        )

    def column(self, along: Hashable) -> int:
        """The column of X along which to take a slope."""
        if along is None and len({*self.positions}) > 1:
            raise ValueError("X has several columns. Say which one, with along=.")
        j, *others = self.columns_of(self.positions[0] if along is None else along)
        if others:
            raise ValueError(
                f"Column {along!r} holds labels, so f has no slope along it. Compare "
                "the predictions under two labels instead."
            )
        return j

    def weighted(
        self, X_new: Any, weights: Any, kernel: "Kernel"
    ) -> tuple[Matrix, Vector]:
        """New rows as numbers, and their weights, which add up to 1."""
        if not len(X := self.new_inputs(X_new, kernel)):
            raise ValueError("X_new has no rows, so there is nothing to average.")
        checks.require_same_row_order(X_new, weights, "X_new and weights")
        given = checks.as_array(1.0 if weights is None else weights, "weights")
        w = checks.one_or_each(given, "weights", len(X))
        if not abs(w.sum()) > 1e-12 * np.abs(w).sum():
            raise ValueError("The weights add up to 0. For a difference, use joint.")
        return X, w / w.sum()

    def inducing(self, given: Any, kernel: "Kernel") -> int | Matrix:
        """A checked number of inducing points, or checked inducing inputs."""
        checks.require_rows(self.X, 1, "An approximation")
        if isinstance(given, Integral) and given is not True and int(given) > 0:
            return as_n_points(min(int(given), len(self.X)), "inducing")
        if given is None or np.isscalar(given) or getattr(given, "ndim", 1) == 0:
            raise ValueError(
                f"inducing is {given!r}. Give the number of inducing points, an "
                "integer of 1 or more such as 500, or their inputs, with X's columns."
            )
        if self.encoder.codes:  # another posterior's inducing inputs are numbers
            given = encoded(given, self.encoder, "inducing")[1]
        width, columns = self.encoder.width, self.encoder.columns
        Z = checks.as_new_inputs(given, width, columns, "inducing")
        as_n_points(len(Z), "inducing")
        kernel.check_inputs(Z, "inducing")
        return Z


def as_n_points(count: int, name: str) -> int:
    """A number of inducing points that can be afforded."""
    if not 1 <= count <= MAX_POINTS:
        raise ValueError(f"{name} has {count:,} points. Give from 1 to {MAX_POINTS:,}.")
    return count


def to_choose_from(kernel: Any, X: Any, count: int) -> tuple["Kernel", Matrix, int]:
    """The arguments of `choose_inputs`, checked."""
    encoder, inputs = encoded(X, None, "X")
    checks.require_rows(inputs, 1, "choose_inputs")
    kernel = checks.as_kind(kernel, "kernel").ready(encoder.columns, inputs, "X")
    count = min(checks.as_count(count, "count", 1), len(inputs))
    return kernel, inputs, as_n_points(count, "count")


def observed(
    prior: "GP",
    X: Any,
    y: ArrayLike,
    likelihood: "Likelihood | None" = None,
    learns_encoding: bool = False,
) -> tuple["GP", Data]:
    """What a user gave, checked. X is encoded as the prior says, or else afresh."""
    old, rest, known, place = checks.as_kind(prior, "prior").encoder, X, None, None
    if old and old.aside and getattr(likelihood, "column", None) is None:
        raise ValueError(
            "This prior was learned with an exposure or trials, so it is not for y "
            "itself. Use posterior.condition, or approximate.condition or fit with the "
            "same likelihood."
        )
    if likelihood and likelihood.column is not None:
        rest, known, place = aside.split(X, likelihood)
        if not (old and old.aside):  # or else its positions have been moved already
            prior = prior.changed(lambda t: t.without(place[1], names.width_of(X)))
    encoder, inputs = (
        learn_encoding(rest) if learns_encoding else encoded(rest, old, "X")
    )
    encoder = replace(encoder, aside=place) if place else encoder
    numbers, classes = likelihood.checked(y) if likelihood else (y, None)
    targets, target = checks.as_targets(numbers, len(inputs)), names.column_names(y)
    data = Data(inputs, targets, encoder, classes, None, known, target and target[0])
    checks.require_same_row_order(X, y)
    if likelihood and known is not None:
        likelihood.given(known).check_targets(targets)
    if learns_encoding:
        prior = prior.changed(lambda tree: tree.for_labels(encoder.columns))
    prior = prior.changed(lambda tree: tree.ready(encoder.columns, inputs, "X"))
    if len(inputs) and encoder.merges_copies and np.ndim(prior.noise_variance) == 0:
        data = data.merged(prior.kernel, likelihood is None or likelihood.is_additive)
    return replace(prior, encoder=encoder) if place else prior, data
