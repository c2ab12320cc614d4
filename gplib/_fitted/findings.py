"""Tests of held-out predictions. Each says what is wrong and what to try, if any."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import bdtr, ndtri

from gplib._fitted.held_out import RARELY, HeldOut
from gplib._fitted.inputs import Input
from gplib._inputs.data import Encoded
from gplib._inputs.dates import Dates
from gplib._numerics.rows import some_rows
from gplib._printing import listed, short
from gplib._types import Mask, Vector
from gplib.inference import GaussianNoise
from gplib.kernels import Matern

CONVINCING = 6.0  # nats, which is a Bayes factor of 1 / RARELY or so


@dataclass(frozen=True)
class Region:
    """Where some rows lie, how many they are, and how well they were predicted."""

    description: str
    n: int
    rmse: float
    coverage: float


def regions(held: HeldOut, inputs: list[Input]) -> Iterator[tuple[str, Mask]]:
    """Each label, and each fifth of a column or of the prediction, with 5 rows."""
    for each in [*inputs, None]:
        x = each.numbers(held.X) if each else held.prediction.mean
        each = each or Input("the prediction", [0], None)
        cuts = np.quantile(x, [0.2, 0.4, 0.6, 0.8])
        is_few = each.labels or len(np.unique(x)) <= 5
        part = x if is_few else np.digitize(x, cuts, right=True)
        values, counts = np.unique(part, return_counts=True)
        for value in values[(counts >= 5) & (counts < len(x))]:
            yield each.in_words(x[(rows := part == value)].min(), x[rows].max()), rows


def chance_of(is_inside: Mask) -> float:
    """That of so few rows in their 95% intervals, or fewer."""
    return float(bdtr(is_inside.sum(), len(is_inside), 0.95))


def of(
    posterior: Any,
    held: HeldOut,
    importance: dict[Input, float],
    parts: list[tuple[str, Mask]],
) -> dict[str, str]:
    """All that the tests find."""
    ranked = sorted(importance, key=lambda each: -importance[each])
    found = {
        "wild rows": wild(posterior, held),
        "negative limits": negative_limits(posterior, held),
        "logarithm": logarithm(posterior, held, ranked),
        "cycle": cycle(held, ranked),
        "bias": bias(held, parts),
        "scatter": scatter(held, sum(importance.values())),
        "narrow intervals": narrow_intervals(held, parts),
    }
    return {kind: text for kind, text in found.items() if text}


def wild(posterior: Any, held: HeldOut) -> str:
    if not held.wild:
        return ""
    rows = listed([f"row {i} ({posterior.y[i]:g})" for i in held.wild])
    remedy = "Check them, and look for a column that would explain them."
    if isinstance(held.likelihood, GaussianNoise):
        remedy += " If they are real, try likelihood=StudentT()."
    return f"Some values are wild, counting rows from 0: {rows}. {remedy}"


def negative_limits(posterior: Any, held: HeldOut) -> str:
    if not held.likelihood.is_additive or posterior.y.min() < 0:
        return ""
    chances = held.prediction.cdf(-0.02 * held.y.std())
    # Were the model right, some negative values would all but surely have been seen.
    if (share := np.mean(chances > 0.025)) < 0.05 or chances.sum() < 2:
        return ""
    remedy = "Fit log y, or try likelihood=Gamma()."
    if not np.any(posterior.y % 1):
        remedy = (
            "If these are counts, try likelihood=Poisson(). Or else fit log(1 + y)."
        )
    elif not posterior.y.all():
        remedy = "Fit the square root of y, or log(1 + y)."
    return (
        f"y is never negative, but {share:.0%} of its intervals reach below 0. {remedy}"
    )


def scatter(held: HeldOut, importance: float) -> str:
    """With too little noise to take it, f takes the scatter, and so seems to matter."""
    ours, constant = (
        np.mean((held.y - guess) ** 2)
        for guess in (held.prediction.mean, held.constant)
    )
    if importance < 0.5 or ours < 0.95 * constant or len(held.y) < 25:
        return ""
    return (
        "f swings from row to row, yet predicts no better than a constant, so the "
        "importances mean little: it is following noise. If you set the noise, raise "
        "it. If y counts successes that scatter widely, fit their log odds instead."
    )


def narrow_intervals(held: HeldOut, parts: list[tuple[str, Mask]]) -> str:
    """Over all the rows, or else in some region, of which there are many to try."""
    inside = np.abs(held.z) < ndtri(0.975)
    tests = [(chance_of(inside), 0.9, inside.mean(), "")]
    tests += sorted(
        (
            chance_of(inside[rows]) * len(parts),
            0.85,
            inside[rows].mean(),
            f" where {words}",
        )
        for words, rows in parts
    )
    for chance, tolerable, share, where in tests:
        if chance < RARELY and share < tolerable:
            return (
                f"The 95% intervals are too narrow{where}: they hold {share:.0%}. Try "
                "a transform of y, another likelihood, or a plain fit, which lets the "
                "noise vary."
            )
    return ""


def bias(held: HeldOut, parts: list[tuple[str, Mask]]) -> str:
    z = np.clip(held.z, -3, 3)
    z = z / max(z.std(), 1)
    tests = ((z[rows].mean(), rows.sum(), words) for words, rows in parts)
    mean, n, words = max(tests, key=lambda t: t[0] ** 2 * t[1], default=(0, 0, ""))
    if abs(mean) < 0.25 or abs(mean) * n**0.5 < -ndtri(RARELY / 2 / len(parts)):
        return ""
    return (
        f"Predictions are too {'low' if mean > 0 else 'high'} where {words}. The "
        "kernel or the mean is too stiff there: add a term, such as Matern()."
    )


def cycle(held: HeldOut, inputs: list[Input]) -> str:
    z = np.clip(held.z, -3, 3)
    peaks = [
        (*_peak(each.numbers(held.X), z), each) for each in inputs if not each.labels
    ]
    excess, period, along = max(peaks, key=lambda p: p[0], default=(-np.inf, 0, None))
    if along is None or excess < np.log(len(peaks) / RARELY):
        return ""
    unit = " days" * isinstance(along.code, Dates)
    term = f"Periodic(period={period:.4g}).on({along.key!r})"
    return (
        f"The errors repeat along {along}, about every {period:.4g}{unit}. Add {term} "
        f"to the kernel{', or try find_kernel' * (len(inputs) == 1)}."
    )


def _peak(x: Vector, z: Vector) -> tuple[float, float]:
    """How far the periodogram's peak stands above that of noise, and its period."""
    if len(gaps := np.diff(np.unique(x))) < 15 or not z.std() > 0:
        return -np.inf, 0.0
    # How many frequencies can be told apart. The lattice has 8 places for the fastest.
    count = int(min(gaps.sum() / 2 / np.quantile(gaps, 0.25), 20 * len(x)))
    places = np.round((x - x.min()) / gaps.sum() * 8 * count).astype(np.intp)
    waves = np.fft.rfft(np.bincount(places, (z - z.mean()) / z.std()), 64 * count)
    power = np.abs(waves[: 8 * count + 1]) ** 2 / len(z)
    # Held-out errors lack slow waves, and so have more than their share of the rest.
    around = uniform_filter1d(np.minimum(power, 4), 8 * 30)
    power /= np.maximum(around, 1)
    power[-4:] /= 2  # the fastest wave has a cosine but no sine
    j = 16 + int(np.argmax(power[16:]))
    return float(power[j] - np.log(3 * count)), float(8 * gaps.sum() / j)


