"""Slips in the three terms of a Gaussian log density, which many exercises share."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gplib.course.checks.exercise import Formula


class Terms(NamedTuple):
    """A log density is −½ (misfit + log_det + size × log 2π)."""

    misfit: Any
    log_det: Any
    size: int


MISFIT, LOG_DET, CONSTANT = Terms._fields
NAMES = {
    MISFIT: "The term in the squared errors",
    LOG_DET: "The term in the log of the variance or determinant",
    CONSTANT: "The constant, −½ log 2π for each value,",
}
FACTORS = {
    "is missing.": 0,
    "has the wrong sign.": -1,
    "is twice what it should be. Is a ½ or a root missing?": 2,
    "is half what it should be. Is it halved twice?": 0.5,
}


def density_slips(terms: Callable[..., Terms]) -> dict[str, Formula]:
    """Slips for an exercise that returns the log density with these terms."""

    def slipped(field: str, change: Callable[[Any], Any], **inputs: Any) -> Any:
        right = terms(**inputs)
        misfit, log_det, size = right._replace(**{field: change(getattr(right, field))})
        return -(misfit + log_det + size * np.log(2 * np.pi)) / 2

    slips: dict[str, Formula] = {
        f"{name} {words}": partial(slipped, field, partial(np.multiply, factor))
        for field, name in NAMES.items()
        for words, factor in FACTORS.items()
    }
    slips["The constant has log π where it needs log 2π."] = partial(
        slipped, CONSTANT, lambda size: size * np.log(np.pi) / np.log(2 * np.pi)
    )
    slips["The factor −½ before the whole sum is missing."] = lambda **inputs: (
        -2 * slipped(MISFIT, np.asarray, **inputs)
    )
    return slips


def terms_of(log_density: Any, at_the_mean: Any, size: int) -> Terms:
    """The terms of a log density, from its value and its highest value."""
    log_det = -2 * at_the_mean - size * np.log(2 * np.pi)
    return Terms(2 * (at_the_mean - log_density), log_det, size)
