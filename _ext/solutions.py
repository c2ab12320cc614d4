"""The solution pages: tidy them, link to them, or leave them out altogether."""

import json
import os
import shutil
from pathlib import Path

from dropped_pages import drop
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError

from tools.runs import MARKER

SETTING = "BOOK_SOLUTIONS"
SOURCE = "exercises/source"


def read_setting(app: Sphinx, config: Config) -> None:
    setting = os.environ.get(SETTING) or "yes"
    if setting not in ("yes", "no"):  # a misspelt "no" must not publish them
        raise ConfigError(f'{SETTING} is {setting!r}. Set it to "yes" or "no".')
    config.book_solutions = setting == "yes" and Path(app.srcdir, SOURCE).is_dir()
    if config.book_solutions:
        return
    site = Path(app.outdir)
    if (site / SOURCE).exists():
        # Sphinx would keep the old pages, their sources, and their words in the index.
        shutil.rmtree(site)
        site.mkdir()
    drop(app, config, SOURCE)


def edit_notebook(app: Sphinx, docname: str, source: list[str]) -> None:
    if not docname.startswith("exercises/"):
        return
    notebook = json.loads(source[0])
    for cell in notebook["cells"]:
        cell["source"] = MARKER.sub("", "".join(cell["source"])).rstrip()
    if docname.replace("exercises", SOURCE, 1) in app.env.found_docs:
        page = docname.replace("exercises", "../source", 1)
        link = (
            f"\n\nWhen you have tried them, read [the worked solutions]({page}.ipynb)."
        )
        notebook["cells"][0]["source"] += link
    source[0] = json.dumps(notebook)


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_config_value("book_solutions", True, "env")
    app.connect("config-inited", read_setting)
    app.connect("source-read", edit_notebook)
    return {"parallel_read_safe": True}
