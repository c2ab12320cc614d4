"""Kernels as students write them: subclasses, wrappers and chosen columns."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from gplib import GP, maximize_evidence, sample_hyperparameters
from gplib.course import datasets
from gplib.evidence import log_evidence_and_gradient
from gplib.kernels import RBF, Constant, Kernel, Linear, Matern, Periodic, Place, Signed
from tests.support import Cauchy, rmse

x = np.linspace(1, 9, 60)
y = np.sin(x) + 0.1 * np.random.default_rng(0).standard_normal(60)


class LogRBF(RBF):
    def covariance(self, X, X2):
        return super().covariance(np.log(X), np.log(X2))


class OnLogs(Kernel):
    inner: Kernel

    def covariance(self, X, X2):
        return self.inner.covariance(np.log(X), np.log(X2))


class Powered(Matern):
    power: float = 1.0

    def covariance(self, X, X2):
        return super().covariance(X**self.power, X2**self.power)


class Growing(Periodic):
    rate: Signed = 0.0

    def covariance(self, X, X2):
        return np.exp(self.rate * (X + X2.T)) * super().covariance(X, X2)


class HeavyTailed(RBF):
    def profile(self, r2):
        return 1 / (1 + r2)


class ChangePoint(Kernel):
    before: Kernel
    after: Kernel
    place: Place = 0.0

    def covariance(self, X, X2):
        late, late2 = expit(4 * (X - self.place)), expit(4 * (X2 - self.place)).T
        early = (1 - late) * (1 - late2) * self.before.covariance(X, X2)
        return early + late * late2 * self.after.covariance(X, X2)


class Taxicab(RBF):
    def squared_distances(self, X, X2):
        return np.abs(X - X2.T) / self.lengthscale**2


class Autoregressive(Kernel):
    rho: float = 0.5
    variance: float = 1.0

    def covariance(self, X, X2):
        return self.variance * self.rho ** np.abs(X - X2.T)


class PoweredExponential(Kernel):
    lengthscale: float = 1.0
    power: float = 1.0

    def __post_init__(self):
        super().__post_init__()
        if self.power > 2:
            raise ValueError("power must be at most 2")
        object.__setattr__(self, "rate", 1 / self.lengthscale)

    def covariance(self, X, X2):
        return np.exp(-(np.abs(self.rate * (X - X2.T)) ** self.power))


OWN = [
    Taxicab(0.7, 1.3),
    PoweredExponential(0.7, 1.3),
    LogRBF(0.7, 1.3),
    OnLogs(RBF(0.7, 1.3) + Linear(0.2)),
    Powered(0.7, 1.3, 0.8),
    Growing(0.7, 1.3, -0.1, period=2.2),
    HeavyTailed(0.7, 1.3),
    ChangePoint(RBF(0.7, 1.3), RBF(2.0, 0.6), 4.0) * Constant(0.5),
    (OnLogs(Matern(0.7)) + Cauchy(0.6)).on(0),
]


@pytest.mark.parametrize("kernel", OWN, ids=str)
def test_the_gradient_and_diagonal_follow_the_covariance_in_force(kernel):
    assert_allclose(kernel.diag(x), np.diag(kernel(x)))
    prior = GP(kernel, 0.3)
    gradient = log_evidence_and_gradient(prior, x, y)[1]
    for name, value in kernel.hyperparameters.items():
        is_signed = name.endswith(("place", "rate"))
        moved = (value + h if is_signed else value * np.exp(h) for h in (1e-5, -1e-5))
        up, down = (
            prior.with_hyperparameters({name: v}).condition(x, y) for v in moved
        )
        change = up.log_marginal_likelihood - down.log_marginal_likelihood
        assert gradient[name] == pytest.approx(change / 2e-5, rel=1e-4, abs=1e-5)
    assert_allclose(pickle.loads(pickle.dumps(kernel))(x), kernel(x))


@pytest.mark.parametrize("kernel", [LogRBF(), OnLogs(RBF())], ids=str)
def test_a_kernel_on_logarithms_reaches_the_same_peak_however_it_is_written(kernel):
    income, food = datasets.engel()
    posterior = maximize_evidence(GP(kernel), income, food)
    plain = maximize_evidence(GP(RBF()), np.log(income), food).log_marginal_likelihood
    assert posterior.log_marginal_likelihood == pytest.approx(plain, abs=0.01)
    assert plain == pytest.approx(-1431, abs=0.5)


def test_a_field_added_to_a_built_in_kernel_is_learned():
    noise = 0.05 * np.random.default_rng(0).standard_normal(60)
    posterior = maximize_evidence(GP(Powered()), x, np.sin(x**2 / 4) + noise)
    assert posterior.prior.kernel.power == pytest.approx(2, abs=0.4)


@pytest.mark.parametrize("key", ["width", "marked.width"])
def test_an_own_gradient_is_used_and_completed(key):
    class Marked(Cauchy):
        def gradient(self, X, X2, A):
            return {key: 0.0}

    def gradient(kernel):
        return [*log_evidence_and_gradient(GP(kernel + RBF(), 0.3), x, y)[1].values()]

    marked, plain = gradient(Marked()), gradient(Cauchy())
    assert marked[0] == 0 and abs(plain[0]) > 1
    assert_allclose(marked[1:], plain[1:])


def test_a_gradient_for_an_unknown_name_is_refused():
    class Mistyped(Cauchy):
        def gradient(self, X, X2, A):
            return {"widht": 0.0}

    with pytest.raises(ValueError, match="widht"):
        log_evidence_and_gradient(GP(Mistyped(), 0.3), x, y)


def test_a_field_that_overflows_at_the_size_of_the_inputs_is_learned():
    walk = np.cumsum(np.random.default_rng(1).normal(size=200))
    posterior = maximize_evidence(GP(Autoregressive(), 0.1), np.arange(200), walk)
    assert 0.97 < posterior.prior.kernel.rho < 1


@pytest.mark.filterwarnings("ignore::gplib.evidence.ConvergenceWarning")
@pytest.mark.parametrize("power", [1.0, 2.0])
def test_a_search_keeps_to_the_range_that_a_kernel_allows(power):
    prior = GP(PoweredExponential(power=power), 0.1)
    assert 1.8 < maximize_evidence(prior, x, y).prior.kernel.power <= 2
    draws = sample_hyperparameters(prior, x, y, n_steps=20, n_chains=1, rng=0).samples
    assert draws["powered_exponential.power"].max() <= 2


@pytest.mark.parametrize("key", ["matrix", "slopes", "roles", "members", "children"])
def test_a_field_may_have_any_likely_name(key):
    def covariance(self, X, X2):
        return getattr(self, key) * X @ X2.T

    fields = {"__annotations__": {key: float}, key: 1.0, "covariance": covariance}
    prior = GP(type("Own", (Kernel,), fields)())
    assert maximize_evidence(prior, x, x + y).mean_at([20]) == pytest.approx(20, abs=2)


@pytest.mark.filterwarnings("ignore::gplib.evidence.ConvergenceWarning")
@pytest.mark.parametrize("kernel", [OnLogs(RBF()), LogRBF(0.5)], ids=str)
def test_hyperparameters_are_sized_for_what_a_kernel_does_with_its_inputs(kernel):
    incomes, prior = 1e4 * np.exp(x), GP(kernel, 0.04)
    plain = maximize_evidence(GP(RBF()), x, y).log_marginal_likelihood
    warped = maximize_evidence(prior, incomes, y).log_marginal_likelihood
    assert warped == pytest.approx(plain, abs=0.01)
    averaged = sample_hyperparameters(prior, incomes, y, n_steps=40, n_chains=2, rng=0)
    assert rmse(averaged.predict_f(incomes).mean, np.sin(x)) < 0.1


def test_a_wrapper_passes_on_the_checks_of_its_inner_kernel():
    with pytest.raises(ValueError, match="lengthscale has 3"):
        OnLogs(RBF([1, 2, 3]))([[1, 2]])


@pytest.mark.filterwarnings("ignore::gplib.evidence.ConvergenceWarning")
def test_a_signed_field_is_sampled_far_from_its_given_value():
    class Pivot(Kernel):
        centre: Signed = 0.0

        def covariance(self, X, X2):
            return (X - self.centre) * (X2.T - self.centre)

    t, options = 7 * x, {"fixed": ["mean"], "n_steps": 200, "n_chains": 2, "rng": 0}
    draws = sample_hyperparameters(GP(Pivot(), 1.0), t, t - 20 + y, **options).samples
    assert np.median(draws["pivot.centre"]) == pytest.approx(20, abs=1)


def test_a_list_keeps_what_is_not_a_kernel():
    class Mixed(Kernel):
        parts: list

        def covariance(self, X, X2):
            return self.parts[0].covariance(X, X2) + self.parts[1]

    assert Mixed([RBF(), 5.0]).with_hyperparameters({"rbf.variance": 2})([0]) == 7


def test_a_number_that_could_mean_two_columns_is_refused():
    table = pd.DataFrame({1: [0, 1], 2: [0, 9], 2020: [0, 2]})
    assert_allclose(RBF().on(2020)(table), RBF()([0, 2]))
    with pytest.raises(ValueError, match="another column's name"):
        RBF().on(1)(table)
    with pytest.raises(ValueError, match="names or positions"):
        RBF().on(False, True)


def test_inner_hyperparameters_are_named():
    assert list(ChangePoint(RBF(), RBF(name="late")).hyperparameters) == [
        "change_point.place",
        "rbf.lengthscale",
        "rbf.variance",
        "late.lengthscale",
        "late.variance",
    ]


@pytest.mark.parametrize("shift", [0, -3000])
def test_the_place_of_a_change_is_learned(shift):
    year, flow = datasets.nile()
    prior = GP(ChangePoint(Constant(), Constant()))
    posterior = maximize_evidence(prior, year + shift, flow)
    assert 1897 < posterior.prior.kernel.place - shift < 1900


@pytest.mark.filterwarnings("ignore::gplib.evidence.ConvergenceWarning")
def test_the_place_of_a_change_can_be_sampled():
    prior = GP(ChangePoint(Constant(), Constant()))
    draws = sample_hyperparameters(prior, *datasets.nile(), n_steps=150, rng=0).samples
    assert 1896 < np.median(draws["change_point.place"]) < 1901


def test_columns_are_chosen_by_name_or_position_and_learned_in_their_own_units():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(0, 1, (80, 3)) * [1, 6e6, 9], columns=[*"abc"])
    truth = np.sin(table.b / 1e6) + 2 * table.a
    noisy = truth + 0.05 * rng.standard_normal(80)
    named = maximize_evidence(GP(RBF().on("b") + Linear().on("a")), table, noisy)
    placed = maximize_evidence(GP(RBF().on(1) + Linear().on(0)), table.values, noisy)
    assert named.log_marginal_likelihood == placed.log_marginal_likelihood
    assert rmse(named.mean_at(table[[*"cab"]]), truth) < 0.03
    assert list(named.components(table)) == ["rbf", "linear"]
    assert named.sample(table[[*"cab"]], 2, rng=0).shape == (2, 80)


@pytest.mark.parametrize(
    ("columns", "message"),
    [(("z",), "needs one column 'z'"), ((2,), "from 0 to 1"), ((), "one or more")],
)
def test_a_column_that_is_not_there_is_named(columns, message):
    with pytest.raises(ValueError, match=message):
        RBF().on(*columns)(pd.DataFrame({"a": [1], "b": [2]}))
