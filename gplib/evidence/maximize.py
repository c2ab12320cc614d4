"""The gradient of a GP's evidence, and type II maximum likelihood and MAP."""

import warnings
from collections.abc import Collection, Mapping

from gplib._inputs import checks
from gplib._inputs.data import observed
from gplib._numerics.search.problem import Problem
from gplib._numerics.search.starts import starts
from gplib._numerics.threads import one_thread
from gplib._types import ArrayLike, Slopes
from gplib.evidence.hyperpriors import Independent, LogNormal
from gplib.evidence.learning import EXACTING, ConvergenceWarning, learn
from gplib.gp import GP, Posterior
from gplib.solvers import Dense


@one_thread
def log_evidence_and_gradient(
    prior: GP, X: ArrayLike, y: ArrayLike
) -> tuple[float, Slopes]:
    """log p(y | X), and its derivative by the log of each hyperparameter.

    The keys are those of `prior.hyperparameters`. The mean, and any other that may be
    negative, has no logarithm, so its derivative is by the value itself.

    Examples
    --------
    >>> from gplib.kernels import Constant
    >>> value, gradient = log_evidence_and_gradient(GP(Constant()), [0], [3])
    >>> round(value, 3), gradient["constant.variance"]
    (-5.419, 4.0)
    """
    prior, data = observed(prior, X, y)
    checks.require_rows(data.y, 1, "The gradient")
    solver = Dense(prior, data.X)
    evidence = solver.regress(data.y).log_evidence
    return evidence, prior.own_slopes(solver.slopes(0 * data.y))


@one_thread
def maximize_evidence(
    prior: GP,
    X: ArrayLike,
    y: ArrayLike,
    *,
    fixed: Collection[str] = (),
    hyperprior: Mapping[str, LogNormal] | None = None,
    restarts: int = 3,
    max_evaluations: int = 1000,
) -> Posterior:
    """Learn the hyperparameters of `prior`, and return the posterior under them.

    It climbs equation (8.5). Nothing is random, so the result is repeatable. It warns
    with `ConvergenceWarning` if the best climb did not reach a maximum. If the noise
    is learned, a row that copies another counts once, as in `fit`.

    Parameters
    ----------
    prior
        The model, and where the first climb starts.
    fixed
        The names of hyperparameters to leave alone. All others are learned, including
        a constant mean and a noise variance left at 0.
    hyperprior
        A `LogNormal` for any of the positive hyperparameters, which turns type II
        maximum likelihood into type II MAP.
    restarts
        How many more climbs to make, from the best of many starts scaled to the data.
        They try a free period as it is given, and at the peaks of a periodogram.
    max_evaluations
        The budget for each climb.

    Examples
    --------
    >>> import numpy as np
    >>> from gplib.kernels import RBF
    >>> x = np.linspace(0, 1, 15)
    >>> posterior = maximize_evidence(GP(RBF()), 1e7 * x, np.sin(6 * x))
    >>> posterior.predict_f([2.5e6]).mean.round(3)
    array([0.997])
    """
    count = checks.as_count(restarts, "restarts")
    steps = checks.as_count(max_evaluations, "max_evaluations", 1)
    problem, data = Problem.of(*observed(prior, X, y), fixed)
    beliefs, first = Independent(problem, hyperprior or {}), starts(problem, count)
    best = learn(problem, beliefs, [problem.prior, *first], steps, EXACTING, count > 0)
    if best.trouble:
        message = f"The search stopped short of a maximum, because {best.trouble}."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return Posterior(best.model, data, best.model.solve(problem.X, problem.y))
