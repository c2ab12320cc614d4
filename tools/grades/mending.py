"""Make a student's notebook fit to grade, however its cells were copied or moved.

The student's cells stay in their order. Each version of an answer is followed by the
assignment's own check, so that nothing depends on the ids that survived.
"""

from dataclasses import dataclass, field, replace

from tools.grades import python_source
from tools.grades.assignment import Assignment, Coded, exercise_number
from tools.grades.cells import Cell
from tools.grades.written import gather_written


@dataclass
class Trial:
    """One run of a check, and the version of the answer that it sees."""

    exercise: Coded
    answer: Cell | None


@dataclass
class Mended:
    cells: list[Cell]
    written: dict[str, Cell] = field(default_factory=dict)
    trials: dict[Cell, Trial] = field(default_factory=dict)  # by the check's cell
    edited: set[Coded] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def mend(submitted: list[Cell], assignment: Assignment) -> Mended:
    mended = Mended([replace(cell) for cell in submitted])
    mended.written = gather_written(mended.cells, assignment, mended.notes)
    _restore_locked(mended.cells, assignment)
    for exercise in assignment.coded:
        versions = _versions(mended.cells, exercise, assignment)
        _place_checks(mended, exercise, versions)
        if len({tuple(version.source.split()) for version in versions}) > 1:
            number = exercise_number(exercise.check.label)
            mended.notes.append(f"{number} has several answers. The best one counts.")
    return mended


def _versions(cells: list[Cell], exercise: Coded, assignment: Assignment) -> list[Cell]:
    """The cells that answer an exercise. Spare blanks are taken out of `cells`."""
    defining = [
        cell
        for cell in cells
        if exercise.names & python_source.defined_names(cell.source)
        and not any(cell.reads_as(given) for given in assignment.given)
    ]
    blanks = [
        cell
        for cell in defining
        if python_source.same_code(cell.source, exercise.blank.source)
    ]
    filled = [cell for cell in defining if cell not in blanks]
    label = exercise.blank.label
    versions = (
        [cell for cell in filled if cell.kind == "code"]
        or [c for c in filled if c.label == label or python_source.statements(c.source)]
        or blanks[:1]
        or [cell for cell in cells if label and cell.label == label]
    )
    for version in versions:
        version.kind = "code"
    cells[:] = [cell for cell in cells if cell in versions or cell not in blanks]
    return versions


def _place_checks(mended: Mended, exercise: Coded, versions: list[Cell]) -> None:
    """Check wherever the student did, and after any version that this would miss."""
    places: dict[Cell, Cell | None] = {}
    version = None
    for cell in mended.cells:
        if cell in versions:
            version = places[cell] = cell
        if cell not in mended.trials and _is_check(cell, exercise):
            if version:  # helpers may lie between an answer and its check
                places.pop(version, None)
            if version or not versions:
                places[cell] = version

    cells = []
    for cell in mended.cells:
        if cell in mended.trials or not _is_intact_check(cell, exercise):
            cells.append(cell)
            if cell.label == exercise.check.label:
                mended.edited.add(exercise)
        if cell in places:
            cells.append(_new_trial(mended, exercise, places[cell]))
    mended.cells = cells if places else [*cells, _new_trial(mended, exercise, None)]


def _new_trial(mended: Mended, exercise: Coded, answer: Cell | None) -> Cell:
    check = replace(exercise.check)
    mended.trials[check] = Trial(exercise, answer)
    return check


def _is_check(cell: Cell, exercise: Coded) -> bool:
    numbers = python_source.checked_numbers
    return (
        cell.label == exercise.check.label
        or cell.reads_as(exercise.check)
        or bool(numbers(cell.source) & numbers(exercise.check.source))
    )


def _is_intact_check(cell: Cell, exercise: Coded) -> bool:
    """An edited one stays as an ordinary cell, since it may hold the student's work."""
    return _is_check(cell, exercise) and python_source.same_code(
        cell.source, exercise.check.source
    )


def _restore_locked(cells: list[Cell], assignment: Assignment) -> None:
    """Put back nbgrader's read-only and task cells."""
    for locked in assignment.cells:
        grading = locked.metadata.get("nbgrader", {})
        if locked.label and not (grading.get("grade") or grading.get("solution")):
            copies = [c for c in cells if c.label == locked.label or c.reads_as(locked)]
            cells.insert(cells.index(copies[0]) if copies else 0, locked)
            cells[:] = [cell for cell in cells if cell not in copies]
