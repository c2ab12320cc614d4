"""`nbgrader autograde` and the formgrader's button, grading as `make grades` does."""

from fnmatch import fnmatchcase
from pathlib import Path

from nbgrader import converters
from nbgrader.api import Gradebook
from nbgrader.converters import NbGraderException

from tools.grades.finding import find_submissions
from tools.grades.grader import Grader
from tools.grades.report import needing_a_look, standings


class Autograde(converters.Autograde):  # type: ignore[misc]
    def start(self) -> None:
        course = self.coursedir
        inbox = find_submissions(
            Path(course.root, course.submitted_directory),
            Path(course.root, course.source_directory),
        )
        with Gradebook(course.db_url, course.course_id) as book:
            names = {a.name for a in book.assignments}
            names = {name for name in names if _matches(name, course.assignment_id)}
            if not names:
                message = f"Run `nbgrader generate_assignment {course.assignment_id}`."
                self.log.error(message)
                raise NbGraderException(message)
            enrolled = {student.id for student in book.students}

            def is_chosen(student: str, assignment: str) -> bool:
                return (
                    assignment in names
                    and _matches(student, course.student_id)
                    and student not in course.student_id_exclude.split(",")
                    and (self.create_student or student in enrolled)
                )

            Grader(course, book, self.force).grade_all(inbox, is_chosen, self.log.info)
            rows = standings(course, book)
            rows = [r for r in rows if is_chosen(r.student.id, r.assignment.name)]
            self.log.warning(needing_a_look(rows, inbox.strays))


def _matches(name: str, pattern: str) -> bool:
    # Brackets are part of a student's name, not of a pattern.
    return fnmatchcase(name, pattern.replace("[", "[[]"))
