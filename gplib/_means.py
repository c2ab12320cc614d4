"""A mean function with hyperparameters, whose only equation is the user's."""

from abc import abstractmethod
from collections.abc import Hashable

import numpy as np

from gplib._inputs import checks
from gplib._types import ArrayLike, Columns, Matrix, Slopes, Vector
from gplib.kernels._columns import Chooser, attribute_of_inner
from gplib.kernels._roles import role_in_a_mean
from gplib.kernels._tree import Tree


class Mean(Tree):
    """A prior mean whose fields are learned, or sampled, together with the kernel's.

    Subclass it with annotated fields and a `__call__` method. A plain `float` may take
    either sign. Annotate a field as `Positive`, or as a `Place`, a `Distance` or a
    `Period` along the first input, all from `gplib.kernels`. A place or a period needs
    a good first value unless it is so marked. Fields have names such as "dip.depth".

    X is numbers, in which a column of labels has become several. So with a table, say
    which columns are meant, as in `Dip().on("time")`.

    `fit` and `maximize_evidence` find one best value for each field. For error bars,
    and for predictions that allow for those, use `sample_hyperparameters`.

    Examples
    --------
    >>> from gplib import fit
    >>> from gplib.kernels import Distance, Place
    >>> class Dip(Mean):
    ...     level: float = 0.0
    ...     depth: float = 1.0
    ...     centre: Place = 0.0
    ...     width: Distance = 1.0
    ...
    ...     def __call__(self, X):
    ...         distance = (X[:, 0] - self.centre) / self.width
    ...         return self.level - self.depth * np.exp(-(distance**2) / 2)
    >>> x = np.linspace(500, 600, 80)
    >>> y = Dip(20, 6, 570, 3)(x[:, None]) + 0.3 * np.sin(x / 9)
    >>> dip = fit(x, y, mean=Dip()).prior.mean
    >>> round(dip.depth), round(dip.centre), round(dip.width)
    (6, 570, 3)
    """

    _role_of = staticmethod(role_in_a_mean)

    @abstractmethod
    def __call__(self, X: Matrix) -> ArrayLike:
        """The mean at each row of X, which has shape (n, d), as for a kernel."""

    def on(self, *columns: Hashable) -> "Mean":
        """This mean on some columns alone, each given by its name or its position."""
        return MeanOnColumns(self, columns)

    def checked(self, X: Matrix) -> Vector:
        return checks.mean_values(self, X)

    def derivatives(self, X: Matrix, name: str) -> Matrix:
        """By a hyperparameter, or by its log if it is positive: a row per entry."""
        value, unit = self.hyperparameters[name], self.named_roles[name].unit
        seen = self.roles_and_inputs(X)[name][1]
        step = 1e-6 * unit(seen, value) + 1e-12 * np.abs(value) if unit else 1e-6
        rows = []
        for h in step * np.eye(np.size(value)).reshape(-1, *np.shape(value)):
            ends = (value + e if unit else value * np.exp(e) for e in (h, -h))
            up, down = (self.with_hyperparameters({name: e}).checked(X) for e in ends)
            rows.append((up - down) / (2 * step))
        return np.array(rows)

    def slopes(self, X: Matrix, by_row: Vector) -> Slopes:
        """The chain rule, from the slope by the mean at each row."""
        return {
            name: np.reshape(self.derivatives(X, name) @ by_row, np.shape(value))[()]
            for name, value in self.hyperparameters.items()
        }

    def inner_inputs(self, X: Matrix) -> list[Matrix]:
        return [X] * len(self.inner_kernels)


class MeanOnColumns(Chooser, Mean):
    """A mean on some columns. Its attributes are those of `inner`."""

    inner: Mean
    chosen: tuple[Hashable, ...]
    known: Columns = None
    is_glue = True

    def __call__(self, X: Matrix) -> ArrayLike:
        return self.inner(self.seen(X))

    def inner_inputs(self, X: Matrix) -> list[Matrix]:
        return [self.seen(X)]

    __getattr__ = attribute_of_inner
