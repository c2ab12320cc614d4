"""Vecchia's approximation: exact where it should be, and close to it elsewhere."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from gplib import GP
from gplib.kernels import RBF, Brownian, Constant, Linear, Matern, Periodic, White
from gplib.neighbours import Graph, Neighbours, condition
from gplib.solvers import Dense
from tests.support import Cauchy, rmse, share_in_band

pytestmark = pytest.mark.filterwarnings("error")

KERNELS = {
    "ARD": RBF([0.7, 2.0], 1.5),
    "rough": Matern(1.0, nu=0.5),
    "own": Cauchy([1.0, 0.5]),
    "with a line": Matern(0.5) + Linear(),
    "with a season": RBF(3.0) * Periodic(1.0, 1.3).on(0) + Matern(0.5, 0.1),
    "with white": RBF(1.0) + White(0.05),
    "Brownian": Brownian().on(0) + RBF().on(1),
    "constant": Constant(),
}
EVERY_KERNEL = pytest.mark.parametrize("kernel", KERNELS.values(), ids=KERNELS)


def drawn(kernel, n, seed=0, noise=0.05):
    """A prior, n rows from it, and 40 new points."""
    rng, prior = np.random.default_rng(seed), GP(kernel, noise, 0.7)
    X = rng.uniform(0, 5, (n + 40, 2))
    f = prior.sample(X[:n], rng=rng).ravel()
    return prior, X[:n], f + np.sqrt(noise) * rng.standard_normal(n), X[n:]


def assert_alike(ours, wanted, atol=1e-7):
    assert_allclose(ours.mean, wanted.mean, atol=atol)
    assert_allclose(ours.variance, wanted.variance, atol=atol)


@EVERY_KERNEL
@pytest.mark.parametrize("n", [1, 5, 65, 200])
def test_with_every_earlier_row_it_is_the_exact_gp(kernel, n):
    prior, X, y, X_new = drawn(kernel, n, seed=n)
    ours, exact = condition(prior, X, y, n), prior.condition(X, y)
    assert ours.log_marginal_likelihood == pytest.approx(exact.log_marginal_likelihood)
    assert_alike(ours.predict_f(X_new), exact.predict_f(X_new))
    assert_alike(ours.predict_y(X_new), exact.predict_y(X_new))
    assert_alike(ours.leave_one_out(), exact.leave_one_out())
    assert_allclose(
        ours.joint(X_new).covariance, exact.joint(X_new).covariance, 0, 1e-6
    )
    for name, part in exact.components(X_new).items():
        assert_alike(ours.components(X_new)[name], part)


@pytest.mark.parametrize("seed", range(5))
def test_one_neighbour_is_exact_for_matern_one_half_without_noise(seed, monkeypatch):
    monkeypatch.setattr("gplib._numerics.nearest.BLOCK", [1, 7, 64][seed % 3])
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(0, 30, 300))
    prior = GP(Matern(rng.uniform(0.3, 5), nu=0.5), 0.0)
    y = prior.sample(x, rng=rng).ravel()
    ours, exact = condition(prior, x, y, 1), prior.condition(x, y)
    assert ours.log_marginal_likelihood == pytest.approx(exact.log_marginal_likelihood)
    assert_alike(ours.predict_f([-1, 31]), exact.predict_f([-1, 31]))
    noisy = replace(prior, noise_variance=0.5)
    wanted = noisy.condition(x, y).log_marginal_likelihood
    assert abs(condition(noisy, x, y, 1).log_marginal_likelihood - wanted) > 0.01


@pytest.mark.parametrize("name", ["ARD", "rough", "own", "with a line", "with white"])
def test_where_only_near_rows_matter_it_is_near_the_exact_gp(name):
    prior, X, y, X_new = drawn(KERNELS[name], 1000)
    ours, exact = condition(prior, X, y), prior.condition(X, y)
    gap = ours.log_marginal_likelihood - exact.log_marginal_likelihood
    assert 0 < abs(gap) < 0.03 * len(y)
    ours, exact = ours.predict_y(X_new), exact.predict_y(X_new)
    assert rmse(ours.mean / exact.std, exact.mean / exact.std) < 0.2
    assert np.mean(ours.std / exact.std) < 1.03


@EVERY_KERNEL
def test_it_is_never_surer_than_the_exact_gp(kernel):
    prior, X, y, X_new = drawn(kernel, 400)
    ours, exact = condition(prior, X, y, 16), prior.condition(X, y)
    assert np.all(ours.predict_f(X_new).std > exact.predict_f(X_new).std)


@pytest.mark.parametrize("name", ["ARD", "own", "with a season"])
def test_the_slopes_are_those_of_its_own_evidence(name):
    prior, X, y, _ = drawn(KERNELS[name], 300)
    graph = Graph(prior.kernel, X, 10)

    def solved(model):
        (solver := Neighbours(model, X, graph)).regress(y)
        return solver

    for key, slope in solved(prior).slopes(0 * y).items():
        value = prior.hyperparameters[key]
        moved = [
            value + h if key == "mean" else value * np.exp(h) for h in (1e-6, -1e-6)
        ]
        up, down = (solved(prior.with_hyperparameters({key: v})) for v in moved)
        by_differences = (up.log_evidence - down.log_evidence) / 2e-6
        assert np.sum(slope) == pytest.approx(by_differences, rel=1e-4, abs=1e-4)


def test_in_one_block_the_solver_answers_as_the_dense_one():
    prior, X, y, _ = drawn(KERNELS["ARD"], 60)
    noise, v = np.random.default_rng(1).uniform(0.1, 1, (2, 60))
    ours, dense = Neighbours(prior, X, Graph(prior.kernel, X)), Dense(prior, X)
    for solver in (ours, dense):
        solver.regress(y, noise)
    for method in ("fitted", "leverages", "left_out"):
        assert_allclose(getattr(ours, method)(), getattr(dense, method)())
    assert_allclose(ours.times_inverse(v), dense.times_inverse(v))
    assert_allclose(*(s.slopes(v)["rbf.lengthscale"] for s in (ours, dense)))


@pytest.mark.parametrize("name", ["ARD", "with a season"])
def test_a_prediction_does_not_depend_on_what_else_is_asked(name):
    prior, X, y, X_new = drawn(KERNELS[name], 600)
    posterior, others = condition(prior, X, y, 16), np.vstack([X_new, X + 0.01])
    together, joint = posterior.predict_f(others), posterior.joint(others[:200])
    for i in range(0, 40, 4):
        alone = posterior.predict_f(X_new[[i]])
        for each in (together, joint):
            assert alone.mean[0] == pytest.approx(each.mean[i], abs=1e-10)
            assert alone.variance[0] == pytest.approx(each.variance[i], abs=1e-10)


def test_samples_have_the_exact_correlations_and_so_no_seams():
    rng, prior = np.random.default_rng(0), GP(Matern(1.0, nu=1.5), 0.05)
    x = rng.uniform(0, 40, 1500)
    x, grid = x[np.abs(x - 20) > 2], np.linspace(10, 30, 500)
    y = prior.sample(x, rng=rng).ravel() + 0.22 * rng.standard_normal(len(x))
    ours, exact = condition(prior, x, y), prior.condition(x, y)
    of_steps = [
        np.diff(np.diff(p.joint(grid).covariance), axis=0).diagonal()
        for p in (ours, exact)
    ]
    assert_allclose(*of_steps, rtol=0.1)
    draws = ours.sample(grid, n_samples=2000, rng=0)
    assert_allclose(draws.std(axis=0), exact.predict_f(grid).std, rtol=0.1)


def test_a_line_across_a_hole_in_a_map_has_no_jump():
    prior, X, y, _ = drawn(Matern(1.0, nu=1.5), 2500, noise=0.01)
    seen = np.linalg.norm(X - 2.5, axis=1) > 0.8
    line = np.column_stack([np.linspace(1, 4, 400), np.full(400, 2.5)])
    ours = condition(prior, X[seen], y[seen]).predict_f(line)
    exact = prior.condition(X[seen], y[seen]).predict_f(line)
    assert np.max(np.abs(np.diff(ours.mean - exact.mean)) / exact.std[1:]) < 0.25


def test_a_gap_and_a_forecast_return_to_the_broad_shape():
    rng, x = np.random.default_rng(0), np.arange(20_000.0)
    broad = 3 * np.sin(x / 3000)
    y = broad + np.sin(x / 3) + 0.1 * rng.standard_normal(len(x))
    seen = (np.abs(x - 4700) > 1000) & (x < 15_000)
    posterior = condition(GP(RBF(5000.0, 9) + RBF(4.0), 0.01), x[seen], y[seen])
    far = np.r_[4000:5400:50, 15_050:15_500:50]
    assert np.abs(broad[far]).min() > 2.5
    assert rmse(posterior.mean_at(x[far]), broad[far]) < 0.4
    assert share_in_band(posterior.predict_y(x[far]), y[far]) > 0.9


def test_a_forecast_keeps_a_season_that_is_longer_than_the_neighbours():
    rng, x = np.random.default_rng(0), np.arange(8000.0)
    f = np.exp(np.sin(2 * np.pi * x / 200))
    y = f + 0.3 * rng.standard_normal(len(x))
    posterior = condition(GP(Periodic(period=200.0), 0.09, 1.0), x[:7000], y[:7000])
    assert rmse(posterior.mean_at(x[7000::7]), f[7000::7]) < 0.07


def test_units_and_tables_change_nothing():
    prior, X, y, X_new = drawn(KERNELS["ARD"], 500)
    wanted = condition(prior, X, y, 12).predict_y(X_new)
    table, new = (
        pd.DataFrame({"a": 1e9 + 1e6 * each[:, 0], "b": 1e-3 * each[:, 1]})
        for each in (X, X_new)
    )
    ours = condition(replace(prior, kernel=RBF([7e5, 2e-3], 1.5)), table, y, 12)
    assert_alike(ours.predict_y(new[["b", "a"]]), wanted)


def test_it_prints_its_solver_and_survives_a_pickle():
    prior, X, y, X_new = drawn(KERNELS["own"], 100)
    posterior = condition(prior, X, y, 20)
    assert "from 20 nearest neighbours" in repr(posterior)
    again = pickle.loads(pickle.dumps(posterior))
    assert_alike(again.predict_f(X_new), posterior.predict_f(X_new))
    assert posterior.predict_f(X[:0]).mean.shape == posterior.joint(X[:0]).mean.shape


@pytest.mark.parametrize("count", [0, 2.5, "all"])
def test_a_bad_count_is_refused(count):
    with pytest.raises(ValueError, match=r"^count "):
        condition(GP(RBF(), 0.1), [0, 1, 2], [0, 1, 2], count)


def test_rows_that_disagree_without_noise_are_explained():
    with pytest.raises(ValueError, match="noise"):
        condition(GP(RBF(), 0.0), [0, 1, 1], [0, 1, 2]).predict_f([1.5])
