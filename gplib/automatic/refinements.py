"""Further candidates for `fit`, each made from the best model so far.

Each function returns its candidate if that is decisively better, and else `best`.
"""

from copy import copy
from dataclasses import replace
from typing import Any, cast

import numpy as np

from gplib._numerics.search.climb import begin
from gplib._numerics.search.departures import TwoScales
from gplib._numerics.search.scan import ladder
from gplib._types import Value, Vector
from gplib.automatic import large
from gplib.automatic.models import PROMISING
from gplib.automatic.noise import DECISIVE, learn_shape
from gplib.evidence.hyperpriors import Hierarchy, Hyperprior
from gplib.evidence.learning import learn
from gplib.evidence.surface import Fit
from gplib.gp import GP
from gplib.kernels import Kernel, Matern

NEARLY_EXACT = 0.01  # a squared error, as a share of the variance of y


def smoothness(best: Fit) -> Fit:
    """From ν = 5/2, go smoother, or else rougher for as long as that gains."""
    rivals = [_with_nu(np.inf, best)]
    if rivals[0].height < best.height - DECISIVE / 8:  # or else ν hardly matters
        rivals.append(rough := _with_nu(1.5, best))
        rivals += [_with_nu(0.5, rough)] if rough.height > best.height else []
    return _decided(best, max(rivals, key=lambda fit: fit.height))


def smoothness_or_two_scales(best: Fit) -> Fit:
    """A rough kernel may only be imitating two smooth ones."""
    if cast(Matern, (one := smoothness(best)).model.kernel).nu >= 2.5:
        return one
    return _decided(one, second_scale(best))


def smoother(best: Fit) -> Fit:
    """ν = ∞ alone, for a single term."""
    if (kernel := best.model.kernel).summands[1:] or _matern_in(kernel).nu == np.inf:
        return best
    return _decided(best, _with_nu(np.inf, best))


def second_scale(best: Fit) -> Fit:
    """Some of the noise may be a shorter wave, or some of the signal a longer one."""
    model, old, rows = best.model, cast(Hierarchy, best.hyperprior), best.problem.pilot
    kernel, noise = cast(Matern, model.kernel), float(model.noise_variance)
    if kernel.summands[1:]:
        return best
    ratios = ladder((rows.X / kernel.lengthscale)[:, old.varies], 1.0)[::-2]
    share = min(0.25, 7 / np.sqrt(len(rows.y)))  # more rows show a fainter one
    calmer = replace(model, noise_variance=(1 - share) * noise)
    size = (noise or old.size / 10) * share  # a class has no noise to take it from
    starts = [_split(calmer, 1, float(r), size) for r in ratios if r < 0.3]
    if old.rho(old.lengthscales(best.point)) > 0.5:  # there is room for a longer one
        starts += [_split(model, r, 0.5, kernel.variance / 10) for r in (4, 16)]
    if (is_many := len(best.problem.y) > large.EXACT_ROWS) and old.d > 1:
        in_spreads = kernel.lengthscale / old.spread  # many rows can afford a new shape
        alike = np.min(in_spreads) / in_spreads
        starts += [_split(calmer, 1, r * alike, size) for r in ratios if r < 0.3]
    scores = [rows.log_evidence(start) for start in starts]
    if not starts or max(scores) < begin(rows, old, best).log_evidence:
        return best
    start = starts[np.argmax(scores)]
    new = _hierarchy(best, start, old.job, 1 + is_many)
    return _decided(best, _rival(best, new, new.point(start)), n_more=2)


