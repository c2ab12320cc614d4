"""Checks on covariances, and why a factorisation failed, in words that help."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from scipy.linalg import LinAlgError

from gplib._inputs.checks import as_array, require_affordable
from gplib._numerics import linalg
from gplib._types import ArrayLike, Matrix, Vector

INVALID = (
    "The kernel is not positive semi-definite on X, so it is not a valid covariance "
    "function. Check its formula."
)
NO_DENSITY = (
    "covariance is singular, so this Gaussian has no density. Take the marginal of "
    "entries that do not determine one another."
)
IMPOSSIBLE = (
    "values are impossible under this Gaussian: the entries at these indices determine "
    "one another. Condition on fewer of them."
)
NOISE_LOST = (
    "noise_variance is lost in rounding beside the kernel's variance. Give a larger "
    "one. If X is far from 0, centring it may also help."
)


@contextmanager
def explained_by(cause: str | Callable[[], str]) -> Iterator[None]:
    """A block in which a failed factorisation is a `ValueError` with this cause."""
    try:
        yield
    except LinAlgError:
        raise ValueError(cause if isinstance(cause, str) else cause()) from None


def repeated_input(X: Matrix, y: Vector, noise: Vector) -> str:
    """In words, two exact rows that contradict each other, if there are any."""
    first_row: dict[tuple[float, ...], int] = {}
    for row in np.flatnonzero(noise == 0).tolist():
        first = first_row.setdefault(tuple(X[row]), row)
        if y[first] != y[row]:
            return (
                f"X repeats the input {X[row].tolist()} in rows {first} and {row}, "
                f"with y = {y[first]:g} and {y[row]:g}. No function passes through "
                "both. Give a noise_variance above 0."
            )
    return ""


def why_no_fit(kernel: linalg.Entries, X: Matrix, y: Vector, noise: Vector) -> str:
    """Why no function from the prior fits the data."""
    if contradiction := repeated_input(X, y, noise):
        return contradiction
    if not linalg.is_positive_semidefinite(kernel(X, X)):
        return INVALID
    return (
        "The posterior mean would miss y by more than 0.1% of its range: with so "
        "little noise, this kernel cannot follow the data. Give the GP a larger "
        "noise_variance. If X or y is far from 0, centring it may also help."
    )


def valid_variance(variance: Vector, prior_variance: Vector) -> Vector:
    """Rounding can take a variance a little below 0, but only a bad kernel far."""
    if (variance < -0.01 * np.abs(prior_variance)).any():
        raise ValueError(
            "The kernel is not positive semi-definite: it gives a negative variance "
            "at X_new. Check its formula."
        )
    return np.maximum(variance, 0.0)


def valid_kernel_matrix(K: Matrix, X: Matrix) -> Matrix:
    """K, tested on all the rows or, if they are many, on some near and far."""
    order = np.argsort(np.sum((X - X[:1]) ** 2, axis=1))
    some = np.union1d(order[:300], order[:: len(X) // 600 + 1])
    as_covariance(K[np.ix_(some, some)], len(some), "The kernel's matrix")
    return K


def with_room_to_round(entries: linalg.Entries, X: Matrix) -> Matrix:
    """K, with a jitter that lets even the most precise observations be regressed on."""
    require_affordable(len(X), len(X), "X")
    K = np.array(linalg.whole(entries, X, X))
    K[np.diag_indices_from(K)] += 1e-14 * np.trace(K)  # its last digits are rounding
    return K


def positive_noise(noise: Vector) -> Vector:
    """A noise variance for each row, by which the bound can divide."""
    if not noise.all():
        where = f" in row {np.argmin(noise)}" if noise.any() else ""
        raise ValueError(
            f"noise_variance is 0{where}, and the bound divides by it. Give a value "
            "above 0: for exact data, about 1e-8 of the kernel's variance."
        )
    return noise


def as_covariance(values: ArrayLike, d: int, name: str) -> Matrix:
    """A d × d matrix that is symmetric and positive semi-definite."""
    matrix = np.atleast_2d(as_array(values, name))
    if matrix.shape != (d, d):
        raise ValueError(f"{name} has shape {matrix.shape}. Give a {d} × {d} matrix.")
    rounding = 1e-8 * np.abs(matrix).max(initial=0)
    if np.abs(matrix - matrix.T).max(initial=0) > rounding:
        raise ValueError(f"{name} is not symmetric. Make entry (i, j) equal (j, i).")
    if np.diag(matrix).min(initial=0) < -rounding:
        raise ValueError(
            f"{name} has a negative variance in row "
            f"{np.argmax(np.diag(matrix) < -rounding)}. Give values of 0 or more."
        )
    if not linalg.is_positive_semidefinite(matrix):
        raise ValueError(
            f"{name} is not positive semi-definite: it gives some combination of the "
            "entries a negative variance. Check the entries off its diagonal."
        )
    return (matrix + matrix.T) / 2
