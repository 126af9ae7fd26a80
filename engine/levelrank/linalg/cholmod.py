"""Sparse Cholesky through CHOLMOD."""

import ctypes
import warnings
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import blas
from scipy.sparse import csgraph
from sksparse import amd, cholmod
from threadpoolctl import ThreadpoolController

from levelrank.arrays import Floats, Ints
from levelrank.linalg.blocks import BlockedFactor
from levelrank.linalg.distant import distant_entries
from levelrank.linalg.factor import (
    ENTRY_SECONDS,
    FLOP_SECONDS,
    MANY_COLUMNS,
    ORDERING_SECONDS,
    NotPositiveDefiniteError,
    Pattern,
    Symmetric,
)
from levelrank.linalg.selected import selected_inverse, selected_sandwich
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
    is_chosen = np.random.default_rng(0).random(pattern.size) < 1 / 4
    number = is_chosen.cumsum(dtype=np.int32) - 1
    kept = is_chosen[pattern.low] & is_chosen[pattern.high]
    part = Pattern(int(is_chosen.sum()), number[pattern.low[kept]], number[pattern.high[kept]])
    counts = _count(part, amd.amd(part.upper(np.ones(len(part.low))).T))[1]
    return _memory(np.arange(3 * counts.max()))


class SparseAnalysis:
    """A fill-reducing order, and the size of the factor in that order."""

    solver = "cholmod"

    def __init__(self, pattern: Pattern, fits: Callable[[float], bool]) -> None:
        self._pattern = pattern
        start = _neighbours_together(pattern)
        # Both orderings read the pattern from one triangle.
        graph = _permuted_graph(pattern, start)
        self._order, counts = _count(pattern, start[amd.amd(graph)])
        # Nested dissection can only repay its own time if the factor takes longer than that.
        is_slow = _seconds(counts) > 2 * ORDERING_SECONDS * len(pattern.low)
        if is_slow and fits(_memory(counts) / DISSECTION_GAIN):
            order, fewer = _count(pattern, start[cholmod.metis(graph)])
            if _seconds(fewer) < _seconds(counts):
                self._order, counts = order, fewer
        self.entries = float(counts.sum())
        self.widest = float(counts.max())
        self.seconds = _seconds(counts)
        self.memory = _memory(counts)

    def factor(self, matrix: Symmetric) -> "SparseFactor":
        return SparseFactor(self._order, self._layout, matrix)

    @cached_property
    def _layout(self) -> sparse.csc_array:
        layout = _permuted_lower(self._pattern, self._order)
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
    symbolic = cholmod.symbfact(_permuted_graph(pattern, order), kind="lo")
    return order[symbolic.post], symbolic.count.astype(np.float64)


def _seconds(counts: Floats) -> float:
    return float(3 * FLOP_SECONDS * (counts @ counts) + 15 * ENTRY_SECONDS * counts.sum())


def _memory(counts: Floats) -> float:
    return float(32 * counts.sum() + 8 * 6 * counts.max() ** 2)


def _permuted_graph(pattern: Pattern, order: Ints) -> sparse.csc_array:
    """The reordered lower triangle, filled with ones."""
    keys = np.sort(_permuted_keys(pattern, order))
    return _from_keys(pattern.size, keys, np.ones(len(keys)))


def _permuted_lower(pattern: Pattern, order: Ints) -> sparse.csc_array:
    """The reordered lower triangle. Each entry holds its place in [diagonal, off]."""
    keys = _permuted_keys(pattern, order)
    stored = keys.argsort()
    return _from_keys(pattern.size, keys[stored], stored)


def _permuted_keys(pattern: Pattern, order: Ints) -> Ints:
    """For each of [diagonal, off], its column in the upper 32 bits and its row in the lower."""
    place = np.empty(pattern.size, dtype=np.int32)
    place[order] = np.arange(pattern.size)
    one, other = place.take(pattern.low), place.take(pattern.high)
    keys: Ints = np.concatenate([place, np.minimum(one, other)], dtype=np.int64) << 32
    keys |= np.concatenate([place, np.maximum(one, other)])
    return keys


def _from_keys(size: int, keys: Ints, values: Floats | Ints) -> sparse.csc_array:
    starts = keys.searchsorted(np.arange(size + 1, dtype=np.int64) << 32).astype(np.int32)
    return sparse.csc_array((values, keys.astype(np.int32), starts), shape=(size, size))


class SparseFactor:
    def __init__(self, order: Ints, layout: sparse.csc_array, matrix: Symmetric) -> None:
        self._order = order
        self._place = np.empty_like(order)
        self._place[order] = np.arange(len(order))
        self._layout = layout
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
            return self._unpermute(self._backward(self._forward(rhs[self._order])))
        with warnings.catch_warnings():
            # Its condition estimate takes widely spread weights for near singularity.
            warnings.simplefilter("ignore", cholmod.CholmodWarning)
            return self._unpermute(self._cholmod.solve(rhs[self._order]))

    def sample(self, noise: Floats) -> Floats:
        return self._unpermute(self._backward(noise.copy()))

    def log_determinant(self) -> float:
        return float(self._cholmod.logdet())

    def inverse(self) -> Symmetric:
        return self._symmetric(selected_inverse(self._blocked, self._layout))

    def sandwich(self, meat: Symmetric) -> Symmetric:
        return self._symmetric(selected_sandwich(self._blocked, self._lower_triangle(meat)))

    def entries(self, pairs: Pattern, meat: Symmetric | None) -> Floats:
        place = self._place
        lower = self._lower_triangle(meat) if meat else None
        return distant_entries(self._blocked, place[pairs.low], place[pairs.high], lower)

    @cached_property
    def _blocked(self) -> BlockedFactor:
        # Unlike get_factor(), this view keeps the entries that came out as zero.
        view = self._cholmod.factor
        # scikit-sparse 0.5.0 caches the view in a cycle that is never freed. This converts
        # nothing, and empties that cache.
        self._cholmod.change_factor("LL")
        return BlockedFactor(view)

    def _forward(self, values: Floats) -> Floats:
        """L⁻¹·values, in place."""
        for block in self._blocked.blocks:
            panel = self._blocked.panel(block, self._blocked.lower)
            own = values[block.start : block.stop]
            own[:] = blas.dtrsm(1.0, panel[: block.width], own.T, side=1, lower=1, trans_a=1).T
            values[block.front[block.width :]] -= panel[block.width :] @ own
        return values

    def _backward(self, values: Floats) -> Floats:
        """L⁻ᵀ·values, in place."""
        for block in reversed(self._blocked.blocks):
            panel = self._blocked.panel(block, self._blocked.lower)
            own = values[block.start : block.stop]
            own -= panel[block.width :].T @ values[block.front[block.width :]]
            own[:] = blas.dtrsm(1.0, panel[: block.width], own.T, side=1, lower=1).T
        return values

    def _lower_triangle(self, matrix: Symmetric) -> sparse.csc_array:
        lower = copy(self._layout)
        lower.data = np.concatenate([matrix.diagonal, matrix.off])[self._layout.data]
        return lower

    def _symmetric(self, stored: Floats) -> Symmetric:
        values = np.empty_like(stored)
        values[self._layout.data] = stored
        return Symmetric(*np.split(values, [len(self._order)]))

    def _unpermute(self, values: Floats) -> Floats:
        return values.take(self._place, axis=0)
