"""A notebook's run under nbval, kept for the site's build, which need not repeat it.

With `GPLIB_SITE_BUILD` set, nbval's kernels draw figures as the build's do. A run is
kept only if every cell passed, under a hash of all that it depended on.
"""

import json
import re
from hashlib import sha256
from pathlib import Path
from typing import Any

import nbformat

# New objects between garbage collections. At Python's 700, collecting takes a fifth of
# the time that it takes to draw a figure.
COLLECT_EVERY = 20_000
# matplotlib remembers formulas only within one SVG, and would parse them in each frame.
SHARE_FORMULAS = (
    "from matplotlib.textpath import TextToPath, text_to_path; "
    "TextToPath.get_glyphs_mathtext = text_to_path.get_glyphs_mathtext"
)
_SETUP = f"import gc; gc.set_threshold({COLLECT_EVERY}); {SHARE_FORMULAS}"
# In a namespace of its own, so that no notebook can come to rely on it.
KERNEL_SETUP = f"exec({_SETUP!r}, {{}})"
MARKER = re.compile(r"^ *### (BEGIN|END) SOLUTION *\n?", flags=re.MULTILINE)


def fingerprint(root: Path, paths: set[Path]) -> str:
    digest = sha256()
    for path in sorted(paths):
        name = path.relative_to(root).as_posix()
        if path.is_file() and "__pycache__" not in name and "/." not in name:
            digest.update(name.encode("utf-8") + path.read_bytes())
    return digest.hexdigest()[:16]


def library(root: Path) -> set[Path]:
    """The files on which any notebook's results depend."""
    ours = "requirements.txt", "_ext/execution.py", "tools/runs.py"
    return {*(root / name for name in ours), *(root / "gplib").rglob("*")}


def keep(root: Path, notebook: Path, cells: list[Any], outputs: list[Any]) -> None:
    """Record the outputs of these code cells, in place of any earlier run's."""
    (file := _file(root, notebook)).parent.mkdir(parents=True, exist_ok=True)
    run = {"of": _inputs(root, cells), "outputs": outputs}
    (draft := file.with_suffix(".tmp")).write_text(json.dumps(run), encoding="utf-8")
    draft.replace(file)


def restore(root: Path, notebook: Path, cells: list[Any]) -> bool:
    """Give these code cells their recorded outputs, if any still hold."""
    if not (file := _file(root, notebook)).is_file():
        return False
    run = json.loads(file.read_bytes())
    if run["of"] != _inputs(root, cells):
        return False
    for count, (cell, outputs) in enumerate(zip(cells, run["outputs"], strict=True), 1):
        cell.outputs = [nbformat.from_dict(each) for each in outputs]  # type: ignore[no-untyped-call]
        cell.execution_count = count
    return True


def _file(root: Path, notebook: Path) -> Path:
    return (
        root / "_build" / ".validated" / notebook.relative_to(root).with_suffix(".json")
    )


def _inputs(root: Path, cells: list[Any]) -> list[str]:
    code = (MARKER.sub("", cell.source).rstrip() for cell in cells)
    return [fingerprint(root, library(root)), *code]
