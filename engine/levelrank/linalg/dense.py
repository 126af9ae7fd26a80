"""Dense Cholesky through LAPACK, for small or full networks."""

from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from levelrank.arrays import Floats
from levelrank.linalg.factor import (
    ENTRY_SECONDS,
    FLOP_SECONDS,
    MANY_COLUMNS,
    NotPositiveDefiniteError,
    Pattern,
    Symmetric,
)

QUICKER_IN_HALVES = range(80, 600)  # sizes of triangle that OpenBLAS is slow to invert


class DenseAnalysis:
    solver = "lapack"

    def __init__(self, pattern: Pattern) -> None:
        size = float(pattern.size)
        self.pattern = pattern
        self.entries = size * (size + 1) / 2
        self.widest = size
        self.seconds = size**3 * FLOP_SECONDS + 4 * size**2 * ENTRY_SECONDS
        self.memory = 8 * 4 * size**2  # the factor, the inverse and two for a sandwich

    def factor(self, matrix: Symmetric) -> "DenseFactor":
        return DenseFactor(self.pattern, matrix)


class DenseFactor:
    def __init__(self, pattern: Pattern, matrix: Symmetric) -> None:
        self._pattern = pattern
        self._lower, failed = lapack.dpotrf(
            self._lower_triangle(matrix), lower=1, overwrite_a=1, clean=0
        )
        if failed:
            raise NotPositiveDefiniteError

    def solve(self, rhs: Floats) -> Floats:
        if rhs.shape[1] < MANY_COLUMNS:
            return np.asarray(lapack.dpotrs(self._lower, rhs, lower=1)[0])
        return self.sample(blas.dtrsm(1.0, self._lower, rhs.T, side=1, lower=1, trans_a=1).T)

    def sample(self, noise: Floats) -> Floats:
        # Solved from the right, rows are not copied into columns, and BLAS is twice as quick.
        return np.asarray(blas.dtrsm(1.0, self._lower, noise.T, side=1, lower=1).T)

    def log_determinant(self) -> float:
        return 2 * float(np.log(self._lower.diagonal()).sum())

    def inverse(self) -> Symmetric:
        return Symmetric(self._inverse.diagonal().copy(), self.entries(self._pattern, None))

    def sandwich(self, meat: Symmetric) -> Symmetric:
        return self._product(self._pattern, meat)

    def entries(self, pairs: Pattern, meat: Symmetric | None) -> Floats:
        return self._product(pairs, meat).off if meat else self._inverse[pairs.high, pairs.low]

    def _product(self, pairs: Pattern, meat: Symmetric) -> Symmetric:
        inverse = mirrored(self._inverse)
        return _LazyProduct(pairs, inverse, self._pattern.matrix(meat) @ inverse)

    @cached_property
    def _inverse(self) -> Floats:
        return np.asarray(lapack.dlauum(inverted(self._lower), lower=1, overwrite_c=1)[0])

    def _lower_triangle(self, matrix: Symmetric) -> Floats:
        lower = np.zeros((self._pattern.size,) * 2, order="F")
        lower[self._pattern.high, self._pattern.low] = matrix.off
        np.fill_diagonal(lower, matrix.diagonal)
        return lower


class _LazyProduct(Symmetric):
    """leftᵀ·right. Ratings need only its diagonal, so the rest waits until it is asked for."""

    def __init__(self, pattern: Pattern, left: Floats, right: Floats) -> None:
        self.diagonal = np.einsum("ij,ij->j", left, right)
        self._pattern = pattern
        self._operands = [left, right]

    @property
    def holds_dense_arrays(self) -> bool:
        return bool(self._operands)

    @cached_property
    def off(self) -> Floats:  # type: ignore[override]
        left, right = self._operands
        self._operands = []
        return np.asarray((left.T @ right)[self._pattern.low, self._pattern.high])


def inverted(lower: Floats) -> Floats:
    """The inverse of a lower triangle."""
    if len(lower) not in QUICKER_IN_HALVES:
        return np.asarray(lapack.dtrtri(lower, lower=1)[0])
    half = len(lower) // 2
    first, second = inverted(lower[:half, :half]), inverted(lower[half:, half:])
    across = blas.dtrmm(-1.0, first, lower[half:, :half], side=1, lower=1)
    whole = np.zeros(lower.shape, order="F")
    whole[:half, :half], whole[half:, half:] = first, second
    whole[half:, :half] = blas.dtrmm(1.0, second, across, lower=1, overwrite_b=1)
    return whole


def mirrored(triangle: Floats) -> Floats:
    """The symmetric matrix of which `triangle` is one half, with zeros in the other."""
    whole: Floats = np.add(triangle, triangle.T, order="C")
    whole.ravel()[:: len(whole) + 1] /= 2
    return whole
