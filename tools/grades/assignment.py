"""An assignment's notebook, taken apart into its exercises."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tools.grades import python_source
from tools.grades.cells import Cell, read_cells


@dataclass(eq=False)
class Coded:
    """An exercise that a check marks."""

    blank: Cell
    check: Cell

    @cached_property
    def names(self) -> set[str]:
        return python_source.defined_names(self.blank.source)


@dataclass(eq=False)
class Written:
    """An exercise that is marked by hand."""

    question: Cell
    blank: Cell


@dataclass
class Assignment:
    name: str
    path: Path
    cells: list[Cell]
    coded: list[Coded] = field(default_factory=list)
    written: list[Written] = field(default_factory=list)
    titles: set[str] = field(default_factory=set)

    @property
    def given(self) -> list[Cell]:
        return [cell for cell in self.cells if not cell.label]

    @cached_property
    def imports(self) -> str:
        code = [cell.source for cell in self.given if cell.kind == "code"]
        return "\n".join(line for text in code for line in python_source.imports(text))

    def traces_in(self, cells: list[Cell]) -> int:
        """How many of its ids, checks and exercise titles are among `cells`."""
        own = _traces([cell for cell in self.cells if cell.label]) | self.titles
        return len(own & _traces(cells))

    def is_answered_in(self, cells: list[Cell]) -> bool:
        defined = python_source.defined_names("\n".join(c.source for c in cells))
        return any(exercise.names & defined for exercise in self.coded)


def read_assignment(folder: Path) -> Assignment:
    (path,) = folder.glob("*.ipynb")
    assignment = Assignment(folder.name, path, read_cells(path))
    question, answer = Cell("markdown", ""), Cell("code", "")
    for cell in assignment.cells:
        grading = cell.metadata.get("nbgrader", {})
        if grading.get("grade") and grading.get("solution"):
            assignment.written.append(Written(question, cell))
        elif grading.get("solution"):
            answer = cell
        elif grading.get("grade"):
            assignment.coded.append(Coded(answer, cell))
        elif cell.headings:
            question = cell
        if cell.label:
            assignment.titles.update(question.headings[-1:])
    return assignment


def exercise_number(label: str) -> str:
    """The label "check-6-1" belongs to exercise 6.1."""
    kind, _, number = label.partition("-")
    return number.replace("-", ".") if kind in ("check", "marked") else label


def _traces(cells: list[Cell]) -> set[str]:
    found = {cell.label for cell in cells if cell.label}
    for cell in cells:
        found.update(cell.headings, python_source.checked_numbers(cell.source))
    return found
