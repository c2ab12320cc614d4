"""Making a user's kernel ready for a table, whatever the units of its columns."""

from dataclasses import replace

import numpy as np

from gplib._inputs import checks
from gplib._numerics.rows import spreads_of_inputs
from gplib._types import Indices, Matrix, Vector
from gplib.kernels import Constant, Kernel, Linear, Polynomial, Sum
from gplib.kernels._columns import OnColumns, OnView, attribute_of_inner
from gplib.kernels._roles import AMPLITUDE, PERIOD
from gplib.kernels.algebra import Combination
from gplib.kernels.stationary import Radial


class Standardised(OnView):
    """`inner`, on columns in units of their `spread`.

    Given a `centre`, they are measured from there. A constant column then stands in
    for the distance from 0, or else a line would be certain at the centre.
    """

    spread: Vector
    centre: Vector | None = None
    constant: float = 1.0
    settings = ("spread", "centre", "constant")

    def seen(self, X: Matrix) -> Matrix:
        if self.centre is None:
            return X / self.spread
        constant = np.full(len(X), self.constant)
        return np.column_stack([(X - self.centre) / self.spread, constant])

    __getattr__ = attribute_of_inner

    def __repr__(self) -> str:
        return f"Standardised({self.inner})"


def with_variances(kernel: Kernel) -> Kernel:
    """`kernel`, in which any term that has no variance has gained one."""
    terms = checks.as_kind(kernel, "kernel").summands
    if bare := [term for term in terms if AMPLITUDE not in term.named_roles.values()]:
        terms = [Constant() * term if term in bare else term for term in terms]
        return Sum.of(*terms) if len(terms) > 1 else terms[0]
    return kernel


def in_spreads(
    kernel: Kernel,
    X: Matrix,
    origin: Indices,
    literal: list[Kernel],
    alone: bool = True,
) -> Kernel:
    """With each part that weighs several inputs alike put on standardised columns.

    A line or polynomial that is a term `alone` is centred too. In a product it is not,
    for there its zero has a meaning. The `literal` parts stay as they are.
    """
    if isinstance(kernel, OnColumns):
        seen = kernel.seen(X), kernel.seen(origin[None].astype(float))[0].astype(int)
        return replace(kernel, inner=in_spreads(kernel.inner, *seen, literal, alone))
    if isinstance(kernel, Combination):
        alone &= isinstance(kernel, Sum)
        parts = (in_spreads(part, X, origin, literal, alone) for part in kernel.parts)
        return replace(kernel, parts=tuple(parts))
    if kernel in literal:
        return kernel
    spread, several = spreads_of_inputs(X, origin), bool(np.ptp(origin))
    spread = np.where(spread > 0, spread, np.abs(X[0]) + (X[0] == 0))
    if alone and type(kernel) in (Linear, Polynomial):
        if several:
            return Standardised(kernel, spread, X.mean(axis=0))
        if len(origin) == 1:  # and so not a label
            return Standardised(kernel, np.ones(1), X.mean(axis=0), spread[0])
    is_wanted = several and weighs_alike(kernel, len(origin))
    return Standardised(kernel, spread) if is_wanted else kernel


def weighs_alike(kernel: Kernel, d: int) -> bool:
    """Whether it minds the size of its d columns, but cannot tell them apart."""
    is_each = any(map(np.ndim, kernel.hyperparameters.values()))
    if is_each or kernel.inner_kernels or PERIOD in kernel.named_roles.values():
        return False
    probe = np.random.default_rng(0).random((4, d)) / d
    K, doubled, turned = map(kernel, [probe, 2 * probe, np.roll(probe, 1, axis=1)])
    return np.allclose(K, turned, 1e-12, 0) and not np.array_equal(K, doubled)


def in_own_units(kernel: Kernel) -> Kernel:
    """The same covariance, with a length-scale for each column wherever it can be."""
    if isinstance(kernel, Standardised) and isinstance(kernel.inner, Radial):
        lengthscale = kernel.spread * kernel.inner.lengthscale
        return replace(kernel.inner, lengthscale=lengthscale)
    return kernel.with_children(in_own_units)
