"""`fit` beside scikit-learn on real tables, refitted in each of five folds.

Usage: python benchmarks/tables.py [tuning] [set-aside]
"""

import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from real_tables import SET_ASIDE, TUNING, Table
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.linear_model import BayesianRidge
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from gplib import fit

MOST_FOR_ARD = 500  # inputs: on the one wider table, it had not ended in 25 minutes

Method = Callable[[Any, Any, Any], tuple[Any, Any]]


def with_gplib(X: Any, y: Any, X_new: Any) -> tuple[Any, Any]:
    prediction = fit(X, y).predict_y(X_new)
    return prediction.mean, prediction.std


def with_scikit(model_for: Callable[[int], Any]) -> Method:
    def method(X: Any, y: Any, X_new: Any) -> tuple[Any, Any]:
        pipeline = make_pipeline(StandardScaler(), model_for(X.shape[1]))
        return pipeline.fit(X, y).predict(X_new, return_std=True)

    return method


def scikit_gp(lengthscale: Any) -> GaussianProcessRegressor:
    kernel = 1.0 * kernels.Matern(lengthscale, nu=2.5) + kernels.WhiteKernel()
    return GaussianProcessRegressor(kernel, normalize_y=True)


# From its default length-scale of 1, scikit-learn's climb never moves on a wide table.
# The typical distance between rows, √d, makes it a stronger rival.
RIVALS = {
    "one length-scale": with_scikit(lambda d: scikit_gp(np.sqrt(d))),
    "ARD": with_scikit(lambda d: scikit_gp(np.full(d, np.sqrt(d)))),
    "BayesianRidge": with_scikit(lambda d: BayesianRidge()),
}


def scores(method: Method, X: Any, y: Any) -> dict[str, float]:
    mean, std = np.empty((2, len(y)))
    start = time.process_time()
    for train, test in KFold(5, shuffle=True, random_state=0).split(X):
        mean[test], std[test] = method(X[train], y[train], X[test])
    z = (y - mean) / std
    return {
        "seconds": time.process_time() - start,
        "RMSE": np.sqrt(np.mean((y - mean) ** 2)),
        "log loss": np.mean(z**2 / 2 + np.log(np.sqrt(2 * np.pi) * std / y.std())),
        "in band": np.mean(np.abs(z) < 1.96),
    }


def measure(table: Table) -> pd.DataFrame:
    X, y = table.load()
    methods = {"gplib": with_gplib, **RIVALS}
    if X.shape[1] > MOST_FOR_ARD:
        del methods["ARD"]
    got = pd.DataFrame({name: scores(each, X, y) for name, each in methods.items()}).T
    got = got.reindex(["gplib", *RIVALS])
    errors = (got["RMSE"].gplib / got["RMSE"][list(RIVALS)]).to_numpy().round(2)
    print(
        f"{table.source:28} {X.shape!s:11} RMSE over each rival's {errors!s:17} "
        f"in band {got['in band'].gplib:4.0%}, "
        f"time over ARD's {got.seconds.gplib / got.seconds.ARD:.2f}",
        flush=True,
    )
    return got


def summarise(results: list[pd.DataFrame]) -> pd.DataFrame:
    """A row for each method. A ratio is gplib's figure over that method's."""
    every = pd.concat(results, keys=range(len(results))).unstack()
    error, seconds = every["RMSE"].copy(), every["seconds"]
    error["each table's best rival"] = error[list(RIVALS)].min(axis=1)

    def ratio(values: pd.DataFrame) -> Any:
        return np.exp(np.log(values.rdiv(values.gplib, axis=0)).mean())

    return pd.DataFrame(
        {
            "RMSE ratio": ratio(error),
            "log loss": every["log loss"].mean(),
            "in band": every["in band"].mean(),
            "worst": every["in band"].min(),
            "time ratio": ratio(seconds),
            "total time ratio": seconds.gplib @ (1.0 * seconds.notna()) / seconds.sum(),
        }
    )


if __name__ == "__main__":
    parts = {"tuning": TUNING, "set-aside": SET_ASIDE}
    warnings.filterwarnings("ignore", module="sklearn")
    with threadpool_limits(1):
        for part in sys.argv[1:] or parts:
            summary = summarise([measure(table) for table in parts[part]])
            print(f"\n{part}\n{summary.round(3).to_string(na_rep='')}\n")
