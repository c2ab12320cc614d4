import gc
import os
from collections import defaultdict

import pytest
from nbval.plugin import IPyNbCell, IPyNbFile

from gplib.course.figures import SITE_BUILD_FLAG
from tools import runs
from tools.claims import claims_file, is_claim, with_claims

# A progress bar appears only on a slow machine, and nbval would count it as output.
os.environ["TQDM_DISABLE"] = "1"

gc.set_threshold(20_000)  # at Python's 700, collecting garbage slows every test

# An instructor's checkout may hold submissions, and the tests must never run those.
collect_ignore = [
    f"exercises/{folder}" for folder in ("submitted", "autograded", "release")
]
collect_ignore.append("tests/claims")  # they run inside their notebooks


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """Give nbval a notebook's claims, among its cells."""
    report = yield
    if isinstance(collector, IPyNbFile) and report.passed:
        own = iter(report.result)
        report.result = [
            _claim_item(collector, cell) if is_claim(cell) else next(own)
            for cell in with_claims(collector.nb.cells, claims_file(collector.path))
            if cell.cell_type == "code"
        ]
        collector.code = [item.cell for item in report.result]
        collector.outputs = []
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """When nbval runs a notebook for the site, keep its outputs if they all pass."""
    if not (isinstance(item, IPyNbCell) and os.environ.get(SITE_BUILD_FLAG)):
        return (yield)
    notebook = item.parent
    if item.cell is notebook.code[0]:
        notebook.kernel.execute_cell_input(runs.KERNEL_SETUP, allow_stdin=False)
    yield
    notebook.outputs.append(item.test_outputs)
    if len(notebook.outputs) == len(notebook.code):
        runs.keep(item.config.rootpath, notebook.path, notebook.code, notebook.outputs)


def _claim_item(notebook, cell):
    options = defaultdict(bool)
    return IPyNbCell.from_parent(
        notebook, name=cell.id, cell_num=0, cell=cell, options=options
    )
