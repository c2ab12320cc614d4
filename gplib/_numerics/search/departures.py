"""The coordinates of `fit`'s default kernel, a Matérn with a length-scale per input.

A point holds the logs of the signal, the noise and a length-scale that inputs share,
and then the mean, all for standardised inputs and f. If the kernel has a second term,
its variance follows, and the ratio of its length-scales to the first term's. The point
may go on with each input's departure from the shared length-scale, also as a log, and
then with those of the ratio. A label's columns are one input.
"""

from dataclasses import replace
from statistics import median
from typing import Any, cast

import numpy as np

from gplib._numerics import linalg
from gplib._numerics.rows import spreads_of_inputs
from gplib._numerics.search.problem import Problem
from gplib._types import Matrix, Slopes, Three, Vector
from gplib.gp import GP
from gplib.kernels import Kernel, Sum
from gplib.kernels.stationary import Radial
from gplib.solvers import Solver

LEAST_NOISE = 1e-15  # as a share of K's trace, whose last digits are rounding error
REACH = 25.0  # how far a coordinate may go from the hyperprior's centre


class TwoScales(Sum):
    """A Matérn plus a shorter one. Its attributes are those of the longer."""

    lengthscale = property(lambda self: self.parts[0].lengthscale)
    variance = property(lambda self: self.parts[0].variance)
    nu = property(lambda self: self.parts[0].nu)


