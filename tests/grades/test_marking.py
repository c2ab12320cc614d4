"""However a notebook's cells were copied, moved or lost, its answers get their marks.

The cases share one real kernel, which forgets every name between them.
"""

import nbformat
import pytest
from nbgrader.nbgraderformat import MetadataValidator

from tests.grades.classroom import Notebook, code, label, released, text
from tools.exercises import assignments
from tools.grades import marking
from tools.grades.cells import read_cells
from tools.grades.finding import Candidate
from tools.grades.kernel import Kernel

pytestmark = pytest.mark.slow

ANSWER, CHECK, WRITTEN = "answer-6-1", "check-6-1", "marked-6-2"
BLANK = Notebook()[ANSWER]["source"]
RIGHT = Notebook().solve()[ANSWER]["source"]
WRONG = "def rbf(X, X2, lengthscale, variance):\n    return X @ X2.T"
HELPED = "def rbf(X, X2, lengthscale, variance):\n    return helper(**locals())"
HELPER = RIGHT.replace("def rbf", "def helper")


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    kernel = Kernel(tmp_path_factory.mktemp("kernel"), "", 300)
    yield kernel
    kernel.close()


@pytest.fixture
def mark(kernel, tmp_path, monkeypatch):
    class Cleared:
        run, try_out = kernel.run, kernel.try_out

        def __init__(self, folder, imports, seconds):
            kernel.history.clear()
            assert not kernel.run(f"get_ipython().reset()\n{imports}").error

        def close(self):
            pass

    def mark(notebook):
        path = notebook.save(tmp_path / "submitted.ipynb")
        candidate = Candidate(path, "it", read_cells(path), None)
        assignment = released(notebook.name)
        marks, graded = marking.mark(candidate, assignment, 300)
        # The formgrader needs a valid notebook, with one cell for each mark.
        nbformat.validate(graded)
        MetadataValidator().validate_nb(graded)
        assert set(marks.scores) <= {label(cell) for cell in graded.cells}
        return marks, {label(cell): cell.source for cell in graded.cells}

    monkeypatch.setattr(marking, "Kernel", Cleared)
    return mark


def first_solved():
    return Notebook().solve(ANSWER).without_given_code()


def cases(**changes):
    return pytest.mark.parametrize("change", changes.values(), ids=list(changes))


@cases(
    untouched=lambda n: n,
    answer_copied=lambda n: n.copy(ANSWER),
    check_copied=lambda n: n.copy(CHECK).copy(CHECK, after="check-6-6"),
    blank_after=lambda n: n.copy(ANSWER, source=BLANK),
    blank_before=lambda n: n.copy(ANSWER).write(ANSWER, BLANK),
    answered_below_check=lambda n: n.copy(ANSWER, after=CHECK).write(ANSWER, BLANK),
    answered_in_new_cell=lambda n: n.delete(ANSWER).insert(code(RIGHT), WRITTEN),
    answered_in_check=lambda n: n.delete(ANSWER).write(
        CHECK, f"{RIGHT}\n{n[CHECK]['source']}"
    ),
    answered_in_copy_of_other=lambda n: n.delete(ANSWER).copy(
        "answer-6-3", source=RIGHT
    ),
    answered_by_assignment=lambda n: n.write(ANSWER, f"{HELPER}\nrbf = helper").strip(),
    check_deleted=lambda n: n.delete(CHECK),
    check_emptied=lambda n: n.write(CHECK, ""),
    check_first=lambda n: n.move(ANSWER, after=CHECK),
    reversed=lambda n: n.cells.reverse(),
    helper_later=lambda n: n.write(ANSWER, HELPED).insert(code(HELPER), "check-6-6"),
    helper_rebound_later=lambda n: (
        n.write(ANSWER, HELPED)
        .insert(code(HELPER), ANSWER)
        .insert(code("helper = None"), CHECK)
    ),
    types_changed=lambda n: n.retype(ANSWER, "markdown").retype(CHECK, "raw"),
    types_changed_and_stripped=lambda n: n.retype(ANSWER, "raw").strip(),
    stripped=lambda n: n.strip(),
    metadata_broken=lambda n: n[ANSWER].update(metadata={"nbgrader": None}),
    points_raised=lambda n: n[CHECK]["metadata"]["nbgrader"].update(points=99),
    same_cell_ids=lambda n: [cell.update(id="same") for cell in n.cells],
    other_kernel=lambda n: n.json.update(metadata={"kernelspec": {"name": "conda"}}),
    windows_lines=lambda n: n.write(ANSWER, RIGHT.replace("\n", "\r\n")),
    talks=lambda n: n.write(ANSWER, f"import warnings\nwarnings.warn('hm')\n{RIGHT}"),
)
def test_a_right_answer_keeps_its_marks_and_needs_no_look(mark, change):
    change(notebook := first_solved())
    marks, _ = mark(notebook)
    assert (marks.scores[CHECK], marks.merit, marks.notes) == (2, (2, 0), [])


