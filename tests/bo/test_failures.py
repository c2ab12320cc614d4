import numpy as np
import pytest
from numpy.testing import assert_array_equal

from gplib.bo import Integer, Optimizer, Real

pytestmark = pytest.mark.filterwarnings("error")

SQUARE = {"x": Real(0, 1), "y": Real(0, 1)}


def bowl(x, y):
    return (x - 0.3) ** 2 + (y - 0.6) ** 2


def search_with_penalty(penalty, edge):
    optimizer = Optimizer(SQUARE, rng=0)
    return optimizer.run(lambda x, y: penalty if x > edge else bowl(x, y), 16)


@pytest.mark.parametrize(
    ("penalty", "edge"), [(1e3, 0.7), (np.finfo(float).max, 0.7), (1e6, 0.45)]
)
def test_a_penalty_gives_the_same_search_as_nan_and_stays_on_record(penalty, edge):
    found, failed = (search_with_penalty(value, edge) for value in (penalty, np.nan))
    assert found.points == failed.points
    assert found.recommended_point == failed.recommended_point
    assert np.isnan(failed.values).any()
    assert_array_equal(found.values, np.nan_to_num(failed.values, nan=penalty))


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-6, -1)])
def test_a_loss_that_diverges_does_not_hide_the_minimum(scale, shift):
    def loss(x, y):
        return scale * (bowl(x, y) + np.exp(100 * (x - 0.7))) + shift

    result = Optimizer(SQUARE, rng=0).run(loss, 22)
    assert result.values.max() > shift + 1e4 * scale
    assert bowl(**result.recommended_point) < 1e-3


def test_ruinous_values_are_found_even_where_they_are_the_majority():
    optimizer = Optimizer({"x": Real(0, 1)}, rng=0)
    values = [0.3, 0.1, 0.2, 0.4, 1e3, 1e8, 1e15, 1e20, 1e30, 1e40]
    for x, value in zip(np.linspace(0.05, 0.95, 10), values, strict=True):
        optimizer.tell({"x": x}, value)
    assert_array_equal(optimizer.surrogate.y, np.minimum(values, 0.4))


def test_converging_does_not_make_ordinary_values_look_ruinous():
    space = {name: Real(0, 1) for name in "xabcd"}
    optimizer = Optimizer(space, rng=0)
    result = optimizer.run(lambda x, **idle: (x - 0.3) ** 2, 35)
    assert np.median(result.values) < 1e-3 * result.values.max()
    assert_array_equal(optimizer.surrogate.y, result.values)


def test_nor_does_telling_a_record_best_first():
    old, new = Optimizer(SQUARE, rng=0).run(bowl, 25), Optimizer(SQUARE, rng=1)
    for i in np.argsort(old.values):
        new.tell(old.points[i], old.values[i])
    assert np.sort(old.values)[9] < 1e-3 * old.values.max()
    assert_array_equal(new.surrogate.y, np.sort(old.values))


def test_when_every_value_is_too_large_to_model_the_search_goes_on():
    result = Optimizer(SQUARE, rng=0).run(lambda x, y: 1e300 * (1 + x), 13)
    assert len(result.points) == 13
    assert result.best_value == result.values.min()
    assert f"{result.best_value:.6g}" in repr(result)


def test_the_result_says_which_values_were_set_aside():
    def beale(x, y):
        constants = enumerate([1.5, 2.25, 2.625], start=1)
        return sum((c - x + x * y**power) ** 2 for power, c in constants)

    optimizer = Optimizer(dict.fromkeys("xy", Real(-4.5, 4.5)), rng=0)
    result = optimizer.run(beale, 40)
    altered = optimizer.surrogate.y != result.values
    assert altered.any()
    assert_array_equal(result.ruinous, altered)
    assert f"0 failed, {altered.sum()} set aside as ruinous" in repr(result)
    assert str(np.flatnonzero(altered).tolist()) in repr(result)


def test_a_failure_is_not_also_ruinous():
    result = search_with_penalty(np.inf, 0.7)
    assert result.failed.any()
    assert not result.ruinous.any()
    assert "ruinous" not in repr(result)


@pytest.mark.parametrize("bottom", [-np.inf, -np.finfo(float).max, -1e200])
def test_a_bottomless_value_is_the_best(bottom):
    optimizer = Optimizer({"k": Integer(0, 50)}, rng=0)
    result = optimizer.run(lambda k: np.log((k - 17) ** 2) if k != 17 else bottom, 25)
    assert result.best_point == result.recommended_point == {"k": 17}
    assert result.best_value == bottom
    assert_array_equal(result.best_so_far, np.minimum.accumulate(result.values))
    assert "0 failed\n" in repr(result)
    assert optimizer.predict({"k": np.arange(51)}).mean.argmin() == 17


@pytest.mark.parametrize("other", [-np.inf, np.nan, 0.0, 1e20])
def test_minus_infinity_needs_no_ordinary_values_beside_it(other):
    optimizer = Optimizer(SQUARE, n_initial=4, rng=0)
    result = optimizer.run(lambda x, y: -np.inf if x < 0.5 else other, 8)
    assert result.best_value == -np.inf
    assert result.values[result.points.index(result.recommended_point)] == -np.inf
    assert np.isfinite(optimizer.predict({"x": 0.2, "y": 0.2}).mean).all()
