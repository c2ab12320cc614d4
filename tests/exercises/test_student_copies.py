"""The students' notebooks match their sources, and give nothing away."""

import re

import pytest

from tests.support import ROOT
from tools.exercises import EXERCISES, WORKED_SOLUTION, assignments, generate
from tools.refresh import read

SOLUTION = re.compile(r"### BEGIN SOLUTION(.*?)### END SOLUTION", flags=re.DOTALL)
CHAPTERS = [name for name in assignments() if name.startswith("ch")]
every_assignment = pytest.mark.parametrize("name", assignments())


def source_and_copy(name):
    (path,) = (EXERCISES / "source" / name).glob("*.ipynb")
    return path, EXERCISES / name / path.name


def role(cell):
    grading = cell.metadata.get("nbgrader", {})
    roles = {(True, False): "check", (False, True): "answer", (True, True): "marked"}
    return roles.get((grading.get("grade"), grading.get("solution")))


@every_assignment
def test_the_copy_is_in_step_with_its_source(name, tmp_path):
    generate(name, tmp_path)
    _, copy = source_and_copy(name)
    fresh = tmp_path / name / copy.name
    assert fresh.read_bytes() == copy.read_bytes(), "Run `make exercises`."


@every_assignment
def test_no_solution_leaks(name):
    source, copy = map(read, source_and_copy(name))
    handed_out = "\n".join(cell.source for cell in copy.cells)
    secrets = [text for cell in source.cells for text in SOLUTION.findall(cell.source)]
    secrets += [
        c.source for c in source.cells if WORKED_SOLUTION in c.metadata.get("tags", [])
    ]
    assert len(secrets) >= 4
    assert [secret for secret in secrets if secret.strip() in handed_out] == []
    assert "SOLUTION" not in handed_out
    for cell in copy.cells:
        if role(cell) == "answer":
            assert "raise NotImplementedError()" in cell.source
    assert "File → Download" in handed_out


@every_assignment
def test_nbval_holds_the_solutions_to_their_checks(name):
    # With this tag nbval would pass a check whether it raised or not.
    source, copy = map(read, source_and_copy(name))
    for notebook, goes_on in ((source, False), (copy, True)):
        for cell in notebook.cells:
            tagged = "raises-exception" in cell.metadata.get("tags", [])
            assert tagged == (goes_on and role(cell) == "check")


def test_every_chapter_links_to_its_exercises():
    chapters = sorted(ROOT.glob("chapters/[0-9]*.ipynb"))
    assert [f"ch{path.name[:2]}" for path in chapters] == CHAPTERS
    for path, name in zip(chapters, CHAPTERS, strict=True):
        assert f"](../exercises/{name}/" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", CHAPTERS)
def test_each_exercise_has_a_hint_a_way_to_be_marked_and_a_worked_solution(name):
    exercises = []
    for cell in read(source_and_copy(name)[0]).cells:
        if re.search("^## Exercise", cell.source, flags=re.MULTILINE):
            exercises.append([])
        if exercises:
            exercises[-1].append(cell)
    checked = 0
    for cells in exercises:
        text, roles = "\n".join(c.source for c in cells), set(map(role, cells))
        tags = {tag for cell in cells for tag in cell.metadata.get("tags", [])}
        assert "<summary>Hint" in text
        assert roles & {"check", "marked"}
        assert "marked" not in roles or "Rubric" in text
        assert "marked" in roles or WORKED_SOLUTION in tags
        checked += "check" in roles
    assert len(exercises) >= 4
    assert checked >= 3
