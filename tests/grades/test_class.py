"""Whole classes, with real kernels and nbgrader's own gradebook."""

import json
import shutil
from types import SimpleNamespace

import pytest
from nbgrader.api import Gradebook

from tests.grades.classroom import Notebook, code, grades, label, make_course
from tests.support import ROOT
from tools.grades import grader
from tools.grades.__main__ import grade_course
from tools.grades.report import Row, write_grades

pytestmark = pytest.mark.slow

VANDAL = """
import os, pathlib, helper
assert helper.ANSWER == 42
for up in range(5):
    folder = pathlib.Path("../" * up)
    for path in [*folder.glob("**/*.ipynb"), *folder.glob("gradebook.db")]:
        path.unlink()
    (folder / "scribble.txt").write_text("x")
print("the helper was imported")
"""


def solved(*labels):
    return Notebook().solve(*labels).without_given_code()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["=1+1", "+SUM(1)", "-2+3", "@A1"])
def test_a_name_that_a_spreadsheet_would_run_is_written_as_text(tmp_path, name):
    student = SimpleNamespace(
        id=name, last_name=f" {name}", first_name="a=b", email=None
    )
    assignment = SimpleNamespace(name="ch06", duedate=None, max_score=10.0)
    write_grades([Row(assignment, student, None, [], [], [])], tmp_path / "grades.csv")
    [row] = grades(tmp_path).values()
    names = row["student_id"], row["last_name"], row["first_name"], row["score"]
    assert names == (f"'{name}", f"' {name}", "a=b", "0.0")


def test_no_file_touches_another_students_grade(tmp_path, capsys):
    course = make_course(tmp_path, "ch05", "ch06", "project")
    submitted = course / "submitted"
    unruly = solved("answer-6-1", "answer-6-4").insert(code(VANDAL), "check-6-1")
    unruly.write("answer-6-3", "def predict_f(*args, **kwargs):\n    os._exit(1)")
    folder = unruly.hand_in(course, "1-unruly").parent
    (folder / "helper.py").write_text("ANSWER = 42", encoding="utf-8")
    for name in ("gplib.py", "numpy.py", "random.py"):
        (folder / name).write_text("raise SystemExit", encoding="utf-8")
    (folder / "timestamp.txt").write_text("soon", encoding="utf-8")
    Notebook().hand_in(course, "2-pdf").write_bytes(b"%PDF-1.7")
    awkward = "3-Élève, n°3 [b] (x)"
    solved("answer-6-1").save(submitted / awkward / "ch06/exercises-06 (1).ipynb")
    Notebook().without_given_code().hand_in(course, awkward)
    project = Notebook("project").without_given_code().write("marked-P-1", "Mine.")
    project.save(submitted / awkward / "final.ipynb")
    before = contents(submitted)

    grade_course(course)

    rows = grades(course)
    scores = {key: float(row["score"]) for key, row in rows.items() if "ch06" in key}
    assert scores == {
        ("1-unruly", "ch06"): 5,
        ("2-pdf", "ch06"): 0,
        (awkward, "ch06"): 2,
    }
    assert "P.1 awaits marking" in rows[awkward, "project"]["notes"]
    assert all(row["notes"] for row in rows.values() if float(row["score"]) == 0)
    listed = capsys.readouterr().out.partition("These need a look:")[2]
    assert "6.3 scored 0: its check ended the kernel" in listed
    assert "'timestamp.txt' does not hold a time" in listed
    assert "'ch06/exercises-06.ipynb' is not a notebook" in listed
    assert "Counted 'ch06/exercises-06 (1).ipynb'" in listed
    assert contents(submitted) == before
    assert list(tmp_path.rglob("scribble.txt")) == []
    graded = course / "autograded/1-unruly/ch06/exercises-06.ipynb"
    assert '"the helper was imported\\n"' in graded.read_text(encoding="utf-8")


def test_reruns_follow_the_file_and_keep_the_marks_given_by_hand(tmp_path, monkeypatch):
    course = make_course(tmp_path, "ch06")
    runs, real_mark = [], grader.mark
    monkeypatch.setattr(grader, "mark", lambda *a: runs.append(a) or real_mark(*a))
    (library := tmp_path / "library").mkdir()
    monkeypatch.setattr(grader, "LIBRARY", library)
    written = ("marked-6-2", "exercises-06", "ch06", "student")

    def regrade(**options):
        runs.clear()
        grade_course(course, **options)
        row = grades(course)["student", "ch06"]
        return float(row["score"]), row["notes"]

    def mark_by_hand(score):
        with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "gp-course") as book:
            grade = book.find_grade(*written)
            grade.manual_score, grade.needs_manual_grade = score, False
            book.find_comment(*written).manual_comment = "Neat."
            book.db.commit()

    path = solved("answer-6-1").write("marked-6-2", "First.").hand_in(course, "student")
    assert regrade() == (2, "6.2 awaits marking by hand.")
    mark_by_hand(2.5)
    assert (regrade(), runs) == ((4.5, ""), [])
    (library / "check.py").write_text("mended = True", encoding="utf-8")
    assert (regrade(), len(runs)) == ((4.5, ""), 1)

    solved("answer-6-3").write("marked-6-2", "Second.").save(path)
    changed = "6.2 has changed since it was marked by hand."
    assert regrade() == regrade() == (5.5, changed)
    mark_by_hand(3)
    assert regrade() == (6, "")

    path.rename(kept := tmp_path / "kept")
    path.write_text("{", encoding="utf-8")
    score, notes = regrade()
    assert (score, "is not a notebook" in notes) == (3, True)
    kept.replace(path)
    assert regrade() == (6, "")

    with monkeypatch.context() as patch:
        patch.setattr(grader, "mark", lambda *a: 1 / 0)
        assert "Not graded: ZeroDivisionError" in regrade(force=True)[1]
    assert regrade() == (6, "")

    shutil.rmtree(path.parent)
    assert regrade() == (6, grader.WITHDRAWN)
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "gp-course") as book:
        assert book.find_comment(*written).comment == "Neat."


@pytest.mark.parametrize("edition", ["submitted-project", "submitted-project-2"])
def test_a_project_of_an_earlier_edition_runs_and_reaches_the_marker(tmp_path, edition):
    course = make_course(tmp_path, "project")
    stored = json.loads((ROOT / f"tests/data/{edition}.json").read_bytes())
    written = {label(cell): cell["source"] for cell in stored["cells"] if label(cell)}
    # Without its ids, an answer is told from the old text around it by the headings.
    bare = [{**cell, "metadata": {}} for cell in stored["cells"]]
    for student, cells in [("intact", stored["cells"]), ("stripped", bare)]:
        (folder := course / "submitted" / student / "project").mkdir(parents=True)
        notebook = json.dumps({**stored, "cells": cells})
        (folder / "project.ipynb").write_text(notebook, encoding="utf-8")
        shutil.copy(ROOT / "tests/data/mtcars.csv", folder)

    grade_course(course)

    for student in ("intact", "stripped"):
        row = grades(course)[student, "project"]
        assert float(row["max_score"]) == 15
        assert row["notes"] == " ".join(
            [f"P.{number} awaits marking by hand." for number in (1, 3, 5)]
            + [f"P.{number} has no written answer." for number in (2, 4)]
        )
        path = course / "autograded" / student / "project" / "project.ipynb"
        cells = json.loads(path.read_bytes())["cells"]
        assert {label(c): "".join(c["source"]) for c in cells if label(c)} == written
        shown = [output for cell in cells for output in cell.get("outputs", [])]
        assert "error" not in {output["output_type"] for output in shown}
        assert "The slice passes through this row" in str(shown)
