"""Grade everything in exercises/submitted, and write exercises/grades.csv.

Usage: python -m tools.grades [--force]
"""

import argparse
import io
import sys
from pathlib import Path

from nbgrader.api import Gradebook

from tools.course import load_course, release
from tools.exercises import EXERCISES
from tools.grades.finding import find_submissions
from tools.grades.grader import Grader
from tools.grades.report import needing_a_look, standings, write_grades


def grade_course(folder: Path, force: bool = False) -> None:
    course = load_course(folder)
    submitted = folder / course.submitted_directory
    inbox = find_submissions(submitted, folder / course.source_directory)
    if not inbox.submissions and not inbox.strays:
        print(f"There is nothing in {submitted}. docs/instructors.md shows the layout.")
    for name in sorted({submission.assignment for submission in inbox.submissions}):
        if not release(course, name):
            inbox.strays[name] = ["Not graded: nbgrader's error above says why."]
    failed = {name for name in inbox.strays if name not in inbox.students}

    with Gradebook(course.db_url, course.course_id) as book:
        for student in inbox.students:
            book.update_or_create_student(student)
        Grader(course, book, force).grade_all(
            inbox, lambda _student, name: name not in failed, print
        )
        rows = standings(course, book)
        write_grades(rows, folder / "grades.csv")
        print(f"\nWrote {folder / 'grades.csv'}")
        print(needing_a_look(rows, inbox.strays))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tools.grades", description=__doc__)
    parser.add_argument("--force", action="store_true", help="rerun unchanged work too")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    grade_course(EXERCISES, parser.parse_args().force)
