"""Rates from counts with an exposure, beside a Poisson GLM on splines."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf

from gplib import fit
from gplib.likelihoods import Poisson

N_SEEDS, N_ROWS = 20, 120
LOG_RATES = {
    "rising": lambda age: -9 + 0.06 * age,
    "a hump": lambda age: -7.5 + 1.5 * np.exp(-(((age - 35) / 12) ** 2)),
    "a wave": lambda age: -7.5 + 0.8 * np.sin(age / 9),
    "a bathtub": lambda age: np.log(0.004 * np.exp(-age / 5) + 2e-5 * np.exp(age / 14)),
}


def errors(name: str, seed: int) -> dict[str, float]:
    """Each method's median relative error in the rate, over the rows."""
    rng = np.random.default_rng(seed)
    people = np.round(10 ** rng.uniform(2.5, 5, N_ROWS))
    table = pd.DataFrame({"age": rng.uniform(0, 85, N_ROWS), "people": people})
    rate = np.exp(LOG_RATES[name](table["age"].to_numpy()))
    cases = rng.poisson(people * rate)
    data, family = table.assign(cases=cases), sm.families.Poisson()
    glms = (
        smf.glm(f"cases ~ bs(age, df={df})", data, family=family, exposure=people).fit()
        for df in range(3, 11)
    )
    as_input = fit(table.assign(people=np.log(people)), cases, likelihood=Poisson())
    found = {
        "exposure": np.exp(
            fit(table, cases, likelihood=Poisson("people")).mean_at(table)
        ),
        "splines, by AIC": min(glms, key=lambda glm: glm.aic).mu / people,
        "log exposure as an input": np.exp(as_input.mean_at(as_input.X)) / people,
    }
    return {
        key: float(np.median(np.abs(guess / rate - 1))) for key, guess in found.items()
    }


if __name__ == "__main__":
    for name in LOG_RATES:
        medians = pd.DataFrame(errors(name, seed) for seed in range(N_SEEDS)).median()
        print(f"{name:10}", ", ".join(f"{k} {v:.1%}" for k, v in medians.items()))
