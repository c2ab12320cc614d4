"""Grade each submission on its own, and enter its marks in nbgrader's gradebook."""

from collections.abc import Callable
from functools import cached_property
from hashlib import sha256
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import AssignLatePenalties, Execute
from nbgrader.utils import parse_utc, rmtree

from tools.grades.assignment import Assignment, read_assignment
from tools.grades.files import companions, copy_companions, files_under
from tools.grades.finding import Inbox, Submission
from tools.grades.kernel import LIBRARY
from tools.grades.marking import Marks, mark
from tools.grades.records import Record, graded_folder, read_record, write_record

WITHDRAWN = (
    "It is no longer among the submissions. These marks are from an earlier run."
)


class Grader:
    def __init__(self, course: CourseDirectory, book: Gradebook, force: bool) -> None:
        self.course, self.book, self.force = course, book, force
        self.seconds = Execute(config=course.config).timeout or float("inf")

    def grade_all(
        self,
        inbox: Inbox,
        is_chosen: Callable[[str, str], bool],
        say: Callable[[str], None],
    ) -> None:
        """`is_chosen` takes a student and an assignment."""
        chosen = [s for s in inbox.submissions if is_chosen(s.student, s.assignment)]
        for number, submission in enumerate(chosen, start=1):
            say(
                f"[{number}/{len(chosen)}] {submission.assignment} {submission.student}"
            )
            self.grade(submission)
        present = {(s.student, s.assignment) for s in inbox.submissions}
        for assignment in self.book.assignments:
            entered = {entry.student_id for entry in assignment.submissions}
            for student in self.book.students:
                key = (student.id, assignment.name)
                if key not in present and is_chosen(*key):
                    self._note_absence(*key, has_marks=student.id in entered)

    def grade(self, submission: Submission) -> None:
        folder = graded_folder(self.course, submission.student, submission.assignment)
        earlier = read_record(folder)
        self.book.update_or_create_student(submission.student)
        try:
            record = self._marked(submission, earlier, folder)
        except Exception as error:  # whatever one student's files cause ends here
            self.book.db.rollback()
            record = Record(marks=Marks(notes=[f"Not graded: {error!r}"]))
        record.notes = submission.notes.copy()
        record.outdated = earlier.outdated
        if record.fingerprint:
            self._enter(submission, record, earlier)
            self._enter_time(submission, record)
        else:
            record.marks.answers = earlier.marks.answers
            self._clear(submission)
        write_record(record, folder)

    def _marked(self, submission: Submission, earlier: Record, folder: Path) -> Record:
        if not submission.candidates:
            return Record(
                marks=Marks(notes=["Not graded: there is no notebook for it."])
            )
        assignment = self._released(submission.assignment)
        fingerprint = self._fingerprint(submission, assignment)
        graded = folder / assignment.path.name
        if fingerprint == earlier.fingerprint and graded.exists() and not self.force:
            return Record(fingerprint, earlier.marks)

        runs = [(*mark(c, assignment, self.seconds), c) for c in submission.candidates]
        marks, notebook, best = max(
            runs, key=lambda run: (run[0].merit, run[2].path.stat().st_mtime)
        )
        if len(runs) > 1:
            others = ", ".join(c.shown for c in submission.candidates if c is not best)
            marks.notes.insert(0, f"Counted {best.shown}, the best, and not {others}.")
        if folder.exists():
            rmtree(str(folder))
        write_record(Record(marks=earlier.marks, outdated=earlier.outdated), folder)
        copy_companions(best.path, folder)
        text = nbformat.v4.writes(notebook)  # type: ignore[no-untyped-call]
        graded.write_text(text, encoding="utf-8")
        return Record(fingerprint, marks)

    def _released(self, name: str) -> Assignment:
        release = self.course.format_path(self.course.release_directory, ".", name)
        assignment = read_assignment(Path(release))
        recorded = self.book.find_notebook(assignment.path.stem, name)
        sources = {cell.name: cell.source for cell in recorded.source_cells}
        for exercise in assignment.coded:  # only the gradebook has any hidden tests
            exercise.check.source = sources[exercise.check.label]
        return assignment

    def _fingerprint(self, submission: Submission, assignment: Assignment) -> str:
        cells = [(cell.source, cell.metadata) for cell in assignment.cells]
        digest = sha256(repr((cells, self.seconds, self._programs)).encode("utf-8"))
        for notebook in (candidate.path for candidate in submission.candidates):
            for path in [notebook, *companions(notebook)]:
                digest.update(bytes(path) + path.read_bytes())
        return digest.hexdigest()

    @cached_property
    def _programs(self) -> str:
        """A hash of the library, its checks and this grader."""
        paths = [*files_under(LIBRARY), *files_under(Path(__file__).parent)]
        return sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()

    def _enter(self, submission: Submission, record: Record, earlier: Record) -> None:
        """Marks and comments given by hand are never written here."""
        with self.book.db.no_autoflush:  # or SQLAlchemy warns about nbgrader's code
            entry = self.book.update_or_create_submission(
                submission.assignment, submission.student
            )
        outdated = []
        for grade in (g for notebook in entry.notebooks for g in notebook.grades):
            grade.auto_score = record.marks.scores.get(grade.name)
            now = record.marks.answers.get(grade.name)
            if grade.manual_score is None:
                grade.needs_manual_grade = grade.auto_score is None
            elif earlier.marks.answers.get(grade.name, now) != now or (
                grade.name in earlier.outdated and grade.needs_manual_grade
            ):
                grade.needs_manual_grade = True
                outdated.append(grade.name)
        record.outdated = outdated
        self.book.db.commit()

    def _enter_time(self, submission: Submission, record: Record) -> None:
        """Apply nbgrader's late penalties, if `nbgrader collect` left the time."""
        student, name = submission.student, submission.assignment
        folder = self.course.format_path(self.course.submitted_directory, student, name)
        if not (path := Path(folder, "timestamp.txt")).exists():
            return
        try:
            time = parse_utc(path.read_text(encoding="utf-8").strip())
        except (OSError, ValueError, OverflowError):
            record.notes.append("The file 'timestamp.txt' does not hold a time.")
            return
        entry = self.book.update_or_create_submission(name, student, timestamp=time)
        names = {"student": student, "assignment": name, "db_url": self.course.db_url}
        AssignLatePenalties(config=self.course.config).preprocess(
            nbformat.v4.new_notebook(),  # type: ignore[no-untyped-call]
            {"nbgrader": names | {"notebook": entry.notebooks[0].name}},
        )

    def _clear(self, submission: Submission) -> None:
        """The automatic marks of an earlier file must not pass for this one's."""
        for entry in self.book.student_submissions(submission.student):
            if entry.name == submission.assignment:
                for grade in (g for nb in entry.notebooks for g in nb.grades):
                    grade.auto_score = 0
        self.book.db.commit()

    def _note_absence(self, student: str, assignment: str, has_marks: bool) -> None:
        folder = graded_folder(self.course, student, assignment)
        if has_marks or folder.exists():
            record = read_record(folder) if has_marks else Record()
            record.notes = [WITHDRAWN] if has_marks else []
            write_record(record, folder)
