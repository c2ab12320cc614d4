"""`fit` finds the smoothness, a second scale, and a noise that varies."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from gplib import GP, fit, inducing, maximize_evidence
from gplib._numerics.search.departures import TwoScales
from gplib.automatic.posing import posed
from gplib.course import datasets
from gplib.evidence import log_evidence_and_gradient
from gplib.evidence.hyperpriors import Hierarchy
from gplib.evidence.surface import Fit
from gplib.inference import GaussianNoise
from gplib.kernels import RBF, Matern
from gplib.likelihoods import StudentT
from gplib.sklearn import GPRegressor
from tests.support import read_table, rmse, share_in_band

pytestmark = pytest.mark.filterwarnings("error")


def fan(n, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 20, n)
    return x, x**2 + (1 + x**2 / 4) * rng.standard_normal(n)


@pytest.fixture(scope="module")
def fanned():
    return fit(*fan(500))


def test_an_infinite_nu_is_the_rbf():
    X, y = np.random.default_rng(0).normal(size=(2, 9, 2))
    ours, rbf = GP(Matern([1, 2], 3, nu=np.inf), 0.1), GP(RBF([1, 2], 3), 0.1)
    first, second = (log_evidence_and_gradient(p, X, y[:, 0]) for p in (ours, rbf))
    assert first[0] == second[0]
    assert_allclose(np.hstack([*first[1].values()]), np.hstack([*second[1].values()]))


@pytest.mark.parametrize("nu", [0.5, 1.5, 2.5, np.inf])
def test_the_smoothness_is_found_unless_it_is_stated(nu):
    rng, x = np.random.default_rng(0), np.linspace(0, 15, 300)
    y = GP(Matern(nu=nu)).sample(x, rng=rng)[0] + 0.02 * rng.standard_normal(300)
    assert fit(x, y).prior.kernel.nu == nu
    assert fit(x, y, kernel=Matern()).prior.kernel.nu == nu
    assert fit(x, y, kernel=Matern(nu=2.5)).prior.kernel.nu == 2.5


def test_a_weak_daily_wave_is_found_on_a_yearly_one():
    hour = np.arange(2000.0)
    f = 10 * np.sin(2 * np.pi * hour / 8766) + 0.6 * np.sin(2 * np.pi * hour / 24)
    posterior = fit(hour, f + np.random.default_rng(0).standard_normal(2000))
    assert share_in_band(posterior.predict_f(hour), f) > 0.88
    assert list(posterior.components(hour[:2])) == ["matern", "short"]
    assert posterior.prior.kernel.lengthscale > 1000


def test_the_gradient_of_two_scales_agrees_with_differences():
    X = np.random.default_rng(0).normal(size=(30, 3))
    problem, _ = posed(X, np.sin(X).sum(axis=1), None, GaussianNoise())
    vars(problem.prior)["kernel"] = TwoScales((Matern(), Matern(name="short")))
    hyperprior = Hierarchy(problem, "departure")
    point = hyperprior.centre + np.linspace(-1, 1, 9)
    here = Fit(problem, hyperprior, point).at(point)
    rises = [here.at(point + h).log_evidence for h in 1e-6 * np.eye(9)]
    assert_allclose(
        here.gradient, (np.array(rises) - here.log_evidence) / 1e-6, 0, 1e-4
    )
    assert_allclose(
        hyperprior.model(hyperprior.point(here.model)).kernel(X), here.model.kernel(X)
    )


def test_exact_runs_of_a_simulator_are_emulated_as_well_as_by_a_free_rbf():
    low = np.array([0.05, 100, 63070, 990, 63.1, 700, 1120, 9855])
    high = np.array([0.15, 50000, 115600, 1110, 116, 820, 1680, 12045])
    X = np.random.default_rng(0).uniform(low, high, (1200, 8))
    radius, reach, upper, head, lower, foot, length, conductivity = X.T
    log = np.log(reach / radius)
    loss = 1 + 2 * length * upper / (log * radius**2 * conductivity) + upper / lower
    flow = 2 * np.pi * upper * (head - foot) / (log * loss)  # through a borehole
    ours = fit(X[:200], flow[:200]).predict_y(X[200:])
    rbf = maximize_evidence(GP(RBF(high - low)), X[:200], flow[:200], restarts=1)
    assert rmse(ours.mean, flow[200:]) < rmse(rbf.mean_at(X[200:]), flow[200:])
    assert share_in_band(ours, flow[200:]) >= 0.9


def test_plain_data_keep_the_plain_model():
    rng, kept = np.random.default_rng(0), 0
    for _ in range(20):
        X = rng.uniform(0, 3, (60, 3))
        prior = fit(X, np.sin(X[:, 0]) + 0.5 * rng.standard_normal(60)).prior
        kept += (prior.noise_shape, type(prior.kernel)) == (None, Matern)
    assert kept >= 18


def test_one_wild_value_is_not_a_noise_that_varies():
    x = np.linspace(0, 10, 150)
    y = np.sin(x) + 0.2 * np.random.default_rng(0).standard_normal(150)
    y[100] = 5
    assert fit(x, y).prior.noise_shape is None


def test_the_band_is_right_in_every_fifth(fanned):
    x, y = fan(20_000, seed=1)
    for fifth in range(5):
        rows = x // 4 == fifth
        assert 0.9 <= share_in_band(fanned.predict_y(x[rows]), y[rows]) <= 0.99


@pytest.mark.parametrize(
    "options",
    [{"kernel": RBF()}, {"likelihood": StudentT()}, {"inducing": 20}],
    ids=["kernel", "likelihood", "inducing"],
)
def test_the_noise_varies_under_any_kernel_likelihood_or_solver(options):
    quiet, loud = fit(*fan(250), **options).predict_y([2, 18]).std
    assert quiet < 6 and 55 < loud < 130


def test_the_prior_keeps_the_noise_and_one_typical_number(fanned):
    (x, y), prior = fan(500), pickle.loads(pickle.dumps(fanned.prior))
    noise, wanted = prior.noise_at(x), fanned.predict_y(x)
    assert np.exp(np.log(noise).mean()) == pytest.approx(prior.noise_variance, rel=0.02)
    assert_allclose(wanted.variance, fanned.predict_f(x).variance + noise)
    by_hand = GP(prior.kernel, noise, prior.mean).condition(x, y)
    for again in (prior.condition(x, y), by_hand, inducing.condition(prior, x, y, 50)):
        assert_allclose(again.mean_at(x), wanted.mean, atol=1e-3)
    assert_allclose(fanned.predict_y(x, 0).std, fanned.predict_f(x).std)
    assert "varying with" in repr(fanned)


def test_the_slope_by_a_varying_noise_agrees_with_differences(fanned):
    prior, (x, y) = fanned.prior, fan(40)
    louder = prior.with_hyperparameters(
        {"noise_variance": prior.noise_variance * 1.0001}
    )
    value, slopes = log_evidence_and_gradient(prior, x, y)
    rise = louder.condition(x, y).log_marginal_likelihood - value
    assert slopes["noise_variance"] == pytest.approx(rise / 1e-4, rel=1e-2)


def test_a_varying_noise_is_the_same_in_any_units_and_with_copied_rows():
    x, y = datasets.motorcycle()
    plain = fit(x, y).predict_y(x)
    other = fit(1e9 + 1e3 * np.tile(x, 2), np.tile(7 + 1e-4 * y, 2))
    assert_allclose(other.predict_y(1e9 + 1e3 * x).std, 1e-4 * plain.std, rtol=1e-3)
    assert plain.std.max() > 8 * plain.std.min()


def test_constant_noise_can_be_asked_for():
    x, y = fan(150)
    estimator = GPRegressor(constant_noise=True).fit(x[:, None], y)
    for posterior in (fit(x, y, constant_noise=True), estimator.posterior_):
        assert_allclose(posterior.prior.noise_at(x), posterior.prior.noise_variance)


def test_infants_are_in_the_band():
    age, level = read_table("gag-urine").to_numpy().T
    fold, held = np.arange(len(age)) % 5, []
    for k in range(5):
        posterior, new = fit(age[fold != k], level[fold != k]), (fold == k) & (age < 1)
        held.append(share_in_band(posterior.predict_y(age[new]), level[new]))
    assert np.mean(held) >= 0.88


def test_houses_that_look_dearest_are_in_the_band():
    houses = read_table("ames").sample(frac=1, random_state=0)
    price = houses.pop("Sale_Price").to_numpy()
    posterior, new = fit(houses[:700], price[:700]), houses[700:]
    dear = np.argsort(posterior.mean_at(new))[-len(new) // 10 :]
    assert share_in_band(posterior.predict_y(new.iloc[dear]), price[700:][dear]) >= 0.88


def test_stacked_series_each_have_their_own_noise():
    table = read_table("air-quality").reset_index().melt("index").dropna()
    posterior = fit(table[["index", "variable"]], table["value"])
    rows = pd.DataFrame({"index": 70, "variable": ["Ozone", "Temp", "Wind"]})
    ozone, temperature, new = posterior.prior.noise_at(rows)
    assert ozone > 25 * temperature and temperature < new < ozone
    assert "column 'variable'" in repr(posterior)


def test_each_of_many_labels_has_its_own_noise():
    rng, sds = np.random.default_rng(0), pd.Series([1, 8, 2, 16, 4, 1], list("abcdef"))
    label = rng.choice(sds.index, 360)
    posterior = fit(label, sds[label].to_numpy() * rng.standard_normal(360))
    assert_allclose(posterior.predict_y(sds.index.to_list()).std, sds, rtol=0.35)


@pytest.mark.parametrize("seed", range(3))
def test_two_smooth_scales_are_not_taken_for_one_rough_one(seed):
    x = np.linspace(0, 10, 200)
    f = 3 * np.sin(x / 2) + 0.2 * np.sin(12 * x)
    posterior = fit(x, f + 0.1 * np.random.default_rng(seed).standard_normal(200))
    assert posterior.prior.noise_variance == pytest.approx(0.01, rel=0.4)
