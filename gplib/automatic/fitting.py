"""`fit`: list candidate models for a table, learn each, and keep the best."""

from __future__ import annotations  # so that a notebook's help shows short names

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from gplib._inputs import checks
from gplib._means import Mean
from gplib._numerics.search.problem import GAUSSIAN, Problem
from gplib._numerics.threads import one_thread
from gplib._types import ArrayLike, Matrix
from gplib.approximate import ApproximatePosterior
from gplib.automatic import large, models, posing, refinements, units
from gplib.automatic.choice import Candidates, widened, with_jitter_if_needed
from gplib.automatic.contest import with_solver
from gplib.automatic.propagation import propagated
from gplib.evidence.surface import Fit
from gplib.gp import Posterior
from gplib.inducing import InducingPosterior
from gplib.inference import Likelihood
from gplib.kernels import RBF, Kernel, Matern
from gplib.kernels._roles import Unstated
from gplib.neighbours import NeighbourPosterior

AnyPosterior = Posterior | ApproximatePosterior | InducingPosterior | NeighbourPosterior


@one_thread
def fit(
    X: ArrayLike,
    y: ArrayLike,
    *,
    kernel: Kernel | None = None,
    likelihood: Likelihood | None = None,
    mean: Mean | float | None = None,
    noise_variance: ArrayLike | None = None,
    fixed: Collection[str] = (),
    inducing: int | ArrayLike | None = None,
    neighbours: bool | None = None,
    constant_noise: bool = False,
) -> AnyPosterior:
    """Learn a GP's kernel and noise from data, and return the posterior.

    The result is in the data's own units, and is the same fit in any units. A row
    that copies another counts once. The posterior's `prior` takes the table too.
    Look at its `summary()` and `plot()` before you rely on it.

    Up to 4,000 rows, the solver is exact. Above that it uses neighbours or inducing
    points, whichever predicts held-out rows better, and the printout says which.

    Parameters
    ----------
    X
        An array, or a pandas, polars or Arrow table. Dates count in days since the
        first. Text and categorical columns are labels, and a new label gets a wider
        band. An ordered categorical column counts by rank. The posterior's methods
        take any table that has these columns.
    kernel
        The structure to learn. By default it is a Matérn kernel with a length-scale
        for each column. Those differ, beyond the spreads of the columns, only as far
        as the data call for it. So do ν, from 5/2, and a second, shorter scale.
        In a kernel of your own, one length-scale or `Linear` over several columns
        measures each by its spread, and they part if that predicts better. A period
        that you state is kept unless the data refuse it, and one left at 1 is searched
        for. A lone `Matern()` with no `nu` has that learned.
    likelihood
        `Bernoulli()` for two classes, `Binomial(trials=…)` for successes, `Poisson()`
        for counts, `Gamma()` for skewed amounts, or `StudentT()` for outliers, in place
        of Gaussian noise. It gives an `ApproximatePosterior`.
    mean
        A `Mean`, whose fields are learned, or a known number. By default it is a
        constant that is taken from the data.
    noise_variance
        0 for exact values, as from a simulator. Or the squares of the error bars: one
        number, or one for each row. If y scatters more than those allow, a jitter is
        added, which is `prior.jitter_variance`. Under `Poisson` or `Gamma`, it is one
        number, and is held.
    fixed
        The names of hyperparameters that are to keep the values given, such as
        "periodic.period". With "noise_variance", no jitter is added.
    inducing
        A number of inducing points, or the inputs themselves, to be used whatever the
        rows. Under Gaussian noise, it gives an `InducingPosterior`.
    neighbours
        True to predict from neighbours, whatever the rows, and False never to. Under
        Gaussian noise, they give a `NeighbourPosterior`.
    constant_noise
        By default, the noise may vary with the prediction, with a column or by label.
        `predict_y` allows for that, and `prior.noise_at` tells how. This forbids it.

    Examples
    --------
    >>> x = np.linspace(0, 1, 15)
    >>> posterior = fit(1.7e9 + 1e7 * x, 300 + np.sin(6 * x))
    >>> posterior.predict_f([1.7e9 + 2.5e6]).mean.round(2)
    array([301.])

    >>> import pandas as pd
    >>> days = pd.date_range("2024-01-01", periods=15)
    >>> table = pd.DataFrame({"day": days, "shop": ["north", "south", "west"] * 5})
    >>> posterior = fit(table, x + 5 * (table.shop == "south"))
    >>> posterior.mean_at(table[7:8].assign(shop="north")).round(1)
    array([0.5])
    """
    checks.require_one_solver(inducing, neighbours)
    likelihood = GAUSSIAN if likelihood is None else likelihood
    problem, data = posing.posed(X, y, kernel, likelihood, mean, noise_variance, fixed)
    problem, first = _first_models(problem, kernel)
    if inducing is not None:
        inducing = data.inducing(inducing, problem.prior.kernel)
    more = _refinements(problem, first, kernel, inducing)
    if likelihood.is_additive and noise_variance is None and not constant_noise:
        more.append(refinements.varying_noise)
    best = with_jitter_if_needed(Candidates(first, more).best, problem)
    model = widened(best)
    if problem.is_exact:  # the search kept a trace of noise, to be safe from rounding
        model = replace(model, noise_variance=0.0)
    problem = with_solver(problem, model, inducing, neighbours)
    state = best.state if best.problem.y is problem.y else None
    found = problem.infer(problem.prior, state)
    if not likelihood.is_additive:
        found = propagated(found, "mean" in problem.free)
    errors = posing.error_bars_as_told(problem, data, noise_variance)
    solver, prior = found.solver, problem.prior.with_error_bars(errors)
    kernel = units.in_own_units(prior.kernel)
    solver.prior = replace(prior, kernel=kernel, mean=solver.prior.mean)
    if found.state is not None:
        posterior: Any = ApproximatePosterior.of(found, data)
        return replace(posterior, _is_propagated=not likelihood.is_additive)  # type: ignore[no-any-return]
    return solver.posterior(solver.prior, data, solver.solution)  # type: ignore[return-value]


