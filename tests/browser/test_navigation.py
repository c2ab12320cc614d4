"""The site's links and its search lead somewhere."""

from functools import cache
from urllib.parse import unquote, urlparse

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.browser.pages import PAGES, SITE

pytestmark = pytest.mark.slow


def test_search_finds_expected_improvement(visit, site):
    page = visit(f"{site}/search.html?q=expected+improvement")
    chapter = page.locator("#search-results a[href*='11-bayesian-optimisation']")
    expect(chapter.first).to_be_visible()


def test_a_request_to_another_origin_is_noticed(visit, site, problems, tmp_path):
    # Every other test relies on this to show that the site calls no other host.
    logo, page = f"{site}/_static/file.png", tmp_path / "page.html"
    page.write_text(f'<img src="{logo}">', encoding="utf-8")
    visit(page.as_uri()).close()
    assert f"outside request: {logo}" in problems
    problems.clear()


@cache
def parsed(path):
    """The targets that a page points at, and the ids that it has."""
    page = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
    keys = ("href", "src", "data-frames")
    targets = {tag[key] for key in keys for tag in page.find_all(attrs={key: True})}
    return targets, {tag["id"] for tag in page.find_all(id=True)}


def test_no_internal_link_is_broken():
    broken = []
    for name in PAGES:
        path = SITE / f"{name}.html"
        for link in map(urlparse, parsed(path)[0]):
            if link.scheme or link.netloc:
                continue
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            if not target.is_file() or (
                link.fragment and link.fragment not in parsed(target)[1]
            ):
                broken.append((name, link.geturl()))
    assert broken == []
