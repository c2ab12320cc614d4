"""Run the book's notebooks on every core, and never serve a stale result.

MyST-NB runs notebooks one by one, and keys its cache on a notebook's own code. This
fills that cache beforehand, in a folder named after the contents of gplib. The
exercises' checks are hashed apart, since only the notebooks that call them can change.
A notebook that nbval has just run for the site is not run again.
"""

import gc
import os
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib import import_module
from pathlib import Path
from typing import Any

import nbformat
from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.util import logging

from gplib.course.figures import SITE_BUILD_FLAG
from tools import runs

LOGGER = logging.getLogger(__name__)
ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
CACHE = ".executed"
CHECKS = "gplib/course/checks"
USES_CHECKS = re.compile(r"\bcheck\(|once_attempted|(course\.|import .*\b)checks?\b")


class NotebookError(SphinxError):
    category = "A notebook failed"


def choose_cache(app: Sphinx, config: Config) -> None:
    """A new hash is a change of configuration, so Sphinx rereads every page."""
    root = Path(app.srcdir)
    checks = set((root / CHECKS).rglob("*"))
    library = runs.library(root) - checks
    config.book_checks = runs.fingerprint(root, checks)
    cache = Path(app.outdir).parent / CACHE / runs.fingerprint(root, library)
    for old in cache.parent.glob("*"):
        if old != cache:
            shutil.rmtree(old)
    config.nb_execution_cache_path = str(cache)


def run_notebooks(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    cache = get_cache(app.config.nb_execution_cache_path)
    skipped = app.config.nb_execution_excludepatterns
    notebooks = {
        path: _read(app, name, path)
        for name in docnames
        if (path := Path(env.doc2path(name))).suffix == ".ipynb"
        and not any(path.match(pattern) for pattern in skipped)
    }
    inputs = {path: _other_inputs(app, notebooks[path]) for path in notebooks}
    stale = [p for p in notebooks if not _is_cached(cache, notebooks[p], inputs[p])]
    if not stale:
        return
    import_module("matplotlib.font_manager")  # lists the fonts before kernels race to
    workers = min(len(stale), os.cpu_count() or 1)
    LOGGER.info(f"Running {len(stale)} notebook(s), {workers} at a time")
    # Threads are enough: each notebook runs in a kernel process of its own.
    pool = ThreadPoolExecutor(workers)
    started = {pool.submit(_run, app, path, notebooks[path]): path for path in stale}
    try:
        for done, run in enumerate(as_completed(started), start=1):
            path, seconds = started[run], run.result()
            data = {"execution_seconds": seconds, "inputs": inputs[path]}
            bundle = CacheBundleIn(notebooks[path], str(path), data=data)
            cache.cache_notebook_bundle(bundle, check_validity=False, overwrite=True)
            name = path.relative_to(app.srcdir).as_posix()
            LOGGER.info(f"[{done}/{len(stale)}] ran {name} in {seconds:.0f} s")
    finally:
        pool.shutdown(cancel_futures=True)


def uses_checks(notebook: Any) -> bool:
    return any(USES_CHECKS.search(cell.source) for cell in _code(notebook))


def _code(notebook: Any) -> list[Any]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _read(app: Sphinx, docname: str, path: Path) -> Any:
    """The notebook as MyST-NB will see it, after other extensions have edited it."""
    source = [path.read_text(encoding="utf-8")]
    app.emit("source-read", docname, source)
    return nbformat.reads(source[0], as_version=4)  # type: ignore[no-untyped-call]


def _other_inputs(app: Sphinx, notebook: Any) -> dict[str, object]:
    """What a cached run depends on, besides the library and the notebook's code."""
    return {
        # The cache ignores tags when it matches, then puts back those that it stored.
        "tags": [cell.metadata.get("tags", []) for cell in _code(notebook)],
        "checks": app.config.book_checks if uses_checks(notebook) else None,
    }


def _is_cached(cache: Any, notebook: Any, inputs: dict[str, object]) -> bool:
    try:
        record = cache.match_cache_notebook(notebook)
    except KeyError:
        return False
    return bool(record.data.get("inputs") == inputs)


def _run(app: Sphinx, path: Path, notebook: Any) -> float:
    if runs.restore(Path(app.srcdir), path, _code(notebook)):
        return 0.0
    environment = {
        **os.environ,
        **dict.fromkeys(ONE_THREAD, "1"),
        SITE_BUILD_FLAG: "1",
        "TQDM_DISABLE": "1",
        "PYTHONPATH": str(app.srcdir),  # the gplib that was hashed, and no other copy
    }
    client = NotebookClient(
        notebook,
        timeout=app.config.nb_execution_timeout,
        record_timing=False,
        store_widget_state=False,
        resources={"metadata": {"path": str(path.parent)}},
        extra_arguments=[
            "--IPKernelApp.log_level=ERROR",
            f"--IPKernelApp.exec_lines={runs.KERNEL_SETUP}",
        ],
    )
    start = time.perf_counter()
    try:
        client.execute(env=environment)
    except CellExecutionError as error:
        raise NotebookError(f"{path}\n{error}") from None
    return time.perf_counter() - start


def setup(app: Sphinx) -> dict[str, bool]:
    gc.set_threshold(runs.COLLECT_EVERY)  # pages, too, are made of many small objects
    app.add_config_value("book_checks", "", "env")
    app.connect("config-inited", choose_cache)
    app.connect("env-before-read-docs", run_notebooks)
    return {"parallel_read_safe": True}
