"""The conventions that every committed notebook keeps."""

import re

import pytest
import yaml

from tests.support import ROOT
from tools.refresh import KEEP_OUTPUT, read

NOTEBOOKS = sorted(
    path
    for pattern in ("chapters/**/*", "exercises/source/*/*", "exercises/[cp]*/*")
    for path in ROOT.glob(f"{pattern}.ipynb")
    if ".ipynb_checkpoints" not in path.parts
)
every_notebook = pytest.mark.parametrize(
    "path", NOTEBOOKS, ids=lambda path: path.relative_to(ROOT).as_posix()
)


def prose(path):
    return "\n".join(c.source for c in read(path).cells if c.cell_type == "markdown")


@every_notebook
def test_exactly_the_tagged_cells_keep_a_count_and_an_output(path):
    # nbval silently compares nothing in a cell that has no count.
    for cell in read(path).cells:
        if cell.cell_type == "code":
            tagged = KEEP_OUTPUT in cell.metadata.get("tags", [])
            assert bool(cell.outputs) == bool(cell.execution_count) == tagged, (
                cell.source
            )


@every_notebook
def test_says_how_to_get_the_library_before_any_code(path):
    note = read(path).cells[1]
    assert "pip install -r requirements.txt" in note.source
    assert "unrelated project" in note.source


@every_notebook
def test_markdown_reads_well_in_jupyterlab(path):
    assert not re.search(r"```\{|:::|\{\w+\}`|<summary>[^<]*\$", prose(path))
    for target in re.findall(r"\]\((?!https?:)([^)\s]+\.(?:ipynb|md))\)", prose(path)):
        assert (path.parent / target).is_file(), target


@every_notebook
def test_equations_are_numbered_in_order(path):
    numbers = [int(n) for n in re.findall(r"\\tag\{\w+\.(\d+)\}", prose(path))]
    assert numbers == list(range(1, len(numbers) + 1))


def test_the_table_of_contents_lists_every_notebook():
    toc = str(yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8")))
    pages = [path.relative_to(ROOT).with_suffix("").as_posix() for path in NOTEBOOKS]
    assert [page for page in pages if f"'{page}'" not in toc] == []
