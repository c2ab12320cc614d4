"""Which solver is to predict? The one with the least error on held-out rows."""

import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gplib._numerics.nearest import COUNT
from gplib._numerics.rows import some_rows
from gplib._numerics.search.problem import Problem
from gplib._numerics.search.sizes import can_rescale, rescaled
from gplib._types import Matrix, Value
from gplib.automatic import large
from gplib.automatic.choice import widening
from gplib.automatic.large import NOTICEABLE
from gplib.gp import GP
from gplib.inducing import TooSmoothWarning, choose_inputs, more_inputs
from gplib.inference import Approximation

HELD_OUT = 2000  # rows, on which a difference of 1% begins to show
TIE = 1 - NOTICEABLE / 2  # a slower solver must have less than this share of it
MOST_POINTS = 2000  # beyond these, a prediction is dearer than by neighbours
MOST_WORK = 2e11  # n m², which is about ten seconds


def with_solver(
    problem: Problem,
    model: GP,
    inducing: int | Matrix | None = None,
    neighbours: bool | None = None,
) -> Problem:
    """The problem under `model`, with the solver that was asked for, or the best."""
    problem = replace(problem, prior=model)
    if isinstance(inducing, int):
        inducing = choose_inputs(model.kernel, problem.X, inducing)
    if inducing is not None:
        return large.on_points(Contest(problem).checked(inducing), inducing)
    if neighbours:
        return large.on_neighbours(problem, model.kernel)
    if len(problem.y) <= 2 * large.EXACT_ROWS:
        return problem  # to solve it once is quicker than a contest
    return Contest(problem).winner(may_use_neighbours=neighbours is None)


class Contest:
    """Each solver conditions the prior on the rows `seen`, and predicts the rest."""

    def __init__(self, whole: Problem) -> None:
        n = len(whole.y)
        held = some_rows(whole.X, min(HELD_OUT, n // 5 + 1), seed=1)
        self.whole, self.model, self.held = whole, whole.prior, whole.on(held)
        self.seen = whole.on(np.delete(np.arange(n), held))

    def winner(self, may_use_neighbours: bool) -> Problem:
        """The whole problem, with the best solver. The quicker one wins a tie.

        Points double for as long as half the last doubling's gain would put them ahead.
        """
        rival = self.of_neighbours() if may_use_neighbours else np.inf
        errors, points = list[float](), list[Matrix]()
        for found in self.ever_more_points():
            last = errors[-1] if errors else self.error(found, shift=0.0)
            errors.append(error := self.error(found))
            points.append(found.solver.solution.Z)
            if not error**1.5 < (1 - NOTICEABLE) * min(rival, error) * last**0.5:
                break
        if rival < TIE * min(errors):
            # Among many columns, more of them gain. Newton's method can't afford more.
            more = self.of_neighbours(2 * COUNT) if found.state is None else np.inf
            count = 2 * COUNT if more < TIE * rival else COUNT
            return large.on_neighbours(self.whole, self.model.kernel, count)
        return large.on_points(self.whole, points[np.argmin(errors)])

    def checked(self, Z: Matrix) -> Problem:
        """If a user's points lose much to neighbours, warn, and widen the bands."""
        whole, found = self.whole, large.on_points(self.seen, Z).infer(self.model)
        if large.missed(found) < NOTICEABLE / 10:
            return whole
        if not (loss := 1 - self.of_neighbours() / self.error(found)) > 5 * NOTICEABLE:
            return whole
        message = (
            f"With {len(Z):,} inducing points, the fit is too smooth: on rows that "
            f"were held out, neighbours have {loss:.0%} less squared error. Give "
            "more points, or leave out inducing, and fit chooses the solver."
        )
        warnings.warn(message, TooSmoothWarning, stacklevel=5)
        if found.state is not None or not can_rescale(whole):
            return whole
        X, y, model = self.held.X, self.held.y, self.model
        f = found.solver.solution.predict(model.kernel, X, model.checked_mean(X))
        c = widening((y - f.mean) ** 2 / (f.variance + model.checked_noise(X)))
        return replace(whole, prior=rescaled(whole, model, max(c, 1.0)))

    def of_neighbours(self, count: int = COUNT) -> float:
        rows = large.on_neighbours(self.seen, self.model.kernel, count)
        return self.error(rows.infer(self.model))

    def ever_more_points(self) -> Iterator[Approximation]:
        """Until they leave nothing unexplained, or cost too much."""
        X, kernel, state = self.seen.X, self.model.kernel, None
        Z, unexplained, need = X[:0], kernel.diagonal(X), np.ones(len(X))
        while 2 * len(Z) <= min(MOST_POINTS, np.sqrt(MOST_WORK / len(X))):
            if len(Z) == len(Z := more_inputs(kernel, X, Z, unexplained, need)):
                return
            yield (found := large.on_points(self.seen, Z).infer(self.model, state))
            if large.missed(found) < NOTICEABLE / 10:
                return
            unexplained, state = found.solver.solution.unexplained, found.state
            z2 = found.solver.alpha**2 * found.solver.noise
            need = np.maximum(z2 / (4 * z2.mean() or 1), 1)  # an error beyond two sds

    def error(self, found: Approximation, shift: Value | None = None) -> float:
        """With a `shift` of 0, it is that of the prior mean."""
        X, y, model = self.held.X, self.held.y, self.model
        shift = found.solver.solution.shift(model.kernel, X) if shift is None else shift
        f = model.checked_mean(X) + shift
        noise = model.with_error_bars(self.held.error_bars).checked_noise(X)
        return found.likelihood.given(self.held.likelihood.known).error(y, f, noise)
