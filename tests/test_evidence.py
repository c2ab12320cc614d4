from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gplib import GP, _progress, maximize_evidence
from gplib.evidence import ConvergenceWarning, LogNormal, log_evidence_and_gradient
from gplib.kernels import RBF, Linear, Matern, Periodic, RationalQuadratic
from tests.support import Cauchy, all_kernels, peak_bytes, read_table

pytestmark = pytest.mark.filterwarnings("error")

x = np.linspace(0, 1, 15)
s = np.sin(6 * x)
noisy = s + 0.1 * np.random.default_rng(0).standard_normal(15)


def table(n, d):
    rng = np.random.default_rng(0)
    return rng.uniform(0, 2, (n, d)), rng.normal(size=n)


@pytest.mark.parametrize(
    ("kernel", "d"), [(k, d) for d in (1, 3) for k in all_kernels(d)], ids=str
)
def test_gradient_matches_finite_differences(kernel, d):
    (X, y), prior = table(70, d), GP(kernel, 0.4, mean=-0.3)  # more than one strip
    value, gradient = log_evidence_and_gradient(prior, X, y)
    assert value == prior.condition(X, y).log_marginal_likelihood
    assert list(gradient) == list(prior.hyperparameters)
    for name, theta in prior.hyperparameters.items():
        slopes = []
        for step in 1e-5 * np.eye(np.size(theta)).reshape(-1, *np.shape(theta)):
            moved = (
                theta + h if name == "mean" else theta * np.exp(h)
                for h in (step, -step)
            )
            up, down = (
                prior.with_hyperparameters({name: v}).condition(X, y) for v in moved
            )
            slopes.append(
                (up.log_marginal_likelihood - down.log_marginal_likelihood) / 2e-5
            )
        assert_allclose(np.ravel(gradient[name]), slopes, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("lengthscale", [3.0, np.linspace(2, 5, 20)], ids=np.size)
def test_the_gradient_on_many_columns_matches_that_by_differences(lengthscale):
    class Plain(Matern):
        def covariance(self, X, X2):
            return super().covariance(X, X2)

    fast, slow = (
        log_evidence_and_gradient(GP(kind(lengthscale), 0.4), *table(70, 20))[1]
        for kind in (Matern, Plain)
    )
    assert_allclose(np.hstack([*fast.values()]), np.hstack([*slow.values()]), atol=1e-6)


def test_timestamps_change_no_gradient():
    X, y = table(100, 2)
    X, prior = np.round(1024 * X) / 1024, GP(RBF([0.5, 1]) * Periodic() + Matern(), 0.3)
    near, far = (
        log_evidence_and_gradient(prior, X + shift, y)[1] for shift in (0, 1.7e9)
    )
    assert_allclose(
        np.hstack([*far.values()]), np.hstack([*near.values()]), rtol=0, atol=1e-10
    )


@pytest.mark.parametrize("kind", [RBF, Matern, RationalQuadratic, Periodic])
def test_the_gradient_takes_few_matrices_however_many_inputs(kind):
    for d in (2, 20):
        (X, y), prior = table(500, d), GP(kind(np.ones(d)), 0.1)
        peak = peak_bytes(lambda: log_evidence_and_gradient(prior, X, y))  # noqa: B023
        assert peak < 2.5 * 8 * 500**2


def test_inputs_in_huge_units_do_not_give_a_flat_line():
    posterior = maximize_evidence(GP(RBF(), noise_variance=1), 1e7 * x, s)
    assert posterior.predict_f([2.5e6]).mean[0] == pytest.approx(0.997, abs=1e-3)


def test_the_noise_and_the_mean_are_learned():
    low, high = (maximize_evidence(GP(RBF()), x, noisy + shift) for shift in (0, 300))
    assert 0.03**2 < low.prior.noise_variance < 0.2**2
    assert high.prior.mean - low.prior.mean == pytest.approx(300, abs=0.01)
    assert_allclose(high.predict_f(x).mean - 300, low.predict_f(x).mean, atol=1e-3)
    assert_allclose(high.predict_f(x).std, low.predict_f(x).std, rtol=0.01)


def test_the_fit_goes_on_past_a_step_that_cannot_be_factorised():
    refused = []

    class Brittle(RBF):
        def covariance(self, X, X2):
            if 0.36 < self.lengthscale < 50:
                refused.append(self.lengthscale)
                return -super().covariance(X, X2)
            return super().covariance(X, X2)

    got, expected = (
        maximize_evidence(GP(k(0.2), 0.01), x, noisy, restarts=0)
        for k in (Brittle, RBF)
    )
    assert refused
    assert got.log_marginal_likelihood == pytest.approx(
        expected.log_marginal_likelihood, abs=1e-3
    )


@pytest.mark.parametrize("seed", range(20))
def test_three_cycles_are_not_mistaken_for_noise(seed):
    rng = np.random.default_rng(seed)
    t = rng.uniform(0, 1, 30)
    y = np.sin(6 * np.pi * t) + 0.1 * rng.standard_normal(30)
    assert maximize_evidence(GP(RBF(), 1.0), t, y).prior.noise_variance < 0.2**2


@pytest.mark.slow
def test_the_mauna_loa_model_reaches_the_known_evidence():
    months = read_table("co2-monthly")
    kernel = (
        50**2 * RBF(50)
        + 2**2 * RBF(100) * Periodic(1, period=1)
        + 0.5**2 * RationalQuadratic(1, alpha=1)
        + 0.1**2 * RBF(0.1)
    )
    t, y = months.year + months.month / 12, months.co2 - months.co2.mean()
    posterior = maximize_evidence(GP(kernel, 0.01), t, y, fixed=["periodic.period"])
    assert len(y) == 521
    assert posterior.log_marginal_likelihood >= -115.06
    assert posterior.prior.hyperparameters["periodic.period"] == 1


def test_fixed_values_known_noise_and_a_mean_function_stay():
    prior = GP(RBF(0.4), np.linspace(0.01, 0.02, 15), mean=lambda X: 0.1 * X)
    learned = maximize_evidence(prior, x, noisy, fixed="rbf.lengthscale").prior
    assert (learned.kernel.lengthscale, learned.mean) == (0.4, prior.mean)
    assert_array_equal(learned.noise_variance, prior.noise_variance)
    assert abs(log_evidence_and_gradient(learned, x, noisy)[1]["rbf.variance"]) < 0.01
    assert (
        maximize_evidence(prior, x, noisy, fixed=prior.hyperparameters).prior is prior
    )


def test_map_balances_the_evidence_against_the_hyperprior():
    hyperprior = {"rbf.lengthscale": LogNormal(1.0, 0.5)}
    learned = maximize_evidence(GP(RBF()), x, noisy, hyperprior=hyperprior).prior
    slope = log_evidence_and_gradient(learned, x, noisy)[1]["rbf.lengthscale"]
    assert slope == pytest.approx(np.log(learned.kernel.lengthscale) / 0.5**2, abs=0.05)


def test_one_climb_can_end_at_a_local_optimum():
    y, start = np.sin(6 * np.pi * x) + noisy - s, GP(RBF(5.0), 1.0)
    one, several = (maximize_evidence(start, x, y, restarts=r) for r in (0, 3))
    assert several.log_marginal_likelihood > one.log_marginal_likelihood + 3


def test_a_kernel_of_ones_own_is_fitted_like_its_twin():
    own = maximize_evidence(GP(Cauchy(0.3)), x, noisy)
    twin = maximize_evidence(
        GP(RationalQuadratic()), x, noisy, fixed=["rational_quadratic.alpha"]
    )
    assert own.log_marginal_likelihood == pytest.approx(
        twin.log_marginal_likelihood, abs=1e-3
    )


@pytest.mark.parametrize(
    "kernel", [4 * RBF(), Linear() + Matern(), RBF() + RBF()], ids=str
)
def test_sums_and_products_fit_in_any_units(kernel):
    plain, scaled = (
        maximize_evidence(GP(kernel), a * x, b * noisy)
        for a, b in ((1, 1), (1e7, 1e-6))
    )
    assert_allclose(
        scaled.predict_f(1e7 * x).mean / 1e-6, plain.predict_f(x).mean, atol=0.02
    )


def test_it_is_repeatable():
    first, second = (maximize_evidence(GP(Matern()), x, noisy) for _ in range(2))
    assert first.prior.hyperparameters == second.prior.hyperparameters


def test_it_says_when_it_did_not_converge():
    with pytest.warns(ConvergenceWarning, match="max_evaluations=2"):
        maximize_evidence(GP(RBF()), x, noisy, max_evaluations=2)


def test_only_a_long_fit_shows_progress(monkeypatch, capsys):
    maximize_evidence(GP(RBF()), x, noisy, restarts=0)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(_progress, "DELAY", 0)
    monkeypatch.setattr(_progress, "tqdm", partial(_progress.tqdm, disable=False))
    maximize_evidence(GP(RBF()), x, noisy, restarts=0)
    assert "Maximising the evidence" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fixed": ["rbf.length"]}, r"'rbf\.length'.*'rbf\.lengthscale'"),
        ({"hyperprior": {"mean": LogNormal(1, 1)}}, "positive hyperparameter"),
        ({"hyperprior": {"rbf.lengthscale": LogNormal([1, 2], 1)}}, "2 medians"),
        ({"restarts": -1}, "restarts is -1"),
        ({"fixed": ["noise_variance"]}, "repeats the input"),
    ],
)
def test_bad_input_gets_a_clear_error(options, message):
    with pytest.raises(ValueError, match=message):
        maximize_evidence(GP(RBF()), [0, 0, 1], [1, 2, 3], **options)
