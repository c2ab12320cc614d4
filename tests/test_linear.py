from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal
from sklearn.linear_model import Ridge

from gplib import features
from gplib.linear import BayesianLinearModel, least_squares, ridge
from tests.support import peak_bytes


def exact_least_squares(X, y):
    """The normal equations, solved in rational arithmetic with no rounding at all."""
    table = np.vectorize(Fraction, otypes=[object])(np.column_stack([X, y]))
    return eliminate(table[:, :-1].T @ table).astype(float)


def eliminate(rows):
    for j in range(len(rows)):
        rows[j] /= rows[j, j]
        for i in set(range(len(rows))) - {j}:
            rows[i] -= rows[i, j] * rows[j]
    return rows[:, -1]


def test_a_degree_ten_polynomial_keeps_five_digits():
    x = np.linspace(100, 200, 60)
    X, y = features.polynomial(x, 10), np.sin(x / 10)
    exact = exact_least_squares(X, y)
    assert_allclose(least_squares(X, y), exact, rtol=1e-5)
    assert not np.allclose(np.linalg.lstsq(X, y)[0], exact, rtol=0.1, atol=0)


def test_columns_of_very_different_sizes():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 3)) * [1e-12, 1, 1e12], rng.normal(size=30)
    assert_allclose(least_squares(X, y), exact_least_squares(X, y), rtol=1e-12)


def test_powers_of_years_are_refused_until_they_are_centred():
    year = np.linspace(1958, 2020, 200)
    y = np.sin(year / 10)
    with pytest.raises(ValueError, match="centring"):
        least_squares(features.polynomial(year, 10), y)
    X = features.polynomial(year - 1989, 10)
    assert_allclose(X @ least_squares(X, y), y, atol=1e-4)


@pytest.mark.parametrize("n", [20, 20_000])
def test_identical_columns_stop_least_squares_alone(n):
    x = np.random.default_rng(0).normal(size=n)
    X, y = np.column_stack([np.ones(n), x, x]), 2 * x
    with pytest.raises(ValueError, match=r"dependent.*column 2"):
        least_squares(X, y)
    assert_allclose(ridge(X, y, 1e-6), [0, 1, 1], atol=1e-5)
    assert_allclose(
        BayesianLinearModel(1, 1e-6).condition(X, y).weights.mean, [0, 1, 1], atol=1e-5
    )


def test_too_few_rows_and_a_zero_column_are_dependent():
    with pytest.raises(ValueError, match=r"2 row\(s\) but 3 columns"):
        least_squares(np.eye(2, 3), [1, 2])
    with pytest.raises(ValueError, match="column 1"):
        least_squares([[1, 0], [2, 0], [3, 0]], [1, 2, 3])


@pytest.mark.parametrize("shape", [(9000, 4), (3, 8), (100, 3000), (10, 30_000)])
def test_ridge_agrees_with_scikit_learn(shape):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=shape), rng.normal(size=shape[0])
    assert_allclose(ridge(X, y, 0.7), Ridge(0.7, fit_intercept=False).fit(X, y).coef_)


def exact_ridge(X, y, penalty):
    """The dual form, in rational arithmetic."""
    X, y = (np.vectorize(Fraction, otypes=[object])(array) for array in (X, y))
    K = X @ X.T + Fraction(penalty) * np.eye(len(X), dtype=object)
    return (X.T @ eliminate(np.column_stack([K, y]))).astype(float)


@pytest.mark.parametrize("p", [12, 2000])
def test_wide_data_with_columns_of_very_different_sizes(p):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(6, p)), rng.normal(size=6)
    X[:, [3, 5, 7]] *= [1e-9, 1e6, 1e12]
    exact = exact_ridge(X, y, 0.5)
    assert_allclose(ridge(X, y, 0.5), exact, rtol=1e-8)
    posterior = BayesianLinearModel(2, 1).condition(X, y)
    assert_allclose(posterior.weights.mean, exact, rtol=1e-8)


def test_a_large_ridge_takes_no_short_cut_that_loses_its_digits():
    t = 1.7e9 + np.arange(20_000.0)
    X = features.polynomial(t, 1)
    assert_allclose(ridge(X, 3 + 0.5 * t, 1e-20), [3, 0.5], rtol=1e-2)


