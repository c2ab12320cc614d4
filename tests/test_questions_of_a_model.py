"""`slope`, `average` and `cdf`, against samples and closed forms, for every solver."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

from gplib import (
    GP,
    Gaussian,
    Prediction,
    approximate,
    find_kernel,
    fit,
    inducing,
    neighbours,
    sample_hyperparameters,
)
from gplib._numerics import sums
from gplib.kernels import (
    RBF,
    Brownian,
    Linear,
    Matern,
    Periodic,
    Polynomial,
    RationalQuadratic,
    White,
)
from gplib.likelihoods import Poisson, StudentT
from tests.support import Cauchy, peak_bytes

pytestmark = pytest.mark.filterwarnings("error")
rng = np.random.default_rng(0)
X, NEW = rng.uniform(0, 4, (40, 2)), rng.uniform(0, 4, (5, 2))
Y = np.sin(X[:, 0]) * X[:, 1] + 0.2 * rng.standard_normal(40)
PRIOR = GP(RBF([1.0, 2.0], 3.0), 0.04, lambda X: X[:, 0] ** 2 / 9)
POSTERIORS = {
    "exact": lambda: PRIOR.condition(X, Y),
    "inducing": lambda: inducing.condition(PRIOR, X, Y, 12),
    "neighbours": lambda: neighbours.condition(PRIOR, X, Y),
    "counts": lambda: approximate.condition(PRIOR, X, np.round(Y**2), Poisson()),
    "outliers": lambda: approximate.condition(PRIOR, X, Y, StudentT(4), 12),
}
every_posterior = pytest.mark.parametrize("make", POSTERIORS.values(), ids=POSTERIORS)


def assert_like_samples(prediction, draws):
    """Within four standard errors."""
    error = 4 / np.sqrt(len(draws))
    assert_allclose(
        (draws.mean(axis=0) - prediction.mean) / prediction.std, 0, atol=error
    )
    assert_allclose(draws.std(axis=0), prediction.std, rtol=error)


def sampled_slopes(posterior, along, step=2e-3):
    h = step * np.eye(2)[along]
    draws = posterior.sample(np.vstack([NEW + h, NEW - h]), 20_000, rng=0)
    return (draws[:, :5] - draws[:, 5:]) / (2 * step)


class TestSlope:
    @every_posterior
    @pytest.mark.parametrize("along", [0, 1])
    def test_it_is_that_of_samples(self, make, along):
        assert_like_samples(make().slope(NEW, along), sampled_slopes(make(), along))

    @pytest.mark.parametrize(
        "kernel",
        [
            Matern(nu=1.5),
            Matern([1, 3]),
            RationalQuadratic(),
            Periodic(period=3.0) * RBF(4.0),
            Polynomial(3) + 2,
            Linear() + 1e6 * RBF(1e4) + RBF(0.3),
            Cauchy(),
            RBF().on(0) + Matern(nu=0.5).on(1) + White().on(1),
        ],
        ids=repr,
    )
    def test_any_kernel_that_has_one(self, kernel):
        posterior = GP(kernel, 0.04).condition(X, Y)
        assert_like_samples(posterior.slope(NEW, 0), sampled_slopes(posterior, 0))

    @pytest.mark.parametrize(("origin", "unit"), [(0, 1), (1.7e9, 60), (0, 1e-9)])
    def test_the_closed_form_of_the_rbf_in_any_units(self, origin, unit):
        x, new = X[:, 0], NEW[:, 0]
        cross = -(new[:, None] - x) * RBF()(new, x)
        weights = np.linalg.solve(RBF()(x) + 0.04 * np.eye(40), cross.T).T
        posterior = GP(RBF(unit), 0.04).condition(origin + unit * x, Y)
        slope = posterior.slope(origin + unit * new)
        assert_allclose(slope.mean * unit, weights @ Y, atol=1e-5)
        assert_allclose(
            slope.variance * unit**2, 1 - np.vecdot(weights, cross), atol=1e-5
        )

    @pytest.mark.parametrize(
        "kernel",
        [
            Matern(nu=0.5),
            Brownian(),
            RBF() + 1e-6 * White(),
            Periodic() * Matern(99.0, nu=0.5),
        ],
        ids=repr,
    )
    def test_a_kernel_that_has_none_says_so(self, kernel):
        with pytest.raises(ValueError, match=r"no slope.*too rough.*nu=1\.5"):
            GP(kernel, 0.1).condition(X[:, 0], Y).slope([1.0])

    def test_along_dates_it_is_per_day_and_along_labels_it_is_refused(self):
        days = pd.date_range("2024-01-01", periods=40, freq="12h")
        table = pd.DataFrame({"shop": ["a", "b"] * 20, "day": days})
        posterior = fit(table, 1.5 * np.arange(40) + (table.shop == "a") + Y / 50)
        assert_allclose(posterior.slope(table[20:22], "day").mean, 3, rtol=0.02)
        for along, words in [("shop", "labels"), (None, "which one"), ("dya", "'day'")]:
            with pytest.raises(ValueError, match=words):
                posterior.slope(table, along)


class TestAverage:
    @every_posterior
    @pytest.mark.parametrize("weights", [None, [3, 0, 1, -1, 2]])
    def test_it_is_that_of_samples(self, make, weights):
        draws = np.average(make().sample(NEW, 20_000, rng=0), axis=1, weights=weights)
        assert_like_samples(make().average(NEW, weights), draws)

    @pytest.mark.parametrize("kernel", [RBF(), Matern(0.3, nu=0.5)], ids=repr)
    def test_a_sample_of_many_points_gives_their_variance(self, kernel, monkeypatch):
        posterior, rng = GP(kernel, 0.04).condition(X, Y), np.random.default_rng(1)
        points, weights = rng.uniform(0, 4, (5000, 2)), rng.exponential(size=5000)
        exact = posterior.average(points, weights)
        monkeypatch.setattr(sums, "EXACT_POINTS", 1000)
        sampled = posterior.average(points, weights)
        assert sampled.mean == exact.mean and sampled.std != exact.std
        assert sampled.std == pytest.approx(exact.std, rel=0.03)

    def test_from_neighbours_it_is_near_the_exact_one(self, monkeypatch):
        rng = np.random.default_rng(1)
        X, points = rng.uniform(0, 10, (2, 1500, 2))
        prior, y = GP(Matern(0.7, nu=1.5), 0.05), np.sin(X).sum(axis=1)
        exact, near = prior.condition(X, y), neighbours.condition(prior, X, y)
        wanted, by_pairs = exact.average(points).std, near.average(points).std
        monkeypatch.setattr(sums, "EXACT_PAIRS", 100)
        assert wanted <= by_pairs < 1.05 * wanted
        assert near.average(points).std == pytest.approx(by_pairs, rel=0.1)

    def test_a_million_points_need_little_memory(self, monkeypatch):
        monkeypatch.setattr(sums, "EXACT_POINTS", 2000)
        posterior = GP(RBF(), 0.04).condition(X[:10, 0], Y[:10])
        found, points = [], np.linspace(0, 4, 1_000_000)
        assert peak_bytes(lambda: found.append(posterior.average(points))) < 100e6
        few = posterior.average(np.linspace(0.001, 3.999, 2000))
        assert_allclose([found[0].mean, found[0].std], [few.mean, few.std], rtol=1e-3)

    @pytest.mark.parametrize(
        ("points", "weights", "words"),
        [
            (NEW[:0], None, "no rows"),
            (NEW, [1, 2], "2 values for 5"),
            (NEW[:2], [1, -1], "add up to 0"),
            (NEW[:2], [1, np.nan], "NaN"),
        ],
    )
    def test_bad_input(self, points, weights, words):
        with pytest.raises(ValueError, match=words):
            PRIOR.condition(X, Y).average(points, weights)


def test_an_average_over_kernels_or_draws_answers_too():
    x = np.linspace(0, 10, 60)
    y = x**2 / 20 + 0.05 * np.random.default_rng(0).standard_normal(60)
    drawn = sample_hyperparameters(
        GP(RBF()), x, y, fixed=["rbf.variance", "mean"], n_steps=200, n_chains=2, rng=0
    )
    for posterior in (find_kernel(x, y), drawn):
        slope, level = posterior.slope([5.0]), posterior.average(x)
        assert abs(slope.mean[0] - 0.5) < 3 * slope.std[0] < 0.3
        assert abs(level.mean - np.mean(x**2 / 20)) < 3 * level.std < 0.03
        assert level.cdf(level.interval(0.9)[1]) == pytest.approx(0.95)


def test_the_cdf_of_a_gaussian():
    f = Prediction(np.array([0.0, 1.0, 2.0]), np.array([4.0, 0.0, 0.0]))
    assert_allclose(f.cdf(1), [norm.cdf(0.5), 1, 0])
    assert_allclose(Gaussian([1, 2], np.eye(2)).cdf([0, 2]), norm.cdf([-1, 0]))
    level = PRIOR.condition(X, Y).average(NEW)
    assert_allclose(level.cdf(level.interval(0.8)), [0.1, 0.9])
    with pytest.raises(ValueError, match="2 values for 3 points"):
        f.cdf([0, 1])
