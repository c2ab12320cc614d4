"""The project notebook, on tables of a student's own."""

import re

import matplotlib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats

from gplib import load
from gplib.course import style
from gplib.course.figures.panels import Panel
from gplib.course.project import SettingError
from gplib.kernels import Linear, Matern
from tests.exercises.notebooks import code_cells, draw_unseen, run_cell

PLAIN = {
    "TARGET": "y",
    "DATES": {},
    "DROP_INCOMPLETE_ROWS": False,
    "TEST": "group",
    "TEST_BY": [],
    "TRANSFORM": "none",
    "KERNEL": None,
    "PLOT_AGAINST": "x0",
}
CLEAN = """\
day,site,x0,y
2024-01-31,north,1.5,1200
2024-02-01,south,-2.5,950
2024-02-02,north,0.25,1100
2024-02-03,south,4.5,800
"""
ITS_COLUMNS = {"INPUTS": ["day", "site", "x0"], "DATES": {"day": "ISO8601"}}


@pytest.fixture
def run_project(tmp_path, monkeypatch):
    """Run it on a table or a file's text, up to the cell that makes `until`."""
    monkeypatch.chdir(tmp_path)

    def run(table, until=None, options=(), **settings):
        path = tmp_path / "mine.csv"
        if isinstance(table, pd.DataFrame):
            settings = {"INPUTS": list(table.columns.drop("y")), **settings}
            table = table.to_csv(index=False)
        path.write_bytes(table if isinstance(table, bytes) else table.encode("utf-8"))
        imports, to_change, *cells = code_cells("project")
        notebook = {}
        run_cell(imports.source, notebook)
        run_cell(to_change.source, notebook)
        notebook.update(PLAIN | settings, FILE=path, explore=draw_unseen)
        notebook["READ_OPTIONS"].update({"na_values": []}, **dict(options))
        for cell in cells:
            if until not in notebook:
                run_cell(cell.source, notebook)
        return notebook

    return run


def numbers(X, y):
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


def verdict_on_the_constant(capsys):
    return re.search(r"  constant .*: (.*)", capsys.readouterr().out)[1]


def test_it_finds_no_skill_in_pure_noise(run_project, capsys):
    ratios = []
    for seed in range(4):
        table = np.random.default_rng(seed).standard_normal((60, 11))
        notebook = run_project(numbers(table[:, 1:], table[:, 0]), until="compare")
        errors = {name: notebook["rmse"](t) for name, t in notebook["tests"].items()}
        ratios.append([error / errors["constant"] for error in errors.values()])
        assert verdict_on_the_constant(capsys) != "yours is better"
    assert np.mean(ratios, axis=0).min() > 0.97


def test_it_finds_a_real_pattern(run_project, capsys):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((60, 3))
    notebook = run_project(numbers(X, np.sin(2 * X[:, 1]) + rng.normal(0, 0.2, 60)))
    assert verdict_on_the_constant(capsys) == "yours is better"
    for sizes in (notebook["rises"], notebook["summary"].importance):
        assert max(sizes, key=sizes.get) == "x1"
    saved, X = load("my-model.gp"), notebook["X"]
    assert_allclose(saved.mean_at(X), notebook["posterior"].mean_at(X))


@pytest.mark.parametrize(("test", "by"), [("group", []), ("time", ["x0"])])
def test_no_prediction_depends_on_its_own_target(run_project, test, by):
    rng = np.random.default_rng(0)
    X = np.repeat(np.column_stack([range(10), rng.standard_normal(10)]), 2, axis=0)
    y, settings = rng.standard_normal(20), {"TEST": test, "TEST_BY": by}
    before, after = (
        run_project(numbers(X, y + shift * (np.arange(20) == 13)), "tests", **settings)
        for shift in (0, 5)
    )
    for name, result in before["tests"].items():
        moved = after["tests"][name]["predicted"]
        # It is row 15 of the file. Only the careless test lets it inform its twin.
        rows = [15] if "at random" in name else [14, 15]
        assert_allclose(moved[rows], result["predicted"][rows], err_msg=name)
        assert not np.allclose(moved, result["predicted"])


