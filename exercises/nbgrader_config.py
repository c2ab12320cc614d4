"""nbgrader's settings. Run nbgrader in this folder; docs/instructors.md shows how."""

import os
import sys
import sysconfig
from pathlib import Path

from nbgrader.apps import api, autogradeapp
from nbgrader.converters import GenerateAssignment

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
# nbgrader runs alembic by name, even if this environment was not activated.
os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]

from tools.grades import records
from tools.grades.autograde import Autograde

# nbgrader has no setting for this. Its own class stops at a copied cell, and gives 0
# to a renamed file: https://github.com/jupyter/nbgrader/issues/1083
autogradeapp.Autograde = api.Autograde = Autograde

c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "gp-course"
c.CourseDirectory.ignore.append(records.NAME)  # or it would go out with the feedback
c.GenerateAssignment.preprocessors = [
    "tools.exercises.ForStudents",
    *GenerateAssignment.preprocessors.default(),
]
c.ClearSolutions.text_stub = "*Your answer here.*"
c.Execute.timeout = 120
c.ExportApp.plugin_class = "tools.grades.report.GradesCsv"
