"""What a likelihood does: it turns y into pseudo-observations, for any solver.

Those are targets and noise variances, made up so that Gaussian regression on them gives
about the true posterior (chapter 14). Gaussian noise leaves y as it is.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from gplib._inputs.kinds import Measurements
from gplib._types import Slopes, State, Value, Vector
from gplib.prediction import Prediction
from gplib.solvers import Solver


@dataclass(frozen=True, eq=False)
class Approximation:
    """A solver that has regressed on the pseudo-observations for `y`.

    `state` lets the method carry on from here. It is None if nothing was approximated.
    """

    likelihood: "Likelihood"
    solver: Solver
    y: Vector
    own_evidence: float | None = None
    state: State = None

    @property
    def log_evidence(self) -> float:
        """The method's own, or else the regression's, which may be left till now."""
        return (
            self.solver.log_evidence if self.own_evidence is None else self.own_evidence
        )


class Likelihood(Measurements, ABC):
    """The distribution of an observation y, given the value of f at its input.

    It has no scale of its own: where one is needed, it is the GP's `noise_variance`.
    """

    is_additive = True  # whether y is f plus an error, in the units of f

    @abstractmethod
    def log_density(self, y: Vector, f: Vector, noise_variance: Value) -> Vector:
        """log p(y | f) for each row."""

    @abstractmethod
    def approximate(self, solver: Solver, y: Vector, state: State) -> Approximation:
        """Regress until the pseudo-observations settle."""

    @abstractmethod
    def slopes(self, found: Approximation) -> Slopes:
        """The gradient of the log evidence that `approximate` found."""

    @abstractmethod
    def predict(self, f: Prediction, noise_variance: Vector) -> Prediction:
        """The distribution of y when f is uncertain, equation (14.10)."""

    def least_variance(self, y: Vector) -> float:
        """A variance of f that is too small for one observation to show."""
        return 0.0

    def error(self, y: Vector, f: Vector, noise_variance: Value) -> float:
        """How badly f predicts y, on the scale of a mean squared error."""
        loss = -float(np.mean(self.log_density(y, f, noise_variance)))
        return float(np.exp(2 * min(loss, 200)))  # a hopeless f must not overflow


class GaussianNoise(Likelihood):
    """y = f + Gaussian noise, for which one regression is exact."""

    def log_density(self, y: Vector, f: Vector, noise_variance: Value) -> Vector:
        return -((y - f) ** 2 / noise_variance + np.log(2 * np.pi * noise_variance)) / 2

    def approximate(self, solver: Solver, y: Vector, state: State) -> Approximation:
        solver.regress(y)
        return Approximation(self, solver, y)

    def slopes(self, found: Approximation) -> Slopes:
        return found.solver.slopes(0 * found.y)

    def predict(self, f: Prediction, noise_variance: Vector) -> Prediction:
        return Prediction(f.mean, f.variance + noise_variance)

    def error(self, y: Vector, f: Vector, noise_variance: Value) -> float:
        return float(np.mean((y - f) ** 2))
