"""What is to be learned, from which rows, and through which likelihood and solver."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from gplib._inputs import checks
from gplib._inputs.data import Data
from gplib._inputs.names import origins
from gplib._means import Mean
from gplib._numerics import linalg
from gplib._numerics.rows import some_rows
from gplib._numerics.search.means import least_squares, linear_ones
from gplib._types import Columns, Indices, Matrix, State, Value, Vector
from gplib.gp import GP
from gplib.inference import Approximation, GaussianNoise, Likelihood
from gplib.kernels._roles import Role
from gplib.solvers import Dense, Solver

PILOT_ROWS = 560  # a scan of more would cost more than the climbs that follow
GAUSSIAN = GaussianNoise()


@dataclass(frozen=True, eq=False)
class Problem:
    """A prior whose `free` hyperparameters are to be learned from X and y.

    `error_bars` holds known variances, to which the prior's noise is added.
    """

    prior: GP
    X: Matrix
    y: Vector
    free: tuple[str, ...]
    likelihood: Likelihood = GAUSSIAN
    solver: Callable[[GP, Matrix], Solver] = Dense
    has_pilot: bool = True
    error_bars: Vector | None = None

    @classmethod
    def of(
        cls,
        prior: GP,
        data: Data,
        fixed: Collection[str] = (),
        likelihood: Likelihood = GAUSSIAN,
        is_automatic: bool = False,
    ) -> tuple[Self, Data]:
        """The problem that a user posed, and the data with their copies found.

        The prior then keeps the table's encoding, and so does every model made from it.
        For `fit`, the data may be of any size, and copies are always looked for.
        """
        checks.require_learnable(data.X, data.y, 2, "Learning hyperparameters")
        if not is_automatic:
            checks.require_affordable(len(data.y), len(data.y), "X")
        fixed = [fixed] if isinstance(fixed, str) else fixed
        checks.require_known(fixed, prior.hyperparameters)
        free = tuple(name for name in prior.hyperparameters if name not in fixed)
        data = replace(data, copies=None)
        if "noise_variance" in free or is_automatic:
            data = data.merged(prior.kernel, likelihood.is_additive)
        encoder = replace(data.encoder, merges_copies=data.copies is not None)
        if prior.encoder or encoder.columns or encoder.merges_copies:
            prior = replace(prior, encoder=encoder)
        known = data.once(data.known)
        errors = known if likelihood.column is None else None
        problem = cls(prior, *data.distinct, free, likelihood.given(known))
        return replace(problem, error_bars=errors), data

    def infer(self, model: GP, state: State = None) -> Approximation:
        """The posterior and the log evidence, or a `ValueError` that says why not."""
        solver = self.solver(model.with_error_bars(self.error_bars), self.X)
        return self.likelihood.approximate(solver, self.y, state)

    def log_evidence(self, model: GP) -> float:
        """It is −inf where a search has tried a model that cannot fit."""
        try:
            return self.infer(model).log_evidence
        except ValueError:
            return -np.inf

    def on(self, rows: Indices) -> Self:
        """The same problem, with only these rows, and so with the exact solver."""
        known, errors = (
            np.asarray(each)[rows] if np.ndim(each) else None  # type: ignore[arg-type]
            for each in (self.likelihood.known, self.error_bars)
        )
        some = replace(self, X=self.X[rows], y=self.y[rows], error_bars=errors)
        return replace(some, likelihood=self.likelihood.given(known), solver=Dense)

    @property
    def is_exact(self) -> bool:
        """Whether y is known to be f itself."""
        is_none = "noise_variance" not in self.free and self.error_bars is None
        return (
            self.likelihood.is_additive
            and is_none
            and not np.any(self.prior.noise_variance)
        )

    @cached_property
    def pilot(self) -> Self:
        """A problem with fewer rows, if it has very many, and else this one."""
        return self if len(rows := self.pilot_rows()) == len(self.y) else self.on(rows)

    def pilot_rows(self) -> Indices:
        is_small = len(self.y) <= 1.25 * PILOT_ROWS
        if np.ndim(self.prior.noise_variance) or is_small or not self.has_pilot:
            return np.arange(len(self.y))
        return some_rows(self.X, PILOT_ROWS, share_in_clumps=0.5)

    @property
    def columns(self) -> Columns:
        return self.prior.encoder.columns if self.prior.encoder else None

    @property
    def origin(self) -> Indices:
        """For each column of X, the position of the table's column that gave it."""
        return origins(self.columns, self.X.shape[1])

    @cached_property
    def f(self) -> Vector:
        """A rough guess at f, which says what sizes to expect of the true one."""
        return self.likelihood.rough_f(self.y)

    @cached_property
    def regressions(self) -> list["Problem"]:
        """Gaussian problems that are like this one, and quick to scan."""
        prior, free, targets = self.prior, self.free, [self.f]
        if self.error_bars is not None:
            prior = replace(prior, noise_variance=float(np.median(self.error_bars)))
        if not self.likelihood.is_additive:
            free = tuple(dict.fromkeys([*free, "noise_variance"]))
        elif (self.f != self.y).any():  # what was taken for wild may be a true peak
            targets.append(self.y)
        return [Problem(prior, self.X, each, free) for each in targets]

    @cached_property
    def roles(self) -> dict[str, tuple[Role, Matrix]]:
        """For each free hyperparameter of the kernel or a `Mean`: role and inputs."""
        found = self.prior.kernel.roles_and_inputs(self.X)
        if isinstance(self.prior.mean, Mean):
            found |= self.prior.mean.roles_and_inputs(self.X)
        return {name: pair for name, pair in found.items() if name in self.free}

    @cached_property
    def in_the_kernel(self) -> dict[str, tuple[Role, Matrix]]:
        return {k: pair for k, pair in self.roles.items() if k not in self.in_the_mean}

    @cached_property
    def in_the_mean(self) -> list[str]:
        """A `Mean`'s free hyperparameters."""
        return [k for k in self.roles if k not in self.prior.kernel.named_roles]

    @cached_property
    def sizes_in_the_mean(self) -> list[str]:
        """Those in which it is linear, such as a level, but not a place."""
        roles = {name: self.roles[name] for name in self.in_the_mean}
        return linear_ones(self.prior.mean, roles, self.X) if roles else []

    def kinds(self, name: str) -> list[str]:
        """What a table of hyperpriors may call this one, the most particular first."""
        role = self.roles[name][0].name if name in self.roles else ""
        plural = role + "s" * (np.size(self.prior.hyperparameters[name]) > 1)
        return [name, name.rpartition("_")[2], plural, role, "Any"]

    @cached_property
    def variance(self) -> float:
        """The variance that f and the noise have to account for."""
        least, names = self.likelihood.least_variance(self.y), self.sizes_in_the_mean
        if "mean" in self.free or (least and isinstance(self.prior.mean, float)):
            centre = self.f.mean()
        else:
            centre = least_squares(self.prior, self.X, self.f, names).checked_mean(
                self.X
            )
        if least:
            return max(float(np.mean((self.f - centre) ** 2)), least)
        return target_variance(self.f, centre)


def target_variance(y: Vector, centre: Value) -> float:
    """The mean square of y about `centre`, or a positive stand-in if that is 0."""
    if linalg.varies(y) or not np.allclose(y, centre, rtol=1e-14, atol=0):
        return float(np.mean((y - centre) ** 2))
    return float(np.mean(y**2)) or 1.0
