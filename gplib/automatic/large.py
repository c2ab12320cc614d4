"""Learning from many rows, through neighbours, which see detail at any scale.

The bound comes last, since it calls noise whatever its inducing points cannot carry.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from gplib._numerics.nearest import BLOCK, COUNT, Graph
from gplib._numerics.rows import some_rows
from gplib._numerics.search.problem import Problem
from gplib._types import Matrix
from gplib.evidence.learning import HEAT, learn
from gplib.evidence.surface import Fit
from gplib.inducing import FIRST_COUNT, Inducing, choose_inputs
from gplib.inference import Approximation
from gplib.kernels import Kernel
from gplib.neighbours import KEPT, Neighbours

EXACT_ROWS = 2000  # to learn exactly from more takes longer than through neighbours
CHOOSING_ROWS = 8000  # these choose among the models, in a few seconds
TUNING_ROWS = KEPT * BLOCK  # all that the solver remembers from one pass to the next
NEGLIGIBLE = 1e-8  # of the variance of y: below it, rounding would pass for structure
NOTICEABLE = 0.01  # a share of the squared error


def thinned(problem: Problem, count: int) -> Problem:
    """Up to so many rows, mostly in clumps, which keep their detail."""
    rows = some_rows(problem.X, count, share_in_clumps=0.75, n_clumps=24)
    return problem if len(rows) == len(problem.y) else problem.on(rows)


def on_neighbours(problem: Problem, kernel: Kernel, count: int = COUNT) -> Problem:
    graph = Graph(kernel, problem.X, count)
    return replace(problem, solver=partial(Neighbours, graph=graph))


def on_points(problem: Problem, Z: Matrix) -> Problem:
    """The bound divides by the noise, so an exact value is given a trace of it."""
    if problem.is_exact or problem.error_bars is not None:
        given = 0 * problem.y if problem.error_bars is None else problem.error_bars
        errors = np.where(given > 0, given, NEGLIGIBLE * problem.variance)
        problem = replace(problem, error_bars=errors)
    return replace(problem, solver=partial(Inducing, Z=Z))


def missed(found: Approximation) -> float:
    """What inducing points leave out, (15.8), for each row and over its noise."""
    return float(np.mean(found.solver.solution.unexplained / found.solver.noise))


def climbed(problem: Problem, fit: Fit, steps: int = HEAT) -> Fit:
    """A climb from `fit`, whose kernel says which rows are near which."""
    if len(problem.y) > EXACT_ROWS:
        problem = on_neighbours(problem, fit.model.kernel, COUNT // 2)
    return learn(problem, fit.hyperprior, [fit], steps)


def on_the_bound(best: Fit, then: Callable[[Fit], Fit] = lambda fit: fit) -> Fit:
    """Neighbours are vague about a broad shape. If that is all, the bound is not."""
    if len(best.problem.y) <= EXACT_ROWS:
        return best
    rows = best.problem.on(some_rows(best.problem.X, CHOOSING_ROWS))
    rows = on_points(rows, choose_inputs(best.model.kernel, rows.X, FIRST_COUNT))
    if missed(rows.infer(best.model)) > NOTICEABLE:
        return best
    return then(learn(rows, best.hyperprior, [best], HEAT))


def on_more_rows(whole: Problem, best: Fit) -> Fit:
    """The same model, tuned on more rows than chose it, which may show a rare peak."""
    if len(best.problem.y) == len(whole.y):
        return best
    return climbed(replace(thinned(whole, TUNING_ROWS), has_pilot=False), best)
