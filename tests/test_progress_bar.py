"""Progress bars leave nothing behind, in a terminal or a notebook."""

import io
import sys
from functools import partial

import pytest

from gplib import _progress
from gplib._progress import progress_bar


@pytest.fixture(autouse=True)
def at_once(monkeypatch):
    monkeypatch.setattr(_progress, "DELAY", 0)
    eager = partial(_progress.tqdm, disable=False, mininterval=0)
    monkeypatch.setattr(_progress, "tqdm", eager)


def test_nested_bars_overwrite_one_line_and_leave_it_blank(capsys):
    with progress_bar("A long outer description", "stages") as outer:
        with progress_bar("Inner", "rows", total=4) as inner:
            inner.update(2)
        outer.update()
    written = capsys.readouterr().err
    assert "Inner: 2/4 rows" in written and "description: 1 stages" in written
    assert "\n" not in written and "\x1b" not in written
    lines = [line for line in written.split("\r") if line]
    assert len({len(line) for line in lines}) == 1
    assert lines[-1].isspace()


def test_in_a_notebook_it_avoids_the_stream_for_errors(monkeypatch, capsys):
    kernel_stream = type(
        "OutStream", (io.StringIO,), {"__module__": "ipykernel.iostream"}
    )
    monkeypatch.setattr(sys, "stderr", kernel_stream())
    with progress_bar("Climbing", "steps") as bar:
        bar.update()
    assert "Climbing: 1 steps" in capsys.readouterr().out
    assert sys.stderr.getvalue() == ""
