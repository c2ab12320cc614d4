"""What a search has found."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gplib._validation import Vector, show
from gplib.bo.space import Point


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Every evaluation, in the order told.

    `best_point` has the lowest value seen. `recommended_point` is the evaluated point
    with the lowest posterior mean, which is the one to trust when values are noisy.
    Both are `None` until an evaluation has succeeded. A value of −∞ is the best there
    can be, and not a failure.
    """

    points: list[Point]
    values: Vector
    recommended_point: Point | None
    ruinous_above: float = np.inf

    @property
    def failed(self) -> NDArray[np.bool_]:
        """Which evaluations gave NaN or +∞."""
        return np.isnan(self.values) | np.isposinf(self.values)

    @property
    def ruinous(self) -> NDArray[np.bool_]:
        """Which values were set aside, as so high that they would hide the others.

        The surrogate takes each for the worst of the rest. If there are many, try
        minimising the logarithm of the objective.
        """
        return ~self.failed & np.greater(self.values, self.ruinous_above)

    @property
    def best_so_far(self) -> Vector:
        """The lowest value after each evaluation; NaN before the first success."""
        return np.fmin.accumulate(np.where(self.failed, np.nan, self.values))

    @property
    def best_value(self) -> float:
        """The lowest value seen, or NaN if there is none."""
        return float(self.best_so_far[-1]) if self.points else np.nan

    @property
    def best_point(self) -> Point | None:
        """Where it was seen."""
        rows = np.flatnonzero(self.values == self.best_value)
        return self.points[rows[0]] if len(rows) else None

    def __repr__(self) -> str:
        lines = [
            f"Result of {len(self.points)} evaluations, {self.failed.sum()} failed"
        ]
        if ruinous := np.flatnonzero(self.ruinous).tolist():
            lines[0] += f", {len(ruinous)} set aside as ruinous"
            lines.append(f"  ruinous      {ruinous}, above {self.ruinous_above:.4g}")
        if self.best_point and self.recommended_point:
            lines.append(f"  best value   {self.best_value:.6g}")
            lines.append(f"  best point   {_show(self.best_point)}")
            lines.append(f"  recommended  {_show(self.recommended_point)}")
        return "\n".join(lines)


def _show(point: Point) -> str:
    return ", ".join(f"{name}={show(value)}" for name, value in point.items())
