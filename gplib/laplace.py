"""Laplace's method: a Gaussian with the posterior's mode and curvature (chapter 14)."""

from abc import abstractmethod

import numpy as np

from gplib._types import Slopes, State, Three, Value, Vector
from gplib.inference import Approximation, Likelihood
from gplib.solvers import Solver

MAX_STEPS = 200
LEAST_CURVATURE = 1e-100  # so that 1 / W stays finite


class LogConcave(Likelihood):
    """A likelihood whose log curves down everywhere, so the posterior has one peak.

    To write your own, subclass this with `log_density`, `derivatives`, `link`,
    `rough_f` and `predict`, and with `checked` if y is not simply numbers. `fit` learns
    a noise variance if `log_density` depends on it.
    """

    is_additive = False

    @abstractmethod
    def derivatives(self, y: Vector, f: Vector, noise_variance: Value) -> Three:
        """The slope g and downward curvature W of (14.4), and the slope of log W."""

    def approximate(self, solver: Solver, y: Vector, state: State) -> Approximation:
        """Equation (14.6), by Newton's method, whose every step is a regression.

        It climbs Ψ, equation (14.3), on the pseudo-observations of (14.7). The state is
        the mode, whose Gaussian predicts by (14.9) and has the log evidence (14.11).
        """
        mean, noise = solver.mean, solver.prior_noise

        def log_posterior(f: Vector, alpha: Vector, m: Vector) -> float:
            """Ψ, equation (14.3), where α = K⁻¹ (f − m)."""
            with np.errstate(over="ignore"):  # a wild step is −inf, and is taken back
                fit = self.log_density(y, f, noise).sum()
            return float(fit - alpha @ (f - m) / 2)

        # A first guess has no α, so the first step has the prior mean to beat.
        f = self.rough_f(y) if state is None else state
        here, last_move = np.array([mean, 0 * mean, mean]), np.inf
        for _ in range(MAX_STEPS):
            g, W, _ = self.derivatives(y, f, noise)
            W = np.maximum(W, LEAST_CURVATURE)
            solver.regress(f + g / W, noise=1 / W)  # on ỹ, equation (14.7)
            aim = np.array([solver.fitted(), solver.alpha, solver.expected])
            move = np.abs(aim[0] - f).max()
            # Near the mode each move is far below the last, until rounding sets in.
            if move < solver.accuracy or last_move / 2 < move < 1e-2:
                # Equation (14.11), in which |I + KW| = |K + W⁻¹| |W|.
                volume = solver.complexity - float(np.log(W).sum()) / 2
                return Approximation(self, solver, y, log_posterior(*aim) + volume, f)
            # Over a distance below 1, W changes too little for the step to overshoot.
            for _ in range(int(np.log2(np.clip(2 * move, 1, 1e18)))):
                if log_posterior(*aim) >= log_posterior(*here):
                    break
                aim = (aim + here) / 2
            here, f, last_move = aim, aim[0], move
        raise ValueError(
            f"Newton's method found no mode in {MAX_STEPS} steps. Give the GP a mean "
            "and a variance that suit f, which is a log of odds or of a rate."
        )

    def slopes(self, found: Approximation) -> Slopes:
        """Equation (14.18): the slopes of (8.7), and a part because the mode moves."""
        solver, y, f = found.solver, found.y, np.asarray(found.state)
        noise, W = solver.prior_noise, 1 / solver.noise
        # At the mode Ψ is flat, so f matters only through the W in the determinant.
        by_log_W = -solver.leverages() / 2  # −½ Wᵢ Var[fᵢ]
        by_f = by_log_W * self.derivatives(y, f, noise)[2]
        # The mode moves by W⁻¹ K_y⁻¹ (∂K) α, which changes the evidence by uᵀ (∂K) α.
        u = solver.times_inverse(by_f / W)

        def nearby(other_noise: Value) -> float:
            """The noise acts through log p, g and W, and not on K."""
            g, other_W, _ = self.derivatives(y, f, other_noise)
            fit = self.log_density(y, f, other_noise).sum()
            return float(fit + by_log_W @ (other_W / W) + (by_f - u) @ (g / W))

        by_noise = (nearby(noise * np.exp(1e-3)) - nearby(noise / np.exp(1e-3))) / 2e-3
        return solver.slopes(by_f / W) | {"noise_variance": by_noise}

    def least_variance(self, y: Vector) -> float:
        guesses = self.rough_f(y), 0 * y - np.log(self.known)
        return 1 / max(float(self.derivatives(y, f, 0.0)[1].max()) for f in guesses)
