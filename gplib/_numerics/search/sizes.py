"""Hyperparameters of the right size for the data, whatever its units."""

from collections.abc import Mapping

import numpy as np

from gplib._numerics.search.means import least_squares
from gplib._numerics.search.problem import Problem
from gplib._types import Matrix, Value
from gplib.gp import GP
from gplib.kernels import Kernel
from gplib.kernels._roles import AMPLITUDE


def typical_model(problem: Problem, known: Mapping[str, Value] | None = None) -> GP:
    """The prior, with each free hyperparameter as `known`, or typical of the data."""
    given, roles = problem.prior.hyperparameters, problem.roles.items()
    shapes = {name: role.typical(X, given[name]) for name, (role, X) in roles}
    return sized(problem, {**shapes, **(known or {})})


def sized(problem: Problem, shapes: Mapping[str, Value]) -> GP:
    """The prior with these values, and with its variances and mean set from y.

    The terms of the kernel share the variance of y equally, and noise adds a tenth. If
    the kernel refuses the values, or overflows with them, the prior stays as it is.
    """
    try:
        with np.errstate(all="ignore"):
            return _sized(problem, shapes)
    except ValueError:
        return problem.prior


def _sized(problem: Problem, shapes: Mapping[str, Value]) -> GP:
    prior = problem.prior.with_hyperparameters(shapes)
    prior = least_squares(prior, problem.X, problem.f, problem.sizes_in_the_mean)
    X = problem.X[:: len(problem.X) // 32 + 1]
    terms = prior.kernel.summands
    share, about_mean = problem.variance / len(terms), "mean" in problem.free
    values = {"mean": problem.f.mean(), "noise_variance": 0.1 * problem.variance}
    for term, names in zip(terms, amplitudes(problem, prior), strict=True):
        # Start every single kernel at a variance of 1 on the inputs that it sees.
        term = term.with_hyperparameters(dict.fromkeys(names, 1.0))
        seen = dict(zip(term.named_kernels, term.inputs_of_members(X), strict=True))
        unit = {}
        for own in names:
            member = own.rpartition(".")[0]
            variance = term.named_kernels[member].diagonal(seen[member]).mean()
            unit[own] = 1 / (variance or 1.0)
        term = term.with_hyperparameters(unit)
        factor = (share / _variance(term, X, about_mean)) ** _exponent(term, names, X)
        values |= {names[own]: factor * unit[own] for own in names}
    changes = {name: values[name] for name in problem.free if name in values}
    return prior.with_hyperparameters(changes)


def can_rescale(problem: Problem) -> bool:
    """Whether the size of every term is free, and that of any noise that is added."""
    has_free_noise = "noise_variance" in problem.free and problem.error_bars is None
    is_fixed = problem.likelihood.is_additive and not (
        has_free_noise or problem.is_exact
    )
    return all(amplitudes(problem, problem.prior)) and not is_fixed


def rescaled(problem: Problem, model: GP, c: float) -> GP:
    """`model` with K multiplied by c, and the noise too if it is added to f."""
    values, X, sizes = model.hyperparameters, problem.X[:32], amplitudes(problem, model)
    powers = {"noise_variance": 1.0} if problem.likelihood.is_additive else {}
    for term, names in zip(model.kernel.summands, sizes, strict=True):
        powers |= dict.fromkeys(names.values(), _exponent(term, names, X))
    return model.with_hyperparameters({k: values[k] * c**p for k, p in powers.items()})


def amplitudes(problem: Problem, model: GP) -> list[dict[str, str]]:
    """Each term's free variances, from its own name for one to the whole kernel's."""
    kernel, fixed = model.kernel, problem.prior.kernel.named_roles.keys() - problem.free
    names = iter(kernel.named_roles)
    pairs = [{own: next(names) for own in term.named_roles} for term in kernel.summands]
    wanted = {k for k, role in kernel.named_roles.items() if role is AMPLITUDE} - fixed
    return [{own: name for own, name in t.items() if name in wanted} for t in pairs]


def _exponent(term: Kernel, names: Mapping[str, str], X: Matrix) -> float:
    """1/k, if the term is a product of k of these variances."""
    if len(names) < 2:
        return 1.0
    doubled = term.with_hyperparameters({k: 2 * term.hyperparameters[k] for k in names})
    before, after = (each.diagonal(X).sum() or 1.0 for each in (term, doubled))
    return 1 / max(float(np.log2(after / before)), 1.0)


def _variance(term: Kernel, X: Matrix, about_mean: bool) -> float:
    """How far a draw strays over X: from its own average, if the mean is learned.

    On calendar years a line through the origin is huge, yet changes little.
    """
    K = term.checked_covariance(X, X)
    whole = float(np.trace(K)) / len(K)
    moving = whole - float(K.mean()) * about_mean
    size = moving if moving > 1e-13 * whole else whole
    return size if 0 < size < np.inf else 1.0