class Departures:
    """`d` inputs vary. `origin` says which each of their columns belongs to."""

    centre: Vector

    def __init__(self, problem: Problem) -> None:
        X, self.prior, self.n = problem.X, problem.prior, len(problem.y)
        spread, origin = spreads_of_inputs(X, problem.origin), problem.origin
        self.n_shared = 2 + 2 * len(self.prior.kernel.summands)
        self.varies = spread > 0 if spread.any() else np.ones(len(spread), dtype=bool)
        # An input that never varied is taken to be usual, and its spread is its size.
        self.spread = np.where(spread > 0, spread, np.abs(X[0]) + (X[0] == 0))
        self.origin = np.unique(origin[self.varies], return_inverse=True)[1]
        self.firsts = np.unique(self.origin, return_index=True)[1]
        self.d, self.size = int(self.origin[-1]) + 1, problem.variance
        self.level = float(problem.prior.hyperparameters["mean"])
        self.has_noise = "noise_variance" in problem.free
        self.is_exact = problem.is_exact
        self.mean_unit = np.sqrt(self.size) * ("mean" in problem.free)

    @property
    def limits(self) -> tuple[Vector, Vector]:
        return self.centre - REACH, self.centre + REACH

    def box(self, start: Vector) -> Three:
        """For a climb: the size of a large step, and the limits."""
        return np.ones(len(start)), *self.limits

    def restored(self, ell: Vector, variance: float, point: Vector) -> GP:
        """The GP in the data's units, from one for standardised inputs and f."""
        first, *others = cast(tuple[Radial, ...], self.prior.kernel.summands)
        every, size = self._by_column(ell) * self.spread, self.size
        kernel: Kernel = replace(first, lengthscale=every, variance=size * variance)
        for second in others:
            short, ratio = np.exp(point[4:6])
            if len(own := point[self.n_shared + self.d :]):
                ratio = ratio * self._by_column(np.exp(own))
            second = replace(second, lengthscale=ratio * every, variance=size * short)
            kernel = TwoScales((kernel, second))
        floor = LEAST_NOISE * self.n * variance * (self.has_noise or self.is_exact)
        noise = size * (np.exp(point[1]) * self.has_noise + floor)
        noise += 0.0 if self.has_noise else self.prior.noise_variance
        mean = self.level + self.mean_unit * point[3]
        return replace(self.prior, kernel=kernel, noise_variance=noise, mean=mean)

    def _by_column(self, by_input: Vector) -> Vector:
        every = np.full(len(self.spread), median(by_input[self.origin]))
        every[self.varies] = by_input[self.origin]
        return every

    def point(self: Any, model: GP) -> Vector:
        by_column, variance, *short, noise, mean = model.hyperparameters.values()
        lengthscale = (by_column / self.spread)[self.varies][self.firsts]
        shared = np.median(logs := np.log(lengthscale / np.sqrt(self.d)))
        signal = np.log(variance * self.rho(lengthscale) / self.size)
        noise = np.log(noise / self.size) if self.has_noise else self.centre[1]
        offset = (mean - self.level) / (self.mean_unit or np.inf)
        second, ratios = [], np.zeros(0)
        if short:
            ratios = np.log(short[0] / by_column)[self.varies][self.firsts]
            second = [np.log(short[1] / self.size), np.median(ratios)]
        own = logs - shared, ratios - sum(second[1:])
        point = np.hstack([signal, noise, shared, offset, second, *own])
        return np.asarray(point[: len(self.centre)])

    def gradient(self, slopes: Slopes, point: Vector) -> Vector:
        flat = np.hstack([*slopes.values()])
        return np.asarray(self._by_point(flat[None], point)[0])

    def curvature(self, solver: Solver, point: Vector) -> Matrix | None:
        """With vⱼ = (∂ⱼK_y) α, the curvature is on average ½ vᵢᵀ K_y⁻¹ vⱼ."""
        pieces, terms = [*solver.pieces()], solver.prior.kernel.summands
        learned = solver.learned_noise
        some, roots = pieces[:: len(pieces) // 64 + 1], []  # which is enough for a step
        for rows, start, local in some:
            X, L, alpha = local.X, local.cholesky, local.alpha
            if start:  # a neighbour is in two cross terms with each own row
                z = linalg.whiten(L, solver.y[rows] - solver.mean[rows])
                z[:start] *= np.sqrt(2)
                alpha = linalg.whiten(L, z, transposed=True)
            by_terms = [_times_alpha(cast(Radial, k), X, alpha) for k in terms]
            v = np.vstack([*by_terms, learned[rows] * alpha])
            # The mean's curvature is 1ᵀ K_y⁻¹ 1, and on average it has no cross terms.
            roots.append(root := np.zeros((len(X) - start + 1, len(v) + 1)))
            root[:-1, :-1] = linalg.whiten(L, v.T)[start:] / np.sqrt(2)
            root[-1, -1] = np.linalg.norm(linalg.whiten(L, np.ones(len(X)))[start:])
        if not roots:
            return None
        return self._by_point(
            np.vstack(roots) * np.sqrt(len(pieces) / len(some)), point
        )

    def _by_point(self: Any, slopes: Matrix, point: Vector) -> Matrix:
        """The chain rule, for rows of slopes by the hyperparameters, in their order."""
        by_terms = slopes[:, :-2].reshape(len(slopes), -1, len(self.spread) + 1)
        by_column, by_variance = by_terms[..., :-1].sum(axis=1), by_terms[:, 0, -1]
        second = by_terms[:, 1:, -1], by_terms[:, 1:, :-1].sum(axis=2)
        by_whole, by_mean = slopes.T[-2:]
        inverse_squares = (lengthscale := self.lengthscales(point)) ** -2
        floor = LEAST_NOISE * self.n / self.rho(lengthscale)
        by_whole = by_whole * (self.has_noise or self.is_exact)
        by_noise = self.has_noise * by_whole / (1 + floor * np.exp(point[0] - point[1]))
        by_signal = by_variance + by_whole - by_noise
        # At a given signal, a longer length-scale needs a larger variance.
        reach = inverse_squares.sum()
        by_input = np.add.reduceat(by_column[:, self.varies], self.firsts, axis=1)
        by_input += np.outer(by_signal, 2 * inverse_squares / (reach * (1 + reach)))
        own = by_signal, by_noise, by_input.sum(axis=1), by_mean * self.mean_unit
        by_ratio = np.add.reduceat(by_terms[:, -1, :-1][:, self.varies], self.firsts, 1)
        return np.column_stack([*own, *second, by_input, by_ratio])[:, : len(point)]


def _times_alpha(kernel: Radial, X: Matrix, alpha: Vector) -> Matrix:
    """(∂K) α, in a row for each log length-scale, and a last for the log variance."""
    v, ell = np.zeros((len(X), X.shape[1] + 1)), np.asarray(kernel.lengthscale)
    for i, j in linalg.upper_strips(len(X)):
        r2 = kernel.squared_distances(X[i], X[j])
        K, below = kernel.profile(r2), slice(i.stop, None)
        v[i, -1] += K @ alpha[j]
        v[below, -1] += alpha[i] @ K[:, len(K) :]
        K *= kernel.decay(r2)
        v[i, :-1] += linalg.weighted_squares(K * alpha[j], X[i], X[j], ell)
        if len(mirror := K.T[len(K) :] * alpha[i]):
            v[below, :-1] += linalg.weighted_squares(mirror, X[below], X[i], ell)
    return kernel.variance * v.T