def exact_values(best: Fit) -> Fit:
    """A simulator's values are exact and smooth, which (8.14) does not expect."""
    is_noisy = best.error > NEARLY_EXACT * best.problem.variance
    if is_noisy or best.model.kernel.summands[1:]:
        return best

    def learned(start: GP) -> Fit:
        return learn(rows, _hierarchy(best, start, "exact values"), [start])

    rows = best.problem.pilot
    one = smooth = learned(best.model)
    if (kernel := cast(Matern, one.model.kernel)).nu < np.inf:
        ell = np.divide(kernel.lengthscale, 3)  # about as steep, with this variance
        rbf = Matern(ell, kernel.variance / 9, nu=np.inf)
        smooth = learned(replace(one.model, kernel=rbf))
    two = learned(_split(smooth.model, 1.3, 0.3, 30 * smooth.error))
    rival = _decided(max(one, smooth, key=lambda fit: fit.height), two)
    # Heights under different hyperpriors cannot be compared.
    if not rival.score < PROMISING * begin(rows, best.hyperprior, best).score:
        return best
    rival = learn(best.problem, rival.hyperprior, [rival])
    return min(best, rival, key=lambda fit: fit.score)


def varying_noise(best: Fit) -> Fit:
    """Its shape comes from the errors, and then all the rest is learned again."""
    # If many rows show no noise, it is f that varies. Noise would not say so in a gap.
    is_exact = best.model.noise_variance < NEARLY_EXACT * best.error
    if is_exact and len(best.problem.y) > large.EXACT_ROWS:
        return best
    if (first := _reshaped(best)) is best:
        return best
    # Where the noise is least, the first errors were mostly the constant fit's own.
    return min(first, _reshaped(first), key=lambda fit: fit.error)


def _reshaped(best: Fit) -> Fit:
    if (shape := learn_shape(best.problem, best.model, best.residuals)) is None:
        return best
    shaped = _under(best.hyperprior, noise_shape=shape)
    return _decided(best, _rival(best, shaped, best.point))


def _with_nu(nu: float, fit: Fit) -> Fit:
    old = fit.hyperprior.prior.kernel
    new = replace(_matern_in(old), nu=nu)
    kernel = old.with_children(lambda _: new) if old.inner_kernels else new
    return _rival(fit, _under(fit.hyperprior, kernel=kernel), fit.point)


def _matern_in(kernel: Kernel) -> Matern:
    """It may be on standardised columns."""
    return cast(Matern, next(iter(kernel.named_kernels.values())))


def _decided(best: Fit, rival: Fit, n_more: int = 1) -> Fit:
    return rival if rival.height > best.height + n_more * DECISIVE else best


def _rival(best: Fit, hyperprior: Hyperprior, point: Vector) -> Fit:
    """Another model, learned from `point`. It is dropped if it loses on the pilot."""
    problem, pilot = best.problem, best.problem.pilot
    start = Fit(pilot, hyperprior, point, best.state if pilot is problem else None)
    rival = learn(pilot, hyperprior, [start.at(point)], tolerance=DECISIVE / 4)
    # The more rows that the pilot lacks, the less its word counts.
    doubt = DECISIVE * max(np.log(len(problem.y) / large.EXACT_ROWS), 0)
    if rival.height + doubt < learn(pilot, best.hyperprior, [best]).height:
        return rival if pilot is problem else Fit(problem, hyperprior, point)
    return learn(problem, hyperprior, [replace(rival, trouble=None)])


def _under(hyperprior: Hyperprior, **changes: Any) -> Hyperprior:
    """The same hyperprior, for a model that differs in what is not learned."""
    changed = copy(hyperprior)
    changed.prior = replace(hyperprior.prior, **changes)
    return changed


def _hierarchy(best: Fit, model: GP, job: str, n_sets: int = 1) -> Hierarchy:
    """The hyperprior of `best`, for another kernel or another job."""
    old = cast(Hierarchy, best.hyperprior)
    problem = replace(best.problem, prior=replace(old.prior, kernel=model.kernel))
    is_shared = old.d == 1 or (job == old.job and not old.departure)
    return Hierarchy(problem, "" if is_shared else "departure", job, n_sets)


def _split(model: GP, longer: float, shorter: Value, variance: float) -> GP:
    """Two terms in place of one. The second has this variance."""
    one = cast(Matern, model.kernel)
    ell = np.asarray(one.lengthscale)
    short = Matern(shorter * ell, variance, nu=one.nu, name="short")
    return replace(
        model, kernel=TwoScales((replace(one, lengthscale=longer * ell), short))
    )