def _first_models(
    problem: Problem, given: Kernel | None
) -> tuple[Problem, Callable[[Problem], list[Fit]]]:
    """The problem in the columns' spreads, if need be, and what lists its models."""
    kernel = problem.prior.kernel
    held = {k.rpartition(".")[0] for k in kernel.named_roles if k not in problem.free}
    is_free = not held and isinstance(problem.prior.mean, float)
    if given or not is_free:  # a value that is held is in the data's units
        literal = [kernel.named_kernels[name] for name in held]
        kernel = units.in_spreads(kernel, problem.X, problem.origin, literal)
    is_plain = type(given) in (RBF, Matern) and isinstance(kernel, units.Standardised)
    if is_free and (given is None or is_plain):
        if problem.likelihood.is_additive:  # f comes back to the average of y
            free = tuple(name for name in problem.free if name != "mean")
            problem = replace(problem, free=free)
        return problem, models.default_kernel
    prior = replace(problem.prior, kernel=kernel)
    return replace(problem, prior=prior), models.your_kernel


def _refinements(
    problem: Problem, first: object, given: Kernel | None, inducing: int | Matrix | None
) -> list[Callable[[Fit], Fit]]:
    """The changes to try on the kernel, as far as it was left to `fit`."""
    more_rows = partial(large.on_more_rows, problem)
    if given and not isinstance(getattr(given, "nu", None), Unstated):
        return [more_rows, large.on_the_bound]
    last = partial(large.on_the_bound, then=refinements.smoother)
    n_points = len(inducing) if isinstance(inducing, np.ndarray) else inducing
    if n_points and n_points < len(problem.y):  # too few for a rough function
        return [refinements.smoother, more_rows, last]
    if given or first is models.your_kernel:
        return [refinements.smoothness, more_rows, last]
    exact = [refinements.exact_values] if problem.likelihood.is_additive else []
    shapes = [refinements.smoothness_or_two_scales, *exact]
    return [*shapes, more_rows, refinements.second_scale, last]
