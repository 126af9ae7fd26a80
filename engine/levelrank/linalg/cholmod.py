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
    FactorSize,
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
    widest = _minimum_degree(part.upper(np.ones(len(part.low))).T)[1].widest
    return FactorSize.of(np.arange(3 * widest)).memory


class SparseAnalysis:
    """A fill-reducing order, and the size of the factor in that order."""

    solver = "cholmod"

    def __init__(self, pattern: Pattern, fits: Callable[[float], bool]) -> None:
        self._pattern = pattern
        start = _neighbours_together(pattern)
        graph = permuted_graph(pattern, start)
        order, size = _minimum_degree(graph)
        # Nested dissection can only repay its own time if the factor takes longer than that.
        is_slow = size.seconds > 2 * ORDERING_SECONDS * len(pattern.low)
        dissection = None
        if is_slow and fits(size.memory / DISSECTION_GAIN):
            dissection = _in_postorder(pattern, start[cholmod.metis(graph)])
        if dissection and dissection[1].seconds < size.seconds:
            self._order, size = dissection
        else:
            self._order, size = _in_postorder(pattern, start[order])
        self.entries, self.widest = size.entries, size.widest
        self.seconds, self.memory = size.seconds, size.memory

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


def _minimum_degree(graph: sparse.csc_array) -> tuple[Ints, FactorSize]:
    """AMD's order for one triangle of a pattern, with its own close estimate of the factor."""
    order, info = amd.amd(graph, return_info=True)
    return order, FactorSize(info.Lnz + len(order), info.Nmultsubs_LU, info.dmax)


def _in_postorder(pattern: Pattern, order: Ints) -> tuple[Ints, FactorSize]:
    """The order with each subtree's columns brought together, and its factor's exact size."""
    symbolic = cholmod.symbfact(permuted_graph(pattern, order), kind="lo")
    return order[symbolic.post], FactorSize.of(symbolic.count)


class SparseFactor(BlockedCholesky):
    def __init__(self, order: Ints, layout: sparse.csc_array, matrix: Symmetric) -> None:
        super().__init__(order, layout)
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
        return BlockedFactor(view)