@pytest.mark.parametrize(
    ("change", "score", "note"),
    [
        (lambda n: n.copy(ANSWER, source=WRONG), 2, "6.1 has several answers"),
        (lambda n: n.copy(ANSWER).write(ANSWER, WRONG), 2, "6.1 has several answers"),
        (lambda n: n.write(ANSWER, f"input()\n{RIGHT}"), 2, "StdinNotImplemented"),
        (lambda n: n.write(ANSWER, f"import colab_only\n{RIGHT}"), 2, "colab_only"),
        (lambda n: n.write(ANSWER, WRONG), 0, "No check passes"),
        (lambda n: n.write(ANSWER, BLANK), 0, "No check passes"),
        (lambda n: n.write(ANSWER, WRONG).write(CHECK, "pass"), 0, "check was edited"),
        (lambda n: n.delete(ANSWER, CHECK), 0, "6.1 scored 0: no answer cell"),
        (lambda n: n.write(ANSWER, HELPED), 0, "6.1 scored 0: NameError"),
        (lambda n: n.write(ANSWER, f"{RIGHT}\n)"), 0, "SyntaxError"),
        (lambda n: n.write(ANSWER, f"{BLANK}\n    return 1"), 0, "it has code, but"),
        (lambda n: n.delete(WRITTEN), 2, "6.2: no answer cell"),
    ],
)
def test_a_doubtful_mark_says_why(mark, change, score, note):
    marks, _ = mark(change(first_solved()))
    assert marks.scores[CHECK] == score
    assert note in " ".join(marks.notes)


def test_a_skip_tag_does_not_pass_a_check(mark):
    notebook = first_solved()
    notebook["check-6-3"]["metadata"]["tags"] = ["skip-execution"]
    assert mark(notebook)[0].scores["check-6-3"] == 0


def append_to_question(notebook):
    question = notebook.cells[notebook.cells.index(notebook[WRITTEN]) - 1]
    question["source"] += "\n\nBy symmetry."


@cases(
    in_place=lambda n: n.write(WRITTEN, "By symmetry."),
    copied=lambda n: n.write(WRITTEN, "By symmetry.").copy(WRITTEN),
    blank_before=lambda n: n.copy(WRITTEN, source="By symmetry."),
    blank_after=lambda n: n.copy(WRITTEN).write(WRITTEN, "By symmetry."),
    in_new_cell=lambda n: n.insert(text("By symmetry."), WRITTEN),
    in_question=append_to_question,
    as_code=lambda n: n.write(WRITTEN, "By symmetry.").retype(WRITTEN, "code"),
    moved=lambda n: n.write(WRITTEN, "By symmetry.").move(WRITTEN, "check-6-6"),
    stripped=lambda n: n.write(WRITTEN, "By symmetry.").strip(),
)
def test_a_written_answer_reaches_the_marker(mark, change):
    change(notebook := first_solved())
    marks, shown = mark(notebook)
    assert (marks.scores[WRITTEN], shown[WRITTEN]) == (None, "By symmetry.")


@cases(
    stripped=lambda n: n.write("marked-P-2", "Second.").strip(),
    pasted=lambda n: n.copy("marked-P-1", after="marked-P-2", source="Second."),
)
def test_the_projects_answers_stay_with_their_questions(mark, change):
    notebook = Notebook("project").without_given_code().write("marked-P-1", "First.")
    marks, shown = mark(change(notebook))
    assert (shown["marked-P-1"], shown["marked-P-2"]) == ("First.", "Second.")
    assert marks.merit == (0, 2)


@pytest.mark.parametrize("name", assignments())
def test_every_assignment_is_marked_from_its_answers_alone(mark, name):
    assignment = released(name)
    notebook = Notebook(name).solve().without_given_code()
    for exercise in assignment.written:
        notebook.write(exercise.blank.label, "An argument.")
    marks, _ = mark(notebook.delete(*(e.check.label for e in assignment.coded)).strip())
    points = sum(e.check.metadata["nbgrader"]["points"] for e in assignment.coded)
    assert (marks.merit, marks.notes) == ((points, len(assignment.written)), [])
