"""The printed book: two pages of the built site, and small sites made for the test."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from pypdf import PdfReader

from tests.browser.pages import CHAPTER_6, PAGES, SITE, missing
from tools.pdf.book import write_book
from tools.pdf.contents import Entry, PrintError, read_entries
from tools.pdf.printing import find_chromium

pytestmark = pytest.mark.slow

CHAPTER = Entry(f"{CHAPTER_6}.html", "A part")
EXERCISES = Entry("exercises/ch06/exercises-06.html", "A part", nested=True)


def printed(site, entries, folder):
    if find_chromium() is None:
        missing("Printing needs Chromium or Chrome.")
    path = folder / "book.pdf"
    # The other tests' Playwright may be running in this thread, and a second cannot.
    with ThreadPoolExecutor(1) as thread:
        names = {"title": "Curves & <bands>", "author": "The staff"}
        thread.submit(write_book, site, entries, path, **names).result()
    return PdfReader(path)


def flattened(outline, depth=0):
    for item in outline:
        if isinstance(item, list):
            yield from flattened(item, depth + 1)
        else:
            yield depth, item


def test_the_book_has_the_pages_of_the_site_in_order():
    entries = read_entries(SITE, "chapters/index")
    assert [entry.path for entry in entries] == [f"{page}.html" for page in PAGES]
    assert Entry(EXERCISES.path, "Gaussian processes", nested=True) in entries


def test_a_chapter_and_its_exercises(tmp_path):
    book = printed(SITE, [CHAPTER, EXERCISES], tmp_path)
    texts = [page.extract_text() for page in book.pages]
    assert re.search("A random function +is a", "".join(texts))  # f breaks no line
    # Kerning and ligatures make the spaces in extracted text unreliable.
    pages = [re.sub(r"\s", "", text) for text in texts]
    pages = [page.replace("ﬁ", "fi").replace("ﬂ", "fl") for page in pages]

    def holds(text, phrase):
        return phrase.replace(" ", "") in text

    assert holds(pages[0], "Curves & <bands> The staff")
    assert book.page_labels[:3] == ["i", "ii", "1"]
    running_head = "(Exercises6:|6.)Gaussianprocessregression"
    for number, page in enumerate(pages[2:], start=1):
        assert re.match(f"({running_head})?{number}", page), page[:60]

    marks = {mark.title: (depth, mark) for depth, mark in flattened(book.outline)}
    exercises = next(title for title in marks if title.startswith("Exercises 6"))
    for title in ("Noisy observations", "Summary", exercises):
        depth, mark = marks[title]
        index = book.get_destination_page_number(mark)
        assert depth == 2
        assert holds(pages[index], title)
        assert holds(pages[1], f"{title} {book.page_labels[index]}")

    first_exercise = book.get_destination_page_number(marks[exercises][1])
    chapter = "".join(pages[:first_exercise])
    assert holds(chapter, "The band closes completely")  # a folded answer
    assert holds(chapter, "kernel: RBF; length-scale: 1;")
    assert holds(chapter, "Averaged over x")  # a caption
    questions, replies = chapter.partition("Question1.")[2].split("Replies")
    assert holds(questions, "Question 5.") and not re.search("Right|Wrong", questions)
    assert re.findall(r"(\d[A-D])\.Right\.", replies) == ["1C", "2B", "3A", "4D", "5B"]
    for unwanted in ("Save SVG", "Show the code", "@explore", r"\mathbf", "Present"):
        assert not holds(chapter, unwanted)

    links = [
        (page.page_number, link.get_object())
        for page in book.pages
        for link in page.annotations or []
    ]
    addresses = [link["/A"]["/URI"] for _, link in links if "/A" in link]
    assert addresses and not any(re.search("^file:|invalid", a) for a in addresses)
    reached_from_exercises = {
        book.get_page_number(link["/Dest"][0].get_object())
        for index, link in links
        if index >= first_exercise and "/Dest" in link
    }
    assert (
        next(i for i, p in enumerate(pages) if "(6.9)" in p) in reached_from_exercises
    )


def test_what_would_not_print_whole_stops_the_book(tmp_path):
    (tmp_path / "page.html").write_text(
        '<article class="bd-article"><img src="lost.svg" alt="A curve">'
        '<div class="math" style="overflow: auto"><p style="width: 3000px">x = y',
        encoding="utf-8",
    )
    faults = r"(?s)page.html.*Too wide.*x = y.*No picture: A curve.*Not typeset"
    with pytest.raises(PrintError, match=faults):
        printed(tmp_path, [Entry("page.html")], tmp_path)
    assert not (tmp_path / "book.pdf").exists()


def test_without_a_site_or_a_browser_it_says_what_to_do(tmp_path, monkeypatch):
    with pytest.raises(PrintError, match="make book"):
        read_entries(tmp_path, "index")
    monkeypatch.setenv("CHROMIUM", str(tmp_path / "absent"))
    with pytest.raises(PrintError, match="set CHROMIUM"):
        write_book(tmp_path, [], tmp_path / "book.pdf", title="", author="")
