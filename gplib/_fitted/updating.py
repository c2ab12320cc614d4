"""A posterior made again, by the same solver: from a file, or with more rows."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from gplib._inputs import aside, checks, targets
from gplib._inputs.data import Data, as_n_points
from gplib._inputs.names import Indicator
from gplib._numerics import threads
from gplib._posteriors import Way, way_of
from gplib._types import ArrayLike, Matrix, Value
from gplib.approximate import ApproximatePosterior, solver_for
from gplib.automatic.found import FoundPosterior
from gplib.automatic.large import NOTICEABLE
from gplib.automatic.propagation import propagated
from gplib.averaging import AveragedPosterior
from gplib.gp import GP
from gplib.inducing import more_inputs, unexplained_at
from gplib.kernels import Coregion
from gplib.solvers import Solver


def on_distinct_rows(way: Way, prior: GP, data: Data) -> Solver:
    once = replace(prior, noise_variance=data.once(prior.noise_variance))
    return solver_for(way, prior.kernel, data.distinct[0])(once, data.distinct[0])


@threads.one_thread
def with_more_rows(
    old: Any, X: ArrayLike, y: ArrayLike, noise_variance: ArrayLike | None
) -> Any:
    is_averaged = isinstance(old, AveragedPosterior)
    prior = old.models[0] if is_averaged else old.prior
    likelihood = getattr(old, "likelihood", None)
    data = _joined(old.data, prior, likelihood, X, y)
    more = partial(_with_noise, old.data, data, noise_variance)
    if is_averaged:
        return replace(old, models=tuple(map(more, old.models)), data=data)
    way = _covering(way_of(old), old, data.X[len(old.y) :])
    if isinstance(old, FoundPosterior):
        if (errors := old._error_bars) is not None:
            errors = _variances(errors, old.data, data, noise_variance)
        elif noise_variance is not None:
            raise ValueError(
                "find_kernel learned this noise, so new rows cannot bring their own. "
                "Leave noise_variance out, or search again with every row's error bar."
            )
        known = (
            data,
            errors,
            old._outliers,
            solver_for(way, prior.kernel, data.distinct[0]),
        )
        return FoundPosterior.of(old._models, old.candidates, *known)
    solver = on_distinct_rows(way, prior := more(prior), data)
    if likelihood is None:
        return solver.posterior(prior, data, solver.regress(data.distinct[1]))
    likelihood.check_noise(prior.noise_variance)
    if np.isfinite(getattr(likelihood, "_largest", np.inf)):
        likelihood = likelihood.given(data.known).suited_to(data.y)
    bound = likelihood.given(data.once(data.known))
    found = bound.approximate(solver, data.distinct[1], None)
    found = propagated(found, is_mean_free=False) if old._is_propagated else found
    solver.prior = prior
    new = ApproximatePosterior.of(found, data)
    return replace(new, _is_propagated=old._is_propagated)


def _joined(old: Data, prior: GP, likelihood: Any, X: Any, y: Any) -> Data:
    """The old rows, and then the new ones, encoded in the same way."""
    inputs, known = old.new_inputs(X, prior.kernel, "X"), old.known
    _refuse_new_labels(old, prior, inputs)
    if old.classes:
        numbers = targets.as_known_classes(y, old.classes)
    else:
        numbers = likelihood.checked(y)[0] if likelihood else y
    new = checks.as_targets(numbers, len(inputs))
    checks.require_same_row_order(X, y)
    if known is not None:
        (bound := aside.for_new_rows(likelihood, X, old.encoder, "X")).check_targets(
            new
        )
        known = np.append(known, bound.known)
    if not len(old.y):  # an empty list said nothing about the columns
        old = replace(
            old, X=inputs[:0], encoder=replace(old.encoder, width=inputs.shape[1])
        )
    every = (
        checks.as_array(np.vstack([old.X, inputs]), "X"),
        checks.as_array(np.append(old.y, new), "y"),
    )
    data = Data(*every, old.encoder, old.classes, None, known, old.target)
    if old.copies and np.ndim(prior.noise_variance) == 0:
        return data.merged(prior.kernel, likelihood is None or likelihood.is_additive)
    if old.copies:
        (kept, source), added = old.copies, np.arange(len(new))
        copies = (
            np.append(kept, len(old.y) + added),
            np.append(source, len(kept) + added),
        )
        return replace(data, copies=copies)
    return data


def _refuse_new_labels(old: Data, prior: GP, X: Matrix) -> None:
    """They all share one place in the model, so what one taught would hold for all."""
    spare = [
        j
        for j, c in enumerate(old.encoder.columns or ())
        if isinstance(c, Indicator) and c.label is None
    ]
    is_new, kernel = X[:, spare].any(axis=1), prior.kernel
    members = kernel.named_kernels.values()
    for member, seen in zip(members, kernel.inputs_of_members(X), strict=True):
        if isinstance(member, Coregion) and member.codes is not None:
            is_new |= member.one_hot(seen)[:, -1] > 0
    if is_new.any():
        raise ValueError(
            f"X has a new label in row {is_new.argmax()}, for which the model has no "
            "place of its own. Join the tables, and fit again."
        )


def _with_noise(old: Data, data: Data, given: Any, prior: GP) -> GP:
    """The prior, with a noise variance for every row if they are not all alike."""
    if given is None and not np.ndim(prior.noise_variance):
        return prior
    before = prior.checked_noise(old.X, old.y) - prior.jitter_variance
    noise = _variances(np.maximum(before, 0), old, data, given)
    return replace(prior, noise_variance=noise + prior.jitter_variance)


def _variances(before: Value, old: Data, data: Data, given: Any) -> Value:
    if given is None and not np.ndim(before):
        return before
    added = checks.noise_at_new_rows(given, before, len(data.y) - len(old.y))
    return np.append(before + 0 * old.y, added)


def _covering(way: Way, old: Any, X: Matrix) -> Way:
    """Inducing inputs gain some of the new rows, if those lie beyond their reach."""
    if not isinstance(way, np.ndarray) or not len(X):
        return way
    kernel, noise = old.prior.kernel, getattr(old, "gaussian", old).prior.noise_variance
    enough = max(4 * old.solution.unexplained.max(), NOTICEABLE * np.median(noise))
    while (left := unexplained_at(kernel, way, X)).max() > enough:
        if len(way) == len(way := more_inputs(kernel, X, way, left)):
            break
        as_n_points(len(way), "The approximation")
    return way
