"""What grading remembers of a submission, beside its autograded notebook."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from tools.grades.marking import Marks

NAME = ".grading.json"


@dataclass
class Record:
    fingerprint: str = ""  # of all that the marks depend on; empty if there are none
    marks: Marks = field(default_factory=Marks)
    notes: list[str] = field(default_factory=list)  # on the files, not their contents
    outdated: list[str] = field(default_factory=list)  # changed since marked by hand


def graded_folder(course: CourseDirectory, student: str, assignment: str) -> Path:
    return Path(course.format_path(course.autograded_directory, student, assignment))


def read_record(folder: Path) -> Record:
    if not (folder / NAME).exists():
        return Record()
    stored = json.loads((folder / NAME).read_text(encoding="utf-8"))
    return Record(**stored | {"marks": Marks(**stored["marks"])})


def write_record(record: Record, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{NAME}.part"  # an interrupted run must not leave half a record
    draft.write_text(json.dumps(asdict(record), indent=1), encoding="utf-8")
    draft.replace(folder / NAME)
