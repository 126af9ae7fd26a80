"""Sparse Cholesky through CHOLMOD."""

import ctypes
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sksparse import cholmod
from threadpoolctl import ThreadpoolController

from levelrank.arrays import Floats, Ints
from levelrank.linalg.blocks import Block, BlockedFactor
from levelrank.linalg.factor import (
    BATCH_ENTRIES,
    MANY_COLUMNS,
    NotPositiveDefiniteError,
    Pattern,
    Symmetric,
)
from levelrank.linalg.ordering import best_ordering
from levelrank.linalg.sparse_factor import BlockedCholesky, permuted_lower
from levelrank.runtime.threads import hold_new_libraries

hold_new_libraries()  # CHOLMOD may have brought a BLAS of its own
# CHOLMOD's own threads only compete with those of BLAS.
_OPENMP = ThreadpoolController().select(prefix="libgomp")

# CHOLMOD prints to standard output what it also raises, and scikit-sparse has no switch for that.
# Without a printf, SuiteSparse is silent. Windows cannot find the function through this module.
with suppress(AttributeError, OSError):
    ctypes.CDLL(cholmod.__file__).SuiteSparse_config_printf_func_set(None)


class SparseAnalysis:
    """A fill-reducing order, and the size of the factor in that order."""

    solver = "cholmod"

    def __init__(self, pattern: Pattern, fits: Callable[[float], bool]) -> None:
        self._pattern = pattern
        self._order, size = best_ordering(pattern, fits)
        self.entries, self.widest = size.entries, size.widest
        self.seconds, self.memory = size.seconds, size.memory
        self._blocks: list[Block] | None = None

    def factor(self, matrix: Symmetric) -> "SparseFactor":
        return SparseFactor(self._order, self._layout, matrix, self._cut)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_blocks": None}

    def _cut(self, lower: sparse.csc_array) -> BlockedFactor:
        """Every factor is cut like the first, unless the blocks are too large to keep."""
        blocked = BlockedFactor(lower, self._blocks)
        self._blocks = blocked.blocks if self.entries < BATCH_ENTRIES else None
        return blocked

    @cached_property
    def _layout(self) -> sparse.csc_array:
        layout = permuted_lower(self._pattern, self._order)
        if 2 * self.entries > np.iinfo(np.int32).max:  # CHOLMOD takes its index type from ours
            layout.indices, layout.indptr = np.int64(layout.indices), np.int64(layout.indptr)
        return layout


class SparseFactor(BlockedCholesky):
    def __init__(
        self,
        order: Ints,
        layout: sparse.csc_array,
        matrix: Symmetric,
        cut: Callable[[sparse.csc_array], BlockedFactor],
    ) -> None:
        super().__init__(order, layout)
        self._cut = cut
        lower = self._lower_triangle(matrix)
        try:
            with _OPENMP.limit(limits=1):  # a new CholeskyFactor reads the limit, and keeps it
                # A used one refactors without supernodes, so each matrix gets its own.
                self._cholmod = cholmod.CholeskyFactor(lower, lower=True, order="natural")
                self._cholmod.factorize(lower, ldl=False)
        except cholmod.CholmodNotPositiveDefiniteError as error:
            raise NotPositiveDefiniteError from error

    def solve(self, rhs: Floats) -> Floats:
        if rhs.shape[1] >= MANY_COLUMNS:
            return super().solve(rhs)
        with warnings.catch_warnings():
            # Its condition estimate takes widely spread weights for near singularity.
            warnings.simplefilter("ignore", cholmod.CholmodWarning)
            return self._unpermute(self._cholmod.solve(rhs[self._order]))

    def log_determinant(self) -> float:
        return float(self._cholmod.logdet())

    @cached_property
    def _blocked(self) -> BlockedFactor:
        # Unlike get_factor(), this view keeps the entries that came out as zero.
        view = self._cholmod.factor
        # scikit-sparse 0.5.0 caches the view in a cycle that is never freed. This converts
        # nothing, and empties that cache.
        self._cholmod.change_factor("LL")
        return self._cut(view)
