"""A table's numbers, dates and labels as one matrix, which is all that a GP sees."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gplib._inputs.checks import MAX_ROWS, as_inputs, as_new_inputs
from gplib._inputs.dates import DAY, Dates, holds_dates
from gplib._inputs.labels import Labels, Ranks
from gplib._inputs.names import (
    Indicator,
    column_names,
    select_columns,
    width_of,
    without_column,
)
from gplib._inputs.reading import Column, is_table, read_columns
from gplib._types import Columns, Matrix


@dataclass(frozen=True)
class Numbers:
    """A column that stays as it is, but that a duration counts in days.

    It takes durations only if it was fitted to them, as numbers may be in any unit.
    """

    is_duration: bool = False

    def encode(self, column: Column) -> Matrix:
        in_days = self.is_duration and column.values.dtype.kind == "m"
        return as_inputs(column.values / DAY if in_days else column.values, str(column))


Code = Numbers | Dates | Labels | Ranks


@dataclass(frozen=True, eq=False)
class Encoder:
    """How a table became a matrix, so that another can become one in the same way.

    Attributes
    ----------
    width
        The number of the matrix's columns, whose names, if any, are `columns`.
    codes
        For each of the table's columns, what makes it numbers. None if all were.
    names
        The names of the table's columns, if it had any. Other columns are ignored.
    merges_copies
        Whether the table had copied rows, which were counted once.
    aside
        The name, if any, and the position of a column that only the likelihood sees,
        such as an exposure. The other attributes are for the table without it.
    """

    width: int
    columns: Columns
    codes: dict[Hashable, Code] | None = None
    names: Columns = None
    merges_copies: bool = False
    aside: tuple[Hashable, int] | None = None

    def has_aside_in_place(self, table: Any) -> bool:
        """Whether it has that column, which must be found by its position."""
        by_name = self.names and column_names(table)
        n_inputs = len(self.codes) if self.codes else self.width
        return bool(self.aside and not by_name and width_of(table) == n_inputs + 1)

    def inputs_in(self, table: Any) -> Any:
        """The table without that column, unless names will tell it apart."""
        if self.aside and self.has_aside_in_place(table):
            return without_column(table, self.aside[1])
        return table

    def encode(self, table: Any, name: str) -> Matrix:
        """Another table with the same columns, as numbers."""
        table = self.inputs_in(table)
        if self.codes is None:
            return as_new_inputs(table, self.width, self.columns, name)
        columns = read_columns(select_columns(table, self.names, name), name)
        if len(columns) != len(self.codes):
            raise ValueError(
                f"{name} has {len(columns)} column(s), but X has {len(self.codes)}: "
                f"{list(self.codes)}. Give a table with those columns, even for one "
                "row, as table.iloc[[0]] does."
            )
        return _matrix(self.codes.values(), columns, self.width)


def learn_encoding(X: Any) -> tuple[Encoder, Matrix]:
    """`X` with dates as days since the first, and a column of 0 and 1 for each label.

    Examples
    --------
    >>> from datetime import date
    >>> rows = [[date(2024, 2, 28), "wet"], [date(2024, 3, 1), "dry"]]
    >>> encoder, matrix = learn_encoding(rows)
    >>> encoder.columns
    (0, 1='dry', 1='wet', 1=<other>)
    >>> matrix
    array([[0., 0., 1., 0.],
           [2., 1., 0., 0.]])
    """
    columns = read_columns(X, "X") if _may_need_encoding(X) else []
    if all(map(_is_numbers, columns)):
        return encoded(X, None, "X")
    codes = {column.name: _code_for(column) for column in columns}
    names = tuple(n for name, code in codes.items() for n in _names(name, code))
    encoder = Encoder(len(names), names, codes, column_names(X))
    return encoder, _matrix(codes.values(), columns, len(names))


def encoded(X: Any, known: Encoder | None, name: str) -> tuple[Encoder, Matrix]:
    """`X` for a prior, which may have learned from a table and so know an encoding.

    Numbers are taken as they are, so a prior also takes its posterior's `X`.
    """
    if known and not known.codes:
        X = known.inputs_in(X)
    if known and column_names(X) != known.columns:
        X = select_columns(X, known.names, name)
    if known and known.codes and _is_a_table_for(known, X, name):
        return known, known.encode(X, name)
    inputs, names = as_inputs(X, name), column_names(X)
    merges = bool(known and known.merges_copies)
    return Encoder(inputs.shape[1], names, None, names, merges), inputs


def _is_a_table_for(known: Encoder, X: Any, name: str) -> bool:
    if is_table(X) and Ranks in map(type, (known.codes or {}).values()):
        return True  # its numbers are levels, and only an array's are ranks
    if _may_need_encoding(X) and not all(map(_is_numbers, read_columns(X, name))):
        return True
    return bool(as_inputs(X, name).shape[1] != known.width)  # labels may be numbers


def _matrix(codes: Iterable[Any], columns: list[Column], width: int) -> Matrix:
    n_rows = len(columns[0].values)
    if n_rows * width > MAX_ROWS**2:
        raise ValueError(
            f"{columns[0].table} would be a {n_rows:,} × {width:,} matrix, with a "
            f"column for each label. The limit is {MAX_ROWS**2:,} entries. Use fewer "
            "rows, or merge rare labels."
        )
    pairs = zip(codes, columns, strict=True)
    parts = (code.encode(column) for code, column in pairs)
    matrix = np.column_stack([*parts]) if n_rows else np.empty((0, width))
    matrix.flags.writeable = False
    return matrix


def _may_need_encoding(X: Any) -> bool:
    """False for numbers, and for shapes that `as_inputs` will refuse in any case."""
    if column_names(X) is not None or is_table(X):
        types = getattr(X, "dtypes", [None]) if hasattr(X, "columns") else [X.dtype]
        return len(X) > 0 and any(getattr(t, "kind", "O") not in "biuf" for t in types)
    try:
        array = np.asarray(X)
    except ValueError:
        return False
    return array.dtype.kind in "OUmM" and array.ndim in (1, 2) and array.size > 0


def _is_labels(column: Column) -> bool:
    values = column.values
    is_text = values.dtype.kind in "OU" and any(isinstance(v, str) for v in values)
    return column.is_categorical or is_text


def _is_numbers(column: Column) -> bool:
    if column.values.dtype.kind == "m" or holds_dates(column) or _is_labels(column):
        return False
    Numbers().encode(column)  # so that an error names the column
    return True


def _code_for(column: Column) -> Code:
    if holds_dates(column):
        return Dates.of(column)
    if _is_labels(column):
        return Ranks(column.levels) if column.is_ordered else Labels.of(column)
    return Numbers(is_duration=column.values.dtype.kind == "m")


def _names(name: Hashable, code: Code) -> Iterable[Hashable]:
    if not isinstance(code, Labels):
        return [name]
    return [Indicator(name, label) for label in (*code.known, None)]
