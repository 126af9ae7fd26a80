"""What the sparse Cholesky factors share: their cost, their layout, and all that is read off L."""

from abc import ABC, abstractmethod
from copy import copy
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import blas

from levelrank.arrays import Bools, Floats, Ints
from levelrank.linalg.blocks import BlockedFactor
from levelrank.linalg.distant import distant_entries
from levelrank.linalg.factor import ENTRY_SECONDS, FLOP_SECONDS, Pattern, Symmetric
from levelrank.linalg.selected import selected_inverse, selected_sandwich


def random_part(pattern: Pattern, share: float) -> Pattern:
    """The pattern among a share of the nodes, which are the same at every call."""
    return part_of(pattern, np.random.default_rng(0).random(pattern.size) < share)


def part_of(pattern: Pattern, is_chosen: Bools) -> Pattern:
    number = is_chosen.cumsum(dtype=np.int32) - 1
    kept = is_chosen[pattern.low] & is_chosen[pattern.high]
    return Pattern(int(is_chosen.sum()), number[pattern.low[kept]], number[pattern.high[kept]])


@dataclass(frozen=True)
class FactorSize:
    """What a factor in some order will cost, from the number of entries in each column."""

    entries: float
    squares: float  # the sum of those numbers' squares
    widest: float

    @classmethod
    def of(cls, counts: Ints) -> "FactorSize":
        heights = counts.astype(np.float64)
        return cls(float(heights.sum()), float(heights @ heights), float(heights.max()))

    @property
    def seconds(self) -> float:
        """To make it and to invert it."""
        return 3 * FLOP_SECONDS * self.squares + 15 * ENTRY_SECONDS * self.entries

    @property
    def memory(self) -> float:
        return 32 * self.entries + 8 * 6 * self.widest**2


def permuted_graph(pattern: Pattern, order: Ints) -> sparse.csc_array:
    """The reordered lower triangle, filled with ones."""
    keys = np.sort(_permuted_keys(pattern, order))
    return _from_keys(pattern.size, keys, np.ones(len(keys), np.float32))


def permuted_lower(pattern: Pattern, order: Ints) -> sparse.csc_array:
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


class BlockedCholesky(ABC):
    """The factor of a matrix whose nodes are in `order`, and whose entries lie as in `layout`."""

    def __init__(self, order: Ints, layout: sparse.csc_array) -> None:
        self._order = order
        self._place = np.empty_like(order)
        self._place[order] = np.arange(len(order))
        self._layout = layout

    @property
    @abstractmethod
    def _blocked(self) -> BlockedFactor:
        """The lower triangular factor, cut into dense blocks."""

    def solve(self, rhs: Floats) -> Floats:
        return self._unpermute(self._backward(self._forward(rhs[self._order])))

    def sample(self, noise: Floats) -> Floats:
        return self._unpermute(self._backward(noise.copy()))

    def inverse(self) -> Symmetric:
        return self._symmetric(selected_inverse(self._blocked, self._layout))

    def sandwich(self, meat: Symmetric) -> Symmetric:
        return self._symmetric(selected_sandwich(self._blocked, self._lower_triangle(meat)))

    def entries(self, pairs: Pattern, meat: Symmetric | None) -> Floats:
        place = self._place
        lower = self._lower_triangle(meat) if meat else None
        return distant_entries(self._blocked, place[pairs.low], place[pairs.high], lower)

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
