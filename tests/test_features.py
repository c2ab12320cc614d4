import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.preprocessing import PolynomialFeatures

from gplib import features

x = np.array([-1.5, 0.2, 3.0])


def test_polynomial_is_the_vandermonde_matrix():
    assert_allclose(features.polynomial(x, 4), np.vander(x, 5, increasing=True))
    assert features.polynomial(np.ones((3, 4)), 3).shape == (3, 35)


@pytest.mark.parametrize("degree", range(5))
def test_polynomial_orders_its_products_as_scikit_learn_does(degree):
    X = np.random.default_rng(0).normal(size=(5, 4))
    expected = PolynomialFeatures(degree).fit_transform(X)
    assert_allclose(features.polynomial(X, degree), expected)


def test_radial_bumps():
    expected = np.exp(-0.5 * ((x[:, None] - [0, 1]) / 0.7) ** 2)
    assert_allclose(features.radial(x, [0, 1], 0.7), expected)


def test_fourier_features_repeat_and_are_orthogonal():
    grid = np.arange(12) / 4
    Phi = features.fourier(grid, period=3, n_harmonics=4)
    assert_allclose(Phi.T @ Phi, 6 * np.eye(8), atol=1e-12)
    assert_allclose(features.fourier(grid + 3e9, 3, 4), Phi, atol=1e-12)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: features.polynomial(x, -1), "degree is -1"),
        (lambda: features.polynomial([1, np.nan], 2), "x has NaN in row 1"),
        (lambda: features.radial(x, [0], 0), "width is 0"),
        (lambda: features.radial(x, [[0, 1]], 1), "centres has 2 column"),
        (lambda: features.fourier(np.ones((3, 2)), 1, 1), "single column"),
    ],
)
def test_bad_input_gets_a_clear_error(make, message):
    with pytest.raises(ValueError, match=message):
        make()