def test_a_forecast_sees_only_earlier_times_however_the_file_is_sorted(run_project):
    days = pd.date_range("2024-01-25", periods=20).repeat(2)
    table = pd.DataFrame({"day": days.strftime("%d/%m/%Y"), "site": [1, 2] * 20})
    notebook = run_project(
        table.assign(y=np.arange(40) % 7).sample(frac=1, random_state=0),
        DATES={"day": "%d/%m/%Y"},
        CODES=["site"],
        TEST="time",
        TEST_BY=["day"],
        PLOT_AGAINST="day",
    )
    day = notebook["X"]["day"]
    for known, hidden in notebook["folds"] + notebook["latest"]:
        assert day[known].max() < day[hidden].min()
    assert sorted(day[notebook["yours"].index]) == list(days[20:])
    assert notebook["posterior"].X.shape == (40, 4)  # a date, two sites and a spare


def test_a_group_stays_together_and_may_have_a_label_of_its_own(run_project):
    site = np.repeat(list("abcdef"), 4)
    table = numbers(np.arange(24) % 4, np.sin(np.arange(24))).assign(site=site)
    notebook = run_project(table, "rises", TEST_BY=["site"])
    for known, hidden in notebook["folds"]:
        assert not set(site[known]) & set(site[hidden])
    assert notebook["yours"].index.tolist() == list(range(2, 26))
    # To a model that has seen neither, one site is like another.
    assert notebook["rises"]["site"] == pytest.approx(0, abs=1e-9)


def test_a_transform_is_scored_in_the_targets_own_units(run_project):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 3, 30)
    table = numbers(x, np.exp(x + rng.normal(0, 0.3, 30)))
    notebook = run_project(table, "yours", TRANSFORM="log", KERNEL=Linear())
    hidden = notebook["folds"][0][1]
    logs = notebook["models"][0].predict_y(notebook["X"][hidden])
    expected = stats.lognorm(logs.std, scale=np.exp(logs.mean))
    result = notebook["yours"][hidden]
    assert_allclose(result["predicted"], expected.median())
    assert_allclose(result["log density"], expected.logpdf(notebook["y"][hidden]))
    for forward, back, slope in notebook["TRANSFORMS"].values():
        assert_allclose(back(forward(x)), x)
        assert_allclose((forward(x + 1e-7) - forward(x)) / 1e-7, slope(x), rtol=1e-4)


def test_a_long_table_is_sampled_and_says_so(run_project, capsys):
    notebook = run_project(numbers(np.arange(1500), np.arange(1500)), "X")
    assert "Using 1000 rows" in capsys.readouterr().out
    assert notebook["y"].max() > 1400
    assert notebook["y"].tolist() == notebook["X"]["x0"].tolist()


@pytest.mark.parametrize("y", [[1.0, 3, 2, 5], [0.0] * 11 + [4]], ids=["few", "flat"])
def test_it_runs_when_a_fold_leaves_little_to_learn_from(run_project, y, capsys):
    run_project(numbers(np.arange(len(y), dtype=float), y))
    assert verdict_on_the_constant(capsys) != "yours is better"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CLEAN.replace(",", ";"), {}),
        (CLEAN.replace(",", "\t"), {}),
        (CLEAN.replace(",", " , ").replace("-2.5", "−2.5"), {}),
        ("\ufeff" + CLEAN.replace("\n", "\r\n") + ",,,\r\n", {}),
        (CLEAN.replace("0\n", "0,\n"), {}),
        (CLEAN.replace(",", ";").replace(".", ","), {"decimal": ","}),
        (CLEAN.replace("1200", '"1,200"'), {"thousands": ","}),
        ("Sales by day\n" + CLEAN + "Total,,,4050\n", {"skiprows": 1, "skipfooter": 1}),
    ],
    ids=["semicolons", "tabs", "spaces", "excel", "trailing", "1,5", "1,200", "title"],
)
def test_an_ordinary_file_gives_the_clean_files_rows(run_project, text, options):
    expected = pd.DataFrame(
        {
            "y": [1200.0, 950, 1100, 800],
            "day": pd.date_range("2024-01-31", periods=4),
            "site": ["north", "south"] * 2,
            "x0": [1.5, -2.5, 0.25, 4.5],
        }
    )
    rows = run_project(text, "X", options, **ITS_COLUMNS)["rows"]
    assert_frame_equal(rows.reset_index(drop=True), expected, check_dtype=False)
    assert rows.index[0] == 2 + options.get("skiprows", 0)


