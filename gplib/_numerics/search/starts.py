"""Where to start climbing: the peaks of a scan, and the periods worth trying."""

from dataclasses import replace
from itertools import product

import numpy as np

from gplib._numerics.frequencies import frequencies, multiples
from gplib._numerics.rows import some_rows, typical_distance
from gplib._numerics.search.mean_starts import found_means
from gplib._numerics.search.problem import Problem
from gplib._numerics.search.scan import (
    Start,
    best_of,
    ladder,
    peaks_of,
    ranked,
    scan,
    typical_shapes,
)
from gplib._numerics.search.sizes import sized
from gplib._types import Value, Vector
from gplib.evidence.periods import power
from gplib.evidence.surface import Fit
from gplib.gp import GP, Posterior
from gplib.kernels._roles import DISTANCE, PERIOD, RATIO

FAR_BEHIND = 5.0  # nats: a chain from so poor a mean would only stay there


def starts(problem: Problem, count: int) -> list[GP]:
    """The `count` most promising starts from each of the problem's regressions."""
    regressions = problem.regressions if count and problem.free else []
    return [start for each in regressions for start in _promising(each)[:count]]


def finer_starts(fit: Fit) -> list[GP]:
    """A start with one input's length-scale much shorter, if the residuals ask for it.

    Seasons can be too fine for a scan of all inputs together, or of only some rows.
    """
    problem, model = fit.problem, fit.model
    X, (n, d), values = problem.X, problem.X.shape, model.hyperparameters
    on_X = [k for k, (r, seen) in problem.roles.items() if r is DISTANCE and seen is X]
    each = [name for name in on_X if np.size(values[name]) == d]
    if not each or fit.height == -np.inf or (d == 1 and problem.pilot is problem):
        return []
    # α is in proportion to the residuals. Do neighbours along an input share a sign?
    alpha = fit.residuals[0]
    along = np.sign(alpha - np.median(alpha))[np.argsort(X, axis=0, kind="stable")]
    is_step = np.diff(np.sort(X, axis=0), axis=0) > 0
    agreement = np.sum(along[1:] * along[:-1] * is_step, axis=0) / np.sqrt(n)
    j = np.argmax(agreement)
    if agreement[j] < 1.5 + np.sqrt(2 * np.log(d)):  # the luckiest of d does that
        return []
    # An unbroken stretch shows the detail best.
    stretch = some_rows(X[:, [j]], len(problem.pilot.y), share_in_clumps=1, n_clumps=1)
    name, rows = each[-1], replace(problem.regressions[0].on(stretch), prior=model)
    is_j = (np.arange(d) == j).reshape(np.shape(values[name]))
    rungs = [np.where(is_j, r, values[name]) for r in ladder(rows.X[:, [j]], 1.0)]
    found = scan(rows, (sized(rows, {name: rung}) for rung in rungs))
    return [start.model for start in peaks_of(found)[:2]]


def likely_periods(posterior: Posterior, x: Vector, grid: Vector) -> list[float]:
    """The periods of the three highest peaks, and of waves that they are harmonics of.

    Most of a multiple's harmonics must show, or waves of 5 and 7 would pass for 35.
    """
    heights = power(posterior, x, grid)
    padded = np.pad(heights, 1)
    peaks = np.flatnonzero((heights > padded[:-2]) & (heights >= padded[2:]))
    found: list[float] = []
    for peak in peaks[np.argsort(-heights[peaks])[:3]]:
        period = float(1 / grid[peak])
        for k, longer in enumerate([period, *multiples(period, grid)], start=1):
            shows = np.interp(np.arange(1, k + 1) / longer, grid, heights) > 1
            found += [longer] if k == 1 or shows.mean() > 0.5 else []
    # Periods that drift apart by a twentieth of a cycle in the whole record are one.
    drifts = np.abs(np.reciprocal(found) - np.reciprocal(found)[:, None])
    is_repeat = np.tril(drifts <= 0.025 * grid[:1].sum(), -1).any(axis=1)
    return [T for T, repeats in zip(found, is_repeat, strict=True) if not repeats]


def _promising(problem: Problem) -> list[GP]:
    """Starts, with different peaks before their slopes."""
    rows = problem.pilot
    periods = _found_periods(problem, rows)
    priors = [rows.prior, *map(rows.prior.with_hyperparameters, periods)]
    rankings = [ranked(replace(rows, prior=prior)) for prior in priors]
    if rows.in_the_mean:
        means = found_means(rows)
        rankings += [
            ranked(replace(rows, prior=replace(p, mean=mean)))
            for p in priors
            for mean in means
        ]
        top = max(ranking[0].score for ranking in rankings)
        rankings = [r for r in rankings if r[0].score >= top - FAR_BEHIND]
    # Each choice of periods gets a climb, before any gets two.
    best, *others = sorted(rankings, key=lambda ranking: -ranking[0].score)
    distinct: dict[float, GP] = {}
    for start in [best[0], *(ranking[0] for ranking in others), *best]:
        distinct.setdefault(round(start.score, 6), start.model)
    return list(distinct.values())


def _found_periods(problem: Problem, rows: Problem) -> list[dict[str, Value]]:
    """Each free period in turn, from what the model so far leaves unexplained.

    It is done twice: by the periodogram's highest peak, and by the evidence.
    """
    seen = {k: X for k, (role, X) in problem.in_the_kernel.items() if role is PERIOD}
    if not seen:
        return []
    shapes = typical_shapes(rows)
    ratios = [name for name, (role, _) in rows.roles.items() if role is RATIO]
    details = [{name: size * shapes[name] for name in ratios} for size in (0.5, 2)]
    # Until it is found, a period is so long that its kernel is a constant.
    flat = {name: 1e4 * typical_distance(X, shapes[name]) for name, X in seen.items()}
    first = ranked(replace(rows, prior=rows.prior.with_hyperparameters(flat)))[0]
    grids = {
        (name, j): grid
        for name, X in seen.items()
        for j in range(X.shape[1])
        if len(grid := frequencies(X[:, j], problem.f))
    }

    def in_turn(best: Start, by_peak: bool) -> dict[str, Value]:
        for (name, j), grid in grids.items():
            now = {key: best.model.hyperparameters[key] for key in rows.roles}
            posterior = best.model.condition(rows.X, rows.y)
            found = likely_periods(posterior, rows.roles[name][1][:, j], grid)
            if not found:
                continue
            found = found[:1] if by_peak else [*found, *multiples(found[0], grid)]
            is_j = np.arange(np.size(now[name])) == j if np.ndim(now[name]) else True
            periods = dict.fromkeys(found)
            trials = [{name: np.where(is_j, T, now[name])} for T in periods]
            bases = now, shapes | {key: now[key] for key in seen}
            changes = (a | b | c for a, b, c in product(bases, details, trials))
            tried = scan(rows, (sized(rows, change) for change in changes))
            best = best_of([best] * bool(j) + tried)
        return {name: best.model.hyperparameters[name] for name in seen}

    try:
        return [in_turn(first, True), in_turn(first, False)] if grids else []
    except ValueError:  # a model without its periods may be unable to fit the data
        return []
