"""What a hyperparameter is for, and so what size suits the data.

A kernel declares it in the field's annotation, as in `location: Place`.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

import numpy as np

from gplib._inputs.checks import as_array, as_number, as_positive
from gplib._numerics.rows import typical_distance
from gplib._types import Matrix, Value, Vector

PerInput: TypeAlias = float | Sequence[float] | Vector
Rule: TypeAlias = Callable[[Matrix, Value], Value]  # from inputs and the given value


@dataclass(frozen=True, eq=False, repr=False)
class Role:
    """A hyperparameter is positive, and learned as a logarithm, unless it has a `unit`.

    Attributes
    ----------
    name
        What a table of hyperpriors calls it.
    typical
        A value of the right size for the inputs.
    unit
        For a signed hyperparameter, the size of a large change in it.
    candidates
        Values to try in turn, if the evidence has many peaks along it.
    """

    name: str = ""
    typical: Rule = lambda X, given: given
    unit: Rule | None = None
    candidates: Callable[[Matrix], Iterable[float]] = lambda X: ()
    may_be_zero: bool = False
    is_each: bool = False  # whether a signed one may be a vector

    def __repr__(self) -> str:
        return self.name or ("Signed" if self.unit else "Positive")

    def checked(self, given: object, name: str) -> Value:
        """`given` as numbers, if a hyperparameter with this role can take it."""
        if self.is_each and not np.isscalar(given):
            return as_array(given, name).ravel()
        if self.unit:
            return as_number(given, name)
        value = as_positive(given, name, allow_zero=self.may_be_zero)
        return as_number(value, name) if self in (AMPLITUDE, AS_GIVEN) else value


class Unstated(float):
    """A default value, which `fit` may change since nobody asked for it."""


UNDECLARED = Role()  # the starts try it as given, and also as a distance
AS_GIVEN = Role()
AMPLITUDE = Role("Amplitude", lambda X, given: 1.0, may_be_zero=True)  # y sets its size
DISTANCE = Role("Distance", typical_distance)
RATIO = Role("Ratio", lambda X, v: np.ones_like(v), candidates=lambda X: (0.3, 0.1))
PERIOD = Role("Period", typical_distance)  # tried as given, and from a periodogram
SQUARE = Role(typical=lambda X, _: np.vecdot(X, X).mean() or 1.0, may_be_zero=True)
SIGNED = Role(unit=lambda X, given: float(np.abs(given)) or 1.0)
WEIGHTS = Role(unit=lambda X, given: 1.0, is_each=True)
SHARES = Role("Shares")
PLACE = Role(
    typical=lambda X, given: float(np.median(X[:, 0])),
    unit=lambda X, given: float(X[:, 0].std()) or float(np.abs(given)) or 1.0,
    candidates=lambda X: np.quantile(X[:, 0], np.linspace(0.02, 0.98, 33)),
)

Amplitude: TypeAlias = Annotated[float, AMPLITUDE]
Distance: TypeAlias = Annotated[PerInput, DISTANCE]
Ratio: TypeAlias = Annotated[PerInput, RATIO]
Period: TypeAlias = Annotated[PerInput, PERIOD]
Positive: TypeAlias = Annotated[float, AS_GIVEN]
Signed: TypeAlias = Annotated[float, SIGNED]
Place: TypeAlias = Annotated[float, PLACE]

# What a field means if its annotation does not say.
CONVENTIONS = {
    "variance": AMPLITUDE,
    "lengthscale": DISTANCE,
    "offset": SQUARE,
    "period": PERIOD,
}


def declared_role(name: str, annotation: Any) -> Role | None:
    """The role of a kernel's field, or None if it is not learned."""
    return _role(annotation, CONVENTIONS.get(name, UNDECLARED))


def role_in_a_mean(name: str, annotation: Any) -> Role | None:
    """A slope or a depth that was held above 0 would be wrong without a word."""
    return _role(annotation, PERIOD if name == "period" else SIGNED)


def _role(annotation: Any, default: Role) -> Role | None:
    if isinstance(annotation, str):  # under `from __future__ import annotations`
        known = {"int": int, "bool": bool, "str": str, **globals()}
        annotation = known.get(annotation.rpartition(".")[2])
    if annotation in (int, bool, str):
        return None
    roles = [r for r in getattr(annotation, "__metadata__", ()) if isinstance(r, Role)]
    return roles[0] if roles else default
