"""`fit` with a likelihood, on awkward data."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax

from gplib import GP, Prediction, fit, reweighting
from gplib._numerics.search.climb import begin
from gplib.approximate import condition
from gplib.automatic.posing import posed
from gplib.automatic.propagation import propagated
from gplib.evidence.hyperpriors import Hierarchy
from gplib.inference import GaussianNoise
from gplib.kernels import RBF, Linear, Periodic
from gplib.likelihoods import Bernoulli, Poisson, StudentT
from gplib.solvers import Dense
from tests.support import Cauchy, conditioned_as_in_fit, rmse, share_in_band

x = np.linspace(0, 10, 100)
KERNELS = pytest.mark.parametrize("kernel", [None, Cauchy()], ids=["default", "own"])
EACH = pytest.mark.parametrize(
    "likelihood", [Bernoulli(), Poisson(), StudentT()], ids=repr
)


def draw(likelihood, f, seed=0):
    rng = np.random.default_rng(seed)
    if isinstance(likelihood, Bernoulli):
        return rng.random(len(f)) < expit(3 * f)
    if isinstance(likelihood, Poisson):
        return rng.poisson(np.exp(1 + f))
    return f + 0.1 * rng.standard_normal(len(f))


def probability(X, y, X_new, kernel=None):
    return fit(X, y, kernel=kernel, likelihood=Bernoulli()).predict_y(X_new).mean


@KERNELS
def test_separable_classes_are_sure_on_each_side_and_even_between(kernel):
    p = probability(x, x > 5, x, kernel)
    assert (p[x < 4.5] > 0).all() and (p[x < 4.5] < 0.15).all()
    assert_allclose(p + p[::-1], 1, atol=0.01)


# Cauchy's width declares no role, so no hyperprior stops it from isolating the case.
@pytest.mark.parametrize(
    ("kernel", "least", "most"),
    [(None, 3e-3, 0.5), (RBF(), 3e-3, 0.5), (Cauchy(), 1e-3, 0.9)],
)
@pytest.mark.parametrize("row", [40, 99])
def test_one_rare_case_leaves_the_others_rare(row, kernel, least, most):
    p = probability(x, np.arange(100) == row, x, kernel)
    assert least < np.median(p) < 0.03
    assert np.median(p) < p[row] < most


def test_a_small_table_of_coin_tosses_gives_no_confidence():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((240, 20))
    assert np.abs(probability(X[:40], rng.random(40) < 0.5, X[40:]) - 0.5).max() < 0.25


def test_two_inputs_that_matter_only_together_are_found_among_ten():
    X = np.random.default_rng(1).standard_normal((200, 10))
    posterior = fit(X, draw(Bernoulli(), 2 * X[:, 0] * X[:, 1]), likelihood=Bernoulli())
    lengthscale = posterior.prior.kernel.lengthscale
    assert 3 * lengthscale[:2].max() < lengthscale[2:].min()


def test_repeated_rows_are_replicates():
    doses, share = np.repeat([0.0, 1, 2], 50), np.array([0.1, 0.5, 0.9])
    y = np.tile(np.arange(50), 3) < 50 * np.repeat(share, 50)
    assert_allclose(probability(doses, y, [0, 1, 2]), share, atol=0.04)


TEXT = ["no", "no", "yes", "no", "yes", "yes"]
FLAGS = np.array(TEXT) == "yes"


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (TEXT, ("no", "yes")),
        (np.array(TEXT)[:, None], ("no", "yes")),
        (pd.Series(TEXT), ("no", "yes")),
        (pd.DataFrame({"y": TEXT}), ("no", "yes")),
        (pd.Series(pd.Categorical(TEXT, ["yes", "unused", "no"])), ("no", "yes")),
        (pl.Series(TEXT), ("no", "yes")),
        (pl.Series(TEXT, dtype=pl.Categorical), ("no", "yes")),
        (pl.DataFrame({"y": TEXT}), ("no", "yes")),
        (pl.Series(FLAGS), (False, True)),
        (pd.Series(FLAGS, dtype="boolean"), (False, True)),
        (1.0 * FLAGS, (0.0, 1.0)),
        (2 * FLAGS - 1, (-1, 1)),
        (pd.Series(1 + FLAGS, dtype="Int64"), (1, 2)),
    ],
)
def test_any_two_labels_will_do_and_the_printout_names_them(y, classes):
    posterior = condition(GP(RBF()), np.arange(6), y, Bernoulli())
    assert posterior.classes == classes
    assert_array_equal(posterior.y, FLAGS)
    assert f"probability of {classes[1]!r} and not {classes[0]!r}" in repr(posterior)


@pytest.mark.parametrize(("label", "sign"), [(True, 1), (1, 1), (0, -1), (-1, -1)])
def test_a_lone_class_can_be_conditioned_on_if_it_implies_the_other(label, sign):
    assert sign * condition(GP(RBF()), [0], [label], Bernoulli()).mean_at([0]) > 0.3


@pytest.mark.parametrize(
    ("likelihood", "y", "message"),
    [
        (Bernoulli(), ["a", "Yes", "b", "a", "b"], "third class, 'Yes', in row 1"),
        (Bernoulli(), [0, 1, 0.5, 0, 1], "third class, 0.5, in row 2"),
        (Bernoulli(), [True] * 5, "only one class, True"),
        (Bernoulli(), [0] * 5, "only one class, 0"),
        (Bernoulli(), ["a"] * 5, "only one class, 'a'"),
        (Bernoulli(), ["a", "a", 1, 1, 1], "labels of two kinds"),
        (Bernoulli(), [1, 1, 1, np.nan, 1], "missing value in row 3"),
        (Bernoulli(), ["a", "a", "a", " ", "a"], "missing value in row 3"),
        (Bernoulli(), pl.Series(["a", "b", "a", None, "a"]), "missing value in row 3"),
        (Bernoulli(), pd.Categorical([*"aba", None, "a"]), "missing value in row 3"),
        (
            Bernoulli(),
            pd.array([1, 0, 1, None, 1], "boolean"),
            "missing value in row 3",
        ),
        (Bernoulli(), np.ma.masked_equal([1, 0, 1, 9, 1], 9), "missing value in row 3"),
        (Bernoulli(), np.eye(5, 2), r"shape \(5, 2\)"),
        (Bernoulli(), [0, 1, 0], "X has 5 rows but y has 3"),
        (Poisson(), [0, 1, -1, 2, 3], "-1.0 in row 2, which is not a count"),
        (Poisson(), [0, 1, 2, 2, 3.5], "3.5 in row 4, which is not a count"),
        (Poisson(), [0, np.nan, 2, 2, 3], "NaN in row 1"),
        (StudentT(), [0, np.inf, 2, 2, 3], "infinite value in row 1"),
    ],
)
def test_bad_targets_are_refused_by_row(likelihood, y, message):
    with pytest.raises(ValueError, match=message):
        fit(np.arange(5), y, likelihood=likelihood)


def test_bad_arguments_are_refused():
    for wrong in (Bernoulli, StudentT, "bernoulli"):
        with pytest.raises(TypeError, match="with its parentheses"):
            fit(x, x > 5, likelihood=wrong)
    with pytest.raises(TypeError, match=r"Give a GP"):
        condition(RBF(), x, x > 5, Bernoulli())
    with pytest.raises(ValueError, match="nu is 0"):
        StudentT(0)
    with pytest.raises(ValueError, match="limit is 20,000"):
        condition(GP(RBF()), np.arange(20_001), np.arange(20_001) % 2, Bernoulli())
    table = pd.DataFrame({"x": x, "y": np.where(x > 5, "a", "b")})
    with pytest.raises(ValueError, match="different orders"):
        fit(table[["x"]], table.y[::-1], likelihood=Bernoulli())


@KERNELS
def test_counts_that_are_all_zero_predict_next_to_none(kernel):
    y = fit(x, 0 * x, kernel=kernel, likelihood=Poisson()).predict_y(x)
    assert (y.mean > 1e-4).all() and (y.mean < 0.03).all()
    assert_array_equal(y.interval(), 0)


@KERNELS
def test_a_long_run_of_zeros_beside_large_counts_predicts_few(kernel):
    counts = np.random.default_rng(0).poisson(100 * (x > 5))
    mean = fit(x, counts, kernel=kernel, likelihood=Poisson()).predict_y(x).mean
    assert mean[x < 4.5].max() < 1
    assert_allclose(mean[x > 5.5], 100, rtol=0.3)


@pytest.mark.parametrize(
    ("level", "dispersion"), [(20, 1e-12), (3e6, 1e-12), (3e6, 0.01), (20, 1.0)]
)
def test_counts_get_the_right_mean_and_an_honest_interval(level, dispersion):
    rng, X = np.random.default_rng(0), np.linspace(0, 10, 200)
    rate = level * np.exp(np.sin(X))
    counts = rng.poisson(rate * rng.gamma(1 / dispersion, dispersion, (20, 200)))
    y = fit(X, counts[0], likelihood=Poisson()).predict_y(X)
    assert 0.92 < share_in_band(y, counts[1:]) < 0.99
    assert y.mean.sum() == pytest.approx(counts[0].sum(), rel=0.05)
    assert rmse(y.mean / rate, 1) < 0.7 * rmse(counts[0] / rate, 1)


@pytest.mark.parametrize(
    ("rows", "value", "allowed"),
    [
        ([], 0, 1.1),
        ([50], 20, 1.5),
        ([50], 1e6, 1.5),
        ([99], 20, 1.5),
        (slice(40, 44), 5, 1.5),
        (slice(2, None, 5), -999, 2.0),
    ],
)
def test_outliers_cost_student_t_little(rows, value, allowed):
    y = draw(StudentT(), np.sin(x))
    clean = rmse(fit(x, y).mean_at(x), np.sin(x))
    y[rows] = value
    posterior = fit(x, y, likelihood=StudentT())
    assert rmse(posterior.mean_at(x), np.sin(x)) < allowed * clean
    assert (posterior.likelihood.nu > 20) == (rows == [])


def test_a_true_peak_is_not_taken_for_outliers():
    f = 10 * np.exp(-5 * (x - 5) ** 2)
    assert rmse(fit(x, draw(StudentT(), f), likelihood=StudentT()).mean_at(x), f) < 0.1


@pytest.mark.parametrize("f", [np.sin(x), 0 * x + 3], ids=["wave", "constant"])
def test_student_t_follows_data_with_no_noise(f):
    assert_allclose(fit(x, f, likelihood=StudentT(4)).mean_at(x), f, atol=1e-3)


@EACH
@pytest.mark.parametrize("kernel", [None, RBF([1, 1])], ids=["default", "given"])
def test_the_fit_is_the_same_in_any_units(likelihood, kernel):
    X = np.random.default_rng(2).uniform(0, 4, (60, 2))
    y, moved = draw(likelihood, np.sin(2 * X[:, 0])), X * [1e7, 1e-4] + [1.7e9, 0]
    scale, shift = (1e-5, 3) if isinstance(likelihood, StudentT) else (1, 0)
    first = fit(X, y, kernel=kernel, likelihood=likelihood).predict_f(X)
    second = fit(moved, scale * y + shift, kernel=kernel, likelihood=likelihood)
    assert_allclose((second.mean_at(moved) - shift) / scale, first.mean, atol=1e-3)
    assert_allclose(second.predict_f(moved).std / scale, first.std, rtol=1e-3)


def labelled_table(n=90):
    rng = np.random.default_rng(3)
    days, site = rng.integers(0, 100, n), rng.choice(["east", "north", "west"], n)
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")
    table = pd.DataFrame({"day": dates, "site": site, "same": 7.0})
    return table, days / 50 - 1 + 1.5 * (site == "west") - 0.5


@EACH
@pytest.mark.parametrize("kernel", [None, Linear().on("day") + RBF().on("site")])
def test_a_table_may_have_dates_and_labels(likelihood, kernel):
    table, f = labelled_table()
    posterior = fit(table, draw(likelihood, f), kernel=kernel, likelihood=likelihood)
    known = pickle.loads(pickle.dumps(posterior)).predict_f(table[table.columns[::-1]])
    assert np.corrcoef(known.mean, f)[0, 1] > 0.9
    assert posterior.predict_f(table.assign(site="south")).std.mean() > known.std.mean()


@pytest.mark.parametrize("departure", ["", "departure"])
@pytest.mark.parametrize(
    "likelihood",
    [GaussianNoise(), Bernoulli(), Poisson(), StudentT()],
    ids=lambda each: type(each).__name__,
)
def test_the_default_surface_has_the_gradient_of_its_height(
    likelihood, departure, monkeypatch
):
    monkeypatch.setattr(reweighting, "NEGLIGIBLE", 1e-14)
    table, f = labelled_table(30)
    problem, _ = posed(table, draw(likelihood, f), None, likelihood)
    hyperprior = Hierarchy(problem, departure)
    point = hyperprior.centre + np.linspace(-1, 0.5, len(hyperprior.centre))
    here = begin(problem, hyperprior, hyperprior.model(point)).at(point)
    steps = 1e-4 * np.eye(len(point))
    rises = [here.at(point + h).height - here.at(point - h).height for h in steps]
    gradient = here.gradient + hyperprior.log_density(point)[1]
    assert_allclose(gradient, np.divide(rises, 2e-4), rtol=1e-5, atol=1e-5)


@EACH
def test_a_fit_is_its_own_prior_conditioned(likelihood):
    y = draw(likelihood, np.sin(2 * np.pi * x / 2.5))
    posterior = fit(x, y, kernel=Periodic(period=2.45), likelihood=likelihood)
    again = conditioned_as_in_fit(posterior, x, y)
    assert posterior.prior.kernel.period == pytest.approx(2.5, rel=0.03)
    assert_allclose(again.mean_at(x), posterior.mean_at(x), atol=1e-3)


@pytest.mark.parametrize("kernel", [None, RBF()], ids=["default", "given"])
def test_a_large_table_with_a_rare_class_is_learned_through_a_pilot(kernel):
    X = np.linspace(0, 10, 750)
    p = probability(X, np.abs(X - 7) < 0.04, [2, 7, 9], kernel)
    assert p[1] > 0.3 and p[[0, 2]].max() < 0.02


def test_separable_classes_stay_sure_far_from_the_boundary():
    X = np.linspace(-3, 3, 400)
    assert probability(X, X > 0, np.linspace(-3, -1, 9)).max() <= 0.03


@pytest.mark.parametrize(
    ("likelihood", "y"), [(Bernoulli(), [1.0, 1]), (Poisson(), [0.0, 0])], ids=repr
)
def test_propagation_gives_the_true_moments_where_laplace_does_not(likelihood, y):
    prior, X = GP(RBF(1.0, 25.0)), np.array([[0.0], [1]])
    grid = np.stack(np.meshgrid(*2 * [np.linspace(-30, 30, 601)]), -1).reshape(-1, 2)
    logs = prior.joint(X).log_density(grid) + likelihood.log_density(
        np.array(y), grid
    ).sum(1)
    mean = softmax(logs) @ grid[:, 0]
    sd = np.sqrt(softmax(logs) @ (grid[:, 0] - mean) ** 2)
    found = likelihood.approximate(Dense(prior, X), np.array(y), None)
    assert abs(found.solver.fitted()[0] - mean) > 0.4 * sd
    f = propagated(found, False).solver.solution.predict(prior.kernel, X)
    assert_allclose([f.mean[0], f.std[0]], [mean, sd], rtol=0.05)


@pytest.mark.parametrize("kernel", [None, RBF()], ids=["default", "given"])
def test_a_forecast_after_many_zeros_has_a_sane_mean(kernel):
    day = np.arange(60.0)
    y = np.random.default_rng(0).poisson(200 * np.exp(-(((day - 25) / 6) ** 2)))
    ahead = fit(day, y, kernel=kernel, likelihood=Poisson()).predict_y(day + 60)
    assert (ahead.mean <= ahead.interval()[1] + y.max()).all()


def test_a_new_weekday_has_sales_of_the_usual_order():
    days = pd.date_range("2024-01-01", periods=140)
    table = pd.DataFrame({"date": days, "weekday": days.day_name()})
    y = np.random.default_rng(0).poisson(np.resize([100] * 4 + [120, 150, 0], 140))
    posterior = fit(table, y, likelihood=Poisson())
    assert 30 < posterior.predict_y(table[-1:].assign(weekday="Holiday")).mean < 300


def test_the_moments_of_a_capped_rate_agree_with_a_sum():
    f, z = Prediction(np.array([1.0]), np.array([9.0])), np.linspace(-9, 9, 20001)
    count = Poisson().suited_to(np.array([7.0])).predict(f, np.array([0.5]))
    rate, weights = np.minimum(np.exp(1 + 3 * z), 70), softmax(-(z**2) / 2)
    mean = weights @ rate
    variance = mean + 1.5 * weights @ rate**2 - mean**2
    assert_allclose([count.mean[0], count.variance[0]], [mean, variance], rtol=1e-5)


@pytest.mark.parametrize("kind", ["zeros", "rounded"])
def test_ties_do_not_shrink_students_band_to_nothing(kind):
    rng = np.random.default_rng(0)
    X, noise = rng.uniform(0, 10, 1150), rng.standard_normal(1150)
    y = {
        "zeros": (rng.random(1150) < 0.25) * rng.exponential(size=1150),
        "rounded": np.round(np.sin(X) + 0.2 * noise),
    }[kind]
    new = fit(X[:150], y[:150], likelihood=StudentT()).predict_y(X[150:])
    assert share_in_band(new, y[150:]) >= 0.89
    assert np.mean(np.diff(new.interval(), axis=0)) < 5 * y.std()


def test_a_row_where_the_prior_is_certain_does_no_harm():
    y = draw(Poisson(), x * np.sin(x) / 5)
    posterior = fit(x, y, kernel=Linear() * RBF(), likelihood=Poisson())
    assert rmse(posterior.mean_at(x), 1 + x * np.sin(x) / 5) < 0.3
