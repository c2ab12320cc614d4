"""A posterior's printout, `summary` and `plot`."""

import inspect
import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.special import expit

from gplib import GP, approximate, find_kernel, fit, inducing, neighbours
from gplib._fitted import held_out
from gplib.kernels import RBF, Linear, Matern
from gplib.likelihoods import Bernoulli, Binomial, Gamma, Poisson, StudentT
from tests.fitted_models import MODELS, model, rows
from tests.support import ROOT, rmse

pytestmark = pytest.mark.filterwarnings("error")
AWKWARD = "<img src=x onerror=alert(1)> $\\x$"


@pytest.fixture(autouse=True)
def no_windows():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def pupils(seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "shoe": rng.normal(40, 3, 60),
            "school": rng.choice([*"ABC"], 60),
            "hours": rng.uniform(0, 10, 60),
            "height": rng.normal(170, 9, 60),
        }
    )
    score = 4 * table.hours + 10 * (table.school == "B") + 3 * rng.standard_normal(60)
    return table, score.rename("score")


def wave(n=120, seed=0):
    rng = np.random.default_rng(seed)
    return (x := rng.uniform(0, 6, n)), np.sin(x), rng.standard_normal(n)


class TestPrinting:
    def test_columns_are_named_once_each_in_a_few_lines(self):
        posterior = fit(*pupils())
        text, hours = repr(posterior), posterior.prior.kernel.lengthscale[5]
        assert f"{hours:.3g} for hours" in text and text.count("school") == 1
        assert len(text.splitlines()) <= 5

    def test_of_many_columns_the_shortest_lengthscales_are(self):
        X = np.random.default_rng(0).random((80, 38))
        text = repr(fit(pd.DataFrame(X).add_prefix("c"), np.sin(5 * X[:, 30])))
        assert "for c30" in text and "and 30 more" in text
        assert len(text.splitlines()) <= 7 and max(map(len, text.splitlines())) <= 88

    def test_each_term_names_its_own_columns(self):
        kernel = RBF([1, 1]).on("hours", "shoe") + Linear(name="level").on("school")
        text = repr(fit(*pupils(), kernel=kernel))
        assert "for shoe" in text and "on school" in text and "height" not in text

    def test_the_signature_of_fit_can_be_read(self):
        for function in (fit, find_kernel, GP.condition):
            assert "numpy" not in str(inspect.signature(function))
        assert len(str(inspect.signature(fit))) < 400


@pytest.mark.parametrize("name", MODELS)
def test_every_model_prints_is_summarised_and_is_drawn(name):
    posterior = model(name)
    summary = posterior.summary()
    assert f"{posterior!r}{summary!r}".encode("cp1252")
    assert next(iter(summary.importance)) in ("x", 0)
    assert summary.coverage > 0.8 and summary.worst.n >= 5
    figure = posterior.plot()
    assert {ax.get_xlabel() for ax in figure.axes} <= {
        *rows()[0],
        "",
    }  # a colour bar has none
    assert all(np.isfinite(ax.get_ylim()).all() and ax.has_data() for ax in figure.axes)


