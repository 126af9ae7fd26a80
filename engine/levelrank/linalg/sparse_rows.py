"""Designs whose rows span any number of nodes, held as SciPy matrices."""

from collections.abc import Iterator
from copy import copy

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from levelrank.arrays import Floats, Ints
from levelrank.linalg.design import Bordered
from levelrank.linalg.factor import Pattern, Symmetric
from levelrank.linalg.network import Network


def sparse_rows(size: int, *entries: tuple[ArrayLike, ArrayLike]) -> sparse.csr_array:
    """Rows over `size` nodes, from pairs of nodes and coefficients.

    Each pair broadcasts to one entry for each row, or to several if it has two dimensions. The
    first pair's nodes give the number of rows.
    """
    count = len(np.asarray(entries[0][0]))
    nodes, coefficients = [], []
    for entry in entries:
        node, coefficient = np.broadcast_arrays(*entry)
        shape = (count, node.shape[1]) if node.ndim == 2 else (count,)
        nodes.append(np.broadcast_to(node, shape).astype(np.int32))
        coefficients.append(np.broadcast_to(coefficient, shape).astype(np.float64))
    columns, values = np.column_stack(nodes), np.column_stack(coefficients)
    starts = np.arange(count + 1, dtype=np.int32) * np.int32(columns.shape[1])
    rows = sparse.csr_array((values.ravel(), columns.ravel(), starts), shape=(count, size))
    rows.eliminate_zeros()
    return rows


def weighted_product(
    rows: sparse.csr_array, weights: Floats, other: sparse.csr_array | None = None
) -> sparse.csr_array:
    """rowsᵀ·diag(weights)·other, which is a normal matrix if there is no other."""
    weighted = copy(rows if other is None else other)
    weighted.data = weighted.data * weights.repeat(np.diff(weighted.indptr))
    return rows.T.tocsr() @ weighted


def network_of(rows: sparse.csr_array, solver: str) -> Network:
    """The network of a design that determines every node."""
    size = rows.shape[1]
    is_stored = copy(rows)
    is_stored.data = np.ones(rows.nnz, dtype=bool)
    # Transposing the product sorts its rows.
    low, high = (is_stored.T.tocsr() @ is_stored).T.tocsr().tocoo(copy=False).coords
    pattern = Pattern(size, *(side[low < high].astype(np.int32) for side in (low, high)))
    return Network(pattern, np.zeros(size, dtype=np.intp), solver, np.zeros(1, dtype=bool))


def on_pattern(matrix: sparse.csr_array, pattern: Pattern) -> Bordered:
    """A symmetric matrix whose entries all lie on a pattern."""
    ordered = matrix.T.tocsr()  # the same, with sorted rows
    core = Symmetric(matrix.diagonal(), np.asarray(ordered[pattern.low, pattern.high]))
    return Bordered(pattern, core, np.empty((pattern.size, 0)), np.empty((0, 0)))


def entry_pairs(rows: sparse.csr_array) -> tuple[Ints, Ints, Ints]:
    """Every two entries that share a row: the row, and their places among the stored entries."""
    lengths = np.diff(rows.indptr)
    row = np.arange(len(lengths)).repeat(lengths)

    def pairs() -> Iterator[Ints]:
        yield np.empty((2, 0), dtype=np.intp)
        for apart in range(1, lengths.max(initial=0)):
            first = np.flatnonzero(row[:-apart] == row[apart:])
            yield np.stack([first, first + apart])

    first, second = np.hstack(list(pairs()))
    return row[first], first, second
