"""Generate the students' notebooks in exercises/ from those in exercises/source/.

Usage: python -m tools.exercises [ch06 ...]
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nbgrader.preprocessors import NbGraderPreprocessor

from tools.course import load_course, release
from tools.refresh import read, write

EXERCISES = Path(__file__).resolve().parents[1] / "exercises"
WORKED_SOLUTION = "solution"


class ForStudents(NbGraderPreprocessor):  # type: ignore[misc]
    """What this course needs done before nbgrader blanks the answers."""

    def preprocess(self, notebook: Any, resources: Any) -> tuple[Any, Any]:
        cells = [c for c in notebook.cells if WORKED_SOLUTION not in _tags(c)]
        cells[0].source = cells[0].source.replace("# Solutions", "# Exercises", 1)
        for cell in cells:
            grading = cell.metadata.get("nbgrader", {})
            if grading.get("grade") and not grading.get("solution"):
                # A failed check must raise, and this lets "Run All" go on past it.
                cell.metadata["tags"] = [*_tags(cell), "raises-exception"]
            if cell.cell_type == "markdown":  # the copy is one folder higher
                cell.source = cell.source.replace("](../../../", "](../../")
        notebook.cells = cells
        return notebook, resources


def generate(assignment: str, destination: Path) -> None:
    """Write one assignment's student notebooks to `destination`/`assignment`."""
    # nbgrader empties its release folder first, so it gets one of its own.
    with TemporaryDirectory() as released:
        course = load_course(EXERCISES)
        course.release_directory = released
        course.config.SaveCells.enabled = False  # it would write to the gradebook
        if not release(course, assignment, no_database=True):
            raise SystemExit(f"nbgrader could not generate {assignment}.")
        (destination / assignment).mkdir(exist_ok=True)
        for path in Path(released, assignment).glob("*.ipynb"):
            write(read(path), destination / assignment / path.name)


def assignments() -> list[str]:
    return sorted({p.parent.name for p in EXERCISES.glob("source/*/*.ipynb")})


def _tags(cell: Any) -> list[str]:
    return list(cell.metadata.get("tags", []))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignments", nargs="*", default=assignments())
    for name in parser.parse_args().assignments:
        generate(name, EXERCISES)
        print(f"Generated exercises/{name}")