def logarithm(posterior: Any, held: HeldOut, inputs: list[Input]) -> str:
    """The first skewed column whose effect is far simpler against its logarithm."""
    skewed = [each for each in inputs if _is_skewed(each, held)]
    rows = some_rows(held.X, 150)
    X, z = held.X[rows], np.clip(held.z[rows], -3, 3)
    sd = (
        held.prediction.std[rows]
        if isinstance(held.likelihood, GaussianNoise)
        else np.mean(1 / held.noise) ** -0.5
    )
    for each in skewed[:3]:
        x = each.numbers(X)
        usual = each.set_to(0 * x + np.median(x), X)
        partial = held.f.mean[rows] + z * sd - posterior.mean_at(Encoded(usual))
        if _evidence(np.log(x), partial) > _evidence(x, partial) + CONVINCING:
            return (
                f"{each} runs from {short(x.min())} to {short(x.max())}, and f changes "
                "fastest among its small values. Give the model its logarithm instead."
            )
    return ""


def _is_skewed(each: Input, held: HeldOut) -> bool:
    x = each.numbers(held.X)
    if each.labels or isinstance(each.code, Dates) or x.min() <= 0:
        return False
    is_crowded = np.median(x) - x.min() < np.ptp(x) / 5
    return bool(is_crowded and len(np.unique(x)) >= 10 and x.max() > 20 * x.min())


def _evidence(x: Vector, y: Vector) -> float:
    """The highest log evidence of a Matérn kernel, over its three hyperparameters."""
    scaled, losses = (x - x.min())[:, None] / np.ptp(x), []
    for lengthscale in (0.04, 0.15, 0.6, 3.0):
        eigenvalues, vectors = np.linalg.eigh(
            Matern(lengthscale).covariance(scaled, scaled)
        )
        stretch = 1 + np.outer(np.logspace(-2, 8, 21), np.maximum(eigenvalues, 0))
        noise = np.mean(((y - y.mean()) @ vectors) ** 2 / stretch, axis=1) + 1e-300
        losses.append(len(y) * np.log(noise) + np.log(stretch).sum(axis=1))
    return -float(np.min(losses)) / 2
