"""Find each student's notebooks, and tell from their contents what they answer."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from tools.grades.assignment import Assignment, read_assignment
from tools.grades.cells import Cell, NotANotebook, read_cells
from tools.grades.files import entries, files_under, is_named_as_notebook, is_plain_file


@dataclass
class Candidate:
    path: Path
    shown: str  # the path, as a note gives it
    cells: list[Cell]
    filed_under: str | None

    @property
    def is_worked_solutions(self) -> bool:
        return self.cells[0].source.startswith("# Solutions")


@dataclass
class Submission:
    student: str
    assignment: str
    candidates: list[Candidate] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class Inbox:
    submissions: list[Submission] = field(default_factory=list)
    # What belongs to no assignment, by its name in the folder of submissions.
    strays: dict[str, list[str]] = field(default_factory=dict)
    students: list[str] = field(default_factory=list)


def find_submissions(submitted: Path, source: Path) -> Inbox:
    folders = sorted({path.parent for path in source.glob("*/*.ipynb")})
    assignments = {f.name: read_assignment(f) for f in folders if f.name[0] != "."}
    inbox = Inbox()
    for folder in entries(submitted) if submitted.is_dir() else []:
        if not folder.is_dir() or folder.name in assignments:
            strays = ["Not graded: it is not in a folder named after a student."]
        elif not folder.name.isprintable():
            strays = ["Not graded: rename the folder, whose name is garbled."]
        else:
            inbox.students.append(folder.name)
            try:
                student = _StudentFolder(folder, assignments)
            except OSError as error:
                strays = [f"Not graded: {error}"]
            else:
                inbox.submissions += student.submissions.values()
                strays = student.strays
        if strays:
            inbox.strays[folder.name] = strays
    inbox.submissions.sort(key=lambda submission: submission.assignment)
    return inbox


class _StudentFolder:
    def __init__(self, folder: Path, assignments: dict[str, Assignment]) -> None:
        self.folder, self.assignments = folder, assignments
        self.submissions: dict[str, Submission] = {}
        self.strays: list[str] = []
        for path in entries(folder):
            if path.name in assignments:
                self._submission(path.name)
        others = [path for path in files_under(folder) if not self._take(path)]
        self._name_unused(others)
        for submission in self.submissions.values():
            _shortlist(submission)
        if not self.submissions and not self.strays:
            self.strays.append("The folder holds no notebook.")

    def _take(self, path: Path) -> bool:
        """File a notebook under its assignment. False if `path` is something else."""
        if not (cells := _cells_if_notebook(path)):
            return False
        filed, shown = self._filed_under(path), self._shown(path)
        if name := self._identify(cells, filed):
            self._submission(name).candidates.append(
                Candidate(path, shown, cells, filed)
            )
            if filed and filed != name:
                self._notes(filed).append(f"{shown} holds {name}, not {filed}.")
        else:
            self._notes(filed).append(f"{shown} holds none of the course's exercises.")
        return True

    def _identify(self, cells: list[Cell], filed: str | None) -> str | None:
        traces = {name: a.traces_in(cells) for name, a in self.assignments.items()}
        likeliest = max(traces, key=lambda name: (traces[name], name == filed))
        if traces[likeliest]:
            return likeliest
        if filed and self.assignments[filed].is_answered_in(cells):
            return filed
        return None

    def _name_unused(self, paths: list[Path]) -> None:
        """A file that no notebook mentions may be the work itself, as a PDF or ZIP."""
        candidates = [c for s in self.submissions.values() for c in s.candidates]
        text = "\n".join(cell.source for c in candidates for cell in c.cells)
        for path in paths:
            imported = f"import {path.stem}" in text or f"from {path.stem} " in text
            used = path.name in text or (path.suffix == ".py" and imported)
            if path.name == "timestamp.txt":  # written by `nbgrader collect`
                continue
            if is_named_as_notebook(path) or not used:
                note = f"{self._shown(path)} is not a notebook that can be read."
                self._notes(self._filed_under(path)).append(note)

    def _filed_under(self, path: Path) -> str | None:
        """The assignment that a file's folder, or else its name, claims."""
        folders = path.relative_to(self.folder).parts[:-1]
        by_folder = [name for name in self.assignments if name in folders]
        by_name = [
            name
            for name, assignment in self.assignments.items()
            if path.name.lower().startswith(assignment.path.stem.lower())
        ]
        return next(iter(by_folder + by_name), None)

    def _submission(self, name: str) -> Submission:
        return self.submissions.setdefault(name, Submission(self.folder.name, name))

    def _notes(self, name: str | None) -> list[str]:
        return self._submission(name).notes if name else self.strays

    def _shown(self, path: Path) -> str:
        return repr(path.relative_to(self.folder).as_posix())


def _cells_if_notebook(path: Path) -> list[Cell]:
    may_be_one = is_named_as_notebook(path) or path.suffix in ("", ".json", ".txt")
    if may_be_one and is_plain_file(path):
        with suppress(NotANotebook):
            return read_cells(path)
    return []


def _shortlist(submission: Submission) -> None:
    """Neither the solutions nor a misfiled notebook displaces a proper one."""

    def doubts(candidate: Candidate) -> tuple[bool, bool]:
        misfiled = candidate.filed_under not in (None, submission.assignment)
        return candidate.is_worked_solutions, misfiled

    everything = submission.candidates
    least = min(map(doubts, everything), default=None)
    submission.candidates = [c for c in everything if doubts(c) == least]
    for candidate in everything:
        if doubts(candidate) != least:
            submission.notes.append(f"{candidate.shown} was passed over for another.")
        elif candidate.is_worked_solutions:
            submission.notes.append(f"{candidate.shown} is the course's own solutions.")
        elif least == (False, True):
            submission.notes.append(
                f"Graded from {candidate.shown}, which is misfiled."
            )
