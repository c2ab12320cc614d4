"""An equation's number in gplib must go on meaning the equation that it meant.

data/cited-equations.txt has each cited number, and that equation as its chapter had it.
When a line changes, reread the docstrings that cite it, and then copy in the new line.
"""

import re

from _ext.library_source import CITATION
from tests.support import ROOT
from tools.refresh import read

RECORD = ROOT / "tests" / "data" / "cited-equations.txt"


def equations():
    """Each numbered equation of the book, without its spacing and line breaks."""
    found = {}
    for path in ROOT.glob("chapters/**/[!.]*.ipynb"):
        cells = [] if ".ipynb_checkpoints" in path.parts else read(path).cells
        for cell in (cell for cell in cells if cell.cell_type == "markdown"):
            for formula in cell.source.split("$$")[1::2]:
                if tag := re.search(r"\\tag\{(.+?)\}", formula):
                    layout = r"\s|&|\\\\|\\[,; ]|\\q?quad|\\(begin|end)\{aligned\}"
                    found[tag[1]] = re.sub(layout, "", formula.replace(tag[0], ""))
    return found


def cited_lines():
    sources = (path.read_text(encoding="utf-8") for path in ROOT.glob("gplib/**/*.py"))
    cited, book = set(CITATION.findall(" ".join(sources))), equations()
    return {f"{number} {book.get(number, 'is not in the book')}" for number in cited}


def test_every_cited_number_still_means_the_same_equation():
    recorded = set(RECORD.read_text(encoding="utf-8").splitlines())
    assert len(recorded) > 10
    assert not any("not in the book" in line for line in recorded)
    assert cited_lines() == recorded
