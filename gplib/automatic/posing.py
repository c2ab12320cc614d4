"""From what a user tells `fit` or `find_kernel`, to what is left to be learned."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from gplib._inputs import checks
from gplib._inputs.data import Data, observed
from gplib._inputs.targets import one_class_error
from gplib._numerics import linalg, safety
from gplib._numerics.search.problem import Problem
from gplib._types import ArrayLike, Value
from gplib.automatic import units
from gplib.gp import GP
from gplib.inference import Likelihood
from gplib.kernels import Kernel, Matern


def posed(
    X: ArrayLike,
    y: ArrayLike,
    kernel: Kernel | None,
    likelihood: Likelihood,
    mean: Any = None,
    noise_variance: ArrayLike | None = None,
    fixed: Collection[str] = (),
    task: str = "fit",
) -> tuple[Problem, Data]:
    """The data, checked, and what is to be learned from them."""
    checks.as_kind(likelihood, "likelihood")
    ready = Matern() if kernel is None else units.with_variances(kernel)
    prior = GP(ready, mean=0.0 if mean is None else mean)
    prior, data = observed(prior, X, y, likelihood, learns_encoding=True)
    checks.require_learnable(data.X, data.y, 3, task)
    if data.classes and not linalg.varies(data.y):
        raise one_class_error(data.classes[int(data.y[0])])
    held = [fixed] if isinstance(fixed, str) else [*fixed]
    for name, value in (("noise_variance", noise_variance), ("mean", mean)):
        if name in held and value is None:
            raise ValueError(f"fixed has {name!r}. Give its value too, as {name}=.")
    if noise_variance is not None:
        checks.require_same_row_order(X, noise_variance, "X and noise_variance")
        noise = checks.as_positive(noise_variance, "noise_variance", allow_zero=True)
        prior, data, is_held = _with_noise(prior, data, likelihood, noise)
        held += ["noise_variance"] * is_held
    bound = likelihood.given(data.known)
    if not likelihood.is_additive:
        f = bound.rough_f(data.y)
        one, two = (bound.log_density(data.y, f, noise) for noise in (1.0, 2.0))
        held += ["noise_variance"] if np.array_equal(one, two) else []
        # If counts are all 0, the evidence would have the mean fall for ever.
        held += [] if linalg.varies(f) or callable(mean) else ["mean"]
    held += [] if mean is None or callable(mean) else ["mean"]
    problem, data = Problem.of(prior, data, held, likelihood, is_automatic=True)
    prior = replace(
        problem.prior, mean=float(problem.f.mean()) if mean is None else prior.mean
    )
    suited = problem.likelihood.suited_to(problem.y)
    data = replace(data, known=None) if likelihood.column is None else data
    return replace(problem, prior=prior, likelihood=suited), data


def _with_noise(
    prior: GP, data: Data, likelihood: Likelihood, noise: Value
) -> tuple[GP, Data, bool]:
    """The prior and data with this noise, and whether there is then none to learn."""
    likelihood.check_noise(noise)
    if not likelihood.is_additive:
        held = checks.as_number(noise, "noise_variance")
        return replace(prior, noise_variance=held), data, True
    each = checks.one_or_each(noise, "noise_variance", len(data.y))
    if each.any():
        return prior, replace(data, known=each), False
    if contradiction := safety.repeated_input(data.X, data.y, each):
        raise ValueError(contradiction)
    return prior, data, True


def error_bars_as_told(problem: Problem, data: Data, told: Any) -> Value | None:
    """The problem's error bars: for every row, or one for all, as they were given."""
    if (errors := problem.error_bars) is None:
        return None
    return data.spread(errors) if np.ndim(told) and np.any(told) else float(errors[0])