@pytest.mark.parametrize("cuts", [[], [1, 2, 30], [20, 55]])
@pytest.mark.parametrize("n", [40, 90])
def test_many_columns_agree_with_the_textbook_in_any_number_of_steps(n, cuts):
    rng = np.random.default_rng(0)
    X, y, X_new = (
        rng.normal(size=(n, 120)),
        rng.normal(size=n),
        rng.normal(size=(5, 120)),
    )
    prior, noise = rng.uniform(0.1, 3, 120), rng.uniform(0.05, 2, n)
    posterior = BayesianLinearModel(prior, 1).condition(X[:0], y[:0])
    for rows in np.split(np.arange(n), cuts):
        posterior = posterior.condition(X[rows], y[rows], noise[rows])
    covariance = np.linalg.inv((X.T / noise) @ X + np.diag(1 / prior))
    weights, at_new = posterior.weights, X_new @ covariance @ X_new.T
    assert_allclose(weights.mean, covariance @ X.T @ (y / noise), atol=1e-10)
    assert_allclose(weights.variance, np.diag(covariance))
    assert_allclose(weights.covariance, covariance, atol=1e-10)
    assert_allclose(posterior.root @ posterior.root.T, covariance, atol=1e-10)
    assert_allclose(posterior.joint(X_new).covariance, at_new)
    assert_allclose(posterior.predict_f(X_new).variance, np.diag(at_new))
    draws = posterior.sample(X_new, 20_000, rng=0)
    assert_allclose(draws.var(axis=0), np.diag(at_new), rtol=0.05)
    evidence = multivariate_normal(cov=(X * prior) @ X.T + np.diag(noise))
    assert posterior.log_marginal_likelihood == pytest.approx(evidence.logpdf(y))


def test_many_columns_take_no_square_matrix():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(10, 30_000)), rng.normal(size=10)

    def work():
        posterior = BayesianLinearModel(1, 1).condition(X, y)
        return posterior.weights.std, posterior.predict_y(X), posterior.sample(X)

    assert peak_bytes(work) < 12 * X.nbytes
    assert peak_bytes(lambda: ridge(X, y, 1.0)) < 2 * X.nbytes


def test_a_million_rows_take_little_more_memory_than_one_copy():
    rng = np.random.default_rng(0)
    X, w, results = rng.normal(size=(1_000_000, 20)), np.arange(20.0), []
    y = X @ w + rng.normal(size=len(X))
    model = BayesianLinearModel(100.0, 1.0)
    assert peak_bytes(lambda: results.append(model.condition(X, y))) < 1.5 * X.nbytes
    assert_allclose(results[0].weights.mean, w, atol=0.005)
    entropy = 0.5 * np.log(2 * np.pi * np.e)
    assert results[0].log_marginal_likelihood / len(y) == pytest.approx(
        -entropy, abs=0.003
    )


def test_predictions_stay_accurate_on_timestamps():
    t = np.arange(100.0)
    y, model = 3 + 0.5 * t, BayesianLinearModel([1e24, 1e6], 1.0)
    near, far = (features.polynomial(t + shift, 1) for shift in (0, 1.7e9))
    expected, got = (model.condition(X, y).predict_f(X) for X in (near, far))
    assert_allclose([got.mean, got.std], [expected.mean, expected.std], rtol=1e-5)


def test_draws_follow_the_prior_and_the_posterior():
    model, X = BayesianLinearModel([[2, 1], [1, 3]], 0.5), np.array([[1.0, 0], [1, 2]])
    assert_allclose(
        np.cov(model.sample(X, 50_000, rng=0).T), [[2, 4], [4, 18]], rtol=0.04
    )
    posterior = model.condition(X, [1, -1])
    draws, joint = posterior.sample(X, 50_000, rng=0), posterior.joint(X)
    assert_allclose(draws.mean(axis=0), joint.mean, atol=0.02)
    assert_allclose(np.cov(draws.T), joint.covariance, atol=0.02)


def test_no_observations_give_the_prior():
    posterior = BayesianLinearModel([2, 0], 1).condition(np.empty((0, 2)), [])
    assert_allclose(posterior.weights.covariance, np.diag([2, 0]))
    assert posterior.log_marginal_likelihood == 0


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ridge([1], [1], -1), "penalty is -1"),
        (lambda: BayesianLinearModel(-1, 1), "prior_covariance is -1"),
        (lambda: BayesianLinearModel([[1, 2], [2, 1]], 1), "semi-definite"),
        (lambda: BayesianLinearModel(1, 0), "noise_variance is 0.*above 0"),
        (lambda: BayesianLinearModel([1, 1], 1).condition([1], [1]), "for 2 weights"),
    ],
)
def test_bad_settings_get_a_clear_error(make, message):
    with pytest.raises(ValueError, match=message):
        make()
