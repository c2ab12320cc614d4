"""A `Mean` is learned and sampled, and `Coregion` learns how labels go together."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from gplib import GP, Mean, fit, inducing, maximize_evidence, sample_hyperparameters
from gplib.evidence import log_evidence_and_gradient
from gplib.kernels import (
    RBF,
    Constant,
    Coregion,
    Linear,
    Matern,
    Period,
    Periodic,
    Positive,
)
from gplib.likelihoods import Poisson, StudentT
from tests.support import Dip, rmse

pytestmark = pytest.mark.filterwarnings("error")


class Line(Mean):
    level: float = 0.0
    slope: float = 1.0

    def __call__(self, X):
        return self.level + self.slope * X[:, 0]


class Wave(Mean):
    period: Period = 1.0
    size: Positive = 1.0
    phase: float = 0.0

    def __call__(self, X):
        return self.size * np.sin(2 * np.pi * X[:, 0] / self.period + self.phase)


def with_a_dip(seed=0, n=100):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(0, 100, n))
    return x, Dip(3, 1.5, 71, 3)(x[:, None]) + 0.3 * np.sin(
        x / 11
    ) + 0.1 * rng.standard_normal(n)


def assert_is_the_gradient(value_and_slopes, prior):
    for name, slopes in value_and_slopes(prior)[1].items():
        value = prior.hyperparameters[name]
        is_signed = name.endswith(("level", "depth", "centre", "weights", "mean"))
        for slope, h in zip(
            np.ravel(slopes), 1e-5 * np.eye(np.size(value)), strict=True
        ):
            h = h.reshape(np.shape(value))
            ends = (value + e if is_signed else value * np.exp(e) for e in (h, -h))
            up, down = (
                value_and_slopes(prior.with_hyperparameters({name: e}))[0] for e in ends
            )
            assert slope == pytest.approx((up - down) / 2e-5, rel=1e-4, abs=1e-4), name


class TestMean:
    def test_its_gradient(self):
        (x, y), prior = with_a_dip(), GP(RBF(9.0), 0.1, Dip(2, 1, 60, 8))
        assert "dip.width" in prior.hyperparameters
        assert_is_the_gradient(lambda p: log_evidence_and_gradient(p, x, y), prior)
        assert_is_the_gradient(
            lambda p: inducing.bound_and_gradient(p, x, y, x[::9]), prior
        )

    @pytest.mark.parametrize(
        ("origin", "unit", "size"), [(0, 1, 1), (2.45e6, 0.01, -3e4)]
    )
    @pytest.mark.parametrize(
        "learn",
        [
            lambda x, y: maximize_evidence(GP(RBF(), mean=Dip()), x, y),
            lambda x, y: fit(x, y, mean=Dip()),
            lambda x, y: fit(x, y, mean=Dip(), likelihood=StudentT(), inducing=30),
        ],
        ids=["maximize_evidence", "fit", "other likelihood and solver"],
    )
    def test_it_is_found_from_its_defaults_in_any_units(
        self, learn, origin, unit, size
    ):
        x, y = with_a_dip()
        dip = learn(origin + unit * x, size * y).prior.mean
        assert (dip.centre - origin) / unit == pytest.approx(71, abs=0.4)
        assert_allclose([dip.depth / size, dip.width / unit], [1.5, 3], rtol=0.15)

    def test_it_is_learned_through_neighbours(self, monkeypatch):
        monkeypatch.setattr("gplib.automatic.large.EXACT_ROWS", 150)
        monkeypatch.setattr("gplib._numerics.search.problem.PILOT_ROWS", 80)
        dip = fit(*with_a_dip(n=400), mean=Dip(), kernel=RBF()).prior.mean
        assert_allclose([dip.depth, dip.centre, dip.width], [1.5, 71, 3], atol=0.15)

    def test_a_plain_field_changes_sign_on_a_named_column_under_a_link(self):
        rng = np.random.default_rng(0)
        days = pd.date_range("2024-01-01", periods=80)
        table = pd.DataFrame({"shop": ["a", "b"] * 40, "day": days})
        counts = rng.poisson(np.exp(6 - 0.03 * np.arange(80) + (table.shop == "a")))
        mean, kernel = Line().on("day"), Linear().on("shop")
        posterior = fit(table, counts, mean=mean, kernel=kernel, likelihood=Poisson())
        assert posterior.prior.mean.slope == pytest.approx(-0.03, rel=0.03)
        assert_allclose(posterior.slope(table, "day").mean, posterior.prior.mean.slope)
        assert "slope=-0.0" in repr(posterior)

    @pytest.mark.parametrize("kind", [Positive, float])
    @pytest.mark.parametrize("unit", [1e-3, 3600])
    def test_an_unmarked_time_constant_is_found_in_any_units(self, kind, unit):
        class Decay(Mean):
            size: float = 1.0
            tau: kind = 1.0

            def __call__(self, X):
                return self.size * np.exp(-X[:, 0] / self.tau)

        x = np.linspace(0.5, 10, 50)
        y = 5 * np.exp(-x / 2) + 0.05 * np.random.default_rng(1).standard_normal(50)
        decay = fit(x * unit, y, mean=Decay()).prior.mean
        assert_allclose([decay.size, decay.tau / unit], [5, 2], rtol=0.1)

    def test_a_period_is_searched_for(self):
        rng = np.random.default_rng(0)
        x = np.sort(rng.uniform(0, 60, 80))
        y = (
            Wave(4.3, 2, 2.5)(x[:, None])
            + np.sin(x / 9)
            + 0.3 * rng.standard_normal(80)
        )
        wave = maximize_evidence(GP(RBF(), mean=Wave()), x, y).prior.mean
        assert_allclose([wave.period, wave.size], [4.3, 2], rtol=0.05)

    def test_its_samples_have_the_spread_of_generalised_least_squares(self):
        x, y = with_a_dip(n=30)
        prior = GP(RBF(9.0, 0.2), 0.05, Line())
        held = [name for name in prior.hyperparameters if not name.startswith("line")]
        draws = sample_hyperparameters(prior, x, y, fixed=held, n_steps=1000, rng=0)
        H = np.column_stack([np.ones(30), x])
        weighted = np.linalg.solve(prior.kernel(x) + 0.05 * np.eye(30), H)
        covariance = np.linalg.inv(H.T @ weighted)
        slopes, sd = draws.samples["line.slope"], covariance[1, 1] ** 0.5
        assert slopes.mean() == pytest.approx(
            (covariance @ weighted.T @ y)[1], abs=sd / 5
        )
        assert slopes.std() == pytest.approx(sd, rel=0.15)
        assert b"line.slope" in repr(draws).encode("cp1252")

    def test_a_plain_function_is_not_printed_as_if_it_were_learned(self):
        posterior = maximize_evidence(
            GP(RBF(), mean=lambda X: X[:, 0] / 50), *with_a_dip()
        )
        assert "as given" in repr(posterior) and "Mean" in repr(posterior)

    def test_slips(self):
        with pytest.raises(TypeError, match=r"Line\(\)"):
            GP(RBF(), mean=Line)
        with pytest.raises(ValueError, match=r"both have 'a\.period'"):
            GP(RBF() * Periodic(name="a"), mean=Wave(name="a"))


def stations(seed=0):
    """One follows the first, one opposes it, and one goes its own way."""
    rng, t = np.random.default_rng(seed), np.tile(np.linspace(0, 20, 40), 4)
    which = np.repeat(range(4), 40)
    f = np.choose(
        which, [np.sin(t), 3 * np.sin(t), -2 * np.sin(t), np.cos(0.7 * t + 1)]
    )
    table = pd.DataFrame({"t": t, "station": np.array(list("abcd"))[which]})
    return table, f, f + 0.1 * rng.standard_normal(160), (which == 2) & (t > 10)


class TestCoregion:
    @pytest.mark.parametrize("rank", [1, 2])
    def test_its_gradient(self, rank):
        table, _, y, _ = stations()
        X = np.column_stack([table.t, np.repeat([7, 1, 3, 4], 40)])[::5]
        prior = GP(RBF().on(0) * Coregion(rank).on(1), 0.1).condition(X, y[::5]).prior
        assert prior.hyperparameters["coregion.weights"].shape == (4 * rank,)
        assert_is_the_gradient(lambda p: log_evidence_and_gradient(p, X, y[::5]), prior)

    @pytest.mark.parametrize(
        "options",
        [{}, {"neighbours": True}, {"likelihood": StudentT(), "inducing": 100}],
        ids=str,
    )
    def test_an_opposed_station_fills_in_a_silent_one(self, options):
        table, f, y, silent = stations()
        kernel = RBF().on("t") * Coregion().on("station")
        posterior = fit(table[~silent], y[~silent], kernel=kernel, **options)
        assert rmse(posterior.mean_at(table[silent]), f[silent]) < 0.15
        B = posterior.prior.kernel.named_kernels["coregion"].matrix
        assert "order station='a', station='b'," in " ".join(repr(posterior).split())
        correlations = B[0] / np.sqrt(B[0, 0] * B.diagonal())
        assert_allclose(correlations, [1, 1, -1, 0], atol=0.3)

    def test_a_new_label_is_an_average_one_and_the_kernel_stays_valid(self):
        kernel = Coregion(1, [1.0, 2.0], [0.5, 0.1], 2.0).ready(
            None, np.array([[5.0], [9.0]]), "X"
        )
        K = kernel([5, 9, 0])
        assert_allclose(K, [[3, 4, 3], [4, 8.2, 6], [3, 6, 5.6]])
        assert np.linalg.eigvalsh(K).min() > 0

    @pytest.mark.parametrize(
        "kernel", [Coregion(), Coregion().on("t") * Matern() + Constant()]
    )
    def test_anything_but_one_column_of_labels_is_refused(self, kernel):
        table, _, y, _ = stations()
        with pytest.raises(ValueError, match="not one column of labels"):
            fit(table, y, kernel=kernel)
