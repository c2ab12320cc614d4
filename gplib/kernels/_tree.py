"""A kernel as a tree of kernels and hyperparameters: naming, changing and walking it.

This is the bookkeeping of `Kernel` and `Mean`, which has no mathematics in it.
"""

import re
from abc import ABC
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self, dataclass_transform

import numpy as np

from gplib._inputs.checks import (
    as_inputs,
    as_kind,
    as_new_inputs,
    require_covariances,
    require_known,
)
from gplib._inputs.names import column_names, origins
from gplib._printing import show
from gplib._types import ArrayLike, Columns, Matrix, Slopes, Value
from gplib.kernels._roles import Role, declared_role

if TYPE_CHECKING:
    from gplib.kernels.base import Kernel


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
@dataclass(frozen=True, eq=False, repr=False)
class Tree(ABC):
    """The base of `Kernel` and `Mean`. Every subclass is a frozen dataclass."""

    name: str | None = field(default=None, kw_only=True)
    settings: ClassVar[tuple[str, ...]] = ()
    is_glue: ClassVar[bool] = False  # a sum, say, which has no name or numbers
    __array_ufunc__ = None  # so that a numpy number times a kernel reaches __rmul__
    _kind: ClassVar[str]
    _role_of = staticmethod(declared_role)
    _declared: ClassVar[dict[str, Role]]

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False, repr=False)(cls)
        cls._kind = re.sub("(?<=[a-z])(?=[A-Z])", "_", cls.__name__).lower()
        fixed = {key for c in cls.__mro__ for key in vars(c).get("settings", ())}
        roles = {f.name: cls._role_of(f.name, f.type) for f in fields(cls)[1:]}
        cls._declared = {k: r for k, r in roles.items() if r and k not in fixed}
        _forget_shortcuts(cls)

    def __post_init__(self) -> None:
        for key, role in self.own_roles.items():
            vars(self)[key] = role.checked(getattr(self, key), key)

    if TYPE_CHECKING:

        def covariance(self, X: Matrix, X2: Matrix) -> Matrix: ...
        def gradient(self, X: Matrix, X2: Matrix, A: Matrix) -> Slopes: ...

    def check_inputs(self, X: Matrix, name: str) -> None:
        """Raise a `ValueError` for inputs on which this kernel is not defined."""
        for inner, seen in zip(self.inner_kernels, self.inner_inputs(X), strict=True):
            inner.check_inputs(seen, name)

    def inner_inputs(self, X: Matrix) -> list[Matrix]:
        """The inputs that each of `inner_kernels` gets, found by listening in."""
        heard: list[list[Matrix]] = []

        def listening(inner: "Kernel") -> "Kernel":
            def covariance(A: Matrix, B: Matrix) -> Matrix:
                calls.extend(M for M in (A, B) if len(M) == len(X))
                return np.ones((len(A), len(B)))

            heard.append(calls := list[Matrix]())
            vars(copy := replace(inner))["covariance"] = covariance
            return copy

        if self.inner_kernels:
            self.with_children(listening).covariance(X, X[:1])
        return [calls[0] if calls else X for calls in heard]

    def checked_covariance(self, X: Matrix, X2: Matrix) -> Matrix:
        """`covariance`, with its result checked."""
        return require_covariances(self.covariance(X, X2), X, X2, self)

    def full_gradient(self, X: Matrix, X2: Matrix, A: Matrix) -> list[Value]:
        """`gradient`, checked and made complete, in the order of `hyperparameters`."""
        known = self.gradient(X, X2, A)
        if known.keys() != self.named_roles.keys():  # "width" does for "cauchy.width"
            own = {k: self._full_name(k.rpartition(".")[2]) for k in known}
            known = {k if k in self.named_roles else own[k]: known[k] for k in known}
            require_known(known, self.named_roles)
        return [
            known[name] if name in known else self._difference(name, X, X2, A)
            for name in self.named_roles
        ]

    def named_slopes(self, **slopes: Any) -> Slopes:
        """What `gradient` returns, from a slope for each of this kernel's fields.

        A value that all the inputs share collects the slopes of them all.
        """
        for key, slope in slopes.items():
            if isinstance(getattr(self, key), float):
                slopes[key] = float(np.asarray(slope).sum())
        return {self._full_name(k): slopes[k] for k in self._declared if k in slopes}

    def _difference(self, name: str, X: Matrix, X2: Matrix, A: Matrix) -> Value:
        value, unit = self.hyperparameters[name], self.named_roles[name].unit

        def slope(step: Any) -> float:
            sides = []
            for h in (step, -step):
                with suppress(ValueError):  # at the end of its range, one side must do
                    moved = value + h if unit else value * np.exp(h)
                    sides.append((np.sum(h), self.with_hyperparameters({name: moved})))
            (a, first), (b, second) = [*sides, (0, self)][:2]
            change = first.covariance(X, X2) - second.covariance(X, X2)
            return float(np.vdot(A, change) / (a - b))

        if isinstance(value, np.ndarray):
            return np.array([slope(step) for step in 1e-6 * np.eye(len(value))])
        return slope(1e-6 * unit(X2, value) + 1e-12 * abs(value) if unit else 1e-6)

    # Meeting data.

    def ready(self, columns: Columns, X: Matrix, name: str) -> Self:
        """This kernel for these inputs, which it checks, with these column names."""
        tree = self.for_columns(columns)
        if not len(X):
            return tree
        tree.check_inputs(X, name)
        return tree.for_inputs(X)

    def for_columns(self, columns: Columns) -> Self:
        return self.with_children(lambda child: child.for_columns(columns))

    def for_inputs(self, X: Matrix) -> Self:
        """With hyperparameters for the labels in X, if it needs any and has none."""
        seen = iter(self.inner_inputs(X))
        return self.with_children(lambda child: child.for_inputs(next(seen)))

    def without(self, position: int, width: int) -> Self:
        """This kernel, for a table that has lost the column at this position."""
        return self.with_children(lambda child: child.without(position, width))

    def for_labels(self, columns: Columns) -> Self:
        """A value for each column is repeated for all those that a label has become."""
        tree, origin = self.for_columns(columns), origins(columns, 0)
        if len(set(origin)) == len(origin):
            return tree
        # Whatever picks columns for a member picks their origins from these rows.
        seen = tree.inputs_of_members(np.tile(origin.astype(float), (2, 1)))
        changes = {}
        for (name, member), X in zip(tree.named_kernels.items(), seen, strict=True):
            which = np.cumsum(np.diff(X[0], prepend=X[0, 0]) != 0)
            for key in member.own_roles:
                if np.shape(value := getattr(member, key)) == (which[-1] + 1,):
                    changes[f"{name}.{key}"] = value[which]
        return tree.with_hyperparameters(changes)

    def on_checked(self, X: ArrayLike, X2: Any = None) -> tuple[Self, Matrix, Matrix]:
        """This kernel made ready for a user's inputs, and those as two matrices."""
        left = right = as_inputs(X)
        tree = self.ready(columns := column_names(X), left, "X")
        if X2 is not None:
            right = as_new_inputs(X2, left.shape[1], columns, "X2")
            tree.check_inputs(right, "X2")
        return tree, left, right

    # Taking apart.

    @property
    def terms(self) -> dict[str, "Kernel"]:
        """The terms of a sum by name. A product joins its factors' names with `*`."""
        names = iter(self.named_kernels)

        def label(kernel: "Kernel") -> str:
            if kernel.is_glue:
                return "*".join(map(label, kernel.inner_kernels))
            own, *_ = [next(names) for _ in kernel.named_kernels]
            return own

        labels = _numbered([label(term) for term in self.summands])
        return dict(zip(labels, self.summands, strict=True))

    @property
    def summands(self: Any) -> tuple["Kernel", ...]:
        """The kernels that add up to this one."""
        return (self,)

    @cached_property
    def inner_kernels(self) -> list["Kernel"]:
        """The kernels in this one's fields."""
        return [k for key in self._declared for k in _kernels_in(getattr(self, key))]

    @cached_property
    def named_kernels(self: Any) -> dict[str, "Kernel"]:
        """This kernel and all those inside it, but for glue, by name."""
        below = [k for each in self.inner_kernels for k in each.named_kernels.values()]
        found = below if self.is_glue else [self, *below]
        names = _numbered([kernel.name or kernel._kind for kernel in found])
        return dict(zip(names, found, strict=True))

    def inputs_of_members(self, X: Matrix) -> list[Matrix]:
        """The inputs that each of `named_kernels` sees."""
        pairs = zip(self.inner_kernels, self.inner_inputs(X), strict=True)
        below = [x for inner, seen in pairs for x in inner.inputs_of_members(seen)]
        return below if self.is_glue else [X, *below]

    def roles_and_inputs(self, X: Matrix) -> dict[str, tuple[Role, Matrix]]:
        """For each hyperparameter, its role and the inputs that its kernel sees."""
        members = zip(
            self.named_kernels.items(), self.inputs_of_members(X), strict=True
        )
        return {
            f"{name}.{key}": (role, seen)
            for (name, member), seen in members
            for key, role in member.own_roles.items()
        }

    # Hyperparameters.

    @cached_property
    def own_roles(self) -> dict[str, Role]:
        """The role of each field that is a hyperparameter."""
        values = {key: getattr(self, key) for key in self._declared}
        return {
            key: self._declared[key]
            for key, value in values.items()
            if isinstance(value, type) or not (callable(value) or _kernels_in(value))
        }

    @cached_property
    def named_roles(self) -> dict[str, Role]:
        """The role of each of `hyperparameters`."""
        return {
            f"{name}.{key}": role
            for name, member in self.named_kernels.items()
            for key, role in member.own_roles.items()
        }

    @property
    def hyperparameters(self) -> dict[str, Value]:
        """Every hyperparameter, under a name such as "rbf.lengthscale"."""
        members = self.named_kernels.values()
        values = (getattr(k, key) for k in members for key in k.own_roles)
        return dict(zip(self.named_roles, values, strict=True))

    def with_hyperparameters(self, changes: Mapping[str, ArrayLike]) -> Self:
        """A copy of this kernel with the named hyperparameters changed."""
        require_known(changes, self.named_roles)
        return self._rebuilt(iter({**self.hyperparameters, **changes}.values()))

    def _rebuilt(self, values: Iterator[Any]) -> Self:
        own = {key: next(values) for key in self.own_roles}
        return self.with_children(lambda child: child._rebuilt(values), **own)

    def with_children(self, change: Callable[["Kernel"], Any], **own: Any) -> Self:
        for key in self._declared:
            held = getattr(self, key)
            if (new := list(map(change, _kernels_in(held)))) == [*_kernels_in(held)]:
                continue
            if isinstance(held, Tree):
                own[key] = new[0]
            else:
                own[key] = tuple(new.pop(0) if isinstance(k, Tree) else k for k in held)
        return replace(self, **own) if own else self

    def _full_name(self, key: str) -> str:
        return f"{next(iter(self.named_kernels))}.{key}"

    def __getstate__(self) -> dict[str, Any]:
        cached = {k for k, v in vars(Tree).items() if isinstance(v, cached_property)}
        return {key: value for key, value in vars(self).items() if key not in cached}

    def __repr__(self) -> str:
        keys = [f.name for f in fields(self)[1:] if f.repr]
        shown = [f"{key}={show(getattr(self, key))}" for key in keys]
        named = [f"name={self.name!r}"] if self.name else []
        return f"{type(self).__name__}({', '.join(shown + named)})"