@pytest.mark.parametrize(
    ("text", "settings", "words"),
    [
        ("Sales,2024,,\n" + CLEAN, {}, "TARGET names 'y'.*skiprows"),
        (CLEAN.replace("-2.5", ""), {}, "3 are complete.*'x0': 1.*row 3"),
        (CLEAN.split("\n")[0], {}, "Of 0 rows"),
        (CLEAN.replace("1100", '"1,100"'), {}, "'y' has '1,100' in row 4.*thousands"),
        (
            CLEAN.replace("1100", "1,100"),
            {},
            "(loss of data|Expected 4 fields).*READ_OPTIONS",
        ),
        (CLEAN.replace("2024-02-01", "1/2/24"), {}, "'day' has '1/2/24' in row 3"),
        (CLEAN.replace("-2.5", "#DIV/0!"), {}, "'x0'.*'#DIV/0!' in row 3"),
        (CLEAN.replace("950", "0"), {"TRANSFORM": "log"}, "row 3 has 0.*log1p"),
        (CLEAN, {"TRANSFORM": "Log"}, "TRANSFORM must be one of"),
        (CLEAN, {"TEST_BY": ["site"]}, "2 groups"),
        (CLEAN, {"TARGET": "x0"}, "not the TARGET"),
        (
            CLEAN.replace("\n2024-02-02,north,0.25", "\n\n2024-02-02,north,-"),
            {},
            "'x0' has '-' in row 5.*na_values",
        ),
        (CLEAN.replace("north", "nörth").encode("cp1252"), {}, "encoding.*cp1252"),
        (CLEAN.replace("01,south", "01,South"), {}, "INPUTS.*'South'"),
        (CLEAN.replace("site", "x0 "), {}, "two columns named 'x0'"),
        (CLEAN, {"TEST_BY": ["date"]}, "TEST_BY names 'date'"),
        (CLEAN, {"TEST_BY": "day"}, "TEST_BY must be a list"),
        (CLEAN, {"KERNEL": Matern().on("date")}, "KERNEL must be None"),
        (CLEAN, {"PLOT_AGAINST": "temperature"}, "PLOT_AGAINST names"),
        (CLEAN, {"DATES": {}}, "'2024-01-31' in row 2.*DATES"),
    ],
)
def test_a_fault_is_named(run_project, text, settings, words):
    with pytest.raises(SettingError, match=words) as refusal:
        run_project(text, "folds", **ITS_COLUMNS | settings)
    assert refusal.value._render_traceback_() == [str(refusal.value)]


@pytest.mark.parametrize("form", ["%d.%m.%Y", "%m.%Y", "%d%m%Y"])
@pytest.mark.parametrize("thousands", [None, "."])
def test_a_date_that_was_left_out_is_never_taken_for_a_number(
    run_project, form, thousands
):
    days = pd.date_range("2023", periods=24, freq="MS").strftime(form)
    text = "day;y\n" + "".join(f"{day};{i},5\n" for i, day in enumerate(days))
    settings = {"INPUTS": ["day"], "TEST": "time", "TEST_BY": ["day"]}
    with pytest.raises(SettingError, match=r"'day'.*row 2.*like a date.*DATES"):
        run_project(text, "X", {"decimal": ",", "thousands": thousands}, **settings)


@matplotlib.rc_context(style.RC)
def test_the_figure_has_the_columns_names_in_view(run_project):
    table = numbers(np.arange(30), -250_000 - 9000 * np.sin(np.arange(30) / 4))
    notebook, panel = run_project(table, "posterior"), Panel()
    notebook["posterior"].plot("x0", ax=panel.new_axes(), transform=notebook["back"])
    panel.add_legend()
    assert (panel.ax.get_xlabel(), panel.ax.get_ylabel()) == ("x0", "y")
    assert panel.overflow() == []


def test_beside_decimal_commas_only_the_student_says_what_a_point_is(run_project):
    text = "day;site;y\n31.01.2024;1,10;1.200\n01.02.2024;1,1;950,5\n"
    settings = {"INPUTS": ["day", "site"], "DATES": {"day": "%d.%m.%Y"}}
    with pytest.raises(SettingError, match=r"'1\.200' in row 2.*thousands"):
        run_project(text, "X", {"decimal": ","}, CODES=["site"], **settings)
    options = {"decimal": ",", "thousands": "."}
    notebook = run_project(text, "X", options, CODES=["site"], **settings)
    assert notebook["X"]["day"].tolist() == list(pd.date_range("2024-01-31", periods=2))
    assert notebook["X"]["site"].nunique() == 2
    assert notebook["y"].tolist() == [1200, 950.5]


def test_times_as_text_are_not_put_in_alphabetical_order(run_project):
    months = pd.date_range("2024", periods=12, freq="MS").month_name()
    table = numbers(np.arange(12), np.arange(12) % 5).assign(month=months)
    with pytest.raises(ValueError, match="from numbers or from DATES"):
        run_project(table, "folds", INPUTS=["x0"], TEST="time", TEST_BY=["month"])
