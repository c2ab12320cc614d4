"""The build fails when it should, and never serves a stale page."""

import re
import shutil
from urllib.parse import parse_qs, urlparse
from zipfile import ZipFile

import pytest

from tests.book.small_book import SmallBook
from tests.support import ROOT

pytestmark = pytest.mark.slow

FAILS_AT_THE_FAR_END = """
from gplib.course import Slider, explore

@explore(n=Slider([2, 1, 0]), alt="A line")
def line(ax, n):
    ax.plot([0, 1 / n])
"""
PASSES_A_CHECK = """
from gplib.course import check

check("4.1", lambda A, B, degree, offset: (A @ B.T + offset) ** degree)
"""


@pytest.fixture
def book(tmp_path):
    return SmallBook(tmp_path)


def notebooks_run(log):
    return sorted(re.findall(r"\] ran (\S+)\.ipynb", log))


@pytest.mark.parametrize(
    "code", ["1 / 0", FAILS_AT_THE_FAR_END], ids=["cell", "figure"]
)
def test_an_error_fails_this_build_and_the_next(book, code):
    book.notebook("broken", code)
    for _ in range(2):
        assert "ZeroDivisionError" in book.build(succeeds=False)


def test_an_unknown_equation_fails_the_build(book):
    book.notebook("page", "1", text="$$a \\tag{1.1}$$\n\nBy (1.1), (1.2) and f(1.3).")
    log = book.build(succeeds=False)
    assert re.findall(r"no equation \((.+)\)", log) == ["1.2"]


def test_a_claim_binds_the_build_and_nbval_and_is_never_shown(book):
    book.notebook("page", "answer = 6 * 7", text="It comes to 42.")
    claims = book.folder / "tests" / "claims" / "page.py"
    claims.parent.mkdir(parents=True)
    claims.write_text("# %% answer =\nassert answer == 42, 'wombat'", encoding="utf-8")
    book.build()
    assert "wombat" not in book.html("page")
    claims.write_text("# %% answer =\nassert answer == 41, 'wombat'", encoding="utf-8")
    assert re.search("AssertionError.*: wombat", book.build(succeeds=False))
    shutil.copy(ROOT / "conftest.py", book.folder)
    assert "1 failed, 1 passed" in book.nbval("page.ipynb").stdout


def test_the_build_takes_a_run_that_nbval_passed_and_no_other(book):
    logged = "import os; print(os.environ.get('WHO', 'the build') + ' ran it')"
    for name, code in [
        ("kept", logged),
        ("edited", logged),
        ("failed", f"{logged}; 1/('WHO' not in os.environ)"),
    ]:
        book.notebook(f"pages/{name}", code)
    shutil.copy(ROOT / "conftest.py", book.folder)
    done = book.nbval("--maxfail=9", "pages", WHO="nbval", GPLIB_SITE_BUILD="1")
    assert "1 failed, 2 passed" in done.stdout
    book.notebook("pages/edited", f"{logged}  # again")
    book.build()
    assert "nbval ran it" in book.html("pages/kept")
    assert all(
        "the build ran it" in book.html(f"pages/{n}") for n in ("edited", "failed")
    )


def test_only_what_changed_is_rerun_and_nothing_goes_stale(book):
    library = book.own_library() / "answer.py"
    library.write_text("WORD = 'first'", encoding="utf-8")
    book.notebook("a", "from gplib.answer import WORD; print(WORD.upper())")
    book.notebook("b", "print(6 * 7)")
    trap = f"open({str(book.folder / 'ran')!r}, 'w').close()"
    book.notebook(".venv/lib/trap", trap, listed=False)
    assert notebooks_run(book.build()) == ["a", "b"]
    assert "FIRST" in book.html("a")
    assert not (book.folder / "ran").exists()

    book.notebook("b", "print('SEEN' + 'NOW')")
    log = book.build()
    assert notebooks_run(log) == ["b"]
    assert "Executing notebook" not in log  # MyST-NB found it in the cache
    assert "SEENNOW" in book.html("b")

    book.notebook("b", "print('SEEN' + 'NOW')", tags=["remove-cell"])
    book.build()
    assert "SEENNOW" not in book.html("b")

    library.write_text("WORD = 'second'", encoding="utf-8")
    assert notebooks_run(book.build()) == ["a", "b"]
    assert "SECOND" in book.html("a")
    assert "second" in book.html("source/gplib/answer")


