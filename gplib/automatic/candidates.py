"""Weighing one candidate of `find_kernel`: what is learned, and what it scored."""

from dataclasses import dataclass, replace

import numpy as np

from gplib._numerics.search.problem import Problem
from gplib._types import Sizes
from gplib.automatic.changes import Changes
from gplib.automatic.large import NEGLIGIBLE
from gplib.automatic.terms import periods_of
from gplib.evidence.hyperpriors import Independent, beliefs
from gplib.evidence.learning import learn
from gplib.evidence.surface import Fit
from gplib.gp import GP
from gplib.kernels._roles import DISTANCE, RATIO

# A drift only reshapes a season, which has a variance already.
HELD = ("mean", "level.variance", "trend.lengthscale", "_drift.variance")
MOST_GROWTH = 6.0  # a log, over the record: any more could single out one wild row
SINE = 4.0  # a season with this length-scale is all but a sine wave


@dataclass(frozen=True, eq=False)
class Candidate:
    """A model that was weighed. It was `kept` if it beat all those before it.

    Its `score` is equation (13.9): its log evidence, less ½ log n for each of the
    hyperparameters that it learned. A period costs a further log n, because it was the
    best of about n that the data can tell apart. Above 700 rows, these figures are for
    the rows that chose the kernel.
    """

    description: str
    model: GP
    log_evidence: float
    n_hyperparameters: int
    score: float
    kept: bool

    def __repr__(self) -> str:
        return f"<{self.description}: score {self.score:.1f}{', kept' * self.kept}>"


def learned(
    start: GP, rows: Problem, changes: Changes, max_steps: int | None = None
) -> Fit:
    """The model at the nearest peak of evidence × hyperprior."""
    periods = periods_of(start)
    held = (*HELD, *(f"{s}.period" for s in periods if changes.is_whole(periods[s])))
    if "noise_variance" not in rows.free or not start.noise_variance:
        held = (*held, "noise_variance")
    free = tuple(name for name in start.hyperparameters if not name.endswith(held))
    problem = replace(rows, prior=start, free=free)
    sizes: Sizes = dict.fromkeys(free, problem.variance)
    for name, (role, X) in problem.roles.items():
        sizes[name] = {DISTANCE: np.ptp(X), RATIO: 1.0}.get(role, problem.variance)
    hyperprior = Independent(problem, beliefs("series", problem, sizes))
    place, (low, high) = free.index, hyperprior.limits
    for j in (place(name) for name in free if name.endswith("growth.rate")):
        rates = np.array([-MOST_GROWTH, MOST_GROWTH]) / changes.span
        low[j], high[j] = (rates - hyperprior.origin[j]) / hyperprior.unit[j]
    if "noise_variance" in free:
        low[place("noise_variance")] = np.log(NEGLIGIBLE * problem.variance)
    # With detail finer than the gaps, a period of 12/5 months could imitate the year.
    for name, period in periods.items():
        share = 1 / (changes.grid[-1] * period)  # above ½, no harmonic can be seen
        low[place(f"{name}.lengthscale")] = np.log(share if share < 0.55 else SINE)
    return learn(problem, hyperprior, [start], max_steps)
