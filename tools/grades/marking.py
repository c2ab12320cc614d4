"""Run one notebook in a scratch folder, and mark it."""

import re
import textwrap
from contextlib import closing
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nbformat import from_dict, v4

from tools.grades.assignment import Assignment, Coded, exercise_number
from tools.grades.cells import Cell
from tools.grades.files import copy_companions
from tools.grades.finding import Candidate
from tools.grades.kernel import STOPPED, Kernel, Outcome
from tools.grades.mending import Mended, mend
from tools.grades.python_source import same_code
from tools.grades.written import is_unanswered
from tools.refresh import METADATA

# Failures that say more about where the code ran than about the answer.
NOT_THE_MATHEMATICS = re.compile(
    "NameError|ImportError|ModuleNotFoundError|FileNotFoundError|MemoryError"
    "|StdinNotImplementedError"
)
VERDICTS = ("WrongAnswer", "NotAttempted")


@dataclass
class Marks:
    """By label. A score of None awaits marking by hand."""

    scores: dict[str, float | None] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)  # a hash of each one's text
    notes: list[str] = field(default_factory=list)

    @property
    def merit(self) -> tuple[float, int]:
        scores = list(self.scores.values())
        return sum(score or 0 for score in scores), scores.count(None)


def mark(
    candidate: Candidate, assignment: Assignment, seconds: float
) -> tuple[Marks, Any]:
    """The marks, and the notebook with its outputs, for the formgrader."""
    mended = mend(candidate.cells, assignment)
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # Deep enough that a path which climbs to the course's root stays inside.
        folder = Path(scratch, "home", "course", "exercises", "work", assignment.name)
        copy_companions(candidate.path, folder)
        with closing(Kernel(folder, assignment.imports, seconds)) as kernel:
            outcomes = _run(mended, kernel)

    marks = Marks(notes=[*mended.notes, *_cell_failures(mended, outcomes)])
    labelled = {cell: cell for cell in assignment.cells if cell.label}
    for exercise in assignment.coded:
        check = _deciding_check(mended, outcomes, exercise)
        answer, label = mended.trials[check].answer, exercise.check.label
        points = exercise.check.metadata["nbgrader"]["points"]
        marks.scores[label] = 0 if outcomes[check].error else points
        marks.answers[label] = _digest(answer)
        if doubt := _doubt(mended, check, outcomes[check]):
            marks.notes.append(f"{exercise_number(label)} scored 0: {doubt}.")
        labelled[check] = exercise.check
        if answer and exercise.blank.label:
            labelled[answer] = exercise.blank
    for blank in (exercise.blank for exercise in assignment.written):
        answer = mended.written[blank.label]
        marks.scores[blank.label] = 0 if is_unanswered(answer, blank) else None
        marks.answers[blank.label] = _digest(answer)
        labelled[answer] = blank
    if marks.merit[0] == 0 and assignment.coded:
        marks.notes.append(f"No check passes in {candidate.shown}.")
    elif marks.merit == (0, 0):
        marks.notes.append(f"No question is answered in {candidate.shown}.")
    shown = [c for c in mended.cells if c in labelled or c not in mended.trials]
    return marks, _notebook(shown, labelled, outcomes)


def _run(mended: Mended, kernel: Kernel) -> dict[Cell, Outcome]:
    outcomes: dict[Cell, Outcome] = {}
    passed: set[Coded] = set()
    for cell in mended.cells:
        if trial := mended.trials.get(cell):
            if trial.exercise not in passed:
                outcomes[cell] = kernel.try_out(cell.source)
                if not outcomes[cell].error:
                    passed.add(trial.exercise)
        elif cell.kind == "code":
            outcomes[cell] = kernel.run(cell.source)
    for cell, trial in mended.trials.items():
        # Students run cells in any order, so what was missing may be defined by now.
        if trial.exercise not in passed and "NameError" in _summary(outcomes[cell]):
            again = kernel.try_out(cell.source)
            if again.error != "NotAttempted":
                outcomes[cell] = again
    return outcomes


def _deciding_check(
    mended: Mended, outcomes: dict[Cell, Outcome], exercise: Coded
) -> Cell:
    """The trial that passed, or else the last."""
    tried = [
        cell
        for cell, trial in mended.trials.items()
        if trial.exercise is exercise and cell in outcomes
    ]
    return next((cell for cell in tried if not outcomes[cell].error), tried[-1])


def _doubt(mended: Mended, check: Cell, outcome: Outcome) -> str:
    """Why a failed check may not mean a wrong answer."""
    trial = mended.trials[check]
    if not outcome.error:
        return ""
    if outcome.error == STOPPED:
        return f"its check {outcome.message}"
    if trial.exercise in mended.edited:
        return "its check was edited, and the original fails"
    if not trial.answer:
        return "no answer cell was found"
    if outcome.error == "NotAttempted":
        untouched = same_code(trial.answer.source, trial.exercise.blank.source)
        return "" if untouched else "it has code, but raises NotImplementedError"
    if outcome.error not in VERDICTS or NOT_THE_MATHEMATICS.search(outcome.message):
        return _summary(outcome)
    return ""


def _cell_failures(mended: Mended, outcomes: dict[Cell, Outcome]) -> list[str]:
    """Every cell that was stopped, and the first that raised: the rest may follow."""
    notes, raised = [], False
    for cell, outcome in outcomes.items():
        if cell in mended.trials or outcome.error in ("", *VERDICTS):
            continue
        which = f"The cell {textwrap.shorten(cell.source, 40, placeholder='...')!r}"
        if outcome.error == STOPPED:
            notes.append(f"{which} {outcome.message}.")
        elif not raised:
            notes.append(f"{which} raised {_summary(outcome)}.")
            raised = True
    return notes


def _summary(outcome: Outcome) -> str:
    text = f"{outcome.error}: {outcome.message}"
    if cause := NOT_THE_MATHEMATICS.search(text):
        text = text[cause.start() :]
    return textwrap.shorten(text.partition("\n")[0], 120, placeholder="...").rstrip(".")


def _digest(answer: Cell | None) -> str:
    text = repr((answer.source.split(), answer.attachments)) if answer else ""
    return sha256(text.encode("utf-8")).hexdigest()


def _notebook(
    cells: list[Cell], labelled: dict[Cell, Cell], outcomes: dict[Cell, Outcome]
) -> Any:
    """Only the assignment's own metadata is kept, once for each label."""
    stored, labels = [], set()
    for number, cell in enumerate(cells):
        entry: dict[str, Any] = {"id": f"cell-{number}", "metadata": {}}
        entry |= {"cell_type": cell.kind, "source": cell.source}
        if cell in labelled and labelled[cell].label not in labels:
            labels.add(labelled[cell].label)
            entry["metadata"] = labelled[cell].metadata
        if cell.kind == "code":
            entry |= {"execution_count": None, "outputs": outcomes[cell].outputs}
        elif cell.attachments:
            entry["attachments"] = cell.attachments
        stored.append(entry)
    notebook = v4.new_notebook(metadata=from_dict(METADATA))  # type: ignore[no-untyped-call]
    notebook.cells = from_dict(stored)  # type: ignore[no-untyped-call]
    return notebook
