"""Which files are graded, as which assignment, and which are named."""

import json
import sys

import pytest

from tests.grades.classroom import Notebook, code, make_course
from tools.exercises import EXERCISES, assignments
from tools.grades.cells import read_cells
from tools.grades.files import companions
from tools.grades.finding import find_submissions

USUAL = "ch06/exercises-06.ipynb"


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path, "ch05", "ch06", "project")


@pytest.fixture
def folder(course):
    (course / "submitted" / "student" / "ch06").mkdir(parents=True)
    return course / "submitted" / "student"


def find(course):
    return find_submissions(course / "submitted", course / "source")


def chosen(course):
    """The files to grade, by assignment."""
    return {
        s.assignment: [c.path.name for c in s.candidates]
        for s in find(course).submissions
        if s.candidates
    }


def said(course):
    inbox = find(course)
    notes = [note for s in inbox.submissions for note in s.notes]
    return " ".join(notes + [f"{name}: {why}" for name, why in inbox.strays.items()])


@pytest.mark.parametrize(
    "path",
    [
        USUAL,
        "ch06/exercises-06 (1).ipynb",
        "ch06/Übung [6].IPYNB",
        "ch06/exercises-06.ipynb.txt",
        "ch06/exercises-06.json",
        "ch06/unzipped/exercises-06.ipynb",
        "week 3/homework.ipynb",
        "homework.ipynb",
    ],
)
def test_a_notebook_is_found_under_any_name(course, folder, path):
    saved = Notebook().save(folder / path)
    assert chosen(course) == {"ch06": [saved.name]}
    assert said(course) == ""


def test_every_assignment_is_known_without_its_metadata(tmp_path):
    for name in assignments():
        Notebook(name).strip().save(tmp_path / name.upper() / "Untitled.ipynb")
    inbox = find_submissions(tmp_path, EXERCISES / "source")
    assert [s.student.lower() for s in inbox.submissions] == assignments()
    assert [s.assignment for s in inbox.submissions] == assignments()


def test_answers_pasted_into_a_new_notebook_go_by_their_folder(course, folder):
    notebook = Notebook()
    notebook.cells[:] = [code("def rbf(X, X2, lengthscale, variance): ...")]
    notebook.save(folder / "ch06" / "Untitled.ipynb")
    assert chosen(course) == {"ch06": ["Untitled.ipynb"]}


def test_the_wrong_chapter_counts_as_what_it_is_but_displaces_nothing(course, folder):
    Notebook("ch05").save(folder / USUAL)
    assert chosen(course) == {"ch05": ["exercises-06.ipynb"]}
    assert "holds ch05, not ch06" in said(course)
    Notebook("ch05").hand_in(course, "student")
    assert chosen(course) == {"ch05": ["exercises-05.ipynb"]}


def test_the_worked_solutions_are_not_taken_for_a_students_work(course, folder):
    Notebook(folder=EXERCISES / "source").save(folder / "source/ch06/theirs.ipynb")
    assert "the course's own solutions" in said(course)
    Notebook().save(folder / USUAL)
    assert chosen(course) == {"ch06": ["exercises-06.ipynb"]}


def test_clutter_is_neither_graded_nor_named(course, folder):
    Notebook().save(folder / USUAL)
    Notebook().save(folder / "ch06/.ipynb_checkpoints/exercises-06-checkpoint.ipynb")
    Notebook().save(course / "submitted/__MACOSX/student" / USUAL)
    (folder / "ch06/._exercises-06.ipynb").write_bytes(b"\x00\x05\x16\x07")
    (course / "submitted/.DS_Store").touch()
    assert chosen(course) == {"ch06": ["exercises-06.ipynb"]}
    assert (find(course).students, said(course)) == (["student"], "")


@pytest.mark.parametrize(
    "content",
    [b"", b"%PDF-1.7\xff", b"<html>", b'{"cells": [', b"[]", b"7", b'{"cells": [1]}'],
)
def test_a_file_that_is_not_a_notebook_is_named(course, folder, content):
    (folder / USUAL).write_bytes(content)
    assert chosen(course) == {}
    assert f"'{USUAL}' is not a notebook" in said(course)


def test_only_the_files_that_no_notebook_uses_are_named(course, folder):
    uses = code("import helper\nopen('data.csv')")
    Notebook().insert(uses, "check-6-1").save(folder / USUAL)
    for name in ("data.csv", "helper.py", "derivation.pdf"):
        (folder / "ch06" / name).touch()
    assert said(course) == "'ch06/derivation.pdf' is not a notebook that can be read."


def test_what_belongs_to_no_student_is_named(course):
    Notebook().save(course / "submitted/exercises-06.ipynb")
    Notebook().save(course / "submitted/ch06/student/exercises-06.ipynb")
    (course / "submitted/empty").mkdir()
    assert chosen(course) == {}
    assert set(find(course).strays) == {"exercises-06.ipynb", "ch06", "empty"}


@pytest.mark.skipif(sys.platform == "win32", reason="links need extra permissions")
def test_a_link_to_another_students_work_is_not_followed(course, folder):
    (folder / USUAL).symlink_to(Notebook().save(course / "theirs.ipynb"))
    assert chosen(course) == {}
    assert USUAL in said(course)


def test_a_module_that_would_hide_a_library_is_left_behind(tmp_path):
    hiding = ["gplib.py", "numpy.py", "random.py", "scipy/__init__.py"]
    wanted = ["data/nile.csv", "helper.py", "numbers/raw.csv", "tools.py"]
    for name in hiding + wanted:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    notebook = Notebook().save(tmp_path / "exercises-06.ipynb")
    assert companions(notebook) == [tmp_path / name for name in wanted]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_changes_nothing(tmp_path, encoding):
    notebook = Notebook()
    cells = read_cells(notebook.save(tmp_path / "saved.ipynb", encoding))
    assert [c.source for c in cells] == [c["source"] for c in notebook.cells]


def test_a_notebook_saved_in_the_windows_encoding_is_read(tmp_path):
    notebook = Notebook()
    notebook.cells[:] = [code("# Café")]
    (cell,) = read_cells(notebook.save(tmp_path / "saved.ipynb", "cp1252"))
    assert cell.source == "# Café"


def test_a_damaged_attachment_is_dropped_and_the_rest_kept(tmp_path):
    notebook, kept = Notebook(), {"proof.png": {"image/png": "AAAA"}}
    notebook.cells[0]["attachments"] = kept | {"damaged.png": "AAAA"}
    assert read_cells(notebook.save(tmp_path / "saved.ipynb"))[0].attachments == kept


def test_format_3_is_read(tmp_path):
    cell = {"cell_type": "code", "input": ["x = 1\n", "x"], "language": "python"}
    sheet = {"cells": [cell | {"outputs": [], "metadata": {}}], "metadata": {}}
    old = {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [sheet]}
    (tmp_path / "old.ipynb").write_text(json.dumps(old), encoding="utf-8")
    assert [cell.source for cell in read_cells(tmp_path / "old.ipynb")] == ["x = 1\nx"]
