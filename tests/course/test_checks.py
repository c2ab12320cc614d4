"""What a student sees from a check, with exercises 6.1 and 6.3 as the examples."""

import ast
import re
import sys
import warnings
from contextlib import suppress

import numpy as np
import pytest

from gplib.course import check, once_attempted
from gplib.course.checks import WrongAnswer
from gplib.course.checks.exercise import SIZES
from gplib.course.checks.watching import within
from tests.exercises.answers.ch06 import predict_by_inverse, rbf_by_loops
from tests.exercises.notebooks import edited_answer, run_cell


def message(number, answer):
    with pytest.raises(WrongAnswer) as failure:
        check(number, answer)
    return "\n".join(failure.value._render_traceback_())


def test_no_two_sizes_coincide():
    assert all(len(set(size)) == 3 for size in SIZES)


def test_a_wrong_value_shows_a_small_input_and_both_results():
    text = message("6.1", lambda *inputs: np.add(rbf_by_loops(*inputs), 0.25))
    for words in ("off by up to 0.25", "X2 = [[", "your result: [[", "expected: [["):
        assert words in text
    assert len(text.splitlines()) <= 20


def test_an_answer_that_is_right_for_one_input_only_fails():
    def first_column_only(X, X2, lengthscale, variance):
        return rbf_by_loops(X[:, :1], X2[:, :1], lengthscale, variance)

    assert "off by" in message("6.1", first_column_only)


def test_an_error_shows_the_students_line_and_no_library_frame():
    def careless(X, X2, lengthscale, variance):
        return np.linalg.inv(X)

    text = message("6.1", careless)
    assert "LinAlgError" in text
    assert "return np.linalg.inv(X)" in text
    assert ".py" not in text


@pytest.mark.parametrize(
    ("number", "answer", "words"),
    [
        ("6.1", lambda *inputs: None, "`return` missing"),
        ("6.1", lambda *inputs: "K", "is a str"),
        (
            "6.1",
            lambda X, X2, *rest: np.ones(len(X)),
            "shape (3,); it should have (3, 2)",
        ),
        ("6.1", lambda X, X2, *rest: np.full((len(X), len(X2)), np.nan), "NaN"),
        ("6.1", np.ones(3), "your function itself"),
        ("6.3", lambda *inputs: 1.0, "2 things: mean, variance"),
        ("6.3", lambda *inputs: predict_by_inverse(*inputs)[::-1], "in that order"),
    ],
)
def test_the_form_of_a_result_is_explained(number, answer, words):
    assert words in message(number, answer)


def test_a_right_answer_may_warn_and_spoil_its_inputs(capsys):
    def messy(X, X2, lengthscale, variance):
        result = rbf_by_loops(X, X2, lengthscale, variance)
        X[:] = 0
        warnings.warn("careful", stacklevel=1)
        print("debugging", file=sys.stderr)
        return result

    assert check("6.1", messy) is None
    assert capsys.readouterr().err == ""
    assert sys.getprofile() is None


def test_an_unknown_number_is_an_error():
    with pytest.raises(ValueError, match="no check"):
        check("99.1", print)


def test_once_attempted_hides_only_a_blank(capsys):
    with once_attempted():
        raise NotImplementedError
    assert "when you have done the exercise" in capsys.readouterr().out
    with pytest.raises(KeyError), once_attempted():
        raise KeyError


@pytest.mark.parametrize("invert", [np.linalg.inv, np.linalg.pinv])
def test_the_conditioning_test_shows_the_input_that_the_answer_lost(invert):
    def by_normal_equations(X, y):
        w = invert(X.T @ X) @ X.T @ y
        return w, np.mean((y - X @ w) ** 2)

    shown = re.search(
        r"X = (.*)  y = (.*?)\n", message("1.3", by_normal_equations), re.S
    )
    X, y = (np.array(ast.literal_eval(text.strip())) for text in shown.groups())
    assert np.allclose(np.linalg.lstsq(X, y)[0], [3, -1])
    with suppress(np.linalg.LinAlgError):
        assert not np.allclose(by_normal_equations(X, y)[0], [3, -1], atol=0.1)


def test_an_allowed_name_covers_its_submodules_and_no_longer_name():
    assert within("gplib.kernels.stationary", ["gplib.kernels"])
    assert within("gplib.kernels", ["gplib.kernels"])
    assert not within("gplib.linear", ["gplib.lin"])


def test_a_library_routine_handed_in_as_the_answer_is_refused():
    from sklearn.metrics.pairwise import polynomial_kernel

    assert "It calls into sklearn" in message("4.1", polynomial_kernel)


def test_the_search_for_a_slip_survives_edits_that_loop_for_ever(capsys):
    loop = """count = 0
    while count < 3:
        print("step")
        try:
            count = count + 1
        except Exception:
            pass
    return"""
    tracer = sys.gettrace()
    answer = edited_answer("7.4", "return", loop, "period) ** 2", "period)")
    assert "Is a square missing?" in " ".join(message("7.4", answer).split())
    assert capsys.readouterr().out.count("step") == 3 * len(SIZES)
    assert sys.gettrace() is tracer


def test_a_guarded_block_tidies_only_the_results_that_it_is_given():
    notebook = {"np": np, "check": check, "once_attempted": once_attempted}
    run_cell(
        """
def kernel(X, X2, degree, offset):
    if len(X) > 1:  # adding these joins lists, but would add up arrays
        return kernel(X[:1], X2, degree, offset) + kernel(X[1:], X2, degree, offset)
    return ((X @ X2.T + offset) ** degree).tolist()

check("4.1", kernel)
with once_attempted():
    inside = kernel(np.eye(2), np.eye(2), 2, 1.0)
after = kernel(np.eye(2), np.eye(2), 2, 1.0)
""",
        notebook,
    )
    assert notebook["inside"].tolist() == notebook["after"] == [[4, 1], [1, 4]]
