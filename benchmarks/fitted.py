"""What is done with a fitted model, each as a multiple of the time of its fit."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from timing import interleaved, show

from gplib import Mean, find_kernel, fit, load, save
from gplib.course import datasets
from gplib.kernels import RBF, Coregion
from gplib.likelihoods import Binomial, Gamma, Poisson


class Line(Mean):
    level: float = 0.0
    slope: float = 0.0

    def __call__(self, X: Any) -> Any:
        return self.level + self.slope * X[:, 0]


def wave(n: int, d: int, detail: float = 1.0) -> tuple[Any, Any]:
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 3 * detail, (n, d))
    return X, np.sin(2 * X[:, 0]) + np.cos(X[:, -1]) + 0.2 * rng.standard_normal(n)


def drawn(posterior: Any, is_rendered: bool) -> None:
    figure = posterior.plot()
    if is_rendered:
        figure.savefig(io.BytesIO(), format="png")
    plt.close(figure)


def after_the_fit(
    title: str, X: Any, y: Any, along: Any, path: Path, **told: Any
) -> None:
    save(posterior := fit(X, y, **told), path)
    new = X[:1000]
    jobs = {
        "fit": lambda: fit(X, y, **told),
        "summary": posterior.summary,
        "plot": lambda: drawn(posterior, False),
        "plot as PNG": lambda: drawn(posterior, True),
        "save": lambda: save(posterior, path),
        "load": lambda: load(path),
        "condition": lambda: posterior.condition(X[:1], y[:1] + 1),
        "slope": lambda: posterior.slope(new, along),
        "average": lambda: posterior.average(new),
    }
    size = path.stat().st_size / 1000
    show(
        f"{title}, {size:,.0f} kB", interleaved(jobs, 3 if len(y) < 2000 else 1), "fit"
    )


def what_is_told(n: int) -> None:
    (X, y), rng = wave(n, 2), np.random.default_rng(1)
    known, f = rng.integers(1, 30, n), y - 1
    both, errors = np.column_stack([X, known]), np.full(n, 0.04)
    events, successes = (
        rng.poisson(known * np.exp(f)),
        rng.binomial(known, 1 / (1 + np.exp(-f))),
    )
    table = pd.DataFrame({"x": X[:, 0], "site": rng.choice([*"abcd"], n)})
    related = RBF().on("x") * Coregion().on("site")
    jobs = {
        "fit": lambda: fit(X, y),
        "exact": lambda: fit(X, np.sin(X).sum(axis=1), noise_variance=0),
        "error bars": lambda: fit(X, y, noise_variance=errors),
        "Mean": lambda: fit(X, y, mean=Line()),
        "Coregion": lambda: fit(table, y, kernel=related),
        "exposure": lambda: fit(both, events, likelihood=Poisson(exposure=2)),
        "Binomial": lambda: fit(both, successes, likelihood=Binomial(trials=2)),
        "Gamma": lambda: fit(X, np.exp(y), likelihood=Gamma()),
    }
    show(f"{n:,} rows", interleaved(jobs, 3 if n < 2000 else 1), "fit")
    x, y = wave(min(n, 500), 1, 10)
    jobs = {
        "find_kernel": lambda: find_kernel(x, y),
        "error bars": lambda: find_kernel(x, y, noise_variance=errors[: len(y)]),
    }
    show(f"{len(y):,} rows", interleaved(jobs, 1), "find_kernel")


def many_points() -> None:
    posterior, rng = fit(*wave(300, 2)), np.random.default_rng(2)
    for count in (10_000, 100_000, 1_000_000):
        points = rng.uniform(0, 3, (count, 2))
        jobs = {
            "predict_f": lambda points=points: posterior.predict_f(points),
            "slope": lambda points=points: posterior.slope(points, 0),
            "average": lambda points=points: posterior.average(points),
        }
        show(f"{count:,} points, from 300 rows", interleaved(jobs, 1), "predict_f")


if __name__ == "__main__":
    plt.switch_backend("agg")
    bicycles = datasets.bicycles()
    with TemporaryDirectory() as folder:
        file, hires = Path(folder, "model.gp"), bicycles.pop("hires")
        after_the_fit("60 × 1", *wave(60, 1), 0, file)
        after_the_fit("bicycles, 365 × 5", bicycles, hires, "date", file)
        after_the_fit(
            "the same, as counts", bicycles, hires, "date", file, likelihood=Poisson()
        )
        after_the_fit("200 × 40", *wave(200, 40), 0, file)
        after_the_fit("3,000 × 8", *wave(3000, 8), 0, file)
        after_the_fit("100,000 × 4, inducing points", *wave(100_000, 4), 0, file)
        after_the_fit("100,000 × 2, neighbours", *wave(100_000, 2, 100), 0, file)
    what_is_told(100)
    what_is_told(10_000)
    many_points()
