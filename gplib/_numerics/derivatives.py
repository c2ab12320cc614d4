"""Derivatives that no chapter works out."""

from contextlib import suppress
from typing import Any

import numpy as np

from gplib._numerics import linalg
from gplib._types import Matrix, Slopes, Value, Vector


def curvature_root(fit: Any) -> Matrix:
    """A root of ½ vᵢᵀ K_y⁻¹ vⱼ at a `Fit`, with each vⱼ = (∂ⱼK_y) α by a difference."""
    X, solution = fit.problem.X, fit.problem.infer(fit.model, fit.state).solver.solution

    def times_alpha(point: Vector) -> Vector:
        prior, alpha = fit.hyperprior.model(point), solution.alpha
        k = prior.kernel.covariance
        K_alpha = linalg.in_blocks(lambda rows: k(rows, X) @ alpha, X, len(X))
        return np.asarray(K_alpha + prior.checked_noise(X, fit.problem.y) * alpha)

    here, v = times_alpha(fit.point), np.zeros((len(fit.point), len(X)))
    for j, step in enumerate(1e-5 * np.eye(len(v))):
        with suppress(ValueError):  # at the end of its range, it is not free to move
            v[j] = (times_alpha(fit.point + step) - here) / 1e-5
    return np.asarray(linalg.whiten(solution.cholesky, v.T) / np.sqrt(2))


def of_the_bound(solver: Any, u: Vector) -> tuple[list[Value], float, Vector]:
    """The slopes of an `Inducing` solver's bound, by the kernel, noise and mean.

    As for the exact evidence, each is a sum of G ∘ ∂K, here over three matrices.
    With α = (y − Ψw̄) / σ², G is (αw̄ᵀ + Ψ (I − A⁻¹) / σ²) L⁻¹ for k(X, Z),
    −½ L⁻ᵀ (w̄w̄ᵀ + A − 2I + A⁻¹) L⁻¹ for k(Z, Z), and −1 / 2σ² for each k(x, x).
    `u` adds uw̄ᵀ + αvᵀ to the first bracket and 2vw̄ᵀ to the second, with v = Ψᵀu.
    """
    X, w, alpha, q = solver.X, solver.w, solver.alpha, solver.solution
    sums, s = solver.prior.kernel.full_gradient, solver.noise
    identity, v = np.eye(len(w)), solver.Psi.T_times(u)

    def over_L(M: Matrix) -> Matrix:
        return linalg.whiten(q.cholesky, M.T, transposed=True).T

    A_inverse = linalg.solve(q.A_cholesky, identity)
    middle = np.outer(w + 2 * v, w) + solver.A - 2 * identity + A_inverse
    parts = [linalg.contract_tiles(sums, q.X, q.X, -over_L(over_L(middle).T) / 2)]
    parts.append(linalg.contract_diagonal(sums, X, -0.5 / s))
    right = over_L(np.vstack([w + v, w, identity - A_inverse]))
    for i, Psi in solver.Psi:
        left = np.column_stack([alpha[i], u[i], Psi / s[i, None]])
        parts.append(linalg.contract_tiles(sums, X[i], q.X, left @ right))
    freedom = len(X) - len(w) + A_inverse.trace()
    by_noise = (alpha @ q.residuals - freedom + np.sum(q.unexplained / s)) / 2
    if np.ndim(solver.prior.noise_variance):  # that sum is for all the noise together
        by_noise = solver.learned_noise @ (alpha**2 - solver.precision) / 2
    return linalg.total(parts), by_noise, alpha + u


def of_waves(W: Matrix, X: Matrix, X2: Matrix, T: Vector, ell: Vector) -> Slopes:
    """A `Periodic` kernel's slopes by each input's length-scale, and by its period."""
    slopes = np.empty((2, X.shape[1]))
    for j, (x, x2, period) in enumerate(zip(X.T, X2.T, T, strict=True)):
        sine, cosine = linalg.wave(x, x2, period), linalg.wave(x, x2, period, True)
        phase = np.subtract.outer(x, x2) * (np.pi / period)
        weighted = W * sine * (4 / ell[j] ** 2)
        slopes[:, j] = np.vdot(weighted, sine), np.vdot(weighted, phase * cosine)
    return {"lengthscale": slopes[0], "period": slopes[1]}
