"""A kernel that sees only some of the columns. `Kernel.on` makes one."""

from abc import abstractmethod
from collections.abc import Hashable
from dataclasses import replace
from typing import Any, ClassVar

from gplib._inputs import names
from gplib._types import Columns, Matrix, Slopes, Vector
from gplib.kernels.base import Kernel


class OnView(Kernel):
    """`inner`, on some view of the inputs."""

    inner: Kernel
    is_glue = True

    @abstractmethod
    def seen(self, X: Matrix) -> Matrix:
        """The inputs as `inner` sees them."""

    def covariance(self, X: Matrix, X2: Matrix) -> Matrix:
        return self.inner.checked_covariance(self.seen(X), self.seen(X2))

    def diagonal(self, X: Matrix) -> Vector:
        return self.inner.diagonal(self.seen(X))

    def gradient(self, X: Matrix, X2: Matrix, A: Matrix) -> Slopes:
        slopes = self.inner.full_gradient(self.seen(X), self.seen(X2), A)
        return dict(zip(self.named_roles, slopes, strict=True))

    def inner_inputs(self, X: Matrix) -> list[Matrix]:
        return [self.seen(X)]


class Chooser:
    """`inner` on the `chosen` columns. `known` names the columns of the last table."""

    inner: Any
    chosen: tuple[Hashable, ...]
    known: Columns
    settings: ClassVar[tuple[str, ...]] = ("chosen", "known")

    def __post_init__(self) -> None:
        if not self.chosen or not all(map(names.is_a_column, self.chosen)):
            raise ValueError(
                f"on was given {self.chosen}. Give one or more names or positions, as "
                'in on("east", "north") or on(0, 1).'
            )

    def check_inputs(self, X: Matrix, name: str) -> None:
        self.inner.check_inputs(self.seen(X), f"{name} on {self.chosen}")

    def for_columns(self: Any, columns: Columns) -> Any:
        if columns is None:  # a plain array is taken to be in the last table's order
            return self
        bound = replace(self, known=columns)
        inner = tuple(columns[j] for j in bound.positions(len(columns)))
        return replace(bound, inner=self.inner.for_columns(inner))

    def without(self: Any, position: int, width: int) -> Any:
        chosen = tuple(names.shifted(c, position, width) for c in self.chosen)
        return replace(self, chosen=chosen)

    def seen(self, X: Matrix) -> Matrix:
        return X[:, self.positions(X.shape[1])]

    def positions(self, n_columns: int) -> list[int]:
        return names.positions_of(self.chosen, self.known, n_columns, self)

    def __repr__(self) -> str:
        inner = f"({self.inner})" if self.inner.is_glue else f"{self.inner}"
        return f"{inner}.on({', '.join(map(repr, self.chosen))})"


class OnColumns(Chooser, OnView):
    """A kernel on some columns."""

    chosen: tuple[Hashable, ...]
    known: Columns = None


def attribute_of_inner(wrapper: Any, name: str) -> Any:
    """For a wrapper's `__getattr__`: its `variance`, say, is that of `inner`."""
    if name in getattr(vars(wrapper).get("inner"), "own_roles", ()):
        return getattr(wrapper.inner, name)
    raise AttributeError(name)
