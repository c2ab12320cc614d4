"""The candidate models of `fit`, each learned on a pilot, from plain to rich."""

from dataclasses import replace
from typing import cast

import numpy as np

from gplib._numerics.search.climb import begin
from gplib._numerics.search.problem import Problem
from gplib._numerics.search.scan import ladder, peaks_of, scan
from gplib._numerics.search.sizes import typical_model
from gplib._numerics.search.starts import starts
from gplib._types import Sizes
from gplib.automatic.noise import DECISIVE
from gplib.automatic.units import in_own_units
from gplib.evidence.hyperpriors import Hierarchy, Independent, LogNormal, beliefs
from gplib.evidence.learning import learn
from gplib.evidence.surface import Fit
from gplib.gp import GP
from gplib.kernels import Matern
from gplib.kernels._roles import AMPLITUDE, DISTANCE, PERIOD, RATIO, SHARES

# A signal, a noise and a length-scale that take what looks like noise for structure.
HOPEFUL = (0.5, 0.003, 0.5)
PROMISING = 0.7  # a ratio of squared errors, below which a model is worth more steps
IN_STEP = 0.02  # of a cycle: the sd of the slip of a stated period, over the record


def default_kernel(problem: Problem) -> list[Fit]:
    """A Matérn with one length-scale for all the inputs, and one with their own."""
    rows, together = problem.pilot, Hierarchy(problem)
    shared = learn(rows, together, _scanned(rows, together))
    if together.d == 1:
        return [shared]
    apart, loose = (Hierarchy(problem, k) for k in ("departure", "loose departure"))
    own = learn(rows, apart, [learn(rows, loose, [shared], max_steps=2)])
    if not (together.has_noise or problem.likelihood.is_additive):
        return [shared, own]
    # What looks like noise may be a function of a few inputs, hidden by the rest.
    start = together.model(np.append(np.log(HOPEFUL), 0))
    hopeful = learn(rows, loose, [start], max_steps=14)
    if hopeful.error < PROMISING * own.error:
        hopeful = learn(rows, apart, [hopeful])
    hopeful = begin(rows, apart, hopeful)
    return [shared, hopeful if hopeful.height > own.height + DECISIVE else own]


def your_kernel(problem: Problem) -> list[Fit]:
    """The prior's own kernel, and the same with a length-scale for each column."""
    first, given = starts(problem, 3) or [problem.prior], problem.prior.hyperparameters
    # A period of 1 is the default, and so was not stated.
    roles = problem.prior.kernel.named_roles
    periods = [name for name in problem.free if roles.get(name) is PERIOD]
    stated = {name: given[name] for name in periods if np.any(given[name] != 1)}
    typical, weak = _weak(problem, first[0], stated)
    loose = Independent(typical, weak)
    best = learn(problem.pilot, loose, [*first, typical_model(problem)])
    held: dict[str, LogNormal] = {}
    for name, period in stated.items():
        # Over many cycles, a period that is a little out is soon out of step.
        cycles = max(np.max(np.ptp(problem.roles[name][1], axis=0) / period), 1.0)
        belief = {name: LogNormal(period, IN_STEP / cycles)}
        firm = Independent(typical, weak | held | belief)
        again = [m.with_hyperparameters({name: period}) for m in (best.model, *first)]
        rival = learn(problem.pilot, firm, again)
        if rival.height > best.height - np.log(len(rival.problem.y)):  # its price
            best, held = rival, held | belief
    apart = replace(best.model, kernel=in_own_units(kernel := best.model.kernel))
    if apart.kernel is kernel:
        return [best]
    typical, weak = _weak(replace(problem, prior=apart), apart, stated)
    return [best, learn(best.problem, Independent(typical, weak | held), [apart])]


def _weak(
    problem: Problem, start: GP, stated: Sizes
) -> tuple[Problem, dict[str, LogNormal]]:
    """The problem with a prior of typical sizes, and weak beliefs about those."""
    roles = {name: role for name, (role, _) in problem.roles.items()}
    # A variance's typical size depends on the others too, such as a period.
    sized = [k for k in roles if roles[k] in (AMPLITUDE, DISTANCE, RATIO, SHARES)]
    others = [k for k in roles if k not in sized or k not in start.kernel.named_roles]
    typical = typical_model(problem, {k: start.hyperparameters[k] for k in others})
    sizes = {k: v for k, v in typical.hyperparameters.items() if k in roles}
    sizes = {k: v for k, v in sizes.items() if k not in others and np.all(v > 0)}
    sizes |= stated | {"noise_variance": problem.variance}
    return replace(problem, prior=typical), beliefs("your kernel", problem, sizes)


def _scanned(problem: Problem, together: Hierarchy) -> list[GP]:
    """The peaks of a scan along the shared length-scale."""
    Z = (problem.X / together.spread)[:, together.varies]
    peaks, rungs, kernel = [], ladder(Z, 1.0), cast(Matern, problem.prior.kernel)
    for regression in problem.regressions:
        sized = replace(kernel, variance=regression.variance)
        kernels = (replace(sized, lengthscale=r * together.spread) for r in rungs)
        found = scan(regression, (replace(problem.prior, kernel=k) for k in kernels))
        priors = (together.log_density(together.point(s.model))[0] for s in found)
        pairs = zip(found, priors, strict=True)
        peaks += peaks_of([replace(s, score=s.score + p) for s, p in pairs])[:3]
    return [start.model for start in peaks]
