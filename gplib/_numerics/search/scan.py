"""A scan of a Gaussian problem, from smooth explanations to rough ones."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
from scipy.spatial.distance import cdist

from gplib._numerics import linalg
from gplib._numerics.rows import typical_distance
from gplib._numerics.search.means import least_squares
from gplib._numerics.search.problem import Problem
from gplib._numerics.search.sizes import can_rescale, rescaled, sized, typical_model
from gplib._types import Matrix, Value, Vector
from gplib.gp import GP
from gplib.kernels._roles import DISTANCE, PERIOD, UNDECLARED

NOISE_SHARES = (0.5, 0.02, 2e-4)  # of the variance of y
MAX_RUNGS = 20


@dataclass(frozen=True, eq=False)
class Start:
    """A model, and its log evidence."""

    model: GP
    score: float


def ladder(X: Matrix, given: Value) -> list[Value]:
    """Length-scales, halving from twice the inputs' spread to twice a usual gap."""
    typical = typical_distance(X, given)
    per_input = np.shape(typical) == X.shape[1:]
    Z = (X - X[0]) / (typical if per_input else np.mean(typical))
    distances = cdist(Z[:: len(Z) // 200 + 1], Z)
    gap = min(np.median(np.where(distances > 0, distances, 1).min(axis=1)), 0.25)
    n_rungs = min(1 + round(-np.log2(gap)), MAX_RUNGS)
    return [typical * shrink for shrink in np.geomspace(2, 2 * gap, n_rungs)]


def scan(problem: Problem, models: Iterable[GP]) -> list[Start]:
    """Each model at its best for a Gaussian problem, of a few amounts of noise."""
    noises: list[dict[str, float]] = [{}]
    if "noise_variance" in problem.free:
        noises = [{"noise_variance": s * problem.variance} for s in NOISE_SHARES]
    with np.errstate(all="ignore"):
        return [best_of(_tuned(problem, m, noise) for noise in noises) for m in models]


def best_of(starts: Iterable[Start]) -> Start:
    return max(starts, key=lambda start: start.score)


def peaks_of(rungs: list[Start]) -> list[Start]:
    """The starts that beat both their neighbours, best first."""
    scores = np.round([-np.inf, *(rung.score for rung in rungs), -np.inf], 6)
    is_peak = (scores[1:-1] > scores[:-2]) & (scores[1:-1] >= scores[2:])
    return sorted((rungs[i] for i in np.flatnonzero(is_peak)), key=lambda s: -s.score)


def ranked(problem: Problem) -> list[Start]:
    """Starts with the given periods and mean: the best, other peaks, then the rest."""
    given, shapes = problem.prior.hyperparameters, typical_shapes(problem)
    # A kernel may measure distance in its own way, so try the given values too.
    found = scan(problem, [sized(problem, {}), sized(problem, shapes)])
    peaks = [best_of(found)]
    # A hyperparameter that does not say what it is for may be a distance, or may not.
    roles = problem.in_the_kernel
    present = {role for role, _ in roles.values()}
    for kind in (kind for kind in (DISTANCE, UNDECLARED) if kind in present):
        seen = {k: X for k, (r, X) in roles.items() if r in (DISTANCE, kind)}
        ladders = {name: ladder(X, given[name]) for name, X in seen.items()}
        n_rungs = max(map(len, ladders.values()))
        trials = [dict(shapes) for _ in range(n_rungs)]
        # Several distances move together. Two that started alike would stay alike.
        for (k, name), i in product(enumerate(ladders), range(n_rungs)):
            trials[i][name] = ladders[name][i * len(ladders[name]) // n_rungs] * 0.4**k
        rungs = scan(problem, (sized(problem, trial) for trial in trials))
        peaks, found = peaks + peaks_of(rungs), found + rungs
    peaks.sort(key=lambda start: -start.score)
    found = sorted(found + _one_by_one(problem, peaks[0]), key=lambda s: -s.score)
    return [found[0], *peaks, *found]


def typical_shapes(problem: Problem) -> dict[str, Value]:
    """The kernel's hyperparameters at sizes that suit the data, but for periods."""
    given, typical = problem.prior, typical_model(problem)
    return {
        name: (given if role is PERIOD else typical).hyperparameters[name]
        for name, (role, _) in problem.in_the_kernel.items()
    }


def _tuned(problem: Problem, model: GP, noise: dict[str, float]) -> Start:
    """The model with the best mean and overall size, for which there are formulas."""
    try:
        trial, n = model.with_hyperparameters(noise), len(problem.y)
        solution = trial.solve(problem.X, problem.y)
        residual: Vector = solution.cholesky.T @ solution.alpha  # whitened
        score = solution.log_evidence + residual @ residual / 2  # without the fit term
        if "mean" in problem.free:
            ones = linalg.whiten(solution.cholesky, np.ones(n))
            shift = ones @ residual / (ones @ ones)
            trial = replace(trial, mean=float(trial.hyperparameters["mean"] + shift))
            residual = residual - shift * ones
        if names := problem.sizes_in_the_mean:
            whiten = partial(linalg.whiten, solution.cholesky)
            trial = least_squares(trial, problem.X, problem.y, names, whiten)
            residual = whiten(problem.y - trial.checked_mean(problem.X))
        misfit, scale = float(residual @ residual), 1.0
        if can_rescale(problem):
            trial = rescaled(problem, trial, scale := max(misfit / n, 1e-8))
        return Start(trial, float(score - (misfit / scale + n * np.log(scale)) / 2))
    except ValueError:  # it cannot fit, or the kernel refuses a variance of that size
        return Start(model, -np.inf)


def _one_by_one(problem: Problem, best: Start) -> list[Start]:
    """Trials that move one hyperparameter at a time, each from the best so far."""
    roles, found = problem.in_the_kernel, [best]
    several = sum(role is DISTANCE for role, _ in roles.values()) > 1
    for name, (role, X) in roles.items():
        now = {key: best.model.hyperparameters[key] for key in problem.roles}
        values = [value * np.ones_like(now[name]) for value in role.candidates(X)]
        values = ladder(X, now[name]) if several and role is DISTANCE else values
        found += scan(problem, (sized(problem, now | {name: v}) for v in values))
        best = best_of(found)
    return found
