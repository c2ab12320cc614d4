"""Where to start a `Mean`: each place or phase is tried at each width and period."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gplib._numerics import linalg
from gplib._numerics.frequencies import frequencies
from gplib._numerics.search.means import least_squares
from gplib._numerics.search.problem import Problem
from gplib._numerics.search.scan import Start, best_of, ladder, typical_shapes
from gplib._numerics.search.sizes import sized
from gplib._types import Matrix, Sizes
from gplib.evidence.periods import power
from gplib.gp import GP, Posterior
from gplib.kernels._roles import DISTANCE, PERIOD, PLACE, SIGNED


def found_means(rows: Problem) -> list[Any]:
    """The best beside a smooth f, with little noise and with much.

    A flexible kernel would imitate the mean, and so hide which is best.
    """
    smooth, found = sized(rows, typical_shapes(rows)), []
    for share in (0.02, 1.0):
        noise = share * smooth.kernel.diagonal(rows.X).mean() or 1.0
        flat = GP(smooth.kernel, noise, rows.y.mean()).condition(rows.X, rows.y)
        whiten = partial(linalg.whiten, flat.cholesky)
        fitted = partial(_fitted, rows, whiten, rows.sizes_in_the_mean)
        best, scales = fitted(rows.prior, {}), [{}, *_scales(rows, flat)]
        for moves in _moves(rows) or [[{}]]:
            start = rows.prior.with_hyperparameters(_shapes(rows, best.model))
            best = best_of(
                [best, *(fitted(start, a | b) for a in moves for b in scales)]
            )
        found.append(_fitted(rows, whiten, rows.in_the_mean, best.model, {}).model.mean)
    return found


def _fitted(
    rows: Problem,
    whiten: Callable[[Matrix], Matrix],
    names: list[str],
    model: GP,
    changes: Sizes,
) -> Start:
    try:
        with np.errstate(all="ignore"):
            trial = model.with_hyperparameters(changes)
            trial = least_squares(trial, rows.X, rows.y, names, whiten)
            return Start(
                trial, -np.sum(whiten(rows.y - trial.checked_mean(rows.X)) ** 2)
            )
    except ValueError:  # the mean refuses those values
        return Start(model, -np.inf)


def _shapes(rows: Problem, model: GP) -> Sizes:
    """The mean's values but for its sizes, which a poor trial may have taken to 0."""
    names = (k for k in rows.in_the_mean if k not in rows.sizes_in_the_mean)
    return {name: model.hyperparameters[name] for name in names}


def _scales(rows: Problem, flat: Posterior) -> list[Sizes]:
    """Each width from broad to narrow, and each period at the periodogram's peak.

    A field that does not say what it is may be a width, or a rate.
    """
    found: list[Sizes] = []
    for name, given in _shapes(rows, rows.prior).items():
        role, X = rows.roles[name]
        if role is DISTANCE:
            found += [{name: rung} for rung in ladder(X, given)]
        elif role not in (PERIOD, PLACE):
            rungs = ladder(X, 1 + 0 * given)[::2]
            found += [{name: rung**k} for rung in rungs for k in (1, -1)]
        elif role is PERIOD and len(grid := frequencies(X[:, 0], rows.y)):
            peak = {name: 1 / grid[power(flat, X[:, 0], grid).argmax()] + 0 * given}
            found += [peak, *(peak | other for other in found)]
    return found


def _moves(rows: Problem) -> list[list[Sizes]]:
    """For each place, those across its input. For a phase, say, some on either side."""
    moves: list[list[Sizes]] = []
    for name, given in _shapes(rows, rows.prior).items():
        role, X = rows.roles[name]
        values = [*role.candidates(X)]
        if role is SIGNED:
            values = [*given + np.arange(-3, 4) * (np.abs(given) or 1.0)]
        moves += [[{name: value} for value in values]] if values else []
    return moves
