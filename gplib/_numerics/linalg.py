"""Factorisations, and the tricks that make them safe, quick and small.

A smooth kernel on close points gives a matrix whose smallest eigenvalues are lost in
rounding, so a plain Cholesky factorisation fails on it. Symmetric matrices are worked
on in strips of their upper triangle, and no other module needs to know that.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from scipy.linalg import LinAlgError, solve_triangular
from scipy.linalg.blas import dsymv, dtrsm, dtrsv
from scipy.linalg.lapack import dpocon, dpotrf, dpotri, dpstrf
from scipy.spatial.distance import cdist

from gplib._numerics.threads import one_thread, threads_for
from gplib._types import Indices, Mask, Matrix, Value, Vector

Entries: TypeAlias = Callable[[Matrix, Matrix], Matrix]
Product: TypeAlias = Callable[[Matrix], Matrix]  # `gram` or `squares`
Sums: TypeAlias = Callable[[Matrix, Matrix, Matrix], list[Any]]

RELATIVE_JITTERS = (0.0, *np.logspace(-14, -7, 8))
ALLOWED_MISS = 1e-3  # as a share of the range of the observed values
SMOOTH_DRAWS = 1000  # above this, eigenvectors are too slow
STRIP_ROWS = 64
TILE = 180  # a square of this side stays in the processor's cache
MANY_COLUMNS = 16  # from here on, a matrix product finds distances faster
BLOCK_ENTRIES = 2**20  # 8 MB
KEPT_ENTRIES = 2**24  # 128 MB
NEAR_TIE = 1e-9
# The sum of a symmetric matrix is twice its upper triangle, less its diagonal.
TIMES_COUNTED = 2 * np.tri(STRIP_ROWS).T - np.eye(STRIP_ROWS)
BELOW_DIAGONAL = TIMES_COUNTED == 0


def cholesky(
    covariance: Matrix, values: Vector, mean: Vector, least_noise: float = 0.0
) -> tuple[Matrix, float]:
    """L with L Lᵀ = C + jitter I, and the least jitter that works.

    Jitter acts as noise that nobody asked for, so it works only if the regression still
    reproduces the values. Raises `LinAlgError` when none does. Only the upper triangle
    of C is read. If `least_noise` on its diagonal makes it safe, C is overwritten, and
    must then be 0 below the diagonal.
    """
    if values.size == 0:
        return covariance, 0.0
    residual, trace = values - mean, float(np.trace(covariance))
    if least_noise > 1e-11 * trace:
        return _cholesky_in_place(covariance), 0.0
    spread = np.ptp(values) if varies(values) else np.abs(residual).max()
    for relative_jitter in RELATIVE_JITTERS:
        jitter = float(relative_jitter * (trace / len(values) or 1.0))
        try:
            factor = jittered_cholesky(covariance, jitter)
        except LinAlgError:
            continue
        if _smallest_eigenvalue(factor) < 1e-15 * np.sqrt(len(factor)):
            continue  # it factorised by luck, and variances would be rounding error
        reproduced = dsymv(1.0, covariance.T, solve(factor, residual), lower=1)
        if np.abs(reproduced - residual).max() <= ALLOWED_MISS * spread:
            return factor, jitter
    raise LinAlgError("no small jitter reproduces the values")


def plus_diagonal(covariance: Matrix, diagonal: Value) -> Matrix:
    """A new matrix for `cholesky`: 0 below the diagonal."""
    padded = np.triu(covariance)
    padded[np.diag_indices_from(padded)] += diagonal
    return padded


def jittered_cholesky(covariance: Matrix, jitter: float) -> Matrix:
    """The lower triangular L with L Lᵀ = covariance + jitter I."""
    return _cholesky_in_place(plus_diagonal(covariance, jitter))


def symmetric(entries: Entries, X: Matrix, plus_diagonal: Vector) -> Matrix:
    """entries(X, X) + diag(plus_diagonal), for `cholesky`: 0 below the diagonal."""
    matrix = np.zeros((len(X), len(X)))
    for rows, columns in upper_strips(len(X)):
        matrix[rows, columns] = entries(X[rows], X[columns])
        corner = matrix[rows, rows]
        corner[BELOW_DIAGONAL[: len(corner), : len(corner)]] = 0
    matrix.flat[:: len(X) + 1] += plus_diagonal
    return matrix


def whole(entries: Entries, X: Matrix, X2: Matrix) -> Matrix:
    """entries(X, X2). If X is X2, and large, it is taken to be symmetric."""
    if 0 < len(X) * len(X2) <= 2 * TILE**2:
        return entries(X, X2)
    matrix = np.empty((len(X), len(X2)))
    height, width = (TILE**2 // np.clip(len(other), 1, TILE) for other in (X2, X))
    for top in range(0, len(X), height):
        for left in range(top if X is X2 else 0, len(X2), width):
            rows, columns = slice(top, top + height), slice(left, left + width)
            matrix[rows, columns] = tile = entries(X[rows], X2[columns])
            if X is X2:
                matrix[columns, rows] = tile.T
    return matrix


def times(entries: Entries, X: Matrix, X2: Matrix, W: Matrix) -> Matrix:
    """entries(X, X2) @ W, without the whole matrix."""
    blocks = slices(len(X2), max(256, BLOCK_ENTRIES // max(len(X), 1)))
    parts = (whole(entries, X, X2[rows]) @ W[rows] for rows in blocks)
    return sum(parts, np.zeros((len(X), W.shape[1])))


def quadratic(entries: Entries, X: Matrix, W: Matrix) -> Vector:
    """wᵀ entries(X, X) w for each column w of W, from the upper triangle alone."""
    tiles = slices(len(X), TILE)
    return sum(
        (1 + (j > 0)) * np.sum(W[a] * (entries(X[a], X[b]) @ W[b]), axis=0)
        for i, a in enumerate(tiles)
        for j, b in enumerate(tiles[i:])
    ) + np.zeros(W.shape[1])


def contract(
    sums: Sums, X: Matrix, weights: Callable[[slice, slice], Matrix]
) -> list[Any]:
    """sums(X, X, W), each a sum of W ∘ a symmetric matrix, for a symmetric W.

    `weights` gives a block of W, and need only be right on and above the diagonal.
    """
    strips = []
    for rows, columns in upper_strips(len(X)):
        W = weights(rows, columns)
        W[:, : len(W)] *= TIMES_COUNTED[: len(W), : len(W)] / 2
        strips.append(sums(X[rows], X[columns], W))
    return [2 * each for each in total(strips)]


def contract_tiles(sums: Sums, X: Matrix, X2: Matrix, W: Matrix) -> list[Any]:
    """sums(X, X2, W), each a sum of W ∘ a matrix, in pieces that stay in the cache."""
    return total(
        sums(X[rows], X2[columns], np.ascontiguousarray(W[rows, columns]))
        for rows in slices(len(X), TILE)
        for columns in slices(len(X2), 2 * TILE)
    )


def contract_diagonal(sums: Sums, X: Matrix, weights: Vector) -> list[Any]:
    """sums(X, X, diag(weights)), without an n × n matrix."""
    strips = slices(len(X), STRIP_ROWS)
    return total(sums(X[rows], X[rows], np.diag(weights[rows])) for rows in strips)


def total(lists: Iterable[list[Any]]) -> list[Any]:
    """Lists added entry by entry."""
    return [sum(parts) for parts in zip(*lists, strict=True)]


class RowBlocks:
    """function(X), which has `width` numbers for each row, a block of rows at a time.

    Iterating gives each block's rows and values. With `keep`, as many blocks as fit in
    `KEPT_ENTRIES` are remembered for the next pass.
    """

    def __init__(
        self, function: Callable[[Matrix], Matrix], X: Matrix, width: int, keep: bool
    ) -> None:
        self.function, self.X, self.shape = function, X, (len(X), width)
        self.slices = slices(len(X), max(1024, BLOCK_ENTRIES // (2 * width)))
        self.keep = keep
        self.kept: dict[int, Matrix] = {}

    def __iter__(self) -> Iterator[tuple[slice, Matrix]]:
        for i, rows in enumerate(self.slices):
            block = self.kept[i] if i in self.kept else self.function(self.X[rows])
            if self.keep and rows.stop * self.shape[1] <= KEPT_ENTRIES:
                self.kept[i] = block
            yield rows, block

    def T_times(self, v: Vector) -> Vector:
        """function(X)ᵀ @ v."""
        parts = (v[rows] @ block for rows, block in (self if v.any() else ()))
        return sum(parts, np.zeros(self.shape[1]))

    def times(self, w: Vector, shortcut: Callable[[Matrix], Vector]) -> Vector:
        """function(X) @ w, by `shortcut` for the rows that were not kept."""
        kept = [block @ w for block in self.kept.values()]
        rest = self.X[sum(map(len, kept)) :]
        return np.concatenate([*kept, in_blocks(shortcut, rest, len(w))])


@one_thread
def in_blocks(function: Callable[[Matrix], Any], X: Matrix, width: int) -> Matrix:
    """function(X), for one that needs `width` numbers of memory for each row of X.

    The last axis of its result runs over those rows.
    """
    size = max(256, BLOCK_ENTRIES // max(width, 1))
    blocks = [function(X[rows]) for rows in slices(max(len(X), 1), size)]
    return np.concatenate(blocks, axis=-1)


def squared_distances(X: Matrix, X2: Matrix, scale: Vector) -> Matrix:
    """Σⱼ (xⱼ − x′ⱼ)² / scaleⱼ², for every row of X and of X2."""
    if X.shape[1] >= MANY_COLUMNS and len(X) > 1:
        Z, Z2 = (X - X[0]) / scale, X2 - X[0]
        Z2 /= scale
        sizes = np.add.outer(np.vecdot(Z, Z), np.vecdot(Z2, Z2))
        r2: Matrix = sizes - 2 * (Z @ Z2.T)
        # That subtraction loses the digits of near neighbours, so do those again.
        i, k = np.nonzero(r2 < 0.01 * sizes)
        if len(i) <= 4 * len(X2):
            r2[i, k] = np.sum(((X[i] - X2[k]) / scale) ** 2, axis=1)
            return r2
    # cdist subtracts before it scales, which keeps the digits of timestamps.
    return np.asarray(cdist(X, X2, "sqeuclidean", w=scale**-2), dtype=np.float64)


def weighted_squares(W: Matrix, X: Matrix, X2: Matrix, scale: Vector) -> Matrix:
    """Σₖ Wᵢₖ (xᵢⱼ − x′ₖⱼ)² / scaleⱼ², for every row i and column j of X."""
    Z, Z2 = (X - X[:1]) / scale, (X2 - X[:1]) / scale
    # Expanding the square leaves matrix products for all the columns together.
    sums: Matrix = W.sum(axis=1)[:, None] * Z**2 - 2 * Z * (W @ Z2) + W @ Z2**2
    # That is accurate unless a column spans thousands of times its scale.
    for j in np.flatnonzero(np.abs(Z).max(axis=0) > 1e3):
        sums[:, j] = np.sum(W * ((X[:, [j]] - X2[:, j]) / scale[j]) ** 2, axis=1)
    return sums


def wave(x: Vector, x2: Vector, period: float, cosine: bool = False) -> Matrix:
    """The sine of π (x − x′) / period for every pair, from n + m sines and not n m.

    Whole cycles are taken off first, exactly, which keeps the digits of timestamps.
    """
    origin = np.fmod(x[:1], 2 * period).sum()
    a, b = (np.pi * (np.fmod(v, 2 * period) - origin) / period for v in (x, x2))
    first, second = (np.cos(a), -np.sin(a)) if cosine else (np.sin(a), np.cos(a))
    pairs: Matrix = first[:, None] * np.cos(b)
    pairs -= second[:, None] * np.sin(b)
    return pairs


def inverse(factor: Matrix, overwrite: bool = False) -> Matrix:
    """The upper triangle of (L Lᵀ)⁻¹."""
    if factor.size == 0:
        return factor
    with threads_for(len(factor)):
        lower = dpotri(factor, lower=1, overwrite_c=overwrite)[0]
    return np.asarray(lower.T, dtype=np.float64)


def last_of_inverse(factor: Matrix, start: int) -> Matrix:
    """The columns of L⁻ᵀ from `start` on."""
    return dtrsm(1.0, factor, np.eye(len(factor))[:, start:], lower=1, trans_a=1)


def read_only(values: Matrix) -> Matrix:
    """The same array, which a user can then look at but not spoil."""
    values.flags.writeable = False
    return values


def regression(C: Matrix, k: int, scale: float) -> tuple[Matrix, Matrix]:
    """For the covariance C, the later entries' slopes on the first k, and what is left.

    An entry that others determine, to within rounding error in `scale`, is not used.
    """
    slopes, least = np.zeros((len(C) - k, k)), 1e-11 * scale
    kept, L = pivoted_cholesky(C[:k, :k].copy(), least) if k else (np.arange(0), C[:0])
    V = whiten(L, C[kept, k:])
    slopes[:, kept] = whiten(L, V, transposed=True).T
    return slopes, C[k:, k:] - V.T @ V


def varies(values: Matrix) -> Mask:
    """Whether a vector, or each column, differs by more than rounding error."""
    return np.asarray(np.ptp(values, axis=0) > 1e-14 * np.abs(values).max(axis=0))


def whiten(factor: Matrix, values: Matrix, transposed: bool = False) -> Matrix:
    """L⁻¹ values, or L⁻ᵀ values, by substitution: no inverse is needed."""
    if values.size == 0:
        return values
    if values.ndim == 1:
        return dtrsv(factor, values, lower=1, trans=int(transposed))
    way: Any = "T" if transposed else "N"
    with threads_for(len(factor)):
        solved = solve_triangular(factor, values, way, lower=True, check_finite=False)
    return np.asarray(solved, dtype=np.float64)


def solve(factor: Matrix, values: Matrix) -> Matrix:
    """(L Lᵀ)⁻¹ values."""
    return whiten(factor, whiten(factor, values), transposed=True)


def squares(V: Matrix) -> Vector:
    """The diagonal of VᵀV."""
    return np.asarray(np.einsum("ij,ij->j", V, V))


def gram(V: Matrix) -> Matrix:
    """VᵀV."""
    with threads_for(max(V.shape)):
        return V.T @ V


def pivoted_cholesky(covariance: Matrix, least: float) -> tuple[Indices, Matrix]:
    """Rows in order of their variance given those before, and L for just those rows.

    It stops when no variance is above `least`. A near tie goes to the earlier row, so
    that rounding does not decide the order. `covariance` is overwritten.
    """
    if np.diag(covariance).max() <= least:
        return np.empty(0, dtype=np.intp), np.empty((0, 0))
    favour = 1 + np.linspace(NEAR_TIE, 0, len(covariance))
    covariance *= favour
    covariance *= favour[:, None]
    factor, order, rank, _ = dpstrf(covariance.T, tol=least, lower=1, overwrite_a=1)
    rows = order[:rank].astype(np.intp) - 1
    return rows, np.asfortranarray(np.tril(factor[:rank, :rank]) / favour[rows, None])


def independent_rows(covariance: Matrix, share: float) -> tuple[Indices, Matrix]:
    """`pivoted_cholesky`, down to this share of the largest variance."""
    if not (largest := np.diag(covariance).max()) > 0:
        return np.zeros(1, dtype=np.intp), np.eye(1)  # any factor will do for nothing
    return pivoted_cholesky(covariance, share * largest)


def is_positive_semidefinite(covariance: Matrix) -> bool:
    """Whether no eigenvalue is more negative than rounding can explain."""
    try:
        jittered_cholesky(covariance, 1e-8 * np.abs(covariance).max(initial=0) or 1.0)
    except LinAlgError:
        return False
    return True


def square_root(covariance: Matrix) -> Matrix:
    """A matrix S with S Sᵀ = covariance, which may be singular.

    It needs no jitter, so draws carry no added noise. Up to `SMOOTH_DRAWS` rows, they
    also change smoothly when the covariance does.
    """
    # Rescale to correlations, so that a tiny variance survives beside a huge one.
    scale = np.sqrt(np.maximum(np.diag(covariance), 0.0))
    if len(scale) > SMOOTH_DRAWS:
        return _pivoted_root(covariance, scale)
    divisor = np.where(scale > 0, scale, 1.0)
    values, vectors = np.linalg.eigh(covariance / np.outer(divisor, divisor))
    if values.min(initial=0) < -1e-8:  # the tiny variances were only rounding error
        scale = np.ones_like(scale)
        values, vectors = np.linalg.eigh(covariance)
    root: Matrix = (vectors * np.sqrt(np.maximum(values, 0.0))) @ vectors.T
    return scale[:, None] * root


def _pivoted_root(covariance: Matrix, sd: Vector) -> Matrix:
    """A Cholesky factor that takes the largest variance next, until none is left."""
    # Below this floor a variance may be rounding error, and must not be magnified.
    scale = np.maximum(sd, 1e-3 * sd.max()) + (sd.max() == 0)
    scaled = covariance / scale
    scaled /= scale[:, None]
    factor, order, rank, _ = dpstrf(scaled.T, lower=1, overwrite_a=1)
    for column in range(rank):  # clear what LAPACK left, and undo its order
        factor[:column, column] = 0
        factor[order - 1, column] = factor[:, column].copy()
    root: Matrix = factor[:, :rank]
    root *= scale[:, None]
    return root


def slices(n: int, size: int) -> list[slice]:
    """n rows in pieces of this size, which can stay in the processor's cache."""
    return [slice(start, start + size) for start in range(0, n, size)]


def upper_strips(n: int) -> list[tuple[slice, slice]]:
    """Rows and columns of strips that cover the upper triangle: half the work."""
    return [(rows, slice(rows.start, n)) for rows in slices(n, STRIP_ROWS)]


def _smallest_eigenvalue(factor: Matrix) -> float:
    """A cheap estimate of it, for L Lᵀ rescaled to a unit diagonal."""
    lengths = np.sqrt(np.einsum("ij,ij->i", factor, factor))
    return float(dpocon(factor / lengths[:, None], anorm=1.0, uplo="L")[0])


def _cholesky_in_place(covariance: Matrix) -> Matrix:
    """For a covariance with zeros below the diagonal, which are left as they are."""
    # LAPACK works on column-major arrays, so it gets the transpose.
    with threads_for(len(covariance)):
        factor, failed = dpotrf(covariance.T, lower=1, overwrite_a=1, clean=0)
    if failed:
        raise LinAlgError("the matrix is not positive definite")
    return np.asarray(factor, dtype=np.float64)
