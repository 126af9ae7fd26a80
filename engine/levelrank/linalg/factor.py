"""The interface that the dense and the sparse Cholesky factors share."""

from copy import copy
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from scipy import sparse

from levelrank.arrays import Floats, Ints

# Rough costs on one core. They only choose between methods, so their ratios are what matter.
FLOP_SECONDS = 2.5e-11
ENTRY_SECONDS = 2e-9
ORDERING_SECONDS = 1e-6  # nested dissection, for each pair of a pattern

BATCH_ENTRIES = 20_000_000  # of the vectors that are worked on at once
MANY_COLUMNS = 32  # right-hand sides, from which a solve is best left to matrix products

SAMPLING = "sampling"  # the solver that has no factor, and estimates variances
SE_WITHIN = 0.03  # how close it brings 99% of the standard errors


class NotPositiveDefiniteError(ArithmeticError):
    """The matrix has no Cholesky factor in floating point."""


@dataclass(frozen=True)
class Pattern:
    """Where a symmetric matrix has entries off its diagonal: sorted pairs with low < high."""

    size: int
    low: Ints
    high: Ints
    _layouts: dict[tuple[int, bool], tuple[sparse.csr_array, Ints]] = field(
        default_factory=dict, repr=False
    )

    def upper(self, values: Floats) -> sparse.csr_array:
        """The strict upper triangle that holds `values`."""
        starts = np.searchsorted(self.low, np.arange(self.size + 1, dtype=self.low.dtype))
        shape = (self.size, self.size)
        return sparse.csr_array((values, self.high, starts.astype(self.high.dtype)), shape=shape)

    def whole(self, extras: int, stored: Floats) -> sparse.csr_array:
        """Both triangles with a dense border, from its diagonal, pairs, border and corner."""
        return self._filled(extras, stored, is_sorted=False)[0]

    def matrix(self, values: "Symmetric") -> sparse.csr_array:
        """Both triangles, with no border."""
        return self.whole(0, np.concatenate([values.diagonal, values.off]))

    def by_row_length(self, extras: int, stored: Floats) -> tuple[sparse.csr_array, Ints]:
        """`whole` with its shortest rows first, and each row's place in it.

        The processor then foresees where each row ends, and a product takes a third less time.
        """
        return self._filled(extras, stored, is_sorted=True)

    def _filled(
        self, extras: int, stored: Floats, is_sorted: bool
    ) -> tuple[sparse.csr_array, Ints]:
        if (extras, is_sorted) not in self._layouts:
            self._layouts[extras, is_sorted] = self._layout(extras, is_sorted)
        layout, row_place = self._layouts[extras, is_sorted]
        matrix = copy(layout)
        matrix.data = stored.take(matrix.data)
        return matrix, row_place

    def _layout(self, extras: int, is_sorted: bool) -> tuple[sparse.csr_array, Ints]:
        """The matrix, with each entry holding its own place among the stored values."""
        size, whole = self.size, self.size + extras
        nodes = np.arange(size, dtype=np.int32)
        dense_row, dense_column = np.indices((whole, extras), dtype=np.int32).reshape(2, -1)
        rows = np.concatenate([nodes, self.low, dense_row])
        columns = np.concatenate([nodes, self.high, dense_column + size])
        place: Ints = np.arange(len(rows))
        mirror = slice(size, len(rows) - extras**2)
        parts = [(place[mirror], place), (columns[mirror], rows), (rows[mirror], columns)]
        place, rows, columns = map(np.concatenate, parts)
        row_place = np.arange(whole)
        if is_sorted:
            row_place[np.bincount(rows).argsort(kind="stable")] = np.arange(whole)
            rows = row_place.astype(np.int32).take(rows)
        return sparse.csr_array((place, (rows, columns)), shape=(whole, whole)), row_place


@dataclass
class Symmetric:
    """A symmetric matrix's diagonal, and its entry at each pair of a pattern."""

    diagonal: Floats
    off: Floats

    @property
    def holds_dense_arrays(self) -> bool:
        """Whether n × n arrays are being kept, to work out `off` when it is asked for."""
        return False


class Factor(Protocol):
    """The Cholesky factor L of a matrix N, with Q = N⁻¹."""

    def solve(self, rhs: Floats) -> Floats:
        """Q·rhs, for rhs of shape (size, k)."""

    def sample(self, noise: Floats) -> Floats:
        """Turn standard normal noise of shape (size, k) into draws with covariance Q."""

    def log_determinant(self) -> float:
        """ln det N."""

    def inverse(self) -> Symmetric:
        """Q on the pattern."""

    def sandwich(self, meat: Symmetric) -> Symmetric:
        """Q·meat·Q on the pattern."""

    def entries(self, pairs: Pattern, meat: Symmetric | None) -> Floats:
        """Q, or Q·meat·Q, at any pairs."""


class Analysis(Protocol):
    """What is known from a pattern alone: the cost of factoring it, and how to."""

    solver: str
    entries: float  # of the factor
    widest: float  # the most entries in a column
    seconds: float
    memory: float

    def factor(self, matrix: Symmetric) -> Factor:
        """Factor a matrix that has this pattern."""
