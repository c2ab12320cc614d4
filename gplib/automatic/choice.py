"""Keeping the best of `fit`'s candidates, and making its bands honest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from gplib._numerics import linalg
from gplib._numerics.search.problem import Problem
from gplib._numerics.search.sizes import can_rescale, rescaled
from gplib._types import Value, Vector
from gplib.automatic import large
from gplib.automatic.models import PROMISING
from gplib.automatic.noise import DECISIVE
from gplib.evidence.learning import learn
from gplib.evidence.surface import Fit
from gplib.gp import GP


@dataclass(frozen=True)
class Candidates:
    """Some `first` models, from plain to rich, and changes to try on the best."""

    first: Callable[[Problem], list[Fit]]
    refinements: Sequence[Callable[[Fit], Fit]]

    def best(self, whole: Problem) -> Fit:
        """Finish them on every row, or on very many, and keep the best by its score."""
        *plainer, richest = self.first(
            problem := large.thinned(whole, large.CHOOSING_ROWS)
        )
        if len(problem.y) > large.EXACT_ROWS:
            # Two steps show better which rows are near. No plainer model can win here.
            richest = large.climbed(problem, large.climbed(problem, richest, 2))
            plainer, problem = [], richest.problem
        # More rows favour the richest, so the others must be close to it already.
        rivals = [fit for fit in plainer if PROMISING * fit.score < richest.score]
        fits = [learn(problem, fit.hyperprior, [fit]) for fit in rivals]
        fits.append(learn(problem, richest.hyperprior, [richest], rescan=True))
        best = min(fits, key=lambda fit: fit.score)
        has_errors = linalg.varies(problem.y) and best.height > -np.inf
        for refinement in self.refinements if has_errors else ():
            best = refinement(best)
        return best


def with_jitter_if_needed(best_of: Callable[[Problem], Fit], problem: Problem) -> Fit:
    """Error bars are taken at their word, unless more noise gains decisively."""
    best = best_of(problem)
    if problem.error_bars is None or "noise_variance" not in problem.free:
        return best
    plain = best_of(without_jitter(problem))
    # A second, shorter term may only be imitating the jitter, and has two numbers.
    n_more = 1 + 2 * (len(best.model.kernel.terms) - len(plain.model.kernel.terms))
    gain = best.log_evidence - best.problem.log_evidence(plain.model)
    return best if gain > n_more * DECISIVE else plain


def without_jitter(problem: Problem) -> Problem:
    free = tuple(name for name in problem.free if name != "noise_variance")
    return replace(problem, prior=replace(problem.prior, noise_variance=0.0), free=free)


def widened(best: Fit) -> GP:
    """The model, with bands as wide as new errors will be. No mean moves."""
    problem, model = best.problem, best.model
    if (
        problem.likelihood.is_additive
        and can_rescale(problem)
        and best.height > -np.inf
    ):
        c = best.optimism * max(widening(best.residuals[2]), 1.0)
        model = rescaled(problem, model, c)
    return model


def widening(squares: Vector, variance: Value = 1.0) -> float:
    """The factor by which a variance matches these squared errors, and holds 95%."""
    to_cover = np.quantile(squares / variance, 0.95) / ndtri(0.975) ** 2
    return float(max(np.mean(squares) / np.mean(variance), to_cover))
