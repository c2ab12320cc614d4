"""The names of a table's columns, and of the columns that its labels become."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from numbers import Integral
from operator import ne
from typing import Any

import numpy as np

from gplib._types import Columns, Indices


@dataclass(frozen=True, repr=False)
class Indicator:
    """The name of a column that is 1 where a table's `column` has this `label`."""

    column: Hashable
    label: Hashable  # None stands for every label that was not seen in training

    def __repr__(self) -> str:
        shown = "<other>" if self.label is None else repr(self.label)
        return f"{self.column}={shown}"


def column_names(table: Any) -> Columns:
    """The column names of a data frame or a named series, if it has any."""
    if hasattr(type(table), "collect"):
        raise TypeError("A lazy frame has no rows yet. Call its .collect() first.")
    if hasattr(type(table), "column_names"):  # pyarrow's `columns` are the values
        return tuple(table.column_names)
    if hasattr(table, "columns"):
        return tuple(table.columns)
    name = getattr(table, "name", None)
    return (name,) if isinstance(name, str) and name else None


def select_columns(table: Any, wanted: Columns, name: str) -> Any:
    """The `wanted` columns of a table with names, in order. No other is even read."""
    if wanted is None or (names := column_names(table)) is None or names == wanted:
        return table
    if any(names.count(c) != 1 or wanted.count(c) != 1 for c in wanted):
        raise ValueError(
            f"{name} has the columns {list(names)}, but X has {list(wanted)}. "
            f"Missing: {[c for c in wanted if c not in names]}. "
            f"Unexpected: {[c for c in names if c not in wanted]}. "
            "Select or rename them so that each of X's appears once."
        )
    return take_columns(table, [names.index(column) for column in wanted])


def take_columns(table: Any, positions: list[int]) -> Any:
    """Some columns of a table or of an array, which stays of its own kind."""
    if hasattr(type(table), "column_names"):
        return table.select(positions)
    if not hasattr(table, "shape"):
        table = np.asarray(table, dtype=object)
    return getattr(table, "iloc", table)[:, positions]


def width_of(table: Any) -> int:
    """Its number of columns. A flat array has one."""
    shape = getattr(table, "shape", None) or np.asarray(table, dtype=object).shape
    return int(shape[1]) if len(shape) == 2 else 1


def without_column(table: Any, position: int) -> Any:
    return take_columns(table, [j for j in range(width_of(table)) if j != position])


def positions_of(
    chosen: Sequence[Hashable], columns: Columns, n_columns: int, asker: object
) -> list[int]:
    """Where some of a table's columns are. A column of labels has become several."""
    origin = origins(columns, n_columns)[:n_columns].tolist()
    sources = (getattr(column, "column", column) for column in columns or ())
    names, width = dict(zip(origin, sources, strict=False)), origin[-1] + 1
    positions = []
    for column in chosen:
        found = {j for j, name in names.items() if name == column}
        if isinstance(column, Integral) and -width <= int(column) < width:
            found.add(int(column) % width)
        if len(found) != 1:
            have = f"the columns {[*names.values()]}" if names else "no names"
            raise ValueError(
                f"{asker} needs one column {column!r}, but X has {have}. Give a "
                f"name that appears once, or a position from 0 to {width - 1} "
                "that is not another column's name."
            )
        positions += [j for j, source in enumerate(origin) if source in found]
    return positions


def is_a_column(column: object) -> bool:
    """Whether it could be a column's name or position."""
    return isinstance(column, str | Integral) and not isinstance(column, bool)


def origins(columns: Columns, n_columns: int) -> Indices:
    """For each column, the position of the table's column that it came from."""
    if columns is None:
        return np.arange(n_columns)
    sources = [c.column if isinstance(c, Indicator) else object() for c in columns]
    return np.cumsum([0, *map(ne, sources, sources[1:])])


def shifted(column: Any, removed: int, width: int) -> Hashable:
    """What a name or position among `width` columns becomes, once one is removed."""
    if not isinstance(column, Integral) or not -width <= int(column) < width:
        return column  # type: ignore[no-any-return]
    if (position := int(column) % width) == removed:
        raise ValueError("That column is the likelihood's, and is not an input.")
    return position - (position > removed)
