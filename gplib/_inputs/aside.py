"""A column that the likelihood needs and no kernel may see, such as an exposure."""

from collections.abc import Hashable
from typing import Any

from gplib._inputs import checks, names
from gplib._inputs.encoder import Encoder
from gplib._types import Vector


def split(X: Any, likelihood: Any) -> tuple[Any, Vector, tuple[Hashable, int]]:
    """The rest of X, that column's checked values, and its name and position."""
    columns, width = names.column_names(X), names.width_of(X)
    if width < 2:
        raise ValueError(
            f"{likelihood} takes that number from a column of X, for each row. Give X "
            "that column, and at least one input besides."
        )
    [j] = names.positions_of([likelihood.column], columns, width, likelihood)
    place = columns[j] if columns else None, j
    return names.without_column(X, j), _values(X, j, "X", likelihood), place


def for_new_rows(likelihood: Any, X: Any, encoder: Encoder, name: str = "X_new") -> Any:
    """The likelihood, given that column of these rows, if it needs one."""
    if likelihood.column is None or encoder.aside is None:
        return likelihood
    (column, j), columns = encoder.aside, names.column_names(X) or ()
    if column is not None and column in columns:
        j = columns.index(column)
    elif not encoder.has_aside_in_place(X):
        raise ValueError(
            f"{name} lacks the column that {likelihood} needs. Add it, as in the fit. "
            "For the rate or the chance alone, give it the value 1, or use predict_f."
        )
    return likelihood.given(_values(X, j, name, likelihood))


def _values(table: Any, j: int, name: str, likelihood: Any) -> Vector:
    called = f"Column {likelihood.column!r} of {name}"
    values = checks.as_vector(names.take_columns(table, [j]), called)
    likelihood.check_known(values, called)
    return values
