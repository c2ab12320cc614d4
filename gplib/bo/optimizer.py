"""The loop of Bayesian optimisation: ask for a point, evaluate it, tell the value."""

import numbers
from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from gplib import linalg
from gplib._progress import progress_bar
from gplib._validation import Matrix, Seed, Vector, as_count
from gplib.bo.acquisition import (
    Acquisition,
    Belief,
    incumbent,
    log_expected_improvement,
)
from gplib.bo.design import initial_design
from gplib.bo.failures import LARGEST, as_modelled, highest_sound
from gplib.bo.result import Result
from gplib.bo.search import N_STARTS, nearby, polish
from gplib.bo.space import ROUNDING, Point, Real, Space
from gplib.bo.surrogate import fit_surrogate, with_pending
from gplib.gaussian import Prediction
from gplib.gp import GP, Posterior

N_CANDIDATES, N_NEARBY, N_ANCHORS = 1024, 256, 256
BATCH_GAP = 0.02  # the least distance between points under way, as a share of a range
SAME = 1e-9
NUMBER = (numbers.Real, Decimal, np.bool_)


class SpaceExhausted(RuntimeError):
    """Every point of a finite space has been asked for or told."""


class Optimizer:
    """Minimises a function of named parameters in few evaluations.

    Parameters
    ----------
    space
        A `Real` or an `Integer` for each parameter.
    acquisition
        One of `gplib.bo.acquisition`, or your own function of the same form.
    n_initial
        How many points to spread out before the GP takes over. Told points count.
    rng
        A seed or a generator.

    Examples
    --------
    >>> optimizer = Optimizer({"x": Real(0, 1)}, rng=0)
    >>> result = optimizer.run(lambda x: (x - 0.3) ** 2, budget=15)
    >>> round(result.best_point["x"], 2)
    0.3
    """

    def __init__(
        self,
        space: Mapping[str, Real],
        *,
        acquisition: Acquisition = log_expected_improvement,
        n_initial: int = 10,
        rng: Seed = None,
    ) -> None:
        self.space, self.acquisition = Space(space), acquisition
        self._rng = np.random.default_rng(rng)
        n = as_count(n_initial, "n_initial", 1)
        self._design = self.space.snap(initial_design(n, self.space.d, self._rng))
        self._told: list[tuple[Point, float]] = []
        self._pending: list[Point] = []
        self._last_prior: GP | None = None
        self._fitted: Posterior | None = None  # good until the next tell

    def ask(self) -> Point:
        """The next point to evaluate. Ask several times before telling, for a batch."""
        told, pending = self._rows(self._points()), self._rows(self._pending)
        values, count = self._sound_values(), len(told) + len(pending)
        candidates = self._candidates(told, pending)
        successes = values[np.isfinite(values)]
        if len(planned := _unused(self._design[count : count + 1], told, pending)):
            row = planned[0]
        elif count >= len(self._design) and len(successes) and linalg.varies(successes):
            row = self._most_promising(candidates, told, pending)
        else:  # there is nothing to model yet, so go where nobody has been
            used = np.vstack([told, pending])
            row = candidates[np.argmax(cdist(candidates, used).min(axis=1))]
        self._pending.append(self.space.from_unit(row))
        return dict(self._pending[-1])

    def tell(self, point: Mapping[str, Any], value: float) -> None:
        """Record an evaluation, asked for or not. Tell NaN for one that failed."""
        checked, number = self.space.checked(point), np.asarray(value)
        if number.size != 1 or not isinstance(number.flat[0], NUMBER):
            raise ValueError(
                f"The value at {checked} is {value!r}. Give one number, or NaN if the "
                "evaluation failed."
            )
        self._told.append((checked, float(number.item())))
        self._fitted = None
        self.cancel(checked)

    def cancel(self, point: Mapping[str, Any]) -> None:
        """Say that a point which was asked for will not be told."""
        gaps = cdist(self.space.to_unit(point), self._rows(self._pending), "chebyshev")
        if gaps.min(initial=np.inf) < ROUNDING:
            del self._pending[gaps.argmin()]

    def run(self, objective: Callable[..., float], budget: int) -> Result:
        """Evaluate `objective(**point)` `budget` more times, or until no point is left.

        If the objective raises or you interrupt, every finished evaluation is kept.
        """
        with progress_bar(
            "Optimising", "evaluations", as_count(budget, "budget")
        ) as bar:
            for _ in range(budget):
                try:
                    point = self.ask()
                except SpaceExhausted:
                    break
                try:
                    self.tell(point, objective(**point))
                except BaseException as error:
                    self.cancel(point)
                    error.add_note(
                        f"While evaluating {point}. The {len(self._told)} earlier "
                        "evaluations are kept, and run can go on. To steer the search "
                        "away from this point, tell it NaN."
                    )
                    raise
                bar.update()
        return self.result

    @property
    def result(self) -> Result:
        """Everything told so far."""
        points = [dict(point) for point in self._points()]
        found = Result(points, self._values(), None, self._ceiling())
        sound = np.flatnonzero(~found.failed & ~found.ruinous)
        if len(sound) < 2 or found.best_value <= -LARGEST:  # no surrogate can judge
            return replace(found, recommended_point=found.best_point)
        row, _ = incumbent(self.surrogate, self.surrogate.X[sound])
        return replace(found, recommended_point=points[sound[row]])

    @property
    def surrogate(self) -> Posterior:
        """The GP fitted to everything told. Its inputs are in the unit cube.

        A failure enters it as the worst of the other values. So does a ruinous value:
        one over 30 times as far above the best as a typical value is. That test needs
        five different values, and may miss if most of the space is ruinous. A value
        of −∞ enters just below the others.
        """
        if self._fitted is None:
            told, values = self._rows(self._points()), self._sound_values()
            if np.isfinite(values).sum() < 2:
                raise ValueError(
                    "The surrogate needs two successful evaluations. Tell more."
                )
            self._fitted = fit_surrogate(told, values, self._last_prior)
        return self._fitted

    def predict(self, points: Mapping[str, ArrayLike]) -> Prediction:
        """The surrogate's f at one point, or at a dict of arrays with an entry each."""
        return self.surrogate.predict_f(self.space.to_unit(points))

    def _most_promising(
        self, candidates: Matrix, told: Matrix, pending: Matrix
    ) -> Vector:
        posterior = self.surrogate
        self._last_prior = posterior.prior
        best_row = told[incumbent(posterior, told)[0]]
        local = self.space.snap(nearby(best_row, N_NEARBY, self._rng))
        anchors = np.vstack([candidates[:N_ANCHORS], local[: N_ANCHORS // 4]])
        belief = Belief(with_pending(posterior, pending), anchors, self._rng)

        def score(rows: Matrix) -> Vector:
            scores = np.ravel(self.acquisition(belief, rows))
            if len(scores) != len(rows) or np.isnan(scores).any():
                raise ValueError("acquisition must give a score per row, never NaN.")
            return scores

        # Climb from the best few candidates, and from the best one near the best point.
        scores = score(candidates)
        order = np.argsort(-scores)
        starts = np.vstack(
            [candidates[order[: N_STARTS - 1]], local[np.argmax(score(local))]]
        )
        scale = (
            float(scores[order[0]] - np.quantile(scores, 0.9, method="lower")) or 1.0
        )
        climbed = self.space.snap(polish(score, starts, scale))
        rows = np.vstack(
            [_unused(np.vstack([climbed, local]), told, pending), candidates[order[:1]]]
        )
        best: Vector = rows[np.argmax(score(rows))]
        return best

    def _candidates(self, told: Matrix, pending: Matrix) -> Matrix:
        """Rows from all over the space that have not been used."""
        if self.space.size <= N_CANDIDATES + 2 * (len(told) + len(pending)):
            rows = self._rng.permutation(self.space.every_row())
        else:
            rows = self.space.snap(self._rng.random((N_CANDIDATES, self.space.d)))
        for gap in (BATCH_GAP, SAME):  # a large batch may leave no room for the gap
            if len(unused := _unused(rows, told, pending, gap)):
                return unused
        raise SpaceExhausted(
            f"The space is used up: all {self.space.size} points are taken."
        )

    def _points(self) -> list[Point]:
        return [point for point, _ in self._told]

    def _values(self) -> Vector:
        return np.array([value for _, value in self._told])

    def _sound_values(self) -> Vector:
        return as_modelled(self._values(), self._ceiling())

    def _ceiling(self) -> float:
        told = self._rows(self._points())
        return highest_sound(told, self._values(), len(self._design))

    def _rows(self, points: list[Point]) -> Matrix:
        if not points:
            return np.empty((0, self.space.d))
        return self.space.to_unit({k: [p[k] for p in points] for k in points[0]})


def _unused(
    rows: Matrix, told: Matrix, pending: Matrix, gap: float = BATCH_GAP
) -> Matrix:
    """The rows that repeat no told one, and keep clear of those under way."""
    is_new = (cdist(rows, told, "chebyshev") > SAME).all(axis=1)
    return rows[is_new & (cdist(rows, pending, "chebyshev") > gap).all(axis=1)]