def _forget_shortcuts(cls: type) -> None:
    """A shortcut that was worked out for another formula would be silently wrong."""

    def age(method: str) -> int:
        """How far up the family `cls` has to go for this method."""
        return next((i for i, c in enumerate(cls.__mro__) if method in vars(c)), 99)

    # A radial kernel's shortcuts hold for any profile that comes with its own decay.
    formulas = ["covariance", "squared_distances"]
    formulas += ["profile"] if age("profile") < age("decay") else []
    general = next(base for base in cls.__mro__ if Tree in base.__bases__)
    for shortcut in ("diagonal", "gradient"):
        if min(map(age, formulas)) < age(shortcut):
            setattr(cls, shortcut, getattr(general, shortcut))


def flattened(kernels: Iterable[Any], kind: Any) -> tuple["Kernel", ...]:
    """Those kernels, but the parts of any that is of this kind, such as a sum."""
    checked = (as_kind(kernel, "kernel") for kernel in kernels)
    return tuple(p for k in checked for p in (k.parts if isinstance(k, kind) else [k]))


def _kernels_in(value: Any) -> tuple[Any, ...]:
    held = value if isinstance(value, tuple | list) else (value,)
    return tuple(each for each in held if isinstance(each, Tree))


def _numbered(names: list[str]) -> list[str]:
    """Number the names that repeat: rbf, linear, rbf becomes rbf1, linear, rbf2."""
    if len(set(names)) == len(names):
        return names
    counts, result = Counter(names), list[str]()
    for name in names:
        number = 1
        while f"{name}{number}" in names + result:
            number += 1
        result.append(name if counts[name] == 1 else f"{name}{number}")
    return result
