"""Which of a student's files count, and which go with a notebook when it runs."""

import shutil
import sys
from collections.abc import Iterator
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "site-packages"}


def entries(folder: Path) -> list[Path]:
    """Leaves out what an editor, an archiver or an operating system put there."""
    return sorted(
        path
        for path in folder.iterdir()
        if not path.name.startswith(".") and path.name not in CLUTTER
    )


def files_under(folder: Path) -> Iterator[Path]:
    """Links are listed but not followed: one could lead to another student's work."""
    for path in entries(folder):
        if path.is_dir() and not path.is_symlink():
            yield from files_under(path)
        else:
            yield path


def is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def is_named_as_notebook(path: Path) -> bool:
    """Browsers and mail programs add endings, as in exercises-06.ipynb.txt."""
    return ".ipynb" in path.name.lower()


def companions(notebook: Path) -> list[Path]:
    """The data and modules beside a notebook, but none that would hide a library."""
    return [
        path
        for path in files_under(notebook.parent)
        if is_plain_file(path)
        and path != notebook
        and not is_named_as_notebook(path)
        and not _hides_a_library(path.relative_to(notebook.parent))
    ]


def copy_companions(notebook: Path, destination: Path) -> None:
    destination.mkdir(parents=True, exist_ok=True)
    for path in companions(notebook):
        copy = destination / path.relative_to(notebook.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)


def _hides_a_library(relative: Path) -> bool:
    is_module = relative.suffix in (".py", ".pyc", ".pyd", ".so")
    return is_module and relative.parts[0].partition(".")[0] in _libraries()


@cache
def _libraries() -> set[str]:
    return {"gplib", *sys.stdlib_module_names, *packages_distributions()}