class TestSummary:
    @pytest.mark.parametrize("seed", range(4))
    def test_importance_is_right_where_lengthscales_mislead(self, seed):
        table, score = pupils(seed)
        importance = fit(pl.from_pandas(table), score.to_numpy()).summary().importance
        assert [*importance][:2] == ["hours", "school"]
        shares = np.array([16 * table.hours.var(), 100 * (table.school == "B").var()])
        assert_allclose(
            [*importance.values()], [*shares / score.var(), 0, 0], atol=0.06
        )
        assert max(importance["shoe"], importance["height"]) < 0.01

    def test_a_column_that_acts_only_through_another_counts(self):
        X = np.random.default_rng(0).uniform(-1, 1, (100, 3))
        importance = fit(X, X[:, 0] * X[:, 2]).summary().importance
        assert_allclose([importance[j] for j in range(3)], [1, 0, 1], atol=0.25)

    @pytest.mark.parametrize("solver", ["exact", "inducing", "neighbours", "counts"])
    def test_its_error_is_that_of_really_leaving_each_row_out(self, solver):
        x, f, noise = wave(30)
        y, prior = f + 0.3 * noise, GP(Matern(), 0.09)
        y = np.round(np.exp(2 + y)) if solver == "counts" else y
        given = {
            "exact": prior.condition,
            "inducing": lambda *data: inducing.condition(prior, *data, [0, 2, 4, 6]),
            "neighbours": lambda *data: neighbours.condition(prior, *data),
            "counts": lambda *data: approximate.condition(prior, *data, Poisson()),
        }[solver]
        each = [
            given(np.delete(x, i), np.delete(y, i)).predict_y(x[i]) for i in range(30)
        ]
        summary, ends = given(x, y).summary(), np.hstack([p.interval() for p in each])
        wanted = rmse(np.hstack([p.mean for p in each]), y)
        assert summary.rmse == pytest.approx(
            wanted, rel=0.01 if solver == "counts" else 1e-6
        )
        assert summary.coverage == np.mean((ends[0] <= y) & (y <= ends[1]))

    def test_it_names_the_worst_region(self):
        x, f, noise = wave(300)
        table = pd.DataFrame({"x": x, "lab": ["ours"] * 250 + ["theirs"] * 50})
        y = f + noise * np.where(table.lab == "ours", 0.1, 0.5)
        summary = fit(table, y, constant_noise=True).summary()
        assert (summary.worst.description, summary.worst.n) == ("lab is 'theirs'", 50)
        assert summary.worst.coverage < 0.8 and summary.worst.rmse > 0.4
        assert "where lab is 'theirs'" in summary.findings["narrow intervals"]
        assert fit(table, y).summary().findings == {}

    @pytest.mark.parametrize(
        ("whole", "remedy"), [(True, Poisson()), (False, Gamma())], ids=repr
    )
    def test_negative_limits_and_their_remedy(self, whole, remedy):
        (x, f, _), rng = wave(), np.random.default_rng(1)
        y = rng.poisson(np.exp(f)) if whole else rng.gamma(1.5, np.exp(f))
        assert repr(remedy) in fit(x, y).summary().findings["negative limits"]
        assert fit(x, y, likelihood=remedy).summary().findings == {}

    def test_an_input_that_wants_a_logarithm(self):
        x, _, noise = wave()
        table, y = (
            pd.DataFrame({"other": noise[::-1], "dose": 5**x}),
            x + 0.2 * noise - 3,
        )
        assert fit(table, y).summary().findings["logarithm"].startswith("dose")
        assert fit(table.assign(dose=x), y).summary().findings == {}
        assert fit(table, 5**x / 1000 + 0.2 * noise).summary().findings == {}

    def test_a_cycle_and_a_bend_that_the_kernel_lacks(self):
        x, _, noise = wave()
        table = pd.DataFrame({"x": x, "day": pd.date_range("2024", periods=120)})
        y = (x - 3) ** 2 / 3 + np.sin(2 * np.pi * np.arange(120) / 7) + 0.3 * noise - 2
        found = fit(table, y, kernel=RBF().on("x")).summary().findings
        assert [*found] == ["cycle"] and "along day, about every 7" in found["cycle"]
        assert "where x is" in fit(table, y, kernel=Linear()).summary().findings["bias"]

    @pytest.mark.parametrize(
        "options", [{}, {"inducing": 20}, {"neighbours": True}], ids=str
    )
    def test_wild_rows_are_named_even_outside_the_sample(self, options, monkeypatch):
        monkeypatch.setattr(held_out, "SAMPLE", 20)
        x, f, noise = wave(200)
        y = f + 0.1 * noise + 1.5 * np.isin(range(200), [17, 150])
        summary = fit(np.tile(x, 2), np.tile(y, 2), **options).summary()
        assert (
            summary.wild_rows == [17, 150]
            and "row 150 (" in summary.findings["wild rows"]
        )

    def test_an_f_that_only_follows_the_scatter(self):
        rng = np.random.default_rng(0)
        X = np.column_stack([rng.random(60), np.full(60, 200)])
        posterior = fit(
            X, rng.binomial(200, rng.beta(3, 3, 60)), likelihood=Binomial(1)
        )
        assert "scatter" in posterior.summary().findings

    def test_sound_models_are_left_alone(self):
        found = []
        for seed in range(8):
            (x, f, noise), rng = wave(60, seed), np.random.default_rng(seed + 100)
            found += [
                fit(x, f + 0.3 * noise),
                fit(x, f),
                fit(x, rng.random(60) < expit(2 * f), likelihood=Bernoulli()),
                fit(*pupils(seed)),
            ]
        assert sum(bool(each.summary().findings) for each in found) <= 1

    @pytest.mark.parametrize("y", [[1, 1, 1], [0, 0, 0], [1, 3, 2]])
    @pytest.mark.parametrize("likelihood", [None, Poisson(), StudentT()], ids=repr)
    def test_next_to_no_data(self, y, likelihood):
        posterior = fit([[0, 5], [1, 5], [2, 5]], y, likelihood=likelihood)
        assert (
            "nan" not in repr(posterior.summary()) and len(posterior.plot().axes) == 2
        )

    def test_names_stay_text(self):
        x, f, noise = wave()
        table = pd.DataFrame({AWKWARD: x, "<b>": [AWKWARD] * 30 + ["&amp;"] * 90})
        y = pd.Series(f + noise * np.where(np.arange(120) < 30, 1, 0.1), name="$\\y$")
        posterior = fit(table, y, constant_noise=True)
        page = BeautifulSoup(posterior.summary()._repr_html_(), "html.parser")
        assert not page.find("img") and "mathjax_ignore" in page.div["class"]
        assert AWKWARD in page.text and f"<b> is {AWKWARD!r}" in page.text
        (figure := posterior.plot()).draw_without_rendering()  # a bad formula raises
        assert figure.axes[0].get_xlabel() == AWKWARD


