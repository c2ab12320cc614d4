"""Each row predicted from all the others, under any likelihood and solver."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from scipy.special import ndtri

from gplib._numerics import linalg
from gplib._numerics.nearest import steepness
from gplib._numerics.rows import some_rows
from gplib._posteriors import way_of
from gplib._types import Indices, Mask, Matrix, Vector
from gplib.automatic.outliers import wild_rows
from gplib.inference import GaussianNoise, Likelihood
from gplib.prediction import Prediction

SAMPLE = 2000  # rows, which tell a coverage to within 1%
SUSPECTS = 100
RARELY = 0.002  # the chance that one test faults a sound model


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Some rows of the data, without copies, and what the other rows say of them.

    `z` would be standard normal under the right model, whatever its likelihood. `noise`
    is each row's noise variance on the scale of f. `wild` has positions in the data.
    """

    likelihood: Likelihood
    X: Matrix
    y: Vector
    f: Prediction
    prediction: Prediction
    z: Vector
    is_inside: Mask
    noise: Vector
    wild: list[int]

    @property
    def constant(self) -> Vector:
        """The simplest rival's prediction, allowing only for an exposure or trials."""
        known = self.likelihood.known + 0 * self.y
        return np.asarray(known * self.y.sum() / known.sum())


def held_out(posterior: Any) -> HeldOut:
    """Of every row if the solver is exact, and else of a sample."""
    data, solution = posterior.data, posterior.solution
    (X, y), gaussian = data.distinct, getattr(posterior, "gaussian", posterior)
    noise = data.once(gaussian.prior.checked_noise(data.X, data.y))
    if way_of(posterior) is not None:
        sample, suspects = (
            _judged(
                posterior,
                i,
                _left_out(posterior.prior, solution, X[i], i, noise[i]),
                noise,
            )
            for i in (some_rows(X, SAMPLE), _suspects(posterior.prior.kernel, X, y))
        )
        return replace(sample, wild=sorted({*sample.wild, *suspects.wild}))
    inverse = linalg.inverse(solution.cholesky)
    variance = 1 / inverse.diagonal()  # equation (10.4)
    mean, wild = data.once(gaussian.y) - solution.alpha * variance, None
    if gaussian is posterior:  # so a wild row need not cast suspicion on its neighbours
        wild = wild_rows(inverse, solution.alpha, y - posterior.prior.checked_mean(X))
    f = Prediction(mean, np.maximum(variance - noise, 0))
    return _judged(posterior, np.arange(len(y)), f, noise, wild)


def _judged(
    posterior: Any, i: Indices, f: Prediction, noise: Vector, wild: Any = None
) -> HeldOut:
    """The distinct rows `i`, of which the others say `f`."""
    data = posterior.data
    every = data.once(np.arange(len(data.y)))
    X, y, known = data.X[rows := every[i]], data.y[rows], data.known
    likelihood = getattr(posterior, "likelihood", GaussianNoise())
    likelihood = likelihood.given(None if known is None else known[rows])
    own_noise = posterior.prior.checked_noise(data.X, data.y)[rows]
    z, is_inside = _scores(prediction := likelihood.predict(f, own_noise), y)
    limit = -ndtri(RARELY / 2 / len(every))
    is_wild = np.abs(z) > limit if wild is None else np.isin(i, wild)
    if likelihood.is_additive and np.median(own_noise - f.variance / 10) < 0:
        # With next to no noise, a large z may only mean that f is rougher just there.
        is_wild &= np.abs(y - f.mean) > data.y.std() / 10
    wild = rows[is_wild].tolist()
    return HeldOut(likelihood, X, y, f, prediction, z, is_inside, noise[i], wild)


def _left_out(
    prior: Any, q: Any, X: Matrix, rows: Indices, noise: Vector
) -> Prediction:
    """f at these rows without their own observations, from an approximate solver."""
    mean = prior.checked_mean(X)
    if hasattr(q, "nearest"):
        return q.predict(prior.kernel, X, mean, rows)  # type: ignore[no-any-return]
    # A row acts only through the features' weights, and its leverage says how much.
    f, unexplained = q.predict(prior.kernel, X, mean), q.unexplained[rows]
    doubt = np.maximum(f.variance - unexplained, 0)
    kept = np.maximum(1 - doubt / noise, 1e-9)
    shift = q.residuals[rows] * (1 - 1 / kept)
    return Prediction(f.mean + shift, unexplained + doubt / kept)


def _suspects(kernel: Any, X: Matrix, y: Vector) -> Indices:
    """The rows whose y is farthest from the median of a few rows around them."""
    order = KDTree((X - X[0]) * steepness(kernel, X), 8, balanced_tree=False).indices
    groups = np.resize(order, (-(-len(y) // 8), 8))
    distance = np.abs(y[groups] - np.median(y[groups], axis=1, keepdims=True)).ravel()
    return np.unique(groups.ravel()[np.argsort(distance)[-SUSPECTS:]])


def _scores(prediction: Prediction, y: Vector) -> tuple[Vector, Mask]:
    """z from the cdf, and whether each y is in its 95% interval.

    The cdf jumps at a class or a count, so a place within the jump is drawn at random.
    """
    if type(prediction) is Prediction:
        z = (y - prediction.mean) / np.maximum(prediction.std, 1e-150)
        return z, np.abs(z) <= ndtri(0.975)
    below, up_to = prediction.cdf(np.nextafter(y, -np.inf)), prediction.cdf(y)
    share = below + (up_to - below) * np.random.default_rng(0).random(len(y))
    return ndtri(np.clip(share, 1e-15, 1 - 1e-15)), (up_to >= 0.025) & (below < 0.975)
