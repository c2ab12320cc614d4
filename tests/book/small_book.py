"""A copy of the book's machinery, around a few tiny pages."""

import os
import shutil
import subprocess
import sys

import nbformat
import yaml

from tests.support import ROOT
from tools.refresh import write

SETTINGS = ("BOOK_REPOSITORY", "BOOK_SOLUTIONS")
PROGRAM = "from jupyter_book.cli.main import main; main()"


class SmallBook:
    root = "index"

    def __init__(self, folder):
        self.folder, self.site, self.pages = folder, folder / "_build" / "html", []
        for name in ("_ext", "_static", "tools"):
            shutil.copytree(ROOT / name, folder / name)
        for name in ("_config.yml", "requirements.txt"):
            shutil.copy(ROOT / name, folder)
        (folder / "index.md").write_text(
            "# Home\n\n{{ get_the_course }}\n", encoding="utf-8"
        )

    def own_library(self):
        """A copy of gplib to edit. Without one, a build has no source to publish."""
        return shutil.copytree(ROOT / "gplib", self.folder / "gplib")

    def notebook(self, name, code, tags=(), listed=True, text=""):
        path = self.folder / f"{name}.ipynb"
        path.parent.mkdir(parents=True, exist_ok=True)
        cells = [
            nbformat.v4.new_markdown_cell(f"# Page {path.stem}\n\n{text}"),
            nbformat.v4.new_code_cell(code, metadata={"tags": list(tags)}),
        ]
        write(nbformat.v4.new_notebook(cells=cells), path)
        if listed and name not in self.pages:
            self.pages.append(name)

    def build(self, succeeds=True, **settings):
        """Build as `make book` does, and return what it printed."""
        chapters = [{"file": page} for page in self.pages]
        toc = {"format": "jb-book", "root": self.root, "chapters": chapters}
        (self.folder / "_toc.yml").write_text(yaml.safe_dump(toc), encoding="utf-8")
        result = subprocess.run(
            [sys.executable, "-c", PROGRAM, "build", ".", "-W", "-n", "--keep-going"],
            cwd=self.folder,
            env={**os.environ, **dict.fromkeys(SETTINGS, ""), **settings},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert (result.returncode == 0) == succeeds, result.stdout
        return result.stdout

    def nbval(self, *arguments, **settings):
        options = ["-x", "--nbval-lax", "--nbval-current-env"]
        return subprocess.run(
            [sys.executable, "-m", "pytest", *options, *arguments],
            cwd=self.folder,
            env={**os.environ, "PYTHONPATH": str(self.folder), **settings},
            capture_output=True,
            encoding="utf-8",
        )

    def html(self, page):
        return (self.site / f"{page}.html").read_text(encoding="utf-8")
