"""The checks, on the model answers with one thing changed."""

import pytest

from gplib.course.checks import WrongAnswer, check
from tests.exercises.answers import edits
from tests.exercises.notebooks import edited_answer


@pytest.mark.parametrize(
    "row",
    [
        *edits.WRONG_DISTRIBUTIONS,
        *edits.READY_MADE,
        *edits.SLIPS,
        *edits.UNFORESEEN,
        *edits.NARROWLY_RIGHT,
    ],
    ids=lambda row: f"{row[0]}-{row[1]}",
)
def test_a_wrong_edit_is_refused_with_its_reason(row):
    number, words, *changes = row
    with pytest.raises(WrongAnswer) as failure:
        check(number, edited_answer(number, *changes))
    assert words in " ".join(str(failure.value).split())


@pytest.mark.parametrize("row", edits.HARMLESS, ids=lambda row: row[0])
def test_a_harmless_edit_is_accepted(row, capsys):
    check(row[0], edited_answer(*row))
    assert "is right" in capsys.readouterr().out
