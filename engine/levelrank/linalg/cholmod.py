"""Sparse Cholesky through CHOLMOD."""

import ctypes
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from sksparse import amd, cholmod
from threadpoolctl import ThreadpoolController

from levelrank.arrays import Floats, Ints
from levelrank.linalg.blocks import BlockedFactor
from levelrank.linalg.factor import (
    MANY_COLUMNS,
    ORDERING_SECONDS,
    NotPositiveDefiniteError,
    Pattern,
    Symmetric,
)
from levelrank.linalg.sparse_factor import (
    BlockedCholesky,
    factor_memory,
    factor_seconds,
    permuted_graph,
    permuted_lower,
    random_part,
)
from levelrank.runtime.threads import hold_new_libraries

DISSECTION_GAIN = 20  # nested dissection never saves a greater factor of memory than this
CACHED_NODES = 10_000  # so few fit in the cache in any order
SAMPLED_FROM = 100_000  # nodes, from which ordering a hopeless network would take seconds

hold_new_libraries()  # CHOLMOD may have brought a BLAS of its own
# CHOLMOD's own threads only compete with those of BLAS.
_OPENMP = ThreadpoolController().select(prefix="libgomp")

# CHOLMOD prints to standard output what it also raises, and scikit-sparse has no switch for that.
# Without a printf, SuiteSparse is silent. Windows cannot find the function through this module.
with suppress(AttributeError, OSError):
    ctypes.CDLL(cholmod.__file__).SuiteSparse_config_printf_func_set(None)


def least_memory(pattern: Pattern) -> float:
    """A quick lower estimate of a large factor's bytes, from a random quarter of the nodes.

    They hold a quarter of any separator, so the whole's widest front is about four times theirs
    or more. Three times is taken, in case a better order exists.
    """
    if pattern.size < SAMPLED_FROM:
        return 0.0
    part = random_part(pattern, 1 / 4)
    counts = _count(part, amd.amd(part.upper(np.ones(len(part.low))).T))[1]
    return factor_memory(np.arange(3 * counts.max()))


class SparseAnalysis:
    """A fill-reducing order, and the size of the factor in that order."""

    solver = "cholmod"

    def __init__(self, pattern: Pattern, fits: Callable[[float], bool]) -> None:
        self._pattern = pattern
        start = _neighbours_together(pattern)
        # Both orderings read the pattern from one triangle.
        graph = permuted_graph(pattern, start)
        self._order, counts = _count(pattern, start[amd.amd(graph)])
        # Nested dissection can only repay its own time if the factor takes longer than that.
        is_slow = factor_seconds(counts) > 2 * ORDERING_SECONDS * len(pattern.low)
        if is_slow and fits(factor_memory(counts) / DISSECTION_GAIN):
            order, fewer = _count(pattern, start[cholmod.metis(graph)])
            if factor_seconds(fewer) < factor_seconds(counts):
                self._order, counts = order, fewer
        self.entries = float(counts.sum())
        self.widest = float(counts.max())
        self.seconds = factor_seconds(counts)
        self.memory = factor_memory(counts)

    def factor(self, matrix: Symmetric) -> "SparseFactor":
        return SparseFactor(self._order, self._layout, matrix)

    @cached_property
    def _layout(self) -> sparse.csc_array:
        layout = permuted_lower(self._pattern, self._order)
        if 2 * self.entries > np.iinfo(np.int32).max:  # CHOLMOD takes its index type from ours
            layout.indices, layout.indptr = np.int64(layout.indices), np.int64(layout.indptr)
        return layout


def _neighbours_together(pattern: Pattern) -> Ints:
    """An order in which a large network's searches stay in the cache: reverse Cuthill-McKee."""
    if pattern.size < CACHED_NODES:
        return np.arange(pattern.size)
    return np.asarray(csgraph.reverse_cuthill_mckee(pattern.upper(np.ones(len(pattern.low), bool))))


def _count(pattern: Pattern, order: Ints) -> tuple[Ints, Floats]:
    """The postorder of `order`, and the entries in each column of its factor."""
    symbolic = cholmod.symbfact(permuted_graph(pattern, order), kind="lo")
    return order[symbolic.post], symbolic.count.astype(np.float64)


class SparseFactor(BlockedCholesky):
    def __init__(self, order: Ints, layout: sparse.csc_array, matrix: Symmetric) -> None:
        super().__init__(order, layout)
        lower = self._lower_triangle(matrix)
        # A used CholeskyFactor refactors without supernodes, so each matrix gets a new one.
        self._cholmod = cholmod.CholeskyFactor(lower, lower=True, order="natural")
        try:
            with _OPENMP.limit(limits=1):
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
        return BlockedFactor(view)
