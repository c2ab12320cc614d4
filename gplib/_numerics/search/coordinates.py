"""The free hyperparameters as one vector, in which a step of 1 is a large change."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gplib._inputs.checks import require_known
from gplib._numerics.frequencies import frequencies
from gplib._numerics.search.problem import Problem
from gplib._numerics.search.sizes import typical_model
from gplib._types import Matrix, Slopes, Three, Value, Vector
from gplib.gp import GP
from gplib.kernels._roles import PERIOD, SIGNED

REACH = np.log(1e9)  # how far a positive hyperparameter may go from its usual sizes


class Logarithms:
    """A point holds the logarithm of each positive hyperparameter.

    A signed one is measured from its typical value, in its own unit. A change of the
    data's units then only shifts the points.
    """

    def __init__(self, problem: Problem) -> None:
        self.prior, given = problem.prior, problem.prior.hyperparameters
        self.shapes = {name: np.shape(given[name]) for name in problem.free}
        typical = typical_model(problem)
        # The mean can trade places with f's own level, so it moves as far as that can.
        level = typical.kernel.diagonal(problem.X[:100]).mean()
        roles = problem.roles.items()
        self.units = {k: role.unit(X, given[k]) for k, (role, X) in roles if role.unit}
        self.units["mean"] = np.sqrt(max(level, problem.variance))
        for name in (k for k in problem.in_the_mean if problem.roles[k][0] is SIGNED):
            slope = np.abs(typical.mean.derivatives(problem.X, name)).max()  # type: ignore[union-attr]
            self.units[name] = self.units["mean"] / slope if slope else self.units[name]
        self.is_signed = self.flat(dict.fromkeys(self.units, 1)) == 1
        self.unit = self.flat(self.units, 1)
        self.origin = self.flat(typical.hyperparameters)
        usual = np.array([self.point(typical), self.point(self.prior)])
        reach = np.where(self.is_signed, np.inf, REACH)
        self.limits = usual.min(axis=0) - reach, usual.max(axis=0) + reach
        self.spans, self.shortest = self._limits_of_periods(problem)

    def point(self, model: GP) -> Vector:
        """Where `model` is. A typical value stands in for 0, which has no logarithm."""
        values = self.flat(model.hyperparameters)
        positive = np.where(self.is_signed, 1, np.where(values, values, self.origin))
        offsets = (values - self.origin) / self.unit
        return np.where(self.is_signed, offsets, np.log(positive))

    def values(self, point: Vector) -> dict[str, Vector]:
        """The free hyperparameters at a point, or at an array of them, by name."""
        positive = np.exp(np.where(self.is_signed, 0, point))
        signed = self.origin + self.unit * point
        return self.split(np.where(self.is_signed, signed, positive))

    def split(self, flat: Vector) -> dict[str, Vector]:
        """The reverse of `flat`, along the last axis."""
        values, start = {}, 0
        for name, shape in self.shapes.items():
            values[name] = flat.T[slice(start, start + shape[0]) if shape else start].T
            start += shape[0] if shape else 1
        return values

    def model(self, point: Vector) -> GP:
        """The GP at `point`."""
        changes = self.values(point)
        return self.prior.with_hyperparameters(changes) if changes else self.prior

    def gradient(self, slopes: Slopes, point: Vector) -> Vector:
        """The chain rule, from slopes by the hyperparameters."""
        return self.unit * self.flat(slopes)

    def curvature(self, solver: object, point: Vector) -> Matrix | None:
        """For a kernel of any kind, no root of the curvature comes cheaply."""
        return None

    def box(self, start: Vector) -> Three:
        """For a climb from `start`: the size of a large step, and the limits."""
        # The more cycles there are, the less it takes to put them out of step.
        step = np.exp(np.minimum(start - np.log(5 * self.spans), 0))
        # Nor may a period slide over to an alias, unless it starts as one.
        floor = np.where(start > self.shortest - 1e-9, self.shortest, -np.inf)
        low, high = self.limits
        return step, np.minimum(np.maximum(low, floor), start), high

    def flat(self, values: Mapping[str, Value], other: float = 0) -> Vector:
        """The entries of `values` that belong to free hyperparameters, end to end."""
        parts = [np.full(s or 1, values.get(k, other)) for k, s in self.shapes.items()]
        return np.concatenate([np.empty(0), *parts])

    def _limits_of_periods(self, problem: Problem) -> tuple[Vector, Vector]:
        """For each period, its input's span, and the log of the shortest it shows."""
        spans, shortest = {}, {}
        for name, (role, X) in problem.roles.items():
            if role is PERIOD:
                span = np.ptp(X, axis=0)
                least = -np.log([frequencies(x).max(initial=0) or np.inf for x in X.T])
                is_shared = not self.shapes[name]
                spans[name] = span.max() if is_shared else span
                shortest[name] = least.min() if is_shared else least
        return self.flat(spans), self.flat(shortest, -np.inf)

    def require_fitting(self, hyperprior: Mapping[str, Any]) -> None:
        """Refuse a hyperprior that does not suit the hyperparameters."""
        given = self.prior.hyperparameters
        require_known(hyperprior, given)
        for name, belief in hyperprior.items():
            if name in self.units or not hasattr(belief, "log_sd"):
                raise ValueError(
                    f"hyperprior has {belief!r} for {name!r}. Give a LogNormal, and "
                    "only for a positive hyperparameter."
                )
            if np.shape(belief.median) not in ((), np.shape(given[name])):
                raise ValueError(
                    f"hyperprior has {np.size(belief.median)} medians for {name!r}, "
                    f"which has {np.size(given[name])}. Give one, or one for each."
                )
