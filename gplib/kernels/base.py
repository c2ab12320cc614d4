"""What every kernel can do: give its covariances and their slopes, and combine."""

from abc import abstractmethod
from collections.abc import Hashable

import numpy as np

import gplib  # sums and products are built on this class, so they are looked up late
from gplib._inputs import checks
from gplib._numerics import linalg
from gplib._types import ArrayLike, Matrix, Slopes, Vector
from gplib.kernels._tree import Tree


class Kernel(Tree):
    """A covariance function k(x, x′).

    To write your own, subclass this, or any kernel, with annotated fields and a
    `covariance` method. Each field is a hyperparameter, unless it is annotated as an
    `int`, `bool` or `str`, holds a function, or is listed in the class attribute
    `settings`. It is positive, unless it is annotated as a `Place` or as `Signed`. A
    field may hold other kernels, whose hyperparameters are then learned too.

    Examples
    --------
    >>> class Cosine(Kernel):
    ...     period: float = 1.0
    ...
    ...     def covariance(self, X, X2):
    ...         return np.cos(2 * np.pi * (X - X2.T) / self.period)
    >>> (4 * Cosine(period=2.0)).hyperparameters
    {'constant.variance': 4.0, 'cosine.period': 2.0}

    One function hands over to another, at a place that is learned:

    >>> from gplib import GP, maximize_evidence
    >>> from gplib.kernels import Constant, Place
    >>> class ChangePoint(Kernel):
    ...     before: Kernel
    ...     after: Kernel
    ...     place: Place = 0.0
    ...
    ...     def covariance(self, X, X2):
    ...         w, w2 = ((1 + np.tanh(x - self.place)) / 2 for x in (X, X2.T))
    ...         early = (1 - w) * (1 - w2) * self.before.covariance(X, X2)
    ...         return early + w * w2 * self.after.covariance(X, X2)
    >>> x, prior = np.arange(40), GP(ChangePoint(Constant(), Constant()))
    >>> round(maximize_evidence(prior, x, np.sign(x - 27)).prior.kernel.place)
    27
    """

    # What a kernel defines. Only `covariance` is needed; the others are shortcuts.

    @abstractmethod
    def covariance(self, X: Matrix, X2: Matrix) -> Matrix:
        """The (n, m) covariances between checked inputs of shapes (n, d) and (m, d).

        A matrix is built in blocks, so an entry may depend only on its own two rows.
        """

    def diagonal(self, X: Matrix) -> Vector:
        """k(x, x) for each row of checked inputs, without the whole matrix."""
        blocks = np.array_split(X, len(X) // 64 + 1)
        return np.concatenate([np.diag(self.checked_covariance(b, b)) for b in blocks])

    def gradient(self, X: Matrix, X2: Matrix, A: Matrix) -> Slopes:
        """For each hyperparameter θ, the sum of the entries of A ∘ ∂K/∂(log θ).

        K is k(X, X2) on checked inputs; for a signed θ the derivative is by θ itself.
        The gradient of the evidence has this form, so it never needs one matrix per
        hyperparameter. Override this for speed. What you leave out, or inherit from a
        class with another `covariance`, is found by central differences.
        """
        return {name: self._difference(name, X, X2, A) for name in self.named_roles}

    # Evaluating.

    def __call__(self, X: ArrayLike, X2: ArrayLike | None = None) -> Matrix:
        """The matrix of k(x, x′) for rows x of `X` and x′ of `X2` (by default `X`)."""
        kernel, left, right = self.on_checked(X, X2)
        checks.require_affordable(len(left), len(right), "X")
        return linalg.whole(kernel.checked_covariance, left, right)

    def diag(self, X: ArrayLike) -> Vector:
        """The prior variance k(x, x) at each row of `X`."""
        kernel, inputs, _ = self.on_checked(X)
        return kernel.diagonal(inputs)

    # Combining.

    def __add__(self, other: "Kernel | float") -> "Kernel":
        return gplib.kernels.Sum.of(self, other)

    def __radd__(self, other: float) -> "Kernel":
        """Python's `sum` starts from 0, which adds no term."""
        return self if other == 0 else gplib.kernels.Sum.of(other, self)

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        return gplib.kernels.Product.of(self, other)

    def __rmul__(self, other: float) -> "Kernel":
        return gplib.kernels.Product.of(other, self)

    def on(self, *columns: Hashable) -> "Kernel":
        """This kernel on some columns alone, each given by its name or its position.

        Examples
        --------
        >>> from gplib.kernels import RBF, Linear
        >>> (RBF().on(0) + Linear().on(1))([[0, 2], [9, 3]]).round(3)
        array([[ 5.,  6.],
               [ 6., 10.]])
        """
        from gplib.kernels._columns import OnColumns

        return OnColumns(self, columns)
