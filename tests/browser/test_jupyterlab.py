"""The notebooks in a real JupyterLab."""

import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from json import loads

import pytest
from playwright.sync_api import expect

from tests.support import ROOT

pytestmark = pytest.mark.slow

PATIENCE = 120_000  # milliseconds
SETTINGS = '{"windowingMode": "none"}'  # so that cells off the screen are in the page


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Starts JupyterLab on copies of the notebooks, and gives the address of one."""
    home, token = tmp_path_factory.mktemp("lab"), secrets.token_hex()
    for folder in ("chapters", "exercises/ch06"):
        shutil.copytree(ROOT / folder, home / "course" / folder)
    settings = home / "settings" / "@jupyterlab" / "notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text(SETTINGS, encoding="utf-8")
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--IdentityProvider.token={token}",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    folders = {
        "JUPYTER_RUNTIME_DIR": home,
        "JUPYTERLAB_SETTINGS_DIR": home / "settings",
        "JUPYTERLAB_WORKSPACES_DIR": home / "workspaces",
    }
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options],
        cwd=home / "course",
        env={**os.environ, **{name: str(path) for name, path in folders.items()}},
    )
    try:
        deadline = time.monotonic() + PATIENCE / 1000
        while not list(home.glob("jpserver-*-open.html")):
            assert server.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.2)
        url = loads(next(home.glob("jpserver-*.json")).read_text(encoding="utf-8"))[
            "url"
        ]
        yield lambda path: f"{url}lab/tree/{path}?token={token}&reset"
    finally:
        server.terminate()
        server.wait()


def run_all(visit, address):
    page = visit(address, viewport={"width": 1300, "height": 1000})
    page.get_by_text(re.compile(r"\| Idle")).wait_for(timeout=PATIENCE)
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    last = page.locator(".jp-CodeCell .jp-InputPrompt").last
    expect(last).to_have_text(re.compile(r"\d"), timeout=PATIENCE)
    expect(page.get_by_text("[*]:")).to_have_count(0, timeout=PATIENCE)
    return page


def rerun_last_cell(page):
    prompt = page.locator(".jp-CodeCell .jp-InputPrompt").last
    count = int(prompt.inner_text().strip("[]: "))
    page.locator(".jp-CodeCell .cm-content").last.press("Control+Enter")
    expect(prompt).to_have_text(f"[{count + 1}]:", timeout=PATIENCE)


def test_the_kernel_and_noise_controls_of_chapter_6(visit, lab):
    page = run_all(visit, lab("chapters/06-gp-regression.ipynb"))
    figure = page.locator(".widget-vbox", has=page.get_by_text("kernel", exact=True))
    image = figure.locator("img")
    image.scroll_into_view_if_needed()
    moves = [
        lambda: figure.locator("select").select_option(index=2),
        lambda: figure.locator(".noUi-handle").nth(0).press("ArrowRight"),
        lambda: figure.locator(".noUi-handle").nth(1).press("ArrowRight"),
    ]
    for move in moves:
        address, before = image.get_attribute("src"), image.screenshot()
        move()
        expect(image).not_to_have_attribute("src", address, timeout=PATIENCE)
        assert image.screenshot() != before
    expect(figure.locator(".widget-readout")).to_have_text(["1.5", "0.2"])
    assert page.locator("[data-mime-type='application/vnd.jupyter.error']").count() == 0
    assert page.locator(".jp-RenderedMarkdown mjx-container").count() > 100
    assert page.locator("mjx-merror").count() == 0
    assert "$" not in "".join(page.locator(".jp-RenderedMarkdown").all_text_contents())


def test_python_reads_what_is_done_in_the_playground(visit, lab):
    page = run_all(visit, lab("chapters/playground.ipynb"))
    point = page.locator(".gp-point").first
    point.press("ArrowUp")
    expect(point).to_have_attribute("aria-label", "Point 1, at x 0.40, y −0.20")
    page.get_by_label("kernel", exact=True).select_option("Brownian")
    evidence = (
        page.locator("[data-term=total] .gp-number").inner_text().replace("−", "-")
    )
    output = page.locator(".jp-CodeCell .jp-OutputArea").last
    # The widget reports only once it has been still for a moment.
    deadline = time.monotonic() + PATIENCE / 1000
    while "Brownian" not in output.inner_text() and time.monotonic() < deadline:
        rerun_last_cell(page)
    expect(output).to_contain_text("GP(Brownian(variance=0.3)")
    expect(output).to_contain_text(f"log evidence {evidence}")


def test_run_all_goes_past_exercises_that_are_not_attempted(visit, lab):
    page = run_all(visit, lab("exercises/ch06/exercises-06.ipynb"))
    outputs = page.locator(".jp-OutputArea-output")
    expect(outputs.filter(has_text="is not attempted yet")).to_have_count(5)
    expect(outputs.filter(has_text="Traceback")).to_have_count(0)
