"""The project notebook, on tables of a student's own."""

import numpy as np
import pandas as pd
import pytest

import gplib
from tests.exercises.notebooks import code_cells, draw_unseen, run_cell

NO_SKILL = "the GP has shown no skill"


@pytest.fixture
def run_project(tmp_path):
    def run(X, y, fit=gplib.fit):
        names = [f"x{j}" for j in range(X.shape[1])]
        path = tmp_path / "mine.csv"
        table = pd.DataFrame(X, columns=names).assign(y=y)
        table.to_csv(path, index=False, encoding="utf-8")
        imports, settings, *cells = code_cells("project")
        notebook = {}
        run_cell(imports.source, notebook)
        run_cell(settings.source, notebook)
        notebook.update(FILE=path, TARGET="y", NUMBERS=names, GROUP_BY=[])
        notebook.update(PLOT_AGAINST="x0", explore=draw_unseen, fit=fit)
        for cell in cells:
            run_cell(cell.source, notebook)
        return notebook

    return run


def error_over_the_constants(notebook, test):
    predictions = (notebook["tests"][t] for t in (test, "constant, group left out"))
    ours, flat = (notebook["rmse"](p.mean, notebook["y"]) for p in predictions)
    return ours / flat


def test_it_finds_no_skill_in_pure_noise(run_project, capsys):
    ratios = []
    for seed in range(4):
        table = np.random.default_rng(seed).standard_normal((60, 11))
        notebook = run_project(table[:, 1:], table[:, 0])
        ratios.append(
            [error_over_the_constants(notebook, t) for t in notebook["tests"]]
        )
        assert NO_SKILL in capsys.readouterr().out
    assert np.mean(ratios, axis=0).min() > 0.97


def test_it_finds_a_real_pattern(run_project, capsys):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((60, 3))
    notebook = run_project(X, np.sin(2 * X[:, 1]) + 0.2 * rng.standard_normal(60))
    assert "has found a pattern" in capsys.readouterr().out
    assert notebook["relevance"].index[0] == "x1"


def test_no_prediction_depends_on_its_own_target(run_project):
    rng = np.random.default_rng(0)
    X, y = np.repeat(rng.standard_normal((10, 2)), 2, axis=0), rng.standard_normal(20)
    before, after = (
        run_project(X, y + shift * (np.arange(20) == 7)) for shift in (0, 5)
    )
    for name, prediction in before["tests"].items():
        moved = after["tests"][name]
        assert moved.mean[7] == pytest.approx(prediction.mean[7]), name
        assert moved.std[7] == pytest.approx(prediction.std[7]), name
        assert not np.allclose(moved.mean, prediction.mean)


def test_on_a_long_table_each_fold_learns_from_a_sample(run_project):
    sizes = []

    def fit(X, y):
        sizes.append(len(y))
        return gplib.fit(X[:30], y[:30]).prior.condition(X, y)

    x = np.random.default_rng(0).uniform(0, 5, (700, 1))
    notebook = run_project(x, np.sin(x[:, 0]) + 0.1 * np.cos(999 * x[:, 0]), fit)
    assert sizes == [700, *[500] * 5]
    assert [len(model.y) for model in notebook["models"]] == [560] * 5


@pytest.mark.parametrize("y", [[1.0, 3, 2, 5], [0.0] * 11 + [4]], ids=["few", "flat"])
def test_it_runs_when_a_fold_leaves_little_to_learn_from(run_project, y, capsys):
    run_project(np.arange(len(y), dtype=float)[:, None], y)
    assert NO_SKILL in capsys.readouterr().out
