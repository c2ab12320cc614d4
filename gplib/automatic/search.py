"""`find_kernel`: the evidence chooses among trend, seasonal and rough terms."""

from __future__ import annotations  # so that a notebook's help shows short names

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import cycle

import numpy as np

from gplib._inputs.data import Data
from gplib._numerics import linalg
from gplib._numerics.search.problem import GAUSSIAN, Problem
from gplib._numerics.search.sizes import rescaled
from gplib._numerics.threads import one_thread
from gplib._progress import progress_bar
from gplib._types import ArrayLike
from gplib.automatic import large, posing
from gplib.automatic.candidates import Candidate, learned
from gplib.automatic.changes import Changes
from gplib.automatic.contest import with_solver
from gplib.automatic.found import FoundPosterior, unit_of, with_outliers
from gplib.automatic.outliers import outliers_under
from gplib.automatic.terms import describe, periods_of
from gplib.evidence.surface import penalised
from gplib.gp import GP, Posterior
from gplib.kernels import Constant, Matern

__all__ = ["FoundPosterior", "find_kernel"]

CLEAR_GAIN = 0.1  # nats: less may only mean that a climb went on a little longer
CANDIDATE_STEPS = 60  # a candidate starts near its peak, and most need far fewer
CLOSE = 2  # times log n, the price of four hyperparameters: the score is that rough


@one_thread
def find_kernel(
    X: ArrayLike, y: ArrayLike, *, noise_variance: ArrayLike | None = None
) -> FoundPosterior:
    """Let the evidence choose a kernel along one input, and find any periods.

    It starts from noise alone, and tries one change at a time: it adds or drops a
    trend, a rough or smooth term or a season, lets a term grow or drift, or lets the
    noise vary. It keeps a change that raises the score (13.9), and stops when none
    does. Predictions average over the kernels that score about as well as the best.
    A few wild rows are set aside, and named. The result is in the data's own units,
    and is the same fit in any units.

    Parameters
    ----------
    X
        One column of numbers or dates, in any order and at any spacing. A period can
        be found from two of their shorter gaps up to half their span. Above 700 rows,
        about 560 choose the kernel, and up to 2,000 then refine it. Above 4,000, the
        solver is chosen as in `fit`.
    noise_variance
        0 for exact values, or the squares of the error bars, as in `fit`. A jitter on
        top of error bars is then one of the changes that it tries.

    Examples
    --------
    >>> month = np.arange(60)
    >>> noise = np.random.default_rng(0).normal(0, 0.3, 60)
    >>> posterior = find_kernel(month, month / 10 + np.sin(np.pi * month / 6) + noise)
    >>> round(posterior.periods["season"])
    12
    """
    given, data = _posed(X, y, noise_variance)
    whole = given.on(np.lexsort((given.y, given.X[:, 0])))  # so order changes nothing
    changes, wild = Changes.along(whole), list[int]()

    @cache
    def weighed(*rows: int) -> list[Candidate]:
        found = []
        with progress_bar("Weighing kernels", "kernels") as bar:
            on_rows = replace(changes, rows=whole.on(np.array(rows)))
            for candidate in _search(on_rows, unit_of(data)):
                found.append(candidate)
                bar.update()
        return found

    # An outlier misleads every step of a search, so that begins again without it.
    for is_last in (False, False, True):
        candidates = weighed(*np.setdiff1d(whole.pilot_rows(), wild))
        best = [each for each in candidates if each.kept][-1]
        problem = whole.on(np.delete(np.arange(len(whole.y)), wild))
        if whole.pilot is not whole:
            # Exactly, since neighbours say little about a long period.
            problem = large.thinned(problem, large.EXACT_ROWS)
            best = replace(best, model=learned(best.model, problem, changes).model)
        now_wild = outliers_under(best.model, whole)
        if is_last or now_wild == wild:
            break
        wild = now_wild
    models = _close_to(best, candidates, problem)
    errors = posing.error_bars_as_told(given, data, noise_variance)
    told = best.model.with_error_bars(errors)
    # Each outlier's noise is as large as its distance from any value that f may take.
    reach, noise = np.ptp(problem.y), np.mean(told.noise_variance)
    outliers = {
        (x, value): (abs(value - problem.y.mean()) + reach) ** 2 / noise
        for x, value in zip(whole.X[wild, 0], whole.y[wild], strict=True)
    }
    given = with_solver(given, with_outliers(models[0], outliers))
    errors = posing.error_bars_as_told(given, data, noise_variance)  # a bound adds some
    return FoundPosterior.of(models, candidates, data, errors, outliers, given.solver)


