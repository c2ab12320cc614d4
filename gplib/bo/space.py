"""The search space, and its map to the unit cube on which the GP works."""

import itertools
import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gplib._validation import Matrix, Vector, as_number, as_vector

Point: TypeAlias = dict[str, Any]

ROUNDING = 0.01  # the furthest that rounding may move a point, as a share of a range
EXACT = 2**50  # up to here, floats hold every integer and the halves between them


@dataclass(frozen=True)
class Real:
    """Any number from `low` to `high`. With `log`, each factor of ten counts alike."""

    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        # Arithmetic on numpy's numbers would overflow, or round to their few digits.
        vars(self).update(low=_plain(self.low), high=_plain(self.high))

    def to_unit(self, values: Vector) -> Vector:
        """Where values lie in the range, from 0 to 1: equation (12.4)."""
        start, end = self._ends()
        return ((np.log(values) if self.log else values) - start) / (end - start)

    def from_unit(self, shares: Vector) -> Vector:
        """The values that lie at these places in the range."""
        start, end = self._ends()
        values = start * (1 - shares) + end * shares
        low, high = float(self.low), float(self.high)
        return np.clip(np.exp(values) if self.log else values, low, high)

    def checked(self, value: object, name: str) -> float:
        """`value` as a Python number, if this parameter can take it.

        An end that has been rounded out of the range, say to float32, is that end.
        """
        return float(self._within(as_number(value, name), name))

    def require_valid(self, name: str) -> None:
        """Refuse a range that holds nothing. Only the space knows the name."""
        as_number(self.low, f"{name}'s low")
        as_number(self.high, f"{name}'s high")
        if self.low >= self.high:
            raise ValueError(f"{name} is {self}. Make low less than high.")
        if self.log and self.low <= 0:
            raise ValueError(f"{name} is {self}. A log scale needs low above 0.")
        for end in (self.low, self.high):
            self.checked(end, name)

    def _within(self, number: float, name: str) -> float:
        nearest = min(max(number, self.low), self.high)
        if number != nearest and not self._is_rounded(nearest, number):
            raise ValueError(
                f"{name} is {number}. Give a value from {self.low} to {self.high}."
            )
        return nearest

    def _is_rounded(self, end: float, number: float) -> bool:
        """Whether `number` is `end` with fewer digits, binary or decimal."""
        if self.log and number <= 0:
            return False
        short = [float(f"{end:.{digits}g}") for digits in range(1, 8)]
        with np.errstate(over="ignore"):
            short.append(float(np.float16(end)))
        slack = 1e-6 * abs(end) + 1e-15 * (self.high - self.low)  # float32's errors
        shares = self.to_unit(np.array([end, number], dtype=float))
        is_near = bool(np.ptp(shares) < ROUNDING)
        return is_near and any(abs(number - s) <= slack for s in short)

    def _ends(self, margin: float = 0.0) -> tuple[float, float]:
        start, end = self.low - margin, self.high + margin
        return (math.log(start), math.log(end)) if self.log else (start, end)


@dataclass(frozen=True)
class Integer(Real):
    """A whole number from `low` to `high`, both included."""

    def from_unit(self, shares: Vector) -> Vector:
        return np.rint(super().from_unit(shares))

    def checked(self, value: object, name: str) -> int:
        as_number(value, name)
        number = self._within(_plain(value), name)  # a float would lose digits
        if number % 1:
            raise ValueError(f"{name} is an Integer, so it cannot be {number}.")
        return int(number)

    def _is_rounded(self, end: float, number: float) -> bool:
        # Only a float too short for so large an integer can have moved it.
        with np.errstate(over="ignore"):
            single = float(np.float32(end))
        return isinstance(number, float) and number in (float(end), single)

    def _ends(self, margin: float = 0.5) -> tuple[float, float]:
        return super()._ends(margin)  # so that the ends get as much room as the rest


class Space:
    """Named parameters. A point is a dict; a row is its place in the unit cube."""

    def __init__(self, parameters: Mapping[str, Real]) -> None:
        if not isinstance(parameters, Mapping) or not parameters:
            raise ValueError('Give the space as a dict, such as {"x": Real(0, 1)}.')
        for name, parameter in parameters.items():
            if not isinstance(parameter, Real):
                raise ValueError(f"{name} is {parameter!r}. Give a Real or an Integer.")
            parameter.require_valid(name)
        self.parameters, self.d = dict(parameters), len(parameters)
        integers = [p for p in parameters.values() if isinstance(p, Integer)]
        counts = [int(p.high) - int(p.low) + 1 for p in integers]
        self.size = math.prod(counts) if len(counts) == self.d else math.inf
        # Floats cannot tell huge integers apart, so those are counted from their low.
        self._origins = {name: _origin(p) for name, p in parameters.items()}
        self._axes = {
            name: replace(p, low=p.low - _origin(p), high=p.high - _origin(p))
            for name, p in parameters.items()
        }

    def checked(self, point: Mapping[str, object]) -> Point:
        """A copy of `point`, if it lies in the space."""
        self._require_names(point)
        return {
            name: p.checked(point[name], name) for name, p in self.parameters.items()
        }

    def to_unit(self, points: Mapping[str, ArrayLike]) -> Matrix:
        """Rows for one point, or for a dict of arrays with one entry per point."""
        self._require_names(points)
        columns = []
        for name, parameter in self.parameters.items():
            values, axis = as_vector(points[name], name), self._axes[name]
            if origin := self._origins[name]:
                given = np.ravel(np.asarray(points[name], dtype=object))
                values = np.array([parameter.checked(v, name) - origin for v in given])
            low, high = (Real.checked(axis, f(values), name) for f in (np.min, np.max))
            columns.append(axis.to_unit(np.clip(values.astype(float), low, high)))
        return np.column_stack(np.broadcast_arrays(*columns))

    def from_unit(self, row: Vector) -> Point:
        """The point at a row."""
        return {
            name: self._origins[name] + axis.checked(axis.from_unit(share), name)
            for (name, axis), share in zip(self._axes.items(), row, strict=True)
        }

    def snap(self, rows: Matrix) -> Matrix:
        """Move rows to the nearest places where the integers are whole."""
        pairs = zip(self._axes.values(), rows.T, strict=True)
        return np.column_stack([p.to_unit(p.from_unit(column)) for p, column in pairs])

    def every_row(self) -> Matrix:
        """All the rows of a space that has only integers."""
        axes = [p.to_unit(np.arange(p.low, p.high + 1.0)) for p in self._axes.values()]
        return np.array(list(itertools.product(*axes)))

    def _require_names(self, point: Mapping[str, object]) -> None:
        names = list(point.keys()) if hasattr(point, "keys") else []
        if set(names) != set(self.parameters):
            raise ValueError(
                f"A point is a dict with the keys {list(self.parameters)}. Missing: "
                f"{[name for name in self.parameters if name not in names]}. "
                f"Unknown: {[name for name in names if name not in self.parameters]}."
            )


def _plain(value: Any) -> Any:
    """Any kind of number as Python's own int or float. Anything else is left alone."""
    if np.ndim(value) == 0 and hasattr(value, "item"):
        value = value.item()
    if isinstance(value, numbers.Integral):
        return int(value)
    return float(value) if isinstance(value, numbers.Real | Decimal) else value


def _origin(parameter: Real) -> int:
    is_far = isinstance(parameter, Integer) and abs(parameter.low) > EXACT
    return int(parameter.low) if is_far and not parameter.log else 0
