"""Input checks for targets that are classes or counts."""

from collections import Counter
from typing import Any

import numpy as np

from gplib._inputs.checks import as_vector, missing
from gplib._inputs.names import column_names
from gplib._types import ArrayLike, Classes, Vector


def as_classes(y: ArrayLike) -> tuple[Vector, Classes]:
    """0 for the label that sorts first and 1 for the other, and those two labels."""
    labels = _labels(y)
    found = [label for label, _ in Counter(labels).most_common()]
    if len(found) > 2:
        row = next(i for i, label in enumerate(labels) if label not in found[:2])
        remedy = f"correct that row, or ask a question such as y == {found[0]!r}."
        if all(isinstance(v, int | float) and 0 <= v <= 1 for v in found):
            remedy = (
                "for proportions, give the successes as y and the trials as a column "
                'of X, with likelihood=Binomial(trials="that column").'
            )
        raise ValueError(
            f"y has a third class, {labels[row]!r}, in row {row}, besides {found[0]!r} "
            f"and {found[1]!r}. Bernoulli takes two: {remedy}"
        )
    try:
        first, second = sorted(found) if len(found) == 2 else _usual_pair(found)
    except TypeError:
        raise ValueError(
            f"y has labels of two kinds, {found[0]!r} and, from row "
            f"{labels.index(found[1])}, {found[1]!r}. Make both text or both numbers."
        ) from None
    return as_vector([label == second for label in labels], "y"), (first, second)


def as_known_classes(y: ArrayLike, classes: tuple[Any, Any]) -> Vector:
    """0 and 1 for more rows of these two classes."""
    labels = _labels(y)
    if strays := [label for label in labels if label not in classes]:
        raise ValueError(
            f"y has {strays[0]!r} in row {labels.index(strays[0])}, but the model has "
            f"only the classes {classes[0]!r} and {classes[1]!r}. Correct that row."
        )
    return as_vector([label == classes[1] for label in labels], "y")


def as_counts(y: ArrayLike, taker: str) -> Vector:
    """Whole numbers of 0 or more."""
    counts = as_vector(y, "y")
    if (bad := np.flatnonzero((counts < 0) | (counts != np.round(counts)))).size:
        raise ValueError(
            f"y is {counts[bad[0]]} in row {bad[0]}, which is not a count. {taker} "
            "takes whole numbers of 0 or more: give the counts themselves, and not "
            "rates, proportions, averages or codes for missing values."
        )
    return counts


def one_class_error(label: object) -> ValueError:
    """The refusal of a y whose every row is `label`."""
    return ValueError(f"y has only one class, {label!r}. Include rows of the other.")


def _labels(y: ArrayLike) -> list[Any]:
    column_names(y)  # which refuses a lazy frame
    column: Any = np.ma.asarray(y, dtype=object)
    if column.shape[1:] not in ((), (1,)):
        raise ValueError(
            f"y has shape {column.shape}. Give a single column of labels: shape (n,) "
            "or (n, 1)."
        )
    if (absent := missing(column)).any():
        raise ValueError(
            f"y has a missing value in row {np.argmax(absent)}. Drop the rows whose "
            "class is not known."
        )
    return [v.item() if isinstance(v, np.generic) else v for v in column.flat]


def _usual_pair(found: list[Any]) -> tuple[Any, Any]:
    """The two classes, where one of them implies the other."""
    if not found or isinstance(found[0], bool):
        return False, True
    if found[0] not in (-1, 0, 1):
        raise one_class_error(found[0])
    return (-1, 1) if found[0] == -1 else (0, 1)
