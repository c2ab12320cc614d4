"""Gather each written answer into the one cell that the formgrader will show."""

from difflib import SequenceMatcher

from tools.grades.assignment import Assignment, Written, exercise_number
from tools.grades.cells import Cell
from tools.grades.python_source import checked_numbers


def gather_written(
    cells: list[Cell], assignment: Assignment, notes: list[str]
) -> dict[str, Cell]:
    """Edits `cells`, and returns each exercise's cell by its label."""
    sections = _sections(cells, assignment)
    labels = [cell.label for cell in cells]
    for exercise, section in sections.items():
        for cell in section:
            # A copy of one question's cell, pasted under another, answers that one.
            is_written = any(cell.label == e.blank.label for e in assignment.written)
            if is_written and labels.count(cell.label) > 1:
                cell.label = exercise.blank.label
    return {
        exercise.blank.label: _gather(cells, assignment, exercise, section, notes)
        for exercise, section in sections.items()
    }


def is_unanswered(cell: Cell, blank: Cell) -> bool:
    text = cell.source.strip("*_ \n")
    return text in ("", blank.source.strip("*_ \n")) and not cell.attachments


def _gather(
    cells: list[Cell],
    assignment: Assignment,
    exercise: Written,
    section: list[Cell],
    notes: list[str],
) -> Cell:
    blank = exercise.blank
    own = [cell for cell in cells if cell.label == blank.label]
    parts = [cell for cell in own if not is_unanswered(cell, blank)]
    if not parts:  # the label is lost, or the student wrote beside the placeholder
        added = [c for c in section[1:] if not _has_another_role(c, assignment)]
        own += [cell for cell in added if cell.kind != "code"]
        added += _appended_to_question(section, exercise)
        parts = [cell for cell in added if not is_unanswered(cell, blank)]
    if not own and not parts:
        notes.append(f"{exercise_number(blank.label)}: no answer cell was found.")

    texts = dict.fromkeys(part.source for part in parts)
    answer = Cell(
        blank.kind, "\n\n".join(texts) if parts else blank.source, blank.label
    )
    for part in parts:
        answer.attachments |= part.attachments
    after = [*own[:1], *(cell for cell in section[::-1] if cell in cells)]
    cells.insert(cells.index(after[0]) + 1 if after else len(cells), answer)
    cells[:] = [cell for cell in cells if cell not in own]
    return answer


def _sections(cells: list[Cell], assignment: Assignment) -> dict[Written, list[Cell]]:
    """The cells from each question to the assignment's next heading."""
    opens: dict[str, Written | None] = {
        topic: None for cell in assignment.given for topic in _topics(cell)
    }
    for exercise in assignment.written:
        opens |= dict.fromkeys(_topics(exercise.question)[-1:], exercise)
    sections: dict[Written, list[Cell]] = {e: [] for e in assignment.written}
    current = None
    for cell in cells:
        for topic in _topics(cell):
            current = opens.get(topic, current)
        if current:
            sections[current].append(cell)
    return sections


def _topics(cell: Cell) -> list[str]:
    """Titles are reworded between editions, but "Exercise 6.2" stays."""
    return [heading.partition(":")[0] for heading in cell.headings]


def _has_another_role(cell: Cell, assignment: Assignment) -> bool:
    if any(cell.label == own.label for own in assignment.cells if own.label):
        return True
    if assignment.is_answered_in([cell]) or checked_numbers(cell.source):
        return True
    # A near match will do, since the notebook may be of an earlier edition.
    words = cell.source.split()
    return any(
        SequenceMatcher(None, words, given.source.split()).ratio() > 0.8
        for given in assignment.given
    )


def _appended_to_question(section: list[Cell], exercise: Written) -> list[Cell]:
    question = exercise.question.source
    return [
        Cell("markdown", cell.source.removeprefix(question).strip())
        for cell in section[:1]
        if cell.source.startswith(question)
    ]
