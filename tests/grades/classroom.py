"""A course in a scratch folder, and notebooks as students hand them in."""

import csv
import json
import re
import shutil
from copy import deepcopy

from tools.exercises import EXERCISES
from tools.grades.assignment import read_assignment


def make_course(root, *assignments):
    course = root / "exercises"
    for name in assignments:
        shutil.copytree(EXERCISES / "source" / name, course / "source" / name)
    shutil.copy(EXERCISES / "nbgrader_config.py", course)
    return course


def released(name="ch06"):
    return read_assignment(EXERCISES / name)


def grades(course):
    with (course / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {(r["student_id"], r["assignment"]): r for r in csv.DictReader(file)}


def code(source):
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": []}


def text(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def label(cell):
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")


class Notebook:
    """The students' copy as plain JSON, which no library tidies on the way."""

    def __init__(self, name="ch06", folder=EXERCISES):
        (path,) = (folder / name).glob("*.ipynb")
        self.name, self.file_name = name, path.name
        self.json = json.loads(path.read_bytes())
        self.cells = self.json["cells"]
        for cell in self.cells:
            cell["source"] = "".join(cell["source"])

    def __getitem__(self, wanted):
        return next(cell for cell in self.cells if label(cell) == wanted)

    def solve(self, *labels):
        """Fill in these answers, or else every coded one."""
        for cell in Notebook(self.name, EXERCISES / "source").cells:
            if label(cell) in labels or (not labels and "answer" in label(cell)):
                source = re.sub(r" *### \w+ SOLUTION\n?", "", cell["source"])
                self[label(cell)]["source"] = source
        return self

    def write(self, wanted, source):
        self[wanted]["source"] = source
        return self

    def insert(self, cell, after):
        self.cells.insert(self.cells.index(self[after]) + 1, cell)
        return self

    def copy(self, wanted, after=None, **changes):
        return self.insert(deepcopy(self[wanted]) | changes, after or wanted)

    def delete(self, *labels):
        self.cells[:] = [cell for cell in self.cells if label(cell) not in labels]
        return self

    def move(self, wanted, after):
        cell = self[wanted]
        return self.delete(wanted).insert(cell, after)

    def retype(self, wanted, kind):
        self[wanted]["cell_type"] = kind
        return self

    def strip(self):
        for cell in self.cells:
            cell["metadata"] = {}
            cell.pop("id", None)
        return self

    def without_given_code(self):
        """Nothing then draws figures, which take most of the time."""
        self.cells[:] = [c for c in self.cells if label(c) or c["cell_type"] != "code"]
        return self

    def save(self, path, encoding="utf-8"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(self.json, ensure_ascii=False), encoding=encoding)
        return path

    def hand_in(self, course, student):
        return self.save(course / "submitted" / student / self.name / self.file_name)
