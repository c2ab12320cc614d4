"""Probabilities and quantiles of y when f is Gaussian.

Each probability here is that of one random variable falling below another. It averages
the smooth cdf of the wider over a grid of the narrower, so it is accurate however
uncertain f is. On such integrands an even grid converges exponentially.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize.elementwise import find_root
from scipy.special import betainc, expit, gammaincc, log_ndtr, ndtr, ndtri, stdtrit

from gplib._types import ArrayLike, Matrix, Value, Vector

NORMAL = np.arange(-8, 8.1, 0.5)  # a grid for N(0, 1)
LOGISTIC = np.arange(-40, 40.1, 0.5)
STRETCHED = np.arange(-8, 8.05, 0.1)  # its sinh is a grid for long tails
LOG_LARGEST = 300.0  # far beyond any count, yet safe from overflow
HUGE = 1e30  # the shape of a Gamma variable that does not vary


def mean_of_logistic(mean: Vector, sd: Vector, k: int = 1) -> Vector:
    """The average of its kth power is P(f > the greatest of k logistic variables)."""
    p = expit(mean[:, None] + sd[:, None] * NORMAL)
    over_f = _average(p**k, -(NORMAL**2) / 2)
    above = ndtr((mean[:, None] - LOGISTIC) / np.maximum(sd[:, None], 1))
    log_weights = np.log(expit(LOGISTIC) ** k * expit(-LOGISTIC))
    return np.where(sd < 1, over_f, _average(above, log_weights))


def variance_of_logistic(mean: Vector, sd: Vector) -> Vector:
    """It is even in the mean, and keeps its digits where that is negative."""
    first, second = (mean_of_logistic(-np.abs(mean), sd, k) for k in (1, 2))
    return np.maximum(second - first**2, 0.0)


def normal_cdf(y: Vector, mean: Matrix, sd: Matrix) -> Matrix:
    """With an sd of 0, it steps to 1 at the mean."""
    z = (y - mean) / np.where(sd > 0, sd, 1)
    return np.where(sd > 0, ndtr(z), y >= mean)


def mixture_cdf(y: Vector, means: Matrix, sds: Matrix) -> Vector:
    """For the average of several Gaussians, one in each row."""
    each = (normal_cdf(y, mean, sd) for mean, sd in zip(means, sds, strict=True))
    return np.asarray(sum(each) / len(means))[()]


def mixture_quantile(level: float, means: Matrix, sds: Matrix) -> Vector:
    """For the average of several Gaussians, one in each row, by bisection."""
    each = means + ndtri(level) * sds
    low, high = each.min(axis=0), each.max(axis=0)
    for _ in range(40):
        middle = (low + high) / 2
        is_short = ndtr((middle - means) / (sds + 1e-300)).mean(axis=0) < level
        low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
    return np.asarray(middle)[()]


def student_cdf(y: Vector, f: Any, scale: Vector, nu: float) -> Vector:
    """P(f + t ≤ y), for a `Prediction` f."""
    return _student_cdf(y - f.mean, f.std, scale, nu)


def student_quantile(level: float, f: Any, scale: Vector, nu: float) -> Vector:
    """Where `student_cdf` reaches `level`."""
    upper = max(level, 1 - level)
    further = (1 + upper) / 2  # f and the noise each pass this half as often
    top = f.std * ndtri(further) + scale * stdtrit(nu, further)
    distance = _solved(partial(_student_cdf, nu=nu), upper, top, f.std, scale)
    return np.asarray(f.mean + np.sign(level - 0.5) * distance)


def count_cdf(y: Vector, f: Any, dispersion: Vector) -> Vector:
    """P(count ≤ y), for a `Prediction` f of the log rate."""
    counts = np.floor(y)
    below = _count_cdf(np.log1p(np.maximum(counts, 0)), f.mean, f.std, dispersion)
    return np.where(counts < 0, 0.0, below)


def count_quantile(level: float, f: Any, dispersion: Vector) -> Vector:
    """The cdf is smooth in log(count + 1), and is all but 1 at the upper end here."""
    top = np.maximum(f.mean + 9 * f.std, 0) + np.log1p(dispersion)
    top = np.minimum(top + 4, LOG_LARGEST)
    return np.ceil(np.expm1(_solved(_count_cdf, level, top, f.mean, f.std, dispersion)))


def binomial_cdf(y: Vector, f: Any, trials: Vector) -> Vector:
    """P(successes ≤ y), for a `Prediction` f of the log odds."""
    k = np.clip(np.floor(y), 0, trials - 1)
    below = _binomial_cdf(k, f.mean, f.std, trials)
    return np.select([y < 0, y < trials], [0.0, below], 1.0)


def binomial_quantile(level: float, f: Any, trials: Vector) -> Vector:
    """The cdf is smooth in the count, and is 1 at the number of trials."""
    return np.ceil(_solved(_binomial_cdf, level, trials - 0.5, f.mean, f.std, trials))


def gamma_cdf(y: Vector, f: Any, dispersion: Vector) -> Vector:
    """P(y′ ≤ y), for a `Prediction` f of the log of the mean."""
    excess = np.log(np.maximum(y, 1e-300)) - f.mean
    return np.where(y > 0, _gamma_cdf(excess, f.std, dispersion), 0.0)


def gamma_quantile(level: float, f: Any, dispersion: Vector) -> Vector:
    """The log of a Gamma variable has a long tail to the left."""
    reach = 9 * f.std + 9 * np.sqrt(dispersion) + 40 * dispersion

    def cdf(x: Vector, reach: Vector, *rest: Vector) -> Vector:
        return _gamma_cdf(x - reach, *rest)

    excess = _solved(cdf, level, 2 * reach, reach, f.std, dispersion) - reach
    return np.asarray(np.exp(np.minimum(f.mean + excess, LOG_LARGEST)))


def log_share_kept(f: Any, ceiling: Value, k: int) -> Value:
    """How much of the mean of exp(kf) is kept if f stops at `ceiling`, as a log."""
    if np.isinf(ceiling).all():
        return 0.0
    room, sd = ceiling - f.mean, np.maximum(f.std, 1 / HUGE)
    above = k * room - k**2 * f.variance / 2 + log_ndtr(-room / sd)
    return np.asarray(np.logaddexp(log_ndtr(room / sd - k * sd), above))


def _binomial_cdf(k: Vector, mean: Vector, sd: Vector, trials: Vector) -> Vector:
    """Up to k of n succeed just if up to k do so before failure number n − k."""
    failures = trials - k
    return _count_cdf(np.log1p(k), mean + np.log(failures), sd, 1 / failures)


def _gamma_cdf(excess: Vector, sd: Vector, dispersion: Vector) -> Vector:
    """A Gamma variable is the time of an event, so a count's cdf is its other tail."""
    log_shape = -np.log(dispersion)
    return 1 - _count_cdf(log_shape, log_shape + excess, sd, 0 * sd)


