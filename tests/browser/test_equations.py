"""A mention of an equation leads to it, and shows it on the way."""

import re

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.browser.accessibility import require_none, serious_violations
from tests.browser.pages import CHAPTER_6, PAGES, PHONE, SITE, typeset

pytestmark = pytest.mark.slow

NOT_PROSE = {"a", "pre", "code", "script", "h1", "h2", "h3", "figure"}
NOT_PROSE |= {".math", ".equation-number"}
SYMBOLS = "box => [...box.querySelectorAll('mjx-c')].map(c => c.className).join()"


def mention(page, number):
    typeset(page)
    link = page.get_by_role("link", name=f"({number})", exact=True).locator(
        "visible=true"
    )
    link.first.evaluate("link => link.scrollIntoView({block: 'center'})")
    return link.first


def prose(element):
    if element.name is None:
        return element.text
    if NOT_PROSE & {element.name, *(f".{c}" for c in element.get("class", []))}:
        return ""
    return "".join(map(prose, element.children))


def test_no_mention_is_left_as_plain_text():
    links = 0
    for name in PAGES:
        html = (SITE / f"{name}.html").read_text(encoding="utf-8")
        article = BeautifulSoup(html[html.index("<article") :], "html.parser").article
        links += len(article.find_all("a", class_="equation-link"))
        assert not re.findall(r"\s\((?:[1-9]\d?|I)\.\d+\)", prose(article)), name
    assert links > 300


def test_hovering_shows_the_equation_that_a_click_leads_to(visit, site):
    page = visit(f"{site}/{CHAPTER_6}.html")
    link, preview = mention(page, "5.7"), page.get_by_role("tooltip")
    link.hover()
    expect(preview).to_be_in_viewport(ratio=1)
    shown = preview.evaluate(SYMBOLS)
    link.click()
    page.wait_for_url("**/05-gaussians-to-functions.html#equation-5-7")
    typeset(page)
    equation = page.locator(".equation:target")
    expect(equation.locator(".equation-number")).to_have_text("(5.7)")
    expect(equation).to_be_in_viewport()
    assert shown == equation.evaluate(SYMBOLS) != ""


def test_focus_shows_it_on_a_page_from_disk_and_escape_hides_it(visit):
    page = visit((SITE / "chapters/appendix/reference.html").as_uri())
    link, preview = mention(page, "6.9"), page.get_by_role("tooltip")
    link.focus()
    expect(preview.locator("mjx-math")).to_be_visible()
    # A symbol that this page had not used would have no style, and so no width.
    widths = "all => all.map(symbol => symbol.getBoundingClientRect().width)"
    assert min(preview.locator("mjx-mi mjx-c").evaluate_all(widths)) > 0
    link.press("Escape")
    expect(preview).to_be_hidden()


def test_a_hovered_link_and_its_preview_pass_the_audit(visit, site):
    page = visit(f"{site}/chapters/playground.html", color_scheme="light")
    mention(page, "6.9").hover()
    expect(page.get_by_role("tooltip")).to_be_visible()
    violations = serious_violations(page)
    expect(page.get_by_role("tooltip")).to_be_visible()
    require_none(violations)


def test_on_a_phone_one_tap_shows_it_and_a_second_follows(visit, site):
    page = visit(f"{site}/{CHAPTER_6}.html", **PHONE)
    link = mention(page, "6.9")
    link.tap()
    expect(page.get_by_role("tooltip").locator("mjx-math")).to_be_in_viewport(ratio=1)
    assert "#" not in page.url
    link.tap()
    expect(page.locator("#equation-6-9")).to_be_in_viewport()
    expect(page.get_by_role("tooltip")).to_be_hidden()
