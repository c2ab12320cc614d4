"""An exposure, `Binomial` and `Gamma`, against quadrature and statsmodels."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import expit

from gplib import GP, Prediction, approximate, fit
from gplib.automatic import large
from gplib.kernels import RBF, Linear
from gplib.likelihoods import Bernoulli, Binomial, Gamma, Poisson
from tests.support import rmse, share_in_band

pytestmark = pytest.mark.filterwarnings("error")
KINDS = {  # the likelihood, its noise, and y's distribution given f and the column n
    "exposure": (Poisson(exposure="n"), 0.0, lambda f, n: stats.poisson(n * np.exp(f))),
    "overdispersed": (
        Poisson("n"),
        0.25,
        lambda f, n: stats.nbinom(4, 4 / (4 + n * np.exp(f))),
    ),
    "binomial": (Binomial(trials="n"), 0.0, lambda f, n: stats.binom(n, expit(f))),
    "gamma": (Gamma(), 0.2, lambda f, n: stats.gamma(5, scale=np.exp(f) / 5)),
    "very skewed": (Gamma(), 2.0, lambda f, n: stats.gamma(0.5, scale=np.exp(f) * 2)),
}
every_kind = pytest.mark.parametrize("kind", KINDS)


def drawn(kind, f, size=200):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"n": rng.integers(1, 60, size), "x": rng.uniform(-2, 2, size)}
    )
    y = KINDS[kind][2](f(table.x), table.n).rvs(random_state=rng)
    return table if KINDS[kind][0].column else table[["x"]], y


@every_kind
def test_the_density_is_scipys_and_the_derivatives_are_its_own(kind):
    likelihood, noise, law = KINDS[kind]
    n, f, y = np.array([3.0, 20, 7]), np.array([-1.0, 0.3, 2]), np.array([1.0, 9, 7])
    bound, wanted = likelihood.given(n), law(f, n)
    log_p = wanted.logpdf(y) if isinstance(likelihood, Gamma) else wanted.logpmf(y)
    assert_allclose(bound.log_density(y, f, noise), log_p)
    g, W, by_log_W = bound.derivatives(y, f, noise)
    up, down = (
        [bound.log_density(y, f + h, noise), *bound.derivatives(y, f + h, noise)[:2]]
        for h in (1e-5, -1e-5)
    )
    assert_allclose(np.subtract(up, down) / 2e-5, [g, -W, W * by_log_W], atol=1e-5)


@every_kind
@pytest.mark.parametrize(
    ("mean", "sd", "n"), [(0.5, 0.05, 12), (-2, 0.8, 300), (1, 1.6, 5), (3, 0.3, 1)]
)
def test_the_prediction_is_that_of_quadrature(kind, mean, sd, n):
    likelihood, noise, law = KINDS[kind]
    z = np.linspace(-11, 11, 4001)
    given, weights = law(mean + sd * z, n), stats.norm.pdf(z) * (z[1] - z[0])
    f = Prediction(np.array([mean]), np.array([sd**2]))
    y = likelihood.given(np.array([n], dtype=float)).predict(f, np.array([noise]))
    assert y.mean == pytest.approx(weights @ given.mean(), rel=1e-6)
    assert y.variance == pytest.approx(
        weights @ (given.var() + (given.mean() - y.mean) ** 2), rel=1e-5
    )
    for value in (-1, 0, 0.7, 1, 4, n, 40):
        assert y.cdf(value) == pytest.approx(weights @ given.cdf(value), abs=1e-6)
    for level, end in zip((0.05, 0.95), np.ravel(y.interval(0.9)), strict=True):
        assert (
            weights @ given.cdf(end * (1 - 1e-4) - 1e-12)
            < level
            <= weights @ given.cdf(end * (1 + 1e-4))
        )


@pytest.mark.parametrize("kind", ["exposure", "overdispersed", "binomial", "gamma"])
def test_where_the_truth_is_linear_it_is_a_glm(kind):
    GLM = pytest.importorskip("statsmodels.genmod.generalized_linear_model").GLM
    from statsmodels.genmod import families

    family = {
        "exposure": families.Poisson(),
        "overdispersed": families.NegativeBinomial(alpha=0.25),
        "binomial": families.Binomial(),
        "gamma": families.Gamma(families.links.Log()),
    }[kind]
    (likelihood, noise, _), (table, y) = KINDS[kind], drawn(kind, lambda x: 0.7 * x - 1)
    design = np.column_stack([np.ones(len(y)), table.x])
    outcome = np.column_stack([y, table.n - y]) if kind == "binomial" else y
    exposure = table.n.to_numpy() if isinstance(likelihood, Poisson) else None
    glm = GLM(outcome, design, family, exposure=exposure).fit(
        scale=noise if kind == "gamma" else 1.0
    )
    line, sd = (
        design @ glm.params,
        np.sqrt(np.vecdot(design @ glm.cov_params(), design)),
    )
    vague = GP(1e4 * (Linear() + 1), noise)
    laplace = approximate.condition(vague, table, y, likelihood).predict_f(table)
    assert_allclose(laplace.mean, line, atol=1e-4)
    assert_allclose(laplace.std, sd, rtol=0.08)  # it has the expected curvature
    learned = fit(table, y, kernel=Linear(), likelihood=likelihood)
    assert_allclose((learned.mean_at(table) - line) / sd, 0, atol=0.4)
    assert learned.prior.noise_variance == pytest.approx(noise, abs=0.06)


@pytest.mark.parametrize("kind", ["exposure", "binomial", "gamma"])
@pytest.mark.parametrize(
    "solver", [{"inducing": 25}, {"neighbours": True}, {}], ids=str
)
def test_every_solver_keeps_the_column_with_its_rows(kind, solver, monkeypatch):
    monkeypatch.setattr("gplib._numerics.search.problem.PILOT_ROWS", 60)
    monkeypatch.setattr(large, "EXACT_ROWS", 90)
    table, y = drawn(kind, lambda x: np.sin(2 * x))
    posterior = fit(table, y, likelihood=KINDS[kind][0], **solver)
    assert posterior.X.shape == (200, 1)
    assert rmse(posterior.mean_at(table[["x"]]), np.sin(2 * table.x)) < 0.13


@pytest.mark.parametrize("form", [pl.DataFrame, np.column_stack, "lists"])
def test_the_column_is_found_by_name_or_position_and_in_any_units(form):
    table, y = drawn("exposure", np.sin, 40)
    table["shop"] = ["a", "b"] * 20
    kernel = RBF().on("x") + Linear().on("shop")
    wanted = fit(table, y, kernel=kernel, likelihood=Poisson("n")).predict_y(
        table.iloc[:, ::-1]
    )
    columns = {
        name: values.tolist() for name, values in table.assign(n=table.n * 1e-6).items()
    }
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    X = (
        pl.DataFrame(columns)
        if form is pl.DataFrame
        else rows
        if form == "lists"
        else np.array(rows, dtype=object)
    )
    posterior = fit(X, y, kernel=RBF().on(1) + Linear().on(-1), likelihood=Poisson(0))
    assert_allclose(posterior.predict_y(X).mean, wanted.mean, rtol=5e-3)
    assert_allclose(posterior.slope(X, 1).mean, np.cos(table.x), atol=0.4)
    again = approximate.condition(posterior.prior, X, y, posterior.likelihood)
    assert_allclose(again.predict_y(X).mean, wanted.mean, rtol=0.03)
    assert len(posterior.summary().importance) == 2


def test_successes_say_what_their_trials_do_one_by_one():
    table, y = drawn("binomial", np.sin, 12)
    x = np.repeat(table.x.to_numpy(), table.n)
    each = np.concatenate([np.arange(n) < k for n, k in zip(table.n, y, strict=True)])
    together = approximate.condition(GP(RBF()), table, y, Binomial("n")).predict_f(
        table
    )
    singly = approximate.condition(GP(RBF()), x, each, Bernoulli()).predict_f(table.x)
    assert_allclose([together.mean, together.std], [singly.mean, singly.std], atol=1e-6)


def test_the_cdf_of_a_class():
    y = Bernoulli().predict(Prediction(np.zeros(4), np.ones(4)), np.zeros(4))
    assert_array_equal(y.cdf([-1, 0, 0.5, 1]).round(9), [0, 0.5, 0.5, 1])


@pytest.mark.parametrize(
    ("likelihood", "n", "y", "words"),
    [
        (Bernoulli(), [1, 1, 1], [0.2, 0.5, 1], "proportions.*Binomial"),
        (Binomial("n"), [5, 5, 5], [0.2, 0.5, 1], "not a count.*proportions"),
        (Binomial("n"), [5, 2, 5], [1, 3, 1], "3 in row 1.*2 trials"),
        (Binomial("n"), [5, 2.5, 5], [1, 1, 1], "'n' of X is 2.5 in row 1"),
        (Binomial(10), [5, 5, 5], [1, 1, 1], "needs one column 10"),
        (Poisson("n"), [5, 0, 5], [1, 1, 1], "'n' of X is 0 in row 1"),
        (Poisson("n"), [5, None, 5], [1, 1, 1], "'n' of X has NaN in row 1"),
        (Poisson("people"), [5, 1, 5], [1, 1, 1], r"'people'.*\['x', 'n'\]"),
        (Gamma(), [5, 1, 5], [1, 0, 1], "y is 0 in row 1"),
    ],
    ids=str,
)
def test_bad_input(likelihood, n, y, words):
    with pytest.raises(ValueError, match=words):
        fit(pd.DataFrame({"x": [0, 1, 2], "n": n}), y, likelihood=likelihood)


def test_a_new_count_needs_its_exposure_and_no_kernel_may_have_it():
    table, y = drawn("exposure", np.sin, 20)
    with pytest.raises(ValueError, match=r"lacks the column.*predict_f"):
        fit(table, y, likelihood=Poisson("n")).predict_y(table[["x"]])
    with pytest.raises(ValueError, match="not an input"):
        fit(table, y, kernel=RBF().on(0), likelihood=Poisson("n"))
    with pytest.raises(TypeError, match="a column of X"):
        Poisson(exposure=table.n)


def test_the_prior_of_a_rate_is_not_taken_for_that_of_the_counts():
    table, y = drawn("exposure", np.sin, 20)
    with pytest.raises(ValueError, match="exposure or trials"):
        fit(table, y, likelihood=Poisson("n")).prior.condition(table, y)


@pytest.mark.parametrize("seed", [1, 2])
def test_through_neighbours_the_constant_mean_stays_near_the_exact_one(seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(0, 5, (300, 2))
    y = rng.poisson(np.exp(f := 2 + np.sin(X[:, 0]) + X[:, 1] / 5))
    exact, near = (fit(X, y, likelihood=Poisson(), neighbours=n) for n in (False, True))
    assert near.prior.mean == pytest.approx(exact.prior.mean, abs=0.3)
    assert share_in_band(near.predict_f(X), f) > 0.85
