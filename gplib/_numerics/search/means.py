"""A `Mean`'s levels and amplitudes by least squares, as a start for a search."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from gplib._types import Matrix, Vector
from gplib.gp import GP
from gplib.kernels._roles import DISTANCE, PERIOD, PLACE

MAX_STEPS = 4  # one is enough if the mean is linear in them, as it mostly is


def least_squares(
    model: GP,
    X: Matrix,
    y: Vector,
    names: Sequence[str],
    whiten: Callable[[Matrix], Matrix] = lambda values: values,
) -> GP:
    """`model` with these hyperparameters of its mean moved, by Gauss and Newton."""
    if not names:
        return model
    mean: Any = model.mean
    residual = whiten(y - mean.checked(X))
    for _ in range(MAX_STEPS):
        J = whiten(np.vstack([mean.derivatives(X, name) for name in names]).T)
        size = np.linalg.norm(J, axis=0) + 1e-300
        step = np.linalg.lstsq(J / size, residual, rcond=1e-7)[0] / size
        if not np.sum((J @ step) ** 2) > 1e-4 * residual @ residual:
            break
        for share in (1, 0.3, 0.03):
            with suppress(ValueError):  # the mean may refuse those values, or overflow
                trial = _moved(mean, names, share * step)
                if (left := whiten(y - trial.checked(X))) @ left < residual @ residual:
                    mean, residual = trial, left
                    break
        else:
            break
    return model.with_hyperparameters({k: mean.hyperparameters[k] for k in names})


def is_linear(mean: Any, X: Matrix, name: str) -> bool:
    """Whether two equal steps in this hyperparameter make equal changes."""
    if mean.named_roles[name] in (PLACE, DISTANCE, PERIOD):
        return False
    value = mean.hyperparameters[name]
    step = np.abs(value) / 2 + (value == 0)
    try:
        a, b, c = (
            mean.with_hyperparameters({name: value + k * step}).checked(X)
            for k in range(3)
        )
    except ValueError:
        return False
    return bool(np.abs(a - 2 * b + c).max() <= 1e-6 * np.abs(c - a).max())


def _moved(mean: Any, names: Sequence[str], step: Vector) -> Any:
    """A positive one moves in proportion, so that a linear one lands in one step."""
    changes = {}
    for name in names:
        value = mean.hyperparameters[name]
        own, step = (
            step[: np.size(value)].reshape(np.shape(value)),
            step[np.size(value) :],
        )
        changes[name] = value + own * (1 if mean.named_roles[name].unit else value)
    return mean.with_hyperparameters(changes)
