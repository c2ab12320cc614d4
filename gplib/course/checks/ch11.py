"""The checks for chapter 11, Bayesian optimisation."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.stats import norm, zscore

from gplib import GP, Gaussian, Posterior
from gplib._types import Matrix, Vector
from gplib.bo.acquisition import Belief
from gplib.course.checks.exercise import (
    KERNELS,
    Exercise,
    Inputs,
    Mistake,
    Size,
    Slip,
    numbers,
)
from gplib.kernels import Matern

POSTERIORS = tuple(
    f"gplib.{name}"
    for name in ("gp", "gaussian", "prediction", "_priors", "_posteriors")
)
REGRESSION = (*POSTERIORS, *KERNELS)


def _average(outcome: Callable[[Matrix], Matrix]) -> Vector:
    """The mean of `outcome(t)` over a standard normal t, from its definition."""
    t = np.linspace(-8, 8, 8001)
    return np.asarray(np.average(outcome(t[:, None]), axis=0, weights=norm.pdf(t)))


def _predictions(rng: Generator, size: Size) -> Inputs:
    best = numbers(rng, low=0.2, high=1)
    known = [best - 0.5, best, best + 0.5]
    return {
        "mean": np.append(numbers(rng, size.m), known),
        "std": np.append(numbers(rng, size.m, low=0.3, high=2), np.zeros(3)),
        "best": best,
    }


def _improvement(mean: Vector, std: Vector, best: float, sign: float = 1) -> Vector:
    return _average(lambda t: np.maximum(sign * (best - mean - std * t), 0))


def _where_in_doubt(
    formula: Callable[[Vector, Vector, Vector], Any],
    got: Vector,
    mean: Vector,
    std: Vector,
    best: float,
) -> bool:
    """Whether `got` is `formula(best − mean, std, z)` wherever std is not 0."""
    gap, doubt = (best - mean)[std > 0], std[std > 0]
    return np.allclose(
        got.ravel()[std > 0], formula(gap, doubt, gap / doubt), atol=1e-6
    )


@dataclass(frozen=True)
class _Hills:
    """A score with its highest hill near a corner, and a lower one in the middle."""

    low: Vector
    high: Vector
    top: Vector  # as shares of the ranges; it may be just outside the box

    def __call__(self, X: Matrix) -> Vector:
        shares = (np.atleast_2d(X) - self.low) / (self.high - self.low)
        highest = 1 - 12 * np.sum((shares - self.top) ** 2, axis=1)
        middle = 0.3 - 3 * np.sum((shares - 0.5) ** 2, axis=1)
        return np.asarray(np.maximum(highest, middle))

    def __repr__(self) -> str:
        return "a function with two peaks"


def _box(rng: Generator, size: Size) -> Inputs:
    low, high = numbers(rng, size.d, high=-1), numbers(rng, size.d, low=2, high=5)
    top = 0.5 + rng.choice([-1, 1], size.d) * rng.uniform(0.3, 0.35, size.d)
    if size.d == 2:
        top[0] = 1.04
    return {"score": _Hills(low, high, top), "low": low, "high": high, "rng": rng}


def _summit(score: _Hills, low: Vector, high: Vector, rng: Generator) -> Vector:
    return np.clip(low + score.top * (high - low), low, high)


def _climb(answer: Callable[..., Any], **inputs: Any) -> Any:
    score, low, high, rng = inputs.values()
    found = answer(score, low.copy(), high.copy(), rng)
    if found is None or np.size(found) != len(low):
        return found
    x = np.ravel(found)
    if (x < low - 1e-6).any() or (x > high + 1e-6).any():
        raise Mistake(f"Your input {x.round(3)} is outside the box.")
    if score(x)[0] < 0:
        raise Mistake("Your input has a low score. Do you minimise it by mistake?")
    if score(x)[0] < 0.31:
        raise Mistake("That is the lower peak. Look all over the box before you climb.")
    if np.abs(x - _summit(**inputs)).max() > 0.01:
        raise Mistake("That is the right hill, but not its top. Climb from there.")
    return found


def _noisy_posterior(rng: Generator, size: Size) -> Inputs:
    prior = GP(Matern(2.0, 1.5), noise_variance=numbers(rng, low=0.3, high=0.8))
    X, y = numbers(rng, size.n, size.d), numbers(rng, size.n)
    return {
        "posterior": prior.condition(X, y),
        "X_new": numbers(rng, size.m, size.d),
        "margin": numbers(rng, low=0.1, high=0.4),
    }


class _Fault(Slip):
    LUCK = "The lowest observation is partly luck, so it is not the incumbent."
    NOISE = "The standard deviation includes the noise, but the question is about f."
    MARGIN = "The margin makes the target easier to reach, not harder."
    NEW_INPUTS = (
        "The incumbent is the lowest mean at the evaluated inputs, and not at X_new."
    )


def _probability(
    posterior: Posterior, X_new: Matrix, margin: float, faults: tuple[_Fault, ...] = ()
) -> Vector:
    best = posterior.y.min() if _Fault.LUCK in faults else Belief(posterior, X_new).best
    f = (posterior.predict_y if _Fault.NOISE in faults else posterior.predict_f)(X_new)
    if _Fault.NEW_INPUTS in faults:
        best = f.mean.min()
    target = best + margin if _Fault.MARGIN in faults else best - margin
    return np.asarray(norm.cdf(target, f.mean, f.std))


FAULTS = [
    some
    for count in (1, 2, 3)
    for some in combinations(_Fault, count)
    if not {_Fault.LUCK, _Fault.NEW_INPUTS} <= set(some)
]


def _search_problem(rng: Generator, size: Size) -> Inputs:
    candidates = rng.uniform(-2, 2, (300, size.d))

    def objective(x: Vector) -> float:
        """50 + 10 Σ sin(2x + 1)"""
        return float(50 + 10 * np.sum(np.sin(2 * np.asarray(x) + 1)))

    def acquire(mean: Vector, std: Vector, best: float) -> Vector:
        """(best − 0.3 − mean) / std"""
        return (best - 0.3 - mean) / std

    def search(score: Callable[[Matrix], Vector], X: Matrix) -> Vector:
        """the best of 300 candidates that is not in X"""
        untried = candidates[~np.isin(candidates[:, 0], np.asarray(X)[:, 0])]
        return np.array(untried[np.argmax(score(untried))])

    return {
        "objective": objective,
        "prior": GP(Matern(1.5), noise_variance=0.2),
        "acquire": acquire,
        "search": search,
        "first": numbers(rng, size.n, size.d),
        "budget": size.n + size.m,
    }


class _Loop(Slip):
    DDOF = "Standardise with np.std as it comes, with no ddof."
    LUCK = _Fault.LUCK.value
    NOISE = _Fault.NOISE.value
    VARIANCE = "`acquire` gets the variance where it needs the standard deviation."
    HIGHEST = "The incumbent is the highest mean, as for maximising. We minimise."
    NEGATED = "The score has its sign changed. `search` already looks for the highest."
    ONCE = (
        "The values are standardised by the mean and sd of the first few. Work both "
        "out "
        "again at every step."
    )
    CENTRED = "The values are centred, but not divided by their standard deviation."


def _loop(slip: _Loop | None = None, **inputs: Any) -> tuple[Matrix, Vector]:
    objective, prior, acquire, search, X, budget = inputs.values()

    def score(posterior: Posterior, rows: Matrix) -> Vector:
        predict = posterior.predict_y if slip is _Loop.NOISE else posterior.predict_f
        fitted = posterior.y if slip is _Loop.LUCK else predict(posterior.X).mean
        best = fitted.max() if slip is _Loop.HIGHEST else fitted.min()
        f = predict(rows)
        scores = acquire(f.mean, f.variance if slip is _Loop.VARIANCE else f.std, best)
        return np.asarray(-scores if slip is _Loop.NEGATED else scores)

    y = first = np.array([objective(x) for x in X])
    while len(X) < budget:
        by = first if slip is _Loop.ONCE else y
        sd = 1 if slip is _Loop.CENTRED else by.std(ddof=int(slip is _Loop.DDOF))
        posterior = prior.condition(X, (y - by.mean()) / sd)
        X = np.vstack([X, search(partial(score, posterior), X)])
        y = np.append(y, objective(X[-1]))
    return X, y


def _watch_the_loop(answer: Callable[..., Any], **inputs: Any) -> Any:
    """The picks hide why they were made, but the arguments of `acquire` do not."""
    calls, beliefs = [], []

    def objective(x: Vector) -> Any:
        calls.append(x)
        return inputs["objective"](x)

    def acquire(mean: Vector, std: Vector, best: float) -> Any:
        beliefs.append((np.max(np.abs(mean)), np.max(np.abs(best))))
        return inputs["acquire"](mean, std, best)

    result = answer(*{**inputs, "objective": objective, "acquire": acquire}.values())
    if len(calls) != inputs["budget"]:
        raise Mistake(
            f"It called the objective {len(calls)} times, on a budget of "
            f"{inputs['budget']}. The rows of `first` count too."
        )
    # None of n standardised values exceeds √n, and the objective is near 50.
    if beliefs and max(beliefs[0]) > 2 * len(calls) ** 0.5:
        mean, best = beliefs[0]
        raise Mistake(
            f"The incumbent is not standardised: `acquire` gets {best:.3g}, in the "
            "original units, beside standardised means. Take it from the posterior."
            if mean < 2 * len(calls) ** 0.5
            else "The values are not standardised, or the predictions are turned back "
            "into the original units before `acquire` gets them."
        )
    return result


def _candidates(rng: Generator, size: Size) -> Inputs:
    kernel = Matern(2.0, numbers(rng, low=1.5, high=2.9))
    return {
        "mean": numbers(rng, size.n, low=-0.5, high=0.5),
        "covariance": kernel(numbers(rng, size.n, size.d)),
        "noise_variance": numbers(rng, low=0.3, high=0.9),
    }


def _knowledge(
    mean: Vector,
    covariance: Matrix,
    noise_variance: float,
    noise_factor: float = 1,
    power: int = 0,
) -> Vector:
    m, noise = len(mean), noise_factor * noise_variance * np.eye(len(mean))
    blocks = np.block([[covariance, covariance], [covariance, covariance + noise]])
    f_and_y = Gaussian(np.zeros(2 * m), blocks)

    def fall(i: int) -> Vector:
        shift = f_and_y.condition([m + i], [f_and_y.std[m + i] ** (1 + power)]).mean[:m]
        return _average(lambda t: mean.min() - np.min(mean + t * shift, axis=1))

    return np.array([fall(i) for i in range(m)])


EXERCISES = {
    "11.1": Exercise(
        _predictions,
        _improvement,
        slips={
            "That is the expected rise above `best`, but we minimise.": (
                partial(_improvement, sign=-1)
            ),
            "Where std is 0 and the mean is below `best`, the improvement is certain, "
            "and not 0.": lambda **x: _improvement(**x) * (x["std"] > 0),
            "Where std is 0 and the mean is above `best`, the improvement is 0, and "
            "not negative.": (
                lambda **x: np.where(
                    x["std"] > 0, _improvement(**x), x["best"] - x["mean"]
                )
            ),
        },
        symptoms={
            sentence: partial(_where_in_doubt, formula)
            for sentence, formula in {
                "z has the sign for maximising, which gives the expected rise above "
                "`best`. We minimise, so z is (best − mean) / std.": (
                    lambda gap, s, z: s * norm.pdf(z) - gap * norm.sf(z)
                ),
                "z has the sign for maximising. We minimise, so z is (best − mean) / "
                "std.": lambda gap, s, z: s * norm.pdf(z) + gap * norm.sf(z),
                "z is right, but the gap before Φ(z) has the sign for maximising.": (
                    lambda gap, s, z: s * norm.pdf(z) - gap * norm.cdf(z)
                ),
                "Φ and φ have changed places.": (
                    lambda gap, s, z: gap * norm.pdf(z) + s * norm.cdf(z)
                ),
                "The term in φ(z) is missing.": lambda gap, s, z: gap * norm.cdf(z),
                "The term in φ(z) has the wrong sign.": (
                    lambda gap, s, z: gap * norm.cdf(z) - s * norm.pdf(z)
                ),
                "The term in φ(z) lacks its factor std.": (
                    lambda gap, s, z: gap * norm.cdf(z) + norm.pdf(z)
                ),
                "That is the improvement in standard deviations. Multiply it by std.": (
                    lambda gap, s, z: z * norm.cdf(z) + norm.pdf(z)
                ),
                "That is the probability of improvement, and not its expected size.": (
                    lambda gap, s, z: norm.cdf(z)
                ),
            }.items()
        }
        | {
            "The result is right where std is positive, but where it is 0 you have NaN "
            "or another wrong value. There f is known: use (11.6) itself.": (
                lambda got, **x: np.allclose(
                    (got.ravel() - _improvement(**x))[x["std"] > 0], 0, atol=1e-4
                )
            )
        },
    ),
    "11.3": Exercise(
        _box,
        _summit,
        returns=("input",),
        observe=_climb,
        atol=0.01,
        sizes=(Size(3, 2, 1), Size(5, 3, 2), Size(2, 4, 3), Size(7, 4, 3)),
    ),
    "11.4": Exercise(
        _noisy_posterior,
        _probability,
        may_use=REGRESSION,
        slips={
            " ".join(fault.value for fault in some): partial(_probability, faults=some)
            for some in FAULTS
        },
    ),
    "11.5": Exercise(
        _search_problem,
        _loop,
        returns=("X", "y"),
        may_use=REGRESSION,
        observe=_watch_the_loop,
        slips={
            **_Loop.of(_loop),
            "Those are the standardised values. Return them in the original units.": (
                lambda **x: (
                    _loop(**x)[0],
                    zscore(_loop(**x)[1]),
                )
            ),
        },
    ),
    "11.6": Exercise(
        _candidates,
        _knowledge,
        slips={
            "The noise is left out: a noisy measurement moves the means less.": (
                partial(_knowledge, noise_factor=0)
            ),
            "That is the expected lowest mean. Subtract it from the lowest mean now.": (
                lambda **x: x["mean"].min() - _knowledge(**x)
            ),
            "The measurement's sd is used where its variance belongs, or the reverse. "
            "A mean moves by its covariance with y, over the sd of y, times t.": (
                partial(_knowledge, power=-1),
                partial(_knowledge, power=1),
            ),
            "Every score is zero: you average each mean before you take the lowest. "
            "Take the lowest for each outcome, then average.": (
                lambda mean, **_: 0 * mean
            ),
        },
        atol=1e-3,
        symptoms={
            "The scores are close, but not to 0.001. Random draws are too noisy for "
            "that: use a fine grid of t, out to 6 or so, with weights that add up to "
            "1.": (
                lambda got, **x: np.allclose(got.ravel(), _knowledge(**x), atol=0.04)
            )
        },
    ),
}
