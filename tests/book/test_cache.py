"""Which of the book's own notebooks depend on the exercises' checks."""

from _ext.execution import uses_checks
from tests.support import ROOT
from tools.refresh import read


def test_the_solutions_use_the_checks_and_no_chapter_does():
    chapters = list(ROOT.glob("chapters/*.ipynb"))
    solutions = list(ROOT.glob("exercises/source/ch*/*.ipynb"))
    assert solutions
    users = [path for path in chapters + solutions if uses_checks(read(path))]
    assert users == solutions
