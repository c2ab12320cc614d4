"""Names for the types that pass between modules."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from numpy.typing import ArrayLike as ArrayLike
else:  # numpy's would fill five lines of a signature, in a notebook's help
    ArrayLike = type("ArrayLike", (), {"__module__": "builtins"})

Vector: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Value: TypeAlias = float | Vector  # of a hyperparameter
Slopes: TypeAlias = dict[str, Value]  # a derivative by each hyperparameter
Three: TypeAlias = tuple[Vector, Vector, Vector]
State: TypeAlias = Vector | None  # from which an approximation can carry on
Sizes: TypeAlias = dict[str, Value]  # a typical value of each
Tick: TypeAlias = Callable[[], object]  # moves a progress bar on
Copies: TypeAlias = tuple[Indices, Indices] | None  # rows to keep, and one for each row
Seed: TypeAlias = int | np.random.Generator | None
Columns: TypeAlias = tuple[Hashable, ...] | None
Classes: TypeAlias = tuple[Any, Any] | None  # the labels that 0 and 1 stand for
