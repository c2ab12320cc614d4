"""`noise_variance=` and `fixed=`: what the user knows is kept."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from gplib import GP, find_kernel, fit
from gplib._numerics.search.problem import GAUSSIAN
from gplib.automatic import large
from gplib.automatic.posing import posed
from gplib.evidence.hyperpriors import Hierarchy
from gplib.evidence.surface import Fit
from gplib.kernels import RBF, Linear, Matern, Periodic
from gplib.likelihoods import Bernoulli, Gamma, Poisson, StudentT
from tests.support import rmse, share_in_band

pytestmark = pytest.mark.filterwarnings("error")
WAYS = {
    "fit": fit,
    "own kernel": lambda *data, **told: fit(*data, kernel=RBF(), **told),
    "inducing": lambda *data, **told: fit(*data, inducing=60, **told),
    "neighbours": lambda *data, **told: fit(*data, neighbours=True, **told),
    "find_kernel": find_kernel,
}
every_way = pytest.mark.parametrize("learn", WAYS.values(), ids=WAYS)


def measured(jitter, n=80, seed=0):
    rng = np.random.default_rng(seed)
    x, errors = rng.uniform(0, 8, n), np.exp(rng.uniform(-3, 0, n))
    return x, np.sin(x) + np.hypot(errors, jitter) * rng.standard_normal(n), errors**2


@every_way
def test_exact_values_are_passed_through(learn):
    x = np.linspace(0, 1, 9)
    y = (6 * x - 2) ** 2 * np.sin(12 * x - 4)
    f = learn(x, y, noise_variance=0).predict_y(x)
    assert_allclose(f.mean, y, atol=1e-3)
    assert f.std.max() < 5e-3 < np.abs(fit(x, y).mean_at(x) - y).max()


@pytest.mark.parametrize("f", [np.sign, np.abs, np.exp, np.ones_like, lambda x: 3 * x])
@pytest.mark.parametrize("n", [12, 150])
def test_so_are_those_of_an_awkward_function_with_a_repeated_run(f, n):
    x = np.random.default_rng(0).uniform(-2, 2, n)[[*range(n), 0]]
    posterior = fit(x, f(x), noise_variance=0)
    assert posterior.prior.noise_variance == 0
    assert_allclose(posterior.mean_at(x), f(x), atol=2e-3)


@pytest.mark.parametrize("learn", [fit, find_kernel])
def test_exact_values_that_disagree_are_refused(learn):
    with pytest.raises(ValueError, match="rows 1 and 3"):
        learn([0, 1, 2, 1], [0, 1, 2, 3], noise_variance=0)


@every_way
def test_honest_error_bars_get_no_jitter_and_understated_ones_do(learn):
    x, y, variances = measured(0.0)
    posterior = learn(x, y, noise_variance=variances)
    assert_allclose(posterior.prior.noise_variance, variances)
    assert rmse(posterior.mean_at(x), np.sin(x)) < 0.6 * rmse(
        fit(x, y).mean_at(x), np.sin(x)
    )
    x, y, variances = measured(0.3)
    posterior = learn(x, y, noise_variance=variances)
    jitter = posterior.prior.jitter_variance
    assert jitter**0.5 == pytest.approx(0.3, rel=0.3)
    assert_allclose(posterior.prior.noise_variance, variances + jitter)
    x, y, variances = measured(0.3, 2000, seed=1)
    assert 0.91 < share_in_band(posterior.predict_y(x, variances), y) < 0.985
    with pytest.raises(ValueError, match="Pass it as noise_variance"):
        posterior.predict_y(x)


def test_one_error_bar_serves_new_rows_and_can_be_held_to():
    x, y, _ = measured(0.0)
    assert fit(x, y, noise_variance=0.25).prior.noise_variance == 0.25
    assert fit(x, y, noise_variance=0.01).predict_y([1.0]).std[0] > 0.3
    held = fit(x, y, noise_variance=0.01, fixed=["noise_variance"])
    assert held.prior.noise_variance == 0.01


@pytest.mark.parametrize("learn", [fit, find_kernel])
def test_copied_rows_count_once_and_a_wild_row_is_set_aside(learn):
    x, y, variances = measured(0.0)
    y[7] = 30
    options = {"likelihood": StudentT()} if learn is fit else {}
    once, twice = (
        learn(
            np.tile(x, k),
            np.tile(y, k),
            noise_variance=np.tile(variances, k),
            **options,
        )
        for k in (1, 2)
    )
    assert_allclose(twice.predict_f(x).std, once.predict_f(x).std, rtol=1e-6)
    assert rmse(twice.mean_at(x), np.sin(x)) < 0.1


@pytest.mark.parametrize("solver", ["dense", "inducing", "neighbours"])
@pytest.mark.parametrize(
    ("likelihood", "noise"),
    [(GAUSSIAN, "bars"), (StudentT(4), "bars"), (Gamma(), 0.3), (Gamma(), None)],
    ids=repr,
)
def test_the_gradient_by_finite_differences(solver, likelihood, noise):
    x, y, variances = measured(0.2, 150)
    noise = variances if noise == "bars" else noise
    problem, _ = posed(x, np.exp(y / 2), None, likelihood, None, noise)
    if solver == "inducing":
        problem = large.on_points(problem, np.linspace(0, 8, 7)[:, None])
    elif solver == "neighbours" and likelihood is GAUSSIAN:  # or else it is not exact
        problem = large.on_neighbours(problem, Matern(), 8)
    point = np.array([0.2, -2.0, -0.3, 0.1])
    at = Fit(problem, Hierarchy(problem), point).at
    changes = [
        at(point + h).log_evidence - at(point - h).log_evidence
        for h in 1e-3 * np.eye(4)
    ]
    assert_allclose(at(point).gradient, np.divide(changes, 2e-3), atol=0.03, rtol=2e-3)


def test_error_bars_go_with_their_rows_through_a_pilot(monkeypatch):
    monkeypatch.setattr("gplib._numerics.search.problem.PILOT_ROWS", 100)
    monkeypatch.setattr(large, "EXACT_ROWS", 150)
    x, y, variances = measured(0.3, 600)
    posterior = fit(x, y, noise_variance=variances)
    assert "approximated" in repr(posterior)
    assert posterior.prior.jitter_variance**0.5 == pytest.approx(0.3, rel=0.15)


@pytest.mark.parametrize("likelihood", [None, StudentT(), Poisson()], ids=repr)
def test_what_is_fixed_keeps_its_value_in_the_datas_units(likelihood):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"t": np.arange(50.0), "u": rng.normal(0, 90, 50), "v": rng.random(50)}
    )
    y = rng.poisson(np.exp(2 + np.sin(table.t * 2 * np.pi / 7) + table.v))
    kernel = (
        Periodic(period=7.05).on("t") + RBF(300.0).on("u", "v") + Linear(2.0).on("v")
    )
    held = {"periodic.period": 7.05, "rbf.lengthscale": 300, "linear.variance": 2}
    prior = fit(
        table, y, kernel=kernel, likelihood=likelihood, fixed=held, mean=1
    ).prior
    assert {name: prior.hyperparameters[name] for name in held} == held
    assert prior.mean == 1 and prior.hyperparameters["periodic.variance"] != 1
    plain = replace(kernel, parts=kernel.parts[1:]).with_hyperparameters(
        {"rbf.variance": prior.hyperparameters["rbf.variance"]}
    )
    assert_allclose(
        sum(prior.kernel.summands[1:])(table), GP(plain).joint(table).covariance
    )


@pytest.mark.parametrize(
    ("told", "words"),
    [
        ({"noise_variance": [1, 2]}, "2 values for 4 rows"),
        ({"noise_variance": -1}, "0 or more"),
        ({"noise_variance": [1, np.nan, 1, 1]}, "NaN in row 1"),
        ({"noise_variance": 1, "likelihood": Bernoulli()}, "no other noise"),
        ({"noise_variance": 0, "likelihood": StudentT()}, "above 0"),
        ({"noise_variance": np.ones(4), "likelihood": Poisson()}, "single number"),
        ({"fixed": ["noise_variance"]}, "Give its value"),
        ({"fixed": ["period"]}, "matern.lengthscale"),
    ],
)
def test_bad_input(told, words):
    with pytest.raises(ValueError, match=words):
        fit([0, 1, 2, 3], [0, 1, 1, 0], **told)


@pytest.mark.parametrize(
    "told", [{"likelihood": Bernoulli()}, {"noise_variance": 0.3}], ids=str
)
def test_with_everything_fixed_it_only_conditions(told):
    x = np.linspace(0, 6, 12)
    fixed = ["rbf.lengthscale", "rbf.variance", *({"noise_variance"} & told.keys())]
    prior = fit(x, x > 3, kernel=RBF(), mean=0, fixed=fixed, **told).prior
    assert [*prior.hyperparameters.values()] == [1, 1, told.get("noise_variance", 0), 0]


def test_a_wild_rows_noise_is_not_shown_as_its_error_bar():
    x, y, _ = measured(0.0)
    y, variances = np.sin(x) + 30 * (np.arange(80) == 7), np.linspace(0.1, 0.4, 80) ** 2
    found = find_kernel(x, y, noise_variance=variances)
    assert found.outliers == [7]
    assert all("0.1 to 0.4 as given" in repr(each) for each in (found, found.summary()))
