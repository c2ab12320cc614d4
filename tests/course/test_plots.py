import numpy as np
from numpy.testing import assert_allclose
from scipy.stats import chi2

from gplib import Gaussian, Prediction
from gplib.bo import Result
from gplib.course import plots
from gplib.course.figures.panels import Panel


def test_a_prediction_is_drawn_left_to_right_with_labelled_95_percent_bands():
    ax, mean = Panel().new_axes(), np.array([3.0, 1, 2])
    plots.prediction(
        ax, [3, 1, 2], Prediction(mean, np.ones(3)), Prediction(mean, np.full(3, 4))
    )
    assert_allclose(ax.lines[0].get_xydata(), [[1, 1], [2, 2], [3, 3]])
    tops = {
        c.get_label(): c.get_paths()[0].vertices[:, 1].max() for c in ax.collections
    }
    assert list(tops) == ["95% band for $f$", "95% band for $y$"]
    assert_allclose(list(tops.values()), [3 + 1.96, 3 + 2 * 1.96], atol=1e-3)


def test_ellipses_hold_the_stated_probabilities():
    ax, covariance = Panel().new_axes(), np.array([[2, -1], [-1, 3]])
    plots.ellipses(ax, Gaussian([5, 7], covariance))
    for patch, probability in zip(ax.patches, (0.5, 0.95), strict=True):
        offsets = patch.get_xy() - [5, 7]
        distances = np.sum(offsets @ np.linalg.inv(covariance) * offsets, axis=1)
        assert_allclose(chi2.cdf(distances, 2), probability)


def test_convergence_steps_down_and_marks_failures():
    ax, values = Panel().new_axes(), np.array([3, np.nan, 4, 1])
    plots.convergence(ax, Result([{}] * 4, values, None))
    lines = {line.get_label(): line for line in ax.lines}
    assert_allclose(lines["best so far"].get_ydata(), [3, 3, 3, 1])
    assert_allclose(lines["failed"].get_xdata(), [2])