class TestPlot:
    def test_one_input_gets_a_curve_with_its_intervals(self):
        x, f, noise = wave()
        posterior = fit(x, np.log(3 + f) + noise / 10)
        [ax] = posterior.plot(transform=np.exp).axes
        (grid, median), dots = ax.lines[0].get_data(), ax.lines[1].get_ydata()
        assert_allclose(median, np.exp(posterior.mean_at(grid)))
        assert_allclose(dots, np.exp(posterior.y))
        predictions = posterior.predict_f(grid), posterior.predict_y(grid)
        for band, each in zip(ax.collections, predictions, strict=True):
            heights, ends = band.get_paths()[0].vertices[:, 1], np.exp(each.interval())
            assert_allclose([heights.min(), heights.max()], [ends.min(), ends.max()])

    def test_two_get_maps_of_the_mean_and_the_sd(self):
        table = pd.DataFrame(
            np.random.default_rng(0).random((40, 2)) * [1, 9], columns=["east", "north"]
        )
        posterior = fit(table, table.east + np.sin(table.north))
        mean, sd = posterior.plot().axes[:2]
        corner = posterior.predict_f([[table.east.max(), table.north.min()]])
        assert (mean.get_xlabel(), mean.get_ylabel()) == ("east", "north")
        assert mean.collections[0].get_array()[0, -1] == pytest.approx(corner.mean[0])
        assert sd.collections[0].get_array()[0, -1] == pytest.approx(
            corner.std[0], rel=1e-3
        )

    def test_more_get_a_panel_each_with_all_its_data_in_view(self):
        panels = fit(*pupils()).plot().axes
        assert [ax.get_xlabel() for ax in panels] == [*pupils()[0]]
        assert [tick.get_text() for tick in panels[1].get_xticklabels()] == [*"ABC"]
        hours, dots = panels[2].lines[1].get_data()
        assert np.polyfit(hours, dots, 1)[0] == pytest.approx(4, abs=0.3)
        low, high = panels[0].get_ylim()
        assert (
            low < dots.min() and dots.max() < high and panels[0].get_ylabel() == "score"
        )

    def test_one_panel_goes_into_given_axes_on_the_scale_of_y(self):
        posterior, ax = model("exposure"), Figure().subplots()
        assert posterior.plot("day", ax=ax) is ax.figure
        assert ax.lines[0].get_xdata()[0] == np.datetime64("2024-03-01")
        assert ax.get_ylabel() == "y / n" and 0.2 < ax.lines[0].get_ydata().mean() < 5
        with pytest.raises(ValueError, match="which column"):
            posterior.plot(ax=ax)

    def test_matplotlib_is_loaded_only_to_plot(self):
        script = (
            "import sys, gplib; gplib.fit([1, 2, 3], [1, 3, 2]).summary();"
            " print(*sys.modules)"
        )
        assert b"matplotlib" not in subprocess.check_output(
            [sys.executable, "-c", script], cwd=ROOT
        )
