"""The kinds of y: what each may be, and what it suggests about f before any search.

A likelihood is built on one of these, and adds the mathematics.
"""

from collections.abc import Hashable
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from scipy.special import logit

from gplib._inputs import checks, names, targets
from gplib._printing import likelihood as printed
from gplib._types import ArrayLike, Classes, Value, Vector


class Measurements:
    """Any numbers. If a `column` of X is named, each row has that value as `known`."""

    known: Value = 1.0

    @property
    def column(self) -> Hashable:
        return None

    def given(self, known: Value | None) -> Self:
        """This likelihood, for the rows that have these values in its column."""
        if known is None or self.column is None:
            return self
        vars(bound := copy(self))["known"] = known
        return bound

    def suited_to(self, y: Vector) -> Self:
        """This likelihood, with whatever `fit` should take from the observed y."""
        return self

    def checked(self, y: ArrayLike) -> tuple[Vector, Classes]:
        """y as numbers, and the labels that they stand for, if any."""
        return checks.as_vector(y, "y"), None

    def check_known(self, values: Vector, name: str) -> None:
        checks.as_positive(values, name)

    def check_targets(self, y: Vector) -> None:
        """Raise a `ValueError` for a y that is impossible, given what is known."""

    def check_noise(self, noise_variance: Value) -> None:
        """Raise a `ValueError` for a noise variance that has no meaning here."""

    def rough_f(self, y: Vector) -> Vector:
        """A first guess at f from each y, for a search to start from."""
        return y

    def link(self, mean: Vector) -> Vector:
        """The f at which y has this mean."""
        return mean

    def __post_init__(self) -> None:
        if self.column is not None and not names.is_a_column(self.column):
            raise TypeError(
                f"{type(self).__name__} was given a {type(self.column).__name__}. Make "
                "those numbers a column of X, and give its name or position."
            )

    __repr__ = printed


class TwoClasses(Measurements):
    def checked(self, y: ArrayLike) -> tuple[Vector, Classes]:
        return targets.as_classes(y)

    def link(self, mean: Vector) -> Vector:
        return np.asarray(logit(np.clip(mean, 1e-15, 1 - 1e-15)))

    def rough_f(self, y: Vector) -> Vector:
        share = (y.sum() + 0.5) / (len(y) + 1)
        return np.asarray(logit(share) + 4 * (y - share))  # logit's slope at ½ is 4

    def check_noise(self, noise_variance: Value) -> None:
        if np.any(noise_variance):
            name = type(self).__name__
            raise ValueError(f"{name} has no other noise. Leave noise_variance out.")


class Successes(TwoClasses):
    trials: Any

    @property
    def column(self) -> Hashable:
        return self.trials  # type: ignore[no-any-return]

    def checked(self, y: ArrayLike) -> tuple[Vector, Classes]:
        return targets.as_counts(y, "Binomial"), None

    def check_known(self, values: Vector, name: str) -> None:
        if (bad := np.flatnonzero((values < 1) | (values % 1 != 0))).size:
            raise ValueError(
                f"{name} is {values[bad[0]]:g} in row {bad[0]}, which is not a number "
                "of trials. trials names a column of whole numbers, 1 or more."
            )

    def check_targets(self, y: Vector) -> None:
        if (bad := np.flatnonzero(y > self.known)).size:
            raise ValueError(
                f"y is {y[bad[0]]:g} in row {bad[0]}, which is more than that row's "
                f"{np.ravel(self.known)[bad[0]]:g} trials. Count only the successes."
            )

    def rough_f(self, y: Vector) -> Vector:
        """Each row is lent one more trial, with the average result."""
        share = (y.sum() + 0.5) / (np.sum(self.known + 0 * y) + 1)
        return np.asarray(logit((y + share) / (self.known + 1)))


@dataclass(frozen=True, repr=False)
class Amounts(Measurements):
    """Positive numbers, whose mean is exp(f).

    Where f is very uncertain, the mean of exp(f) is made by values that nobody believes
    in. So none counts for more than ten times the `_largest` seen, or its own median.
    """

    _largest: float = field(default=np.inf, compare=False, kw_only=True)

    def suited_to(self, y: Vector) -> Self:
        return replace(self, _largest=float(y.max()))

    def checked(self, y: ArrayLike) -> tuple[Vector, Classes]:
        return np.asarray(checks.as_positive(checks.as_vector(y, "y"), "y")), None

    def link(self, mean: Vector) -> Vector:
        return np.asarray(np.log(np.maximum(mean, 1e-300)))

    def rough_f(self, y: Vector) -> Vector:
        return self.link(y)

    def log_ceiling(self, f: Vector) -> Vector:
        return np.log(10 * self.known) + np.maximum(np.log(self._largest), f)

    def check_noise(self, noise_variance: Value) -> None:
        if not np.all(noise_variance):
            raise ValueError("Gamma needs a noise_variance above 0, as its spread.")


class Counts(Amounts):
    exposure: Any

    @property
    def column(self) -> Hashable:
        return self.exposure  # type: ignore[no-any-return]

    def suited_to(self, y: Vector) -> Self:
        largest = max(np.max(y / self.known), 1 / np.mean(self.known))
        return replace(self, _largest=float(largest)).given(self.known)

    def checked(self, y: ArrayLike) -> tuple[Vector, Classes]:
        return targets.as_counts(y, "Poisson"), None

    def rough_f(self, y: Vector) -> Vector:
        # A count of 0 has no logarithm, and suggests a lower rate if zeros are common.
        least = min(0.5, (y.sum() + 0.5) / len(y)) / np.mean(self.known)
        return np.asarray(np.log(y / self.known + least))

    check_noise = Measurements.check_noise
