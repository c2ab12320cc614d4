import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import helmert
from sklearn.linear_model import BayesianRidge

from gplib import features
from gplib.ard import fit_ard, maximize_linear_evidence
from gplib.linear import BayesianLinearModel
from tests.support import peak_bytes

pytestmark = pytest.mark.filterwarnings("error")


def one_useful_column(seed, n=60, p=3):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, p))
    return X, 2 * X[:, 0] + 0.1 * rng.standard_normal(n)


@pytest.mark.parametrize("unit", [1, 1e-6, 1e6])
def test_linear_evidence_agrees_with_scikit_learn(unit):
    X, y = one_useful_column(0)
    flat = dict.fromkeys(("alpha_1", "alpha_2", "lambda_1", "lambda_2"), 0)
    theirs = BayesianRidge(fit_intercept=False, tol=1e-12, **flat).fit(X, y)
    ours = maximize_linear_evidence(X / unit, unit * y).prior
    assert ours.prior_covariance / unit**4 == pytest.approx(
        1 / theirs.lambda_, rel=1e-4
    )
    assert ours.noise_variance / unit**2 == pytest.approx(1 / theirs.alpha_, rel=1e-4)


def test_linear_evidence_copes_with_exact_and_zero_targets():
    X, _ = one_useful_column(0)
    for w in ([1, 2, 3], [0, 0, 0]):
        assert_allclose(maximize_linear_evidence(X, X @ w).weights.mean, w, atol=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_units_change_neither_the_columns_kept_nor_the_fit(seed):
    X, y = one_useful_column(seed)
    plain, wide, small = (
        fit_ard(X, y),
        fit_ard(X * [1000, 1, 1], y),
        fit_ard(X, y / 1000),
    )
    assert plain.weights.mean[0] == pytest.approx(2, abs=0.05)
    assert_array_equal([wide.relevant, small.relevant], [plain.relevant] * 2)
    assert_allclose(wide.weights.mean * [1000, 1, 1], plain.weights.mean, atol=1e-6)
    assert_allclose(small.weights.mean * 1000, plain.weights.mean, atol=1e-6)


def test_it_reaches_a_maximum_of_the_evidence():
    X, y = one_useful_column(1, p=12)
    X[:, 1:] += 0.7 * X[:, :1]
    sparse, contrasts = fit_ard(X, y), helmert(60)  # these remove the intercept

    def evidence(variances, noise):
        model = BayesianLinearModel(variances, noise)
        return model.condition(contrasts @ X, contrasts @ y).log_marginal_likelihood

    best = evidence(sparse.prior_variance, sparse.noise_variance)
    assert 0 < sparse.relevant.sum() < 12
    for factor in (0.95, 1.05):
        assert evidence(sparse.prior_variance, factor * sparse.noise_variance) < best
        for j, value in enumerate(sparse.prior_variance):
            changed = sparse.prior_variance.copy()
            changed[j] = factor * value or 1e-5
            assert evidence(changed, sparse.noise_variance) < best + 1e-7


def test_orthogonal_features_survive_exactly_when_their_z_score_exceeds_one():
    X, z = helmert(8).T, np.array([0.3, -0.99, 1.01, -1.5, 4, 0, 0.9])
    sparse = fit_ard(X, X @ z, noise_variance=1.0)
    assert_allclose(sparse.prior_variance, np.maximum(z**2 - 1, 0), atol=1e-9)


def test_the_intercept_is_uncertain_far_from_the_data():
    rng = np.random.default_rng(0)
    x = rng.uniform(100, 101, 60)
    sparse = fit_ard(x, 2 * x + 0.1 * rng.standard_normal(60))
    grid = np.linspace(99, 102, 301)
    assert grid[np.argmin(sparse.predict_f(grid).std)] == pytest.approx(100.5, abs=0.1)
    at_zero = sparse.predict_f([0])
    assert at_zero.std[0] > 100 * sparse.predict_f([100.5]).std[0] > 1
    assert at_zero.mean[0] == pytest.approx(sparse.intercept)
    assert sparse.predict_y([100.5]).std[0] == pytest.approx(0.1, rel=0.25)


@pytest.mark.parametrize("sd", [0, 1])
def test_targets_with_no_signal_give_about_their_mean(sd):
    X, _ = one_useful_column(0)
    y = 0.1 + sd * np.random.default_rng(1).standard_normal(60)
    f = fit_ard(X, y).predict_f(X)
    assert_allclose(f.mean, y.mean(), atol=0.6 * sd + 1e-12)
    assert np.isfinite(f.std).all()


def test_constant_repeated_and_exact_columns():
    X, _ = one_useful_column(0)
    table = pd.DataFrame({"ones": 0.1, "a": X[:, 0], "again": X[:, 0], "b": X[:, 1]})
    sparse = fit_ard(table, 3 * table.a + 1)
    assert_array_equal(sparse.relevant, [False, True, False, False])
    assert_allclose(
        sparse.predict_f(table.iloc[:, ::-1]).mean, 3 * table.a + 1, atol=1e-8
    )
    assert "a: 3 ±" in repr(sparse)


def test_wide_data_with_known_noise():
    X, y = one_useful_column(0, n=30, p=100)
    assert fit_ard(X, y, noise_variance=0.01).weights.mean[0] == pytest.approx(
        2, abs=0.1
    )


def three_useful_columns(seed, n, p, weight=3.0):
    """n rows to learn from, and 1000 more."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n + 1000, p))
    y = weight * X[:, :3].sum(axis=1) + rng.standard_normal(len(X))
    return X[:n], y[:n], X[n:], y[n:]


def rmse_and_coverage(learn, X, y, X_new, y_new):
    predicted = learn(X, y).predict_y(X_new)
    errors = predicted.mean - y_new
    return np.sqrt(np.mean(errors**2)), np.mean(np.abs(errors) < 1.96 * predicted.std)


@pytest.mark.parametrize("shape", [(60, 80), (100, 200)])
@pytest.mark.parametrize("seed", range(5))
def test_more_columns_than_rows(shape, seed):
    rmse, coverage = rmse_and_coverage(fit_ard, *three_useful_columns(seed, *shape))
    assert rmse < 1.4
    assert coverage >= 0.85


@pytest.mark.parametrize("weight", [0, 3])
@pytest.mark.parametrize("p", [15, 25, 35, 50, 58, 59, 60, 500])
def test_no_number_of_columns_makes_the_band_collapse(p, weight):
    tables = (three_useful_columns(seed, 60, p, weight) for seed in range(6))
    rmse, coverage = np.mean([rmse_and_coverage(fit_ard, *t) for t in tables], axis=0)
    assert rmse < 1.4
    assert 0.85 <= coverage < 0.995


def test_wide_data_still_gets_the_best_variances_for_its_noise():
    X, y, _, _ = three_useful_columns(0, 60, 80)
    sparse = fit_ard(X, y)
    Phi, variances = X - X.mean(axis=0), sparse.prior_variance
    K = sparse.noise_variance * np.eye(60) + (Phi * variances) @ Phi.T
    for phi, variance in zip(Phi.T, variances, strict=True):
        solved = np.linalg.solve(K - variance * np.outer(phi, phi), phi)
        a, b = solved @ phi, solved @ (y - y.mean())
        assert variance == pytest.approx(max(b**2 - a, 0) / a**2, rel=1e-3, abs=1e-5)


def test_wide_data_in_any_units_and_with_useless_columns():
    X, y, X_new, _ = three_useful_columns(0, 40, 70)
    units = 10.0 ** np.random.default_rng(1).integers(-9, 9, 70)

    def recorded(X):
        return np.column_stack([(X + 100) * units, 5 - 2 * X, np.full(len(X), 0.1)])

    plain, other = fit_ard(X, y), fit_ard(recorded(X), 1e5 * y)
    assert_array_equal(np.flatnonzero(other.relevant), np.flatnonzero(plain.relevant))
    expected, got = plain.predict_y(X_new), other.predict_y(recorded(X_new))
    assert_allclose(got.mean / 1e5, expected.mean, atol=1e-3)
    assert_allclose(got.std / 1e5, expected.std, atol=1e-3)


def test_wide_data_without_noise_gives_the_exact_weights():
    X, w = three_useful_columns(0, 40, 120)[0], np.append([3, -2, 1, 0.1], [0] * 116)
    sparse = fit_ard(X, X @ w)
    assert_allclose(sparse.weights.mean, w, atol=1e-8)
    assert sparse.relevant.sum() == 4


@pytest.mark.parametrize("width", [1, 2, 4, 6])
@pytest.mark.parametrize("sd", [0, 0.03])
def test_features_that_are_of_use_only_together(width, sd):
    x = np.linspace(-10, 10, 100)
    Phi, f = features.radial(x, x, width), np.sinc(x / np.pi)
    sparse = fit_ard(Phi, f + sd * np.random.default_rng(0).standard_normal(100))
    assert np.abs(sparse.predict_f(Phi).mean - f).max() < 0.02 + 2 * sd
    assert sparse.relevant.sum() < 50


@pytest.mark.parametrize("learn", [fit_ard, maximize_linear_evidence])
@pytest.mark.parametrize("p", [5, 25, 80])
@pytest.mark.parametrize("again", [[3, 7], range(30)])
def test_a_copied_row_counts_once(learn, p, again):
    X, y, X_new, _ = three_useful_columns(0, 30, p)
    rows = [*range(30), *again]
    expected, got = (
        learn(X, y).predict_y(X_new),
        learn(X[rows], y[rows]).predict_y(X_new),
    )
    assert_allclose([got.mean, got.std], [expected.mean, expected.std])


def test_the_linear_evidence_is_that_of_every_row():
    X, y, _, _ = three_useful_columns(0, 30, 5)
    rows = [*range(30), 3, 4]
    learned = maximize_linear_evidence(X[rows], y[rows])
    every_row = learned.prior.condition(X[rows], y[rows])
    assert learned.log_marginal_likelihood == every_row.log_marginal_likelihood


def test_replicates_that_tie_are_not_copies():
    x = np.repeat([-1.0, 0.0, 1.0], 40)
    y = np.round(2 * x + 0.5 * np.random.default_rng(0).standard_normal(120))
    assert fit_ard(x, y).n == 120


@pytest.mark.parametrize("centre", [False, True])
@pytest.mark.parametrize("p", [59, 60, 80, 400])
def test_linear_evidence_finds_noise_in_wide_data(p, centre):
    coverages = []
    for seed in range(10):
        X, y, X_new, y_new = three_useful_columns(seed, 60, p, weight=1.0)
        x_mean, y_mean = centre * X.mean(axis=0), centre * y.mean()
        table = X - x_mean, y - y_mean, X_new - x_mean, y_new - y_mean
        assert maximize_linear_evidence(*table[:2]).prior.noise_variance > 0.05
        coverages.append(rmse_and_coverage(maximize_linear_evidence, *table)[1])
    assert np.mean(coverages) > 0.9


def test_linear_evidence_keeps_its_digits_on_noiseless_similar_features():
    x = np.linspace(-10, 10, 100)
    Phi, y = features.radial(x, x, 4), np.sinc(x / np.pi)
    assert_allclose(maximize_linear_evidence(Phi, y).predict_f(Phi).mean, y, atol=1e-5)


@pytest.mark.parametrize("learn", [fit_ard, maximize_linear_evidence])
def test_thirty_thousand_columns_take_little_memory(learn):
    X, y = one_useful_column(0, n=10, p=30_000)
    assert peak_bytes(lambda: learn(X, y).weights.std) < 40 * X.nbytes


@pytest.mark.parametrize("learn", [fit_ard, maximize_linear_evidence])
@pytest.mark.parametrize("shape", [(3, 1), (3, 2), (3, 300), (4, 4), (7, 3), (12, 150)])
def test_small_tables_full_of_ties_give_finite_answers(learn, shape):
    rng = np.random.default_rng(0)
    for share in np.repeat([0, 0.1, 0.5, 1], 4):
        X, y = rng.random(shape) < share, rng.integers(0, 2, shape[0])
        predicted = learn(X, y).predict_y(np.ones((1, shape[1])))
        assert np.isfinite(predicted.mean[0]) and 0 < predicted.std[0] < np.inf
