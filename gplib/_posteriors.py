"""What every posterior of a GP offers besides its equations.

The work is done in `_fitted`, which builds on the whole library and so is loaded late.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol, Self

from gplib._inputs.data import Data
from gplib._types import ArrayLike, Columns, Matrix, Value, Vector
from gplib.gaussian import Gaussian
from gplib.prediction import Prediction

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from gplib._fitted.summary import Summary
    from gplib.gp import Solution

Way = Matrix | int | None  # inducing inputs, a number of neighbours, or exactly


class Regression(Protocol):
    """What any solver's answer can do. The methods are those of `Solution`."""

    def shift(self, kernel: Any, X_new: Matrix) -> Vector: ...
    def predict(self, kernel: Any, X_new: Matrix, mean: Value = 0) -> Prediction: ...
    def joint(self, kernel: Any, X_new: Matrix, before: Gaussian) -> Gaussian: ...
    def variance_of_sums(self, kernel: Any, X_new: Matrix, W: Matrix) -> Vector: ...


class Fitted:
    data: Data

    @property
    def X(self) -> Matrix:
        return self.data.X

    @property
    def y(self) -> Vector:
        return self.data.y

    @property
    def columns(self) -> Columns:
        return self.data.encoder.columns

    def summary(self) -> Summary:
        """What matters, how well it predicts held-out rows, and what looks wrong."""
        from gplib._fitted.summary import summarised

        return summarised(self)

    def plot(
        self,
        along: Hashable = None,
        *,
        row: int | None = None,
        ax: Axes | None = None,
        transform: Callable[[Vector], Vector] | None = None,
    ) -> Figure:
        """A curve for one input, maps for two numbers, or else a panel for each column.

        A panel is a slice: one column varies, and the rest stay as in one real
        row. Under Gaussian or Student's noise, its dots are partial residuals: each
        row's error, added to the slice. Of more than 12 columns, the most important
        are drawn. Under another likelihood, it draws the chance, rate or mean of y.

        Parameters
        ----------
        along
            A column's name or position, to draw only that panel.
        row
            The position of that row. By default it is the one nearest the medians.
        ax
            The matplotlib axes for a single panel. By default it makes a new figure.
        transform
            An increasing function to apply to all that is drawn, such as `np.exp` for
            a model of log y.
        """
        from gplib.course.portrait import draw

        return draw(self, self._stated, along, row, ax, transform)

    def condition(
        self, X: ArrayLike, y: ArrayLike, noise_variance: ArrayLike | None = None
    ) -> Self:
        """The posterior after more rows, with the same prior, likelihood and solver.

        Nothing is learned again, so after many new rows, fit afresh. A new label needs
        that too, and is refused. Pass any error bars as `noise_variance`.
        """
        from gplib._fitted.updating import with_more_rows

        return with_more_rows(self, X, y, noise_variance)  # type: ignore[no-any-return]

    @property
    def _stated(self: Any) -> Any:
        """The prior, with any error bars as the user gave them."""
        return getattr(self, "prior", None) or self.models[0]

    def _noise(self: Any, X_new: ArrayLike, noise: Vector, is_given: bool) -> Vector:
        """That of new observations: as given, plus any jitter, or else the prior's."""
        if is_given or self.prior.noise_shape is None:
            return noise + is_given * self.prior.jitter_variance  # type: ignore[no-any-return]
        return self.prior.checked_noise(self.data.new_inputs(X_new, self.prior.kernel))  # type: ignore[no-any-return]

    def _observed(
        self, X_new: ArrayLike, f: Prediction, noise: Vector, is_given: bool
    ) -> Prediction:
        return Prediction(f.mean, f.variance + self._noise(X_new, noise, is_given))


def on_every_row(posterior: Any) -> Solution:
    """k copies, each with k times the noise, say just what the one row does."""
    prior, data = posterior.prior, posterior.data
    solution: Solution = posterior.solution
    if data.copies:
        noise = prior.checked_noise(data.X, data.y) * data.times_entered
        solution = replace(prior, noise_variance=noise).solve(data.X, data.y)
    return solution


def way_of(posterior: Any) -> Way:
    solution = posterior.solution
    is_near = hasattr(solution, "nearest")
    return solution.nearest.count if is_near else getattr(solution, "Z", None)