def _close_to(best: Candidate, others: list[Candidate], problem: Problem) -> list[GP]:
    """The best model, and one of every other form that the score cannot rule out."""
    n, close = len(problem.y), dict[object, Candidate]()

    def on_every_row(each: Candidate) -> float:
        evidence, periods = problem.log_evidence(each.model), periods_of(each.model)
        return penalised(evidence, each.n_hyperparameters, len(periods), n)

    margin = CLOSE * np.log(n)
    least, least_on_every_row = best.score - margin, on_every_row(best) - margin
    for each in [best, *sorted(others, key=lambda each: -each.score)]:
        structure = *each.model.hyperparameters, each.model.noise_shape is None
        if each.score > least and on_every_row(each) > least_on_every_row:
            close.setdefault(structure, each)
    if problem.error_bars is not None or "noise_variance" not in problem.free:
        return [each.model for each in close.values()]  # the noise is not ours to widen
    # As in (8.15), but twice over, since the terms were chosen as well as tuned.
    return [
        rescaled(problem, each.model, 1 + 4 * each.n_hyperparameters / n)
        for each in close.values()
    ]


def _search(changes: Changes, unit: str) -> Iterator[Candidate]:
    """Go round the changes, until all of them have failed on the best model."""
    rows, y = changes.rows, changes.rows.y

    def conditioned(model: GP) -> Posterior:
        """Its prior's noise leaves out any error bars, as the next start's must."""
        posterior = model.with_error_bars(rows.error_bars).condition(rows.X, y)
        return replace(posterior, prior=model)

    def weigh(starts: list[GP], to_beat: float) -> Candidate:
        start = max(map(changes.allowed, starts), key=rows.log_evidence)
        fit = learned(start, rows, changes, CANDIDATE_STEPS)
        model, log_evidence, p = fit.model, fit.log_evidence, len(fit.point)
        p += round(getattr(model.noise_shape, "freedom", 0))
        score = penalised(log_evidence, p, len(periods_of(model)), len(y))
        words = " + ".join(describe(model, unit).values())
        kept = bool(score > to_beat + CLEAR_GAIN)
        return Candidate(words, model, log_evidence, p, score, kept)

    level = Constant(rows.variance / len(y), name="level")
    # If y is exact, the nearest thing to noise is a rough f.
    rough = Matern(changes.span / 10, rows.variance, nu=0.5, name="rough")
    kernel = level if "noise_variance" in rows.free else rough
    yield (
        best := weigh(
            [GP(kernel, rows.variance, y.mean(), rows.prior.encoder)], -np.inf
        )
    )
    if not linalg.varies(y):
        return
    posterior, every = conditioned(best.model), changes.in_order()
    untried = set(every)
    for change in cycle(every):
        starts = change(posterior) if change in untried else []
        untried.discard(change)
        if starts:
            yield (candidate := weigh(starts, best.score))
            if candidate.kept:
                best, posterior = candidate, conditioned(candidate.model)
                untried = set(every)
        if not untried:
            return


def _posed(X: ArrayLike, y: ArrayLike, noise: ArrayLike | None) -> tuple[Problem, Data]:
    """The data, checked."""
    problem, data = posing.posed(
        X, y, Constant(), GAUSSIAN, None, noise, (), "find_kernel"
    )
    if data.X.shape[1] != 1:
        raise ValueError(
            "X has labels, or more than one column. Give find_kernel one column of "
            "numbers or dates, such as the time. For a whole table, use fit."
        )
    if not np.ptp(data.X):
        raise ValueError("X is the same in every row. Give an input that varies.")
    if problem.is_exact:
        trace = replace(
            problem.prior, noise_variance=large.NEGLIGIBLE * problem.variance
        )
        problem = replace(problem, prior=trace)
    return problem, data
