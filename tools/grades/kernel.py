"""A kernel for code that may never end, print without limit, or kill its process.

nbclient keeps all output in memory, and gives up on a notebook when its kernel dies.
"""

import os
import shutil
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty
from tempfile import TemporaryDirectory
from typing import Any

import psutil  # type: ignore[import-untyped]
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from nbformat.v4 import new_output, output_from_msg

import gplib
from tools.grades.python_source import definitions

LIBRARY = Path(gplib.__file__).parent
START_SECONDS = 300
MEMORY_BYTES = psutil.virtual_memory().total // 2
TEXT_CHARACTERS = 20_000
OUTPUT_CHARACTERS = 5_000_000
OUTPUTS = 200
STOPPED = "Stopped"


@dataclass
class Outcome:
    """What running one cell gave."""

    outputs: list[Any] = field(default_factory=list)
    error: str = ""
    message: str = ""
    size: int = 0

    def keep(self, message: dict[str, Any]) -> None:
        if message["msg_type"] not in ("stream", "display_data", "execute_result"):
            return
        if self.size > OUTPUT_CHARACTERS or len(self.outputs) > OUTPUTS:
            return
        content = message["content"]
        if len(content.get("text", "")) > TEXT_CHARACTERS:
            content["text"] = content["text"][:TEXT_CHARACTERS]
            self.outputs.append(output_from_msg(message))  # type: ignore[no-untyped-call]
            self.size = OUTPUT_CHARACTERS
        self.size += len(str(content))
        if self.size > OUTPUT_CHARACTERS or len(self.outputs) == OUTPUTS:
            self.outputs.append(new_output("stream", text="\n[Output cut short.]"))  # type: ignore[no-untyped-call]
        else:
            self.outputs.append(output_from_msg(message))  # type: ignore[no-untyped-call]

    def fail(self, error: str, message: str, traceback: list[str]) -> None:
        self.error, self.message = error, message[:TEXT_CHARACTERS]
        lines = [line[:TEXT_CHARACTERS] for line in traceback[-OUTPUTS:]]
        self.outputs.append(
            new_output("error", ename=error, evalue=self.message, traceback=lines)  # type: ignore[no-untyped-call]
        )


class Stopped(Exception):
    """The kernel is dead, or has to be killed."""


class Kernel:
    """Runs cells in `folder`. After one is stopped, the earlier ones are replayed."""

    def __init__(self, folder: Path, imports: str, seconds: float) -> None:
        self.folder, self.imports, self.seconds = folder, imports, seconds
        self.history: list[str] = []
        self.process: _Process | None = None

    def run(self, code: str) -> Outcome:
        """Run a cell that later ones may need. Its definitions outlive its failure."""
        outcome = self.try_out(code)
        if outcome.error != STOPPED:
            self.history.append(code)
        if outcome.error:
            self.history += (rescued := definitions(code))
            self._replay(rescued)
        return outcome

    def try_out(self, code: str) -> Outcome:
        """Run a cell that no other needs."""
        while not self.process:
            self._start()
            self._replay(self.history.copy())
        return self._execute(self.process, code, self.seconds)

    def close(self) -> None:
        if self.process:
            self.process.kill()
        self.process = None

    def _start(self) -> None:
        self.process = _Process(self.folder)
        self.process.client.wait_for_ready(START_SECONDS)
        outcome = self._execute(self.process, self.imports, START_SECONDS)
        if outcome.error:
            raise RuntimeError(f"the course's own imports failed: {outcome.message}")

    def _replay(self, cells: list[str]) -> None:
        for code in cells:
            if not self.process:
                return
            if self._execute(self.process, code, self.seconds).error == STOPPED:
                self.history.remove(code)

    def _execute(self, process: "_Process", code: str, seconds: float) -> Outcome:
        outcome = Outcome()
        try:
            reply = process.execute(code, seconds, outcome)
        except Stopped as reason:
            outcome.fail(STOPPED, str(reason), [f"This cell {reason}."])
            self.close()
        else:
            if reply["status"] != "ok":
                error, message = reply.get("ename", "Error"), reply.get("evalue", "")
                outcome.fail(error, message, reply.get("traceback") or [error])
        return outcome


class _Process:
    def __init__(self, folder: Path) -> None:
        # Its own copy of gplib: saving over one of the data sets then harms no one.
        self.private = TemporaryDirectory(ignore_cleanup_errors=True)
        shutil.copytree(LIBRARY, Path(self.private.name, "gplib"))
        # With no folders to search, the kernel is that of this Python.
        specs = KernelSpecManager(kernel_dirs=[])
        self.manager = KernelManager(kernel_spec_manager=specs)
        self.manager.start_kernel(
            cwd=str(folder),
            env=_environment(Path(self.private.name)),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.client = self.manager.client()
        self.client.start_channels(hb=False)

    def execute(self, code: str, seconds: float, outcome: Outcome) -> dict[str, Any]:
        request = self.client.execute(code, allow_stdin=False, stop_on_error=False)
        deadline = time.monotonic() + seconds
        reply: dict[str, Any] = {}
        printing = True
        while printing or not reply:
            try:
                channel = "iopub" if printing else "shell"
                message = getattr(self.client, f"get_{channel}_msg")(timeout=0.2)
            except Empty:
                # A flood of output can crowd out the message that says it has ended.
                printing = printing and not self.client.shell_channel.msg_ready()
            else:
                if message["parent_header"].get("msg_id") != request:
                    pass
                elif message["msg_type"] == "execute_reply":
                    reply = message["content"]
                elif message["content"].get("execution_state") == "idle":
                    printing = False
                else:
                    outcome.keep(message)
            self._watch(deadline, seconds)
        if any(item["source"] == "ask_exit" for item in reply.get("payload", [])):
            raise Stopped("ended the kernel")
        return reply

    def kill(self) -> None:
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)
        self.private.cleanup()

    def _watch(self, deadline: float, seconds: float) -> None:
        if not self.manager.is_alive():
            raise Stopped("ended the kernel")
        if time.monotonic() > deadline:
            raise Stopped(f"ran for more than {seconds:g} seconds")
        with suppress(psutil.Error):
            process = psutil.Process(self.manager.provisioner.pid)  # type: ignore[union-attr]
            # On Windows, a virtual environment's Python starts the real one.
            family = [process, *(process.children() if psutil.WINDOWS else [])]
            if sum(member.memory_info().rss for member in family) > MEMORY_BYTES:
                raise Stopped("took more than half of the memory")


def _environment(private: Path) -> dict[str, str]:
    return {
        **os.environ,
        "PYTHONPATH": str(private),
        "IPYTHONDIR": str(private / ".ipython"),
        "NBGRADER_EXECUTION": "autograde",
        "TQDM_DISABLE": "1",
        # A student's `%pip install` would change the libraries for the whole class.
        "PIP_PYTHON": str(private / "pip-is-off-while-grading"),
        "CONDA_DRY_RUN": "1",
    }
