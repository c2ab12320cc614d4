"""One small model of every kind. `python -m tests.fitted_models` saves them as samples.

The samples of a released version of the format must never be written again.
"""

import json
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from gplib import GP, find_kernel, fit, sample_hyperparameters, save
from gplib._fitted.schema import VERSION
from gplib.kernels import RBF, Coregion, Linear, Matern, Periodic
from gplib.likelihoods import Bernoulli, Binomial, Gamma, Poisson, StudentT
from tests.support import ROOT, Cauchy, Dip

OWN = [Cauchy, Dip]


def rows(n=48, seed=0):
    """A table with every kind of column, f, and standard normal noise."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 6, n)
    table = pd.DataFrame(
        {
            "x": x,
            "day": pd.date_range("2024-03-01", periods=n, tz="Europe/Oslo"),
            "shop": rng.choice(["Århus", "b", "c"], n),
            "size": pd.cut(rng.random(n), [0, 0.5, 1]),
            "wait": pd.to_timedelta(rng.integers(1, 99, n), "h"),
            "n": rng.integers(5, 30, n),
        }
    )
    return (
        table,
        1.5 * np.sin(x) + 0.3 * (table.shop == "b").to_numpy(),
        rng.standard_normal(n),
    )


def measured(f, noise, table):
    return f + 0.2 * noise


def fanned(f, noise, table):
    return f + 0.02 * np.exp(2 * (f + 1.5) / 1.5) * noise / 2


def counted(f, noise, table):
    return np.random.default_rng(1).poisson(table.n * np.exp(f))


def successes(f, noise, table):
    return np.random.default_rng(1).binomial(table.n, expit(f))


def fitted(**options):
    return lambda X, y, **more: fit(X, y, **options, **more)


def sampled(X, y):
    return sample_hyperparameters(
        GP(RBF()), X, y, fixed=["mean", "rbf.variance"], n_steps=100, n_chains=1, rng=0
    )


MODELS = {  # how to learn, from which columns, and what y is
    "table": (fit, slice(None), measured),
    "varying noise": (fit, ["x"], fanned),
    "error bars": (fit, ["x", "shop"], measured),
    "own": (
        fitted(kernel=Cauchy().on("x") + Linear().on("n", "wait"), mean=Dip().on("x")),
        slice(None),
        measured,
    ),
    "related": (
        fitted(kernel=(Matern() + Periodic(period=6)).on("x") * Coregion().on("shop")),
        ["x", "shop"],
        measured,
    ),
    "inducing": (fitted(inducing=20), ["x", "shop"], measured),
    "neighbours": (fitted(neighbours=True), ["x", "shop"], measured),
    "classes": (
        fitted(likelihood=Bernoulli()),
        ["x", "shop"],
        lambda f, e, _: np.where(f + e / 2 > 0, "yes", "no"),
    ),
    "exposure": (fitted(likelihood=Poisson("n")), ["n", "x", "day"], counted),
    "successes": (fitted(likelihood=Binomial("n"), inducing=15), ["x", "n"], successes),
    "amounts": (
        fitted(likelihood=Gamma(), neighbours=True),
        ["x"],
        lambda f, e, _: np.exp(f + e / 4),
    ),
    "outliers": (fitted(likelihood=StudentT()), ["x"], lambda f, e, _: f + e**3 / 9),
    "found": (
        find_kernel,
        ["x"],
        lambda f, e, _: f + e / 5 + 9 * (np.arange(len(f)) == 5),
    ),
    "sampled": (sampled, ["x"], measured),
}


def observations(name, n=48, seed=0):
    """X, y, and any error bars as a keyword."""
    (_, columns, draw), (table, f, noise) = MODELS[name], rows(n, seed)
    errors = (
        {"noise_variance": 0.3 / table.n.to_numpy()} if name == "error bars" else {}
    )
    return table.loc[:, columns], draw(f, noise, table), errors


@cache
def model(name):
    X, y, errors = observations(name)
    return MODELS[name][0](X, y, **errors)


def answers(posterior, name):
    X, _, errors = observations(name, 4, seed=1)
    f, y = posterior.predict_f(X), posterior.predict_y(X, **errors)
    return np.array([f.mean, f.std, y.mean, y.std])


def samples(version):
    return ROOT / "tests" / "data" / f"saved-models-{version}"


if __name__ == "__main__":
    (folder := samples(VERSION)).mkdir()
    for name in MODELS:
        save(model(name), folder / f"{name.replace(' ', '-')}.gp")
    wanted = {name: answers(model(name), name).tolist() for name in MODELS}
    (folder / "answers.json").write_text(json.dumps(wanted) + "\n", encoding="utf-8")
