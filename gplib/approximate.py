"""The posterior of a GP under any likelihood, from any solver (chapter 14)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from gplib import _printing
from gplib._inputs import aside, checks, data
from gplib._numerics import threads
from gplib._numerics.nearest import COUNT, Graph
from gplib._posteriors import Way, way_of
from gplib._types import ArrayLike, Classes, Matrix, Vector
from gplib.gp import GP, BasePosterior
from gplib.inducing import Inducing, inputs_for
from gplib.inference import Approximation, Likelihood
from gplib.kernels import Kernel
from gplib.neighbours import Neighbours
from gplib.prediction import Prediction
from gplib.solvers import Dense, Solver


@threads.one_thread
def condition(
    prior: GP,
    X: ArrayLike,
    y: ArrayLike,
    likelihood: Likelihood,
    inducing: int | ArrayLike | None = None,
    neighbours: bool = False,
) -> "ApproximatePosterior":
    """The posterior after observing `y` through `likelihood`, with `prior` as it is.

    `inducing` is a number of inducing points, or their inputs, for many rows. Or
    ask for `neighbours`. `fit` also learns the prior's hyperparameters.

    Examples
    --------
    >>> from gplib.kernels import RBF
    >>> from gplib.likelihoods import Poisson
    >>> posterior = condition(GP(RBF(2.0)), [0, 1, 2, 3], [0, 2, 5, 9], Poisson())
    >>> count = posterior.predict_y([2.5])
    >>> print(count.mean.round(1), *count.interval())
    [6.4] [1.] [13.]
    """
    checks.require_one_solver(inducing, neighbours)
    prior, seen = data.observed(prior, X, y, checks.as_kind(likelihood, "likelihood"))
    checks.require_rows(seen.X, 1, "An approximation")
    likelihood.check_noise(prior.noise_variance)
    Z = None if inducing is None else inputs_for(prior, seen, inducing)
    inputs, targets = seen.distinct
    solver = solver_for(COUNT if neighbours else Z, prior.kernel, inputs)(prior, inputs)
    found = likelihood.given(seen.once(seen.known)).approximate(solver, targets, None)
    return ApproximatePosterior.of(found, seen)


def solver_for(way: Way, kernel: Kernel, X: Matrix) -> Callable[[GP, Matrix], Solver]:
    """One with these inducing inputs, or so many neighbours, or else the exact one."""
    if isinstance(way, int):
        return partial(Neighbours, graph=Graph(kernel, X, way))
    return Dense if way is None else partial(Inducing, Z=way)


@dataclass(frozen=True, eq=False, repr=False)
class ApproximatePosterior(BasePosterior):
    """A GP after seeing classes, counts or data with outliers.

    Under `Bernoulli`, the mean of `predict_y` is the probability of `classes[1]`. Far
    from the data, the mean of a count can lie above its whole interval. There, report
    the interval, and the median rate: the exponential of `mean_at`.

    Attributes
    ----------
    prior
        The GP that it came from.
    likelihood
        How y depends on f. A `StudentT` has the `nu` that was used.
    X
        The observed inputs, whose values are `y` and whose names, if any, `columns`.
    gaussian
        The ordinary posterior on pseudo-observations, which stands in for the true one.
        The `noise_variance` of its prior shows how little each row counts.
    """

    likelihood: Likelihood
    gaussian: Any  # the posterior that goes with the solver
    _log_evidence: float
    _is_propagated: bool = False

    @classmethod
    def of(cls, found: Approximation, seen: data.Data) -> "ApproximatePosterior":
        solver, evidence = found.solver, found.log_evidence
        prior, solution = solver.prior, solver.solution
        pseudo_prior = replace(prior, noise_variance=seen.spread(solver.noise))
        pseudo_data = replace(seen, y=seen.spread(solver.y))
        gaussian = solver.posterior(pseudo_prior, pseudo_data, solution)
        return cls(prior, seen, solution, found.likelihood.given(1), gaussian, evidence)

    @property
    def classes(self) -> Classes:
        """Under `Bernoulli`, the labels that 0 and 1 stand for."""
        return self.data.classes

    @property
    def inducing_inputs(self) -> Matrix | None:
        """Z, if there are inducing points."""
        return getattr(self.gaussian, "inducing_inputs", None)

    @cached_property
    def log_marginal_likelihood(self) -> float:
        """Laplace's log evidence (14.11), or for `StudentT` the bound (14.17).

        It counts every row. On inducing points, it has the trace term of (15.9) too.
        """
        if not self.data.copies:
            return self._log_evidence
        solver = solver_for(way_of(self), self.prior.kernel, self.X)(self.prior, self.X)
        likelihood = self.likelihood.given(self.data.known)
        return likelihood.approximate(solver, self.y, None).log_evidence

    def _observed(
        self, X_new: ArrayLike, f: Prediction, noise: Vector, is_given: bool
    ) -> Prediction:
        likelihood = aside.for_new_rows(self.likelihood, X_new, self.data.encoder)
        likelihood.check_noise(noise := self._noise(X_new, noise, is_given))
        return likelihood.predict(f, noise)  # type: ignore[no-any-return]

    __repr__ = _printing.approximate
