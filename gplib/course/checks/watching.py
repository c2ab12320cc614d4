"""Watch what an answer calls: routines that do its work, and routines misused."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType, FunctionType
from typing import Any

import numpy as np

from gplib.course.checks.exercise import Exercise, Mistake

# Code that only passes on a call, which is then the call of whoever called it.
GO_BETWEENS = {*sys.stdlib_module_names, "numpy", "scipy", "sklearn"} - {"__main__"}

UPPER_FACTOR = (
    "scipy.linalg.cholesky returns the upper factor, Lᵀ, unless you pass lower=True."
)
UPPER_SOLVE = (
    "You give {} a lower triangular matrix, but it reads the upper triangle unless "
    "`lower` is True, and so it sees only the diagonal. Pass lower=True."
)
LOWER_SOLVE = (
    "You give {} an upper triangular matrix with lower=True, and so it sees only the "
    f"diagonal. Is that matrix a transpose? {UPPER_FACTOR}"
)


class Watcher:
    """Follows one answer through its trials.

    Attributes
    ----------
    misuse
        A call that is sure to have spoilt the result, in words; or "".
    doubt
        A call that may have; or "".
    """

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self.misuse = self.doubt = self._borrowed = ""
        self._verdicts: dict[CodeType, str] = {}

    @contextmanager
    def watching(self, answer: object) -> Iterator[None]:
        """Raise a `Mistake` if the block calls what the exercise rules out."""
        # A library's own routine, handed in as the answer, is called by the check.
        module, name = (getattr(answer, a, "") for a in ("__module__", "__name__"))
        self._borrowed = self._ruled_out(str(module), str(name))
        previous = sys.getprofile()
        sys.setprofile(self._notice)
        try:
            yield
        except Exception:
            if not self._borrowed:  # otherwise the error is beside the point
                raise
        finally:
            sys.setprofile(previous)
        if self._borrowed:
            raise Mistake(
                f"It calls into {self._borrowed}, which does the work for you. Write "
                "that part yourself, with what the question allows."
            )

    def _notice(self, frame: FrameType, event: str, _argument: object) -> None:
        if event != "call":
            return
        code = frame.f_code
        if code not in self._verdicts:
            self._verdicts[code] = self._ruled_out(module_of(frame), code.co_name)
        if self._verdicts[code]:
            if not self._borrowed and _is_the_students(frame):
                self._borrowed = self._verdicts[code]
        elif (
            code.co_name in ("cholesky", "cho_solve", "solve_triangular")
            and within(module_of(frame), ["scipy.linalg"])
            and _is_the_students(frame)
        ):
            self._inspect_triangle(code.co_name, dict(frame.f_locals))

    def _ruled_out(self, module: str, function: str) -> str:
        """The name under which this function is not allowed, or "" if it is."""
        if within(module, ["gplib"]):
            allowed = within(module, ["gplib.course", *self.exercise.may_use])
            return "" if allowed else module
        public = module.replace("._", ".")  # a library keeps `a.b` in the file `a._b`
        for name in self.exercise.ready_made:
            package, _, last = name.rpartition(".")
            if within(public, [name]) or (
                function == last and within(public, [package])
            ):
                return name
        return ""

    def _inspect_triangle(self, routine: str, arguments: dict[str, Any]) -> None:
        if routine == "cholesky":
            if not arguments.get("lower"):
                self.doubt = f"Note that {UPPER_FACTOR}"
            return
        match arguments:
            case {"a": matrix, "lower": lower} | {"c_and_lower": (matrix, lower)}:
                if isinstance(matrix, np.ndarray) and matrix.ndim == 2:
                    below, above = np.tril(matrix, -1).any(), np.triu(matrix, 1).any()
                    if below != above and below != bool(lower):
                        sentence = LOWER_SOLVE if lower else UPPER_SOLVE
                        also = "" if lower else self.doubt
                        self.misuse = f"{sentence.format(routine)} {also}"


def names_used(answer: object) -> dict[str, object]:
    """The names in an answer and its helpers, each with its global value, if any.

    A call to compiled code cannot be watched, but its name shows here.
    """
    if not isinstance(answer, FunctionType):
        return {}
    notebook, unread = answer.__globals__, [answer.__code__]
    used: dict[str, object] = {}
    while unread:
        code = unread.pop()
        unread += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
        for name in set(code.co_names).difference(used):
            value = used[name] = notebook.get(name)
            if isinstance(value, FunctionType) and value.__globals__ is notebook:
                unread.append(value.__code__)
    return used


def within(module: str, packages: Iterable[str]) -> bool:
    """Whether a module is one of these, or a submodule of one."""
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", ""))


def _is_the_students(frame: FrameType) -> bool:
    """Calls that gplib makes for itself or the check are not, nor is an import."""
    while caller := frame.f_back:
        package = module_of(caller).partition(".")[0]
        if package in ("gplib", "importlib", "_frozen_importlib"):
            return False
        if package not in GO_BETWEENS:
            return True
        frame = caller
    return False
