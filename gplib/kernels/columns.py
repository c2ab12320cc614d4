"""A kernel that sees only some of the columns. `Kernel.on` makes one."""

from collections.abc import Hashable
from dataclasses import replace
from numbers import Integral
from typing import Self

from gplib._validation import Columns, Matrix, Vector
from gplib.kernels.base import Kernel
from gplib.kernels.roles import Value


class OnColumns(Kernel):
    """`inner` on the `chosen` columns. `known` names the columns of the last table."""

    inner: Kernel
    chosen: tuple[Hashable, ...]
    known: Columns = None
    settings = ("chosen", "known")
    is_glue = True

    def __post_init__(self) -> None:
        if not self.chosen or not all(
            isinstance(c, str | Integral) for c in self.chosen
        ):
            raise ValueError(
                f"on was given {self.chosen}. Give one or more names or positions, as "
                'in on("east", "north") or on(0, 1).'
            )

    def covariance(self, X: Matrix, X2: Matrix) -> Matrix:
        return self.inner.matrix(self.seen_by_children(X), self.seen_by_children(X2))

    def diagonal(self, X: Matrix) -> Vector:
        return self.inner.diagonal(self.seen_by_children(X))

    def gradient(self, X: Matrix, X2: Matrix, A: Matrix) -> dict[str, Value]:
        seen = self.seen_by_children
        return dict(
            zip(self.roles, self.inner.slopes(seen(X), seen(X2), A), strict=True)
        )

    def check_inputs(self, X: Matrix, name: str) -> None:
        self.inner.check_inputs(self.seen_by_children(X), f"{name} on {self.chosen}")

    def seen_by_children(self, X: Matrix) -> Matrix:
        return X[:, self._positions(X.shape[1])]

    def for_columns(self, columns: Columns) -> Self:
        if columns is None:  # a plain array is taken to be in the last table's order
            return self
        bound = replace(self, known=columns)
        inner = tuple(columns[j] for j in bound._positions(len(columns)))
        return replace(bound, inner=self.inner.for_columns(inner))

    def _positions(self, n_columns: int) -> list[int]:
        names, positions = self.known or (), []
        for column in self.chosen:
            if isinstance(column, Integral) and -n_columns <= int(column) < n_columns:
                positions.append(int(column))
            elif isinstance(column, str) and names.count(column) == 1:
                positions.append(names.index(column))
            else:
                have = f"the columns {list(names)}" if names else "no column names"
                raise ValueError(
                    f"{self!r} needs one column {column!r}, but X has {have}. Give a "
                    f"name that appears once, or a position from 0 to {n_columns - 1}."
                )
        return positions

    def __repr__(self) -> str:
        inner = f"({self.inner})" if self.inner.is_glue else f"{self.inner}"
        return f"{inner}.on({', '.join(map(repr, self.chosen))})"
