"""Real kernels and a real nbgrader, following the instructors' page."""

import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest
from nbclient import NotebookClient

from tests.exercises.test_student_copies import every_assignment, role, source_and_copy
from tests.grades.classroom import Notebook, grades, make_course, released
from tests.support import ROOT
from tools.refresh import read

pytestmark = pytest.mark.slow


def documented(program):
    page = (ROOT / "docs" / "instructors.md").read_text(encoding="utf-8")
    return [
        shlex.split(c) for c in re.findall(f"^ *{program} [a-z_]+ [c-].*", page, re.M)
    ]


@every_assignment
def test_every_blank_fails_its_check_and_nothing_else_does(name):
    # This asks more of the students' copies than nbval would, so nbval leaves them out.
    _, path = source_and_copy(name)
    notebook, folder = read(path), {"metadata": {"path": str(path.parent)}}
    NotebookClient(notebook, timeout=600, resources=folder).execute()
    for cell in notebook.cells:
        errors = [o for o in cell.get("outputs", []) if o.output_type == "error"]
        expected = ["NotAttempted"] if role(cell) == "check" else []
        assert [error.ename for error in errors] == expected
        assert all(len(error.traceback) == 2 for error in errors)


def test_the_documented_commands_give_the_right_marks(tmp_path):
    shutil.copytree(ROOT / "tools", tmp_path / "tools")
    course = make_course(tmp_path, "ch06")

    def right():
        return Notebook().solve().without_given_code()

    Notebook().solve().hand_in(course, "right-1")
    right().copy("answer-6-3").hand_in(course, "right-2-copied")
    right().save(course / "submitted/right-3/ch06/exercises-06 (1).ipynb")
    partial = right().write("answer-6-4", Notebook()["answer-6-4"]["source"])
    partial.write("answer-6-5", Notebook()["answer-6-5"]["source"])
    wrong = partial["answer-6-3"]["source"].replace("variance * ", "variance * 2 * ")
    partial.write("answer-6-3", wrong).hand_in(course, "partial")
    Notebook().hand_in(course, "blank")
    edited = Notebook()
    for exercise in released().coded:
        edited.write(exercise.check.label, "pass")
    edited.hand_in(course, "edited")
    Notebook().hand_in(course, "pdf").write_bytes(b"%PDF-1.7")
    # This one is as the first edition handed it out, with answers of that edition.
    (course / "submitted/stored/ch06").mkdir(parents=True)
    shutil.copy(ROOT / "tests/data/submitted-06.json", course / "submitted/stored/ch06")

    def run(command, folder):
        done = subprocess.run(
            [sys.executable, "-m", *command], cwd=folder, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return (done.stdout + done.stderr).decode(errors="replace")

    said = "".join(run(command, course) for command in documented("nbgrader"))
    assert "'ch06/exercises-06.ipynb' is not a notebook" in said
    rows = grades(course)
    marks = {student: float(row["score"]) for (student, _), row in rows.items()}
    assert marks == {
        **dict.fromkeys(["right-1", "right-2-copied", "right-3", "stored"], 15),
        "partial": 6,
        **dict.fromkeys(["blank", "edited", "pdf"], 0),
    }
    assert {float(row["max_score"]) for row in rows.values()} == {18}  # 3 are by hand

    (course / "grades.csv").unlink()
    listed = run(["tools.grades"], tmp_path).partition("These need a look:")[2]
    assert re.findall(r"^  (\S+), ch06", listed, re.M) == ["blank", "edited", "pdf"]
    assert grades(course) == rows


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git clone")
def test_the_students_repository_has_the_exercises_but_no_solutions(tmp_path):
    (command,) = documented("git")
    archive = tmp_path / "students.zip"
    command[2] = f"--output={archive}"
    subprocess.run(command, cwd=ROOT, check=True)
    with zipfile.ZipFile(archive) as files:
        names = files.namelist()
        notebooks = [files.read(name) for name in names if name.endswith(".ipynb")]
    assert {
        "exercises/ch06/exercises-06.ipynb",
        "requirements.txt",
        "runtime.txt",
    } < set(names)
    assert not [name for name in names if "answers" in name]
    assert not [text for text in notebooks if b"BEGIN SOLUTION" in text]
