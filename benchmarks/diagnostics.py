"""How often `summary` faults a sound model, and how often it names a planted fault.

Usage: python benchmarks/diagnostics.py [first seed]. Its thresholds were set on the
seeds from 0, and the figures in the docs are for those from 1000, the default.
"""

import sys
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from gplib import GP, fit
from gplib.kernels import RBF, Linear, Matern
from gplib.likelihoods import Bernoulli, Binomial, Gamma, Poisson, StudentT

SIZES, N_SEEDS = (30, 100, 300), 20
Case = Callable[[np.random.Generator, int], Any]


def smooth(rng: np.random.Generator, n: int, d: int) -> tuple[Any, Any]:
    X = rng.uniform(0, 1, (n, d))
    return X, GP(Matern(0.3 * d)).sample(X, rng=rng)[0]


def noisy(d: int, sd: float) -> Case:
    def case(rng: np.random.Generator, n: int) -> Any:
        X, f = smooth(rng, n, d)
        return fit(X, f + sd * rng.standard_normal(n))

    return case


def drawn(likelihood: Any, draw: Callable[..., Any]) -> Case:
    def case(rng: np.random.Generator, n: int) -> Any:
        X, f = smooth(rng, n, 2)
        known = rng.integers(1, 40, n)
        X = X if likelihood.column is None else np.column_stack([X, known])
        return fit(X, draw(rng, f, known), likelihood=likelihood)

    return case


def table(rng: np.random.Generator, n: int) -> Any:
    """A skewed input acts in a straight line, on a y that is far above 0."""
    days = pd.Timestamp("2024") + pd.to_timedelta(rng.permutation(n), "D")
    shop, size = rng.choice([*"abcd"], n), np.exp(rng.uniform(0, 5, n))
    X = pd.DataFrame({"day": days, "shop": shop, "size": size, "idle": rng.random(n)})
    return fit(X, 100 + size / 10 + 5 * (shop == "b") + 2 * rng.standard_normal(n))


def error_bars(rng: np.random.Generator, n: int) -> Any:
    (X, f), sd = smooth(rng, n, 1), np.exp(rng.uniform(-3, 0, n))
    return fit(X, f + sd * rng.standard_normal(n), noise_variance=sd**2)


def fanned(rng: np.random.Generator, n: int) -> Any:
    X, f = smooth(rng, n, 1)
    return fit(X, f + (0.1 + 0.4 * X[:, 0]) * rng.standard_normal(n))


def simulator(rng: np.random.Generator, n: int) -> Any:
    X = rng.uniform(0, 1, (n, 3))
    return fit(X, np.sin(3 * X[:, 0] * X[:, 1]) - X[:, 2] ** 2, noise_variance=0)


SOUND: dict[str, Case] = {
    "one input": noisy(1, 0.2),
    "five inputs": noisy(5, 0.1),
    "mostly noise": noisy(3, 3.0),
    "dates and categories": table,
    "error bars": error_bars,
    "a noise that varies": fanned,
    "a simulator": simulator,
    "classes": drawn(
        Bernoulli(), lambda r, f, _: r.random(len(f)) < expit(2 * (f - f.mean()))
    ),
    "counts": drawn(Poisson(exposure=2), lambda r, f, e: r.poisson(e * np.exp(f - 1))),
    "successes": drawn(Binomial(trials=2), lambda r, f, n: r.binomial(n, expit(f))),
    "amounts": drawn(Gamma(), lambda r, f, _: r.gamma(4, np.exp(f) / 4)),
    "heavy tails": drawn(StudentT(), lambda r, f, _: f + 0.2 * r.standard_t(3, len(f))),
}


def a_slip(rng: np.random.Generator, n: int) -> Any:
    X, f = smooth(rng, n, 2)
    return fit(X, f + 0.2 * rng.standard_normal(n) + 2 * (np.arange(n) == 7))


def skewed(rng: np.random.Generator, n: int) -> Any:
    X, f = smooth(rng, n, 2)
    return fit(X, np.exp(f + 0.7 * rng.standard_normal(n)))


def diminishing(rng: np.random.Generator, n: int) -> Any:
    dose, other = 10 ** rng.uniform(-2, 2, n), rng.random(n)
    y = np.log(dose) + 2 * other + 0.3 * rng.standard_normal(n)
    return fit(np.column_stack([dose, other]), y)


def seasonal(rng: np.random.Generator, n: int) -> Any:
    t = np.arange(n)
    y = t / 10 + np.sin(2 * np.pi * t / 7) + 0.5 * rng.standard_normal(n)
    return fit(t, y, kernel=Linear())


def bent(rng: np.random.Generator, n: int) -> Any:
    x = rng.uniform(-1, 1, n)
    return fit(
        x, x**2 + 0.1 * rng.standard_normal(n), kernel=Linear(), constant_noise=True
    )


def overconfident(rng: np.random.Generator, n: int) -> Any:
    x = rng.uniform(0, 6, n)
    return GP(RBF(), 0.1**2).condition(x, np.sin(x) + 0.2 * rng.standard_normal(n))


def overdispersed(rng: np.random.Generator, n: int) -> Any:
    X = np.column_stack([rng.random(n), np.full(n, 200)])
    return fit(X, rng.binomial(200, rng.beta(3, 3, n)), likelihood=Binomial(1))


FAULTS: dict[str, Case] = {
    "wild rows": a_slip,
    "negative limits": skewed,
    "logarithm": diminishing,
    "cycle": seasonal,
    "bias": bent,
    "scatter": overdispersed,
    "narrow intervals": overconfident,
}


def findings(case: Case, n: int, first_seed: int) -> list[list[str]]:
    seeds = range(first_seed, first_seed + N_SEEDS)
    return [[*case(np.random.default_rng([s, n]), n).summary().findings] for s in seeds]


if __name__ == "__main__":
    first, alarms = int(sys.argv[1]) if sys.argv[1:] else 1000, 0
    print(f"Of {N_SEEDS} fits on each of {SIZES} rows, those with a false alarm:")
    for name, case in SOUND.items():
        found = [findings(case, n, first) for n in SIZES]
        counts = [sum(map(bool, each)) for each in found]
        kinds = Counter(kind for each in found for one in each for kind in one)
        print(f"  {name:22}", counts, dict(kinds), flush=True)
        alarms += sum(counts)
    print(f"  in all, {alarms} of {len(SOUND) * len(SIZES) * N_SEEDS}")
    print("Those in which the planted fault was named:")
    for kind, case in FAULTS.items():
        counts = [sum(kind in one for one in findings(case, n, first)) for n in SIZES]
        print(f"  {kind:22}", counts, flush=True)