def _student_cdf(distance: Vector, sd: Vector, scale: Vector, nu: float) -> Vector:
    """t is a Gaussian whose precision is a Gamma variable of shape ν / 2."""
    logs, log_weights = _log_gamma_ratios(np.array([nu / 2]), np.array([HUGE]))
    stretch = np.exp(np.clip(-logs / 2, -LOG_LARGEST, LOG_LARGEST))
    sds = np.hypot(sd[:, None], scale[:, None] * stretch)
    return _average(ndtr(distance[:, None] / sds), log_weights)


def _count_cdf(
    log_next: Vector, mean: Vector, sd: Vector, dispersion: Vector
) -> Vector:
    """P(count ≤ k), from log(k + 1): the chance that event k + 1 comes too late.

    That event's time is a Gamma variable of shape k + 1, divided by the rate.
    """
    k1, shape = np.exp(log_next), 1 / np.maximum(dispersion, 1 / HUGE)
    cdf, sure = np.empty(len(mean)), sd < _width(k1, shape)
    f = mean[sure, None] + sd[sure, None] * NORMAL
    rate = np.exp(np.clip(f, -LOG_LARGEST, LOG_LARGEST))
    if dispersion.any():
        held = np.minimum(shape[sure, None], 1e8 * rate)  # more would round p to 1
        below = betainc(held, k1[sure, None], held / (held + rate))
    else:
        below = gammaincc(k1[sure, None], rate)
    cdf[sure] = _average(below, -(NORMAL**2) / 2)
    logs, log_weights = _log_gamma_ratios(k1[~sure], shape[~sure])
    below = ndtr((logs + (log_next - mean)[~sure, None]) / sd[~sure, None])
    cdf[~sure] = _average(below, log_weights)
    return cdf


def _log_gamma_ratios(above: Vector, below: Vector) -> tuple[Matrix, Matrix]:
    """A grid for log(A / B), and its log weights, in a row for each pair of shapes.

    A and B are Gamma variables of mean 1.
    """
    grid = _width(above, below)[:, None] * np.sinh(STRETCHED)
    # The density is worked out with the lesser shape on top, which keeps its digits.
    least = np.minimum(above, below)[:, None]
    share = least / (above + below)[:, None]
    with np.errstate(over="ignore"):
        log_density = least * (grid - np.log1p(share * np.expm1(grid)) / share)
    sign = np.where(above < below, 1, -1)[:, None]
    return sign * grid, log_density + np.log(np.cosh(STRETCHED))


def _width(above: Vector, below: Vector) -> Vector:
    """The scale on which the density of that log(A / B) changes."""
    return np.asarray(np.sqrt(np.minimum(1 / above + 1 / below, 1)))


def _average(values: ArrayLike, log_weights: Matrix) -> Vector:
    weights = np.exp(log_weights)
    return np.asarray(np.vecdot(values, weights) / weights.sum(axis=-1))


def _solved(
    cdf: Callable[..., Vector], level: float, top: Vector, *rest: Vector
) -> Vector:
    """Where from 0 to `top` cdf(x, *rest) reaches `level`, or else the nearer end."""

    def excess(x: Any, *others: Any) -> Any:
        return cdf(x, *others) - level

    root = find_root(excess, (0 * top, top), args=rest, tolerances={"xrtol": 1e-13})
    return np.where(root.success, root.x, np.where(root.f_bracket[0] >= 0, 0, top))
