"""grades.csv, and the list of what needs a look."""

import csv
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import ExportPlugin

from tools.grades.assignment import exercise_number
from tools.grades.records import graded_folder, read_record

COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name"),
    *("email", "raw_score", "late_submission_penalty", "score", "max_score", "notes"),
)
NOTES_SHOWN = 12


@dataclass
class Row:
    """One student's standing in one assignment."""

    assignment: Any
    student: Any
    entry: Any  # the gradebook's submission, if there is one
    notes: list[str]
    unmarked: list[str]
    unanswered: list[str]

    @property
    def score(self) -> float:
        if not self.entry:
            return 0.0
        return float(max(0, self.entry.score - self.entry.late_submission_penalty))

    def values(self) -> list[object]:
        assignment, student, entry = self.assignment, self.student, self.entry
        notes = [
            *([] if entry or self.notes else ["No notebook was handed in."]),
            *_shortened(self.notes),
            *(f"{number} awaits marking by hand." for number in self.unmarked),
            *(f"{number} has no written answer." for number in self.unanswered),
        ]
        return [
            *(assignment.name, assignment.duedate, entry and entry.timestamp),
            *(student.id, student.last_name, student.first_name, student.email),
            *((entry.score, entry.late_submission_penalty) if entry else (0.0, 0.0)),
            *(self.score, assignment.max_score, " ".join(notes)),
        ]


def standings(course: CourseDirectory, book: Gradebook) -> list[Row]:
    rows = []
    for assignment in sorted(book.assignments, key=lambda a: a.name):
        entries = {entry.student_id: entry for entry in assignment.submissions}
        for student in sorted(book.students, key=lambda s: s.id):
            rows.append(_row(course, assignment, student, entries.get(student.id)))
    return rows


def write_grades(rows: list[Row], path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        lines = (map(_as_text, row.values()) for row in rows)
        csv.writer(file).writerows([COLUMNS, *lines])


def _as_text(value: object) -> object:
    """A spreadsheet would run a name such as =1+1, unless an apostrophe comes first."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(tuple("=+-@"))
    return f"'{value}" if is_formula else value


def needing_a_look(rows: list[Row], strays: dict[str, list[str]]) -> str:
    waiting = Counter(row.assignment.name for row in rows if row.unmarked)
    lines = [
        f"{name}: {count} submission(s) await marking by hand, in the formgrader."
        for name, count in waiting.items()
    ]
    cases = {
        f"{row.student.id}, {row.assignment.name} "
        f"({row.score:g} of {row.assignment.max_score:g})": row.notes
        for row in rows
        if row.notes
    } | strays
    lines.append("These need a look:" if cases else "No submission needs a look.")
    for title, notes in cases.items():
        lines += [f"  {title}", *(f"    - {note}" for note in _shortened(notes))]
    return "\n".join(lines)


class GradesCsv(ExportPlugin):  # type: ignore[misc]
    """For `nbgrader export`, whose own writer breaks on a comma in a name."""

    def export(self, gradebook: Gradebook) -> None:
        students, assignments = set(map(str, self.student)), set(self.assignment)
        rows = [
            row
            for row in standings(self.parent.coursedir, gradebook)
            if (not students or row.student.id in students)
            and (not assignments or row.assignment.name in assignments)
        ]
        write_grades(rows, Path(self.to or "grades.csv"))


def _row(course: CourseDirectory, assignment: Any, student: Any, entry: Any) -> Row:
    record = read_record(graded_folder(course, student.id, assignment.name))
    row = Row(assignment, student, entry, record.marks.notes + record.notes, [], [])
    grades = [g for nb in entry.notebooks for g in nb.grades] if entry else []
    for grade in sorted(grades, key=lambda grade: grade.name):
        number = exercise_number(grade.name)
        if grade.manual_score is not None:
            if grade.name in record.outdated and grade.needs_manual_grade:
                row.notes.append(f"{number} has changed since it was marked by hand.")
        elif grade.auto_score is None:
            row.unmarked.append(number)
        elif grade.cell_type == "markdown" and record.fingerprint:
            row.unanswered.append(number)
    return row


def _shortened(notes: list[str]) -> list[str]:
    more = len(notes) - NOTES_SHOWN
    return [*notes[:NOTES_SHOWN], f"And {more} more."] if more > 1 else notes
