"""Sparse Cholesky with SciPy alone, for an install that has no CHOLMOD.

SuperLU gives a minimum degree order. Each block of columns is then factored as a dense front, and
what is left of that front is added to its parent's (Duff and Reid 1983).
"""

import math
from copy import copy
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import blas, lapack
from scipy.sparse import csgraph
from scipy.sparse.linalg import spilu

from levelrank.arrays import Floats, Ints, sorted_set
from levelrank.linalg.blocks import BlockedFactor
from levelrank.linalg.factor import NotPositiveDefiniteError, Pattern, Symmetric
from levelrank.linalg.selected import scatter
from levelrank.linalg.sparse_factor import (
    BlockedCholesky,
    FactorSize,
    permuted_graph,
    permuted_lower,
    random_part,
)

QUICKLY_ORDERED = 4000  # nodes, however they are linked
MOST_NODES = 100_000
WIDEST_OF_HALF = 1000  # entries in a column, above which twice the nodes take long to order


def is_worth_ordering(pattern: Pattern) -> bool:
    """Whether ever larger random parts, up to half of the nodes, all have a narrow factor.

    The minimum degree order of a large, well-mixed network takes minutes and saves little.
    """
    if pattern.size > MOST_NODES:
        return False
    halvings = math.ceil(math.log2(pattern.size / QUICKLY_ORDERED))
    parts = (random_part(pattern, 0.5**times) for times in range(halvings, 0, -1))
    return all(MultifrontalAnalysis(part).widest <= WIDEST_OF_HALF for part in parts)


class MultifrontalAnalysis:
    """A fill-reducing order, and where the factor has entries in that order."""

    solver = "multifrontal"

    def __init__(self, pattern: Pattern) -> None:
        self._pattern = pattern
        order = _minimum_degree_order(pattern)
        self._order, self._structure = _in_postorder(order, _column_rows(pattern, order))
        size = FactorSize.of(np.diff(self._structure.indptr))
        self.entries, self.widest = size.entries, size.widest
        self.seconds, self.memory = size.seconds, size.memory

    def factor(self, matrix: Symmetric) -> "MultifrontalFactor":
        return MultifrontalFactor(self._order, self._layout, self._blocks, matrix)

    @cached_property
    def _layout(self) -> sparse.csc_array:
        return permuted_lower(self._pattern, self._order)

    @cached_property
    def _blocks(self) -> BlockedFactor:
        return BlockedFactor(self._structure)


class MultifrontalFactor(BlockedCholesky):
    def __init__(
        self, order: Ints, layout: sparse.csc_array, blocks: BlockedFactor, matrix: Symmetric
    ) -> None:
        super().__init__(order, layout)
        lower = copy(blocks.lower)
        lower.data = _factor_values(blocks, self._lower_triangle(matrix))
        self._factor = BlockedFactor(lower, blocks.blocks)

    @property
    def _blocked(self) -> BlockedFactor:
        return self._factor

    def log_determinant(self) -> float:
        lower = self._factor.lower
        return 2 * float(np.log(lower.data[lower.indptr[:-1]]).sum())


def _minimum_degree_order(pattern: Pattern) -> Ints:
    """SciPy gives it only with a factorization, so it makes one that drops nearly everything."""
    dominant = pattern.matrix(Symmetric(np.full(pattern.size, 1e9), np.ones(len(pattern.low))))
    dropped = spilu(dominant.T, 1, 1, permc_spec="MMD_AT_PLUS_A", options={"SymmetricMode": True})
    return np.argsort(dropped.perm_c)


def _column_rows(pattern: Pattern, order: Ints) -> list[Ints]:
    """Each column of the factor has its own rows and its children's. Its second is its parent."""
    lower = permuted_graph(pattern, order)
    parts = [[own] for own in np.split(lower.indices, lower.indptr[1:-1])]
    columns = []
    for own in parts:
        rows = sorted_set(np.concatenate(own))
        if len(rows) > 1:
            parts[rows[1]].append(rows[1:])
        columns.append(rows)
    return columns


def _in_postorder(order: Ints, columns: list[Ints]) -> tuple[Ints, sparse.csc_array]:
    """The order and the factor's pattern, with each subtree's columns brought together."""
    size = len(order)
    parent = np.array([rows[1] if len(rows) > 1 else size for rows in columns])
    tree = sparse.csr_array((np.ones(size), (parent, np.arange(size))), shape=(size + 1, size + 1))
    post = csgraph.depth_first_order(tree, size, return_predecessors=False)[:0:-1]
    columns = [columns[column] for column in post]
    rows = post.argsort().astype(np.int32)[np.concatenate(columns)]
    starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    structure = sparse.csc_array((np.ones(len(rows), bool), rows, starts), shape=(size, size))
    return order[post], structure


def _factor_values(blocks: BlockedFactor, matrix: sparse.csc_array) -> Floats:
    """The stored entries of L, from the matrix's lower triangle."""
    values = np.empty(blocks.lower.nnz)
    remainders: dict[int, Floats] = {}
    for block in blocks.blocks:
        width, height = block.width, len(block.front)
        front = np.zeros((height, height))
        front[:, :width] = blocks.panel(block, matrix)
        for child in block.children:
            scatter(front, child.in_parent, remainders.pop(child.start))
        pivot, failed = lapack.dpotrf(front[:width, :width], lower=1)
        if failed:
            raise NotPositiveDefiniteError
        side = front[width:, :width]
        if height > width:
            side = blas.dtrsm(1.0, pivot, side, side=1, lower=1, trans_a=1)
            remainders[block.start] = blas.dsyrk(-1.0, side, 1.0, front[width:, width:].T).T
        stored, flat = blocks.locate(block, blocks.lower)
        values[stored] = np.concatenate([pivot.T, side.T], axis=1).take(flat)
    return values
