"""Student's t, by giving each row a noise variance of its own (chapter 14).

The log of t is not concave, so Newton's method may go astray. But t lies above a scaled
Gaussian that touches it at any chosen error. That gives a lower bound on the evidence,
and every step here raises it, so the steps must converge.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.optimize import fminbound
from scipy.special import betaln

from gplib._inputs import checks
from gplib._numerics.rows import rounding_variances
from gplib._types import Slopes, State, Value, Vector
from gplib.inference import Approximation, Likelihood
from gplib.outcomes import StudentPrediction
from gplib.prediction import Prediction
from gplib.solvers import Solver

MAX_STEPS = 500
NEGLIGIBLE = 1e-7  # nats a row
LEAST_NU, MOST_NU = 2.1, 50.0  # from just having a variance, to all but Gaussian


@dataclass(frozen=True, repr=False)
class StudentT(Likelihood):
    """Noise with heavy tails, equation (14.14), so that an outlier pulls little on f.

    The GP's `noise_variance` is the square of its scale.

    Parameters
    ----------
    nu
        The degrees of freedom: the fewer, the heavier the tails. Up to 1 / (nu + 1) of
        the rows may be wild. By default it is learned, between 2.1 and 50.
    """

    nu: float | None = None
    _is_rounded: bool = field(default=False, repr=False, compare=False, kw_only=True)

    def __post_init__(self) -> None:
        if self.nu is not None and checks.as_number(self.nu, "nu") < 1:
            raise ValueError(f"nu is {self.nu}. Give 1 or more, or leave it out.")

    def suited_to(self, y: Vector) -> "StudentT":
        """Equal values would let the scale shrink to 0, so they count as rounded."""
        return replace(self, _is_rounded=len(np.unique(y)) < len(y))

    def log_density(self, y: Vector, f: Vector, noise_variance: Value = 1.0) -> Vector:
        nu = self._known_nu()
        constant = -betaln(nu / 2, 0.5) - np.log(nu * noise_variance) / 2
        fall = (nu + 1) / 2 * np.log1p((y - f) ** 2 / (nu * noise_variance))
        return np.asarray(constant - fall)

    def approximate(self, solver: Solver, y: Vector, state: State) -> Approximation:
        """Raise the bound (14.17), by the noise variances of equation (14.16).

        The state is each row's expected (y − f)².
        """
        scale2, bound, errors = solver.prior_noise, -np.inf, state
        rounding = rounding_variances(self.rough_f(y)) if self._is_rounded else 0.0
        if errors is None:
            errors = (y - solver.mean) ** 2 + solver.prior.kernel.diagonal(solver.X)
        for step in range(1, MAX_STEPS + 1):
            nu = self.nu or _likeliest_nu(np.sqrt(errors), scale2)
            noise = (nu * scale2 + errors) / (nu + 1)  # equation (14.16)
            # Each row's Gaussian is scaled to touch t at that row's error.
            t = replace(self, nu=nu)
            gaussian = -(errors / noise + np.log(2 * np.pi * noise)) / 2
            scaling = t.log_density(np.sqrt(errors), 0 * y, scale2) - gaussian
            scaling -= rounding / noise / 2
            solver.regress(y, noise)
            last, bound = bound, solver.log_evidence + scaling.sum()
            if not bound - last > NEGLIGIBLE * len(y) or step == MAX_STEPS:
                break
            errors = (noise * solver.alpha) ** 2 + noise * solver.leverages()
            errors += rounding
        return Approximation(t, solver, y, float(bound), errors)

    def slopes(self, found: Approximation) -> Slopes:
        """The bound is at its peak in the noise variances, so they count as fixed."""
        solver = found.solver
        by_row = (np.asarray(found.state) / solver.noise - 1) / (2 * solver.prior_noise)
        by_scale = float(solver.learned_noise @ by_row)
        return solver.slopes(0 * found.y) | {"noise_variance": by_scale}

    def predict(self, f: Prediction, noise_variance: Vector) -> StudentPrediction:
        return StudentPrediction.of(f, noise_variance, self._known_nu())

    def rough_f(self, y: Vector) -> Vector:
        distances = np.abs(y - (centre := np.median(y)))
        reach = 5 * np.median(distances[distances > 0]) if distances.any() else 0
        return np.asarray(np.clip(y, centre - reach, centre + reach))

    def check_noise(self, noise_variance: Value) -> None:
        if not np.all(noise_variance):
            raise ValueError("StudentT needs a noise_variance above 0, as its scale.")

    def _known_nu(self) -> float:
        if self.nu is None:
            raise ValueError("nu is not learned yet. Give it, as in StudentT(nu=4).")
        return self.nu


def _likeliest_nu(errors: Vector, scale2: Value) -> float:
    """The ν that raises the bound most, with the posterior of f as it stands."""

    def loss(inverse_nu: float) -> float:
        t = StudentT(1 / inverse_nu)
        return -float(t.log_density(errors, 0 * errors, scale2).sum())

    return float(1 / fminbound(loss, 1 / MOST_NU, 1 / LEAST_NU, xtol=1e-6))
