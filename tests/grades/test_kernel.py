"""A cell that goes wrong costs that cell alone."""

import json
from pathlib import Path

import psutil
import pytest

from tools.grades import kernel as limits
from tools.grades.kernel import STOPPED, Kernel

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    kernel = Kernel(tmp_path_factory.mktemp("kernel"), "import os", 300)
    kernel.run("earlier = sum([1, 2])")
    yield kernel
    kernel.close()


def printed(outcome):
    return "".join(output.get("text", "") for output in outcome.outputs).strip()


@pytest.mark.parametrize(
    ("code", "seconds", "reason"),
    [
        ("while True:\n  try: print('x' * 99)\n  except BaseException: pass", 3, "ran"),
        ("os._exit(1)", 300, "ended the kernel"),
        ("exit()", 300, "ended the kernel"),
    ],
)
def test_work_before_and_in_a_stopped_cell_survives(kernel, code, seconds, reason):
    process = int(printed(kernel.try_out("print(os.getpid())")))
    name = f"f{len(kernel.history)}"
    kernel.seconds = seconds
    outcome = kernel.run(f"{name}_step = 4\n{code}\ndef {name}(): return {name}_step")
    kernel.seconds = 300
    assert (outcome.error, reason in outcome.message) == (STOPPED, True)
    assert printed(kernel.try_out(f"print(earlier, {name}())")) == "3 4"
    assert not psutil.pid_exists(process)


def test_a_failure_does_not_undo_what_the_cell_did(kernel):
    assert kernel.run("seen = []\nseen.append(1)\n1 / 0").error == "ZeroDivisionError"
    assert printed(kernel.try_out("print(seen)")) == "[1]"


@pytest.mark.parametrize("flood", ["print('x' * 10**7)", "display(*range(1000))"])
def test_huge_output_is_cut_and_hides_no_failure(kernel, flood):
    outcome = kernel.try_out(f"{flood}\nassert False")
    assert outcome.error == "AssertionError"
    assert "cut short" in printed(outcome)
    assert len(json.dumps(outcome.outputs)) < 50_000


def test_the_library_that_a_cell_could_write_to_is_a_copy(kernel):
    used = Path(printed(kernel.try_out("import gplib\nprint(gplib.__file__)")))
    original = limits.LIBRARY / "__init__.py"
    assert used.read_bytes() == original.read_bytes()
    assert not used.samefile(original)


def test_pip_cannot_reach_the_libraries(kernel):
    said = printed(kernel.try_out("%pip show numpy"))
    assert "pip-is-off" in said
    assert "Version" not in said


def test_a_cell_that_fills_the_memory_is_stopped(kernel, monkeypatch):
    process = psutil.Process(int(printed(kernel.try_out("print(os.getpid())"))))
    monkeypatch.setattr(limits, "MEMORY_BYTES", process.memory_info().rss + 10**8)
    outcome = kernel.try_out("import time\nheld = b'x' * 2 * 10**8\ntime.sleep(200)")
    assert "memory" in outcome.message


def test_a_broken_installation_is_not_blamed_on_the_student(tmp_path):
    broken = Kernel(tmp_path, "import not_installed", 300)
    with pytest.raises(RuntimeError, match="not_installed"):
        broken.run("1")
    broken.close()
