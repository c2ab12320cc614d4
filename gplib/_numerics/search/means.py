"""A `Mean`'s levels and amplitudes by least squares, as a start for a search."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from gplib._numerics.rows import typical_distance
from gplib._types import Matrix, Vector
from gplib.gp import GP
from gplib.kernels._roles import DISTANCE, PERIOD, PLACE, Role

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


def linear_ones(
    mean: Any, roles: Mapping[str, tuple[Role, Matrix]], X: Matrix
) -> list[str]:
    """The hyperparameters in which equal steps make equal changes, such as a depth.

    At the given values a term may vanish, so they are also tried as lengths and rates.
    """
    given, probes = mean.hyperparameters, []
    plain = [
        k for k, (role, _) in roles.items() if role not in (PLACE, DISTANCE, PERIOD)
    ]
    typical = {k: role.typical(seen, given[k]) for k, (role, seen) in roles.items()}
    for power in (0, 1, -1):
        sizes = {
            k: typical_distance(roles[k][1], 1 + 0 * given[k]) ** power
            for k in plain
            if power
        }
        with suppress(ValueError):
            probes.append(mean.with_hyperparameters(typical | sizes))
    bends = {
        k: [b for probe in probes if (b := _bend(probe, X, k)) >= 0] for k in plain
    }
    return [name for name in plain if max(bends[name], default=1) < 1e-4]


def _bend(mean: Any, X: Matrix, name: str) -> float:
    """A second difference over a first, or −1 if there is none to go by."""
    value = mean.hyperparameters[name]
    values = (value + k * (np.abs(value) / 2 + (value == 0)) for k in range(3))
    try:
        with np.errstate(all="ignore"):
            a, b, c = (mean.with_hyperparameters({name: v}).checked(X) for v in values)
    except ValueError:
        return -1.0
    is_seen = (change := np.abs(c - a).max()) > 1e-9 * np.abs(a).max()
    return float(np.abs(a - 2 * b + c).max() / change) if is_seen else -1.0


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
