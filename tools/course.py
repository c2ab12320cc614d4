"""Use nbgrader inside this process, which saves the seconds that it takes to start."""

from pathlib import Path
from typing import Any

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config.loader import PyFileConfigLoader


def load_course(folder: Path) -> CourseDirectory:
    config = PyFileConfigLoader("nbgrader_config.py", str(folder)).load_config()
    return CourseDirectory(config=config, root=str(folder))


def release(course: CourseDirectory, assignment: str, **options: Any) -> bool:
    """Do `nbgrader generate_assignment --force`. False if it logged an error."""
    course.assignment_id = assignment
    try:
        GenerateAssignment(course, config=course.config, force=True, **options).start()
    except NbGraderException:
        return False
    return True