def test_editing_a_check_reruns_only_the_notebooks_that_use_checks(book):
    module = book.own_library() / "course" / "checks" / "feedback.py"
    book.notebook("chapter", "from gplib.course import datasets")
    book.notebook("solutions", PASSES_A_CHECK)
    assert notebooks_run(book.build()) == ["chapter", "solutions"]

    source = module.read_text(encoding="utf-8")
    module.write_text(source.replace("is right on", "is splendid on"), encoding="utf-8")
    log = book.build()
    assert notebooks_run(log) == ["solutions"]
    assert "Executing notebook" not in log
    assert "is splendid on" in book.html("solutions")


def test_binder_and_colab_buttons_follow_the_one_setting(book):
    for page in ("chapters/one", "exercises/ch01/two"):
        book.notebook(page, "1")
    notebooks = book.pages.copy()
    text = "# Setting up\n\nOn Binder. <!-- on the site: {{ open_binder }} -->"
    (book.folder / "setup.md").write_text(text, encoding="utf-8")
    book.pages.append("setup")
    book.build(BOOK_REPOSITORY="some-school/gp@term/2")
    for page in notebooks:
        (link,) = re.findall(r'href="(https://mybinder[^"]+)"', book.html(page))
        assert urlparse(link).path == "/v2/gh/some-school/gp/term%2F2"
        (target,) = parse_qs(urlparse(link).query)["urlpath"]
        assert target == f"lab/tree/{page}.ipynb"
        assert (book.folder / target.removeprefix("lab/tree/")).is_file()
        (link,) = re.findall(r'href="(https://colab[^"]+)"', book.html(page))
        assert link.endswith(f"/github/some-school/gp/blob/colab-term-2/{page}.ipynb")
    assert not re.search("mybinder|colab", book.html("index"))
    assert "github.com/some-school/gp" in book.html("index")
    assert "urlpath=lab/tree/chapters/index.ipynb" in book.html("setup")

    book.build()
    for page in ("index", *book.pages):
        assert not re.search(
            "mybinder|colab|some-school|executablebooks", book.html(page)
        )
    assert "owner/name@branch" in book.build(succeeds=False, BOOK_REPOSITORY="gp")


def test_one_setting_removes_the_solutions_everywhere(book):
    download = "{{ get_the_course }}"
    book.notebook("exercises/ch01/sheet", "raise NotImplementedError", text=download)
    book.notebook("exercises/source/ch01/sheet", "### BEGIN SOLUTION\nzebrafinch = 1")

    def holders():
        files = (path for path in book.site.rglob("*") if path.is_file())
        return {path.suffix for path in files if b"zebrafinch" in path.read_bytes()}

    def zipped():
        (link,) = re.findall(r'href="(\S+\.zip)"', book.html("exercises/ch01/sheet"))
        with ZipFile(book.site / "exercises/ch01" / link) as archive:
            return [name for name in archive.namelist() if name.endswith(".ipynb")]

    book.build()
    assert holders() == {".html", ".ipynb", ".js"}
    assert "gp-course/exercises/source/ch01/sheet.ipynb" in zipped()
    assert "worked solutions" in book.html("exercises/ch01/sheet")
    assert "BEGIN SOLUTION" not in book.html("exercises/source/ch01/sheet")

    book.build(BOOK_SOLUTIONS="no")
    assert holders() == set()
    assert zipped() == ["gp-course/exercises/ch01/sheet.ipynb"]
    assert not re.search(
        "worked solutions|source/ch01", book.html("exercises/ch01/sheet")
    )
    assert (book.site / "index.html").exists()
    assert '"yes" or "no"' in book.build(succeeds=False, BOOK_SOLUTIONS="off")


def test_nbval_notices_a_flipped_sign_in_the_posterior_mean(book):
    shutil.copy(ROOT / "chapters" / "06-gp-regression.ipynb", book.folder)
    module = book.own_library() / "gp.py"
    source = module.read_text(encoding="utf-8")
    right = "shift = K_star.T @ self.alpha"
    assert right in source
    module.write_text(
        source.replace(right, right.replace("= ", "= -")), encoding="utf-8"
    )
    result = book.nbval("06-gp-regression.ipynb")
    assert result.returncode == 1
    assert "Cell outputs differ" in result.stdout
