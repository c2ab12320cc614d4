"""From an equation, a chapter or the reference to the code."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.pages import CHAPTER_6, PAGES, SITE, SOURCE_PAGE

pytestmark = pytest.mark.slow


def test_an_equation_leads_to_the_function_that_computes_it(visit, site):
    page = visit(f"{site}/{CHAPTER_6}.html")
    page.locator(".in-gplib a", has_text="Posterior.mean_at").click()
    expect(page.locator(":target")).to_contain_text("def mean_at")
    expect(page.locator(":target")).to_be_in_viewport()


def test_the_reference_leads_to_highlighted_source(visit, site):
    page = visit(f"{site}/chapters/appendix/reference.html")
    page.locator('[id="gplib.Posterior.predict_y"] a', has_text="source").click()
    expect(page.locator(":target .nf")).to_have_text("predict_y")


@pytest.mark.parametrize("name", [p for p in PAGES if re.match(r"chapters/\d", p)])
def test_each_chapter_names_files_that_are_on_the_site(site, name):
    html = (SITE / f"{name}.html").read_text(encoding="utf-8")
    paragraph = html.partition("The code:")[2].partition("</p>")[0]
    pages = re.findall(r'href="\.\./([^"]+)"', paragraph)
    assert pages
    assert all(page.startswith("source/") and (SITE / page).is_file() for page in pages)


def test_the_checks_and_their_answers_are_not_published(site):
    assert (SITE / f"{SOURCE_PAGE}.html").is_file()
    assert not (SITE / "source" / "gplib" / "course" / "checks").exists()
