"""The design matrix A of a network, and its normal matrix AᵀPA."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from levelrank.arrays import Bools, Floats, Ints, sorted_set
from levelrank.linalg.factor import Pattern, Symmetric

SORTED_ROWS_FROM = 5000  # nodes


@dataclass(frozen=True)
class Bordered:
    """The symmetric matrix [[core, border], [borderᵀ, corner]], with a sparse core."""

    pattern: Pattern
    core: Symmetric
    border: Floats  # (nodes, extras)
    corner: Floats  # (extras, extras)

    def __matmul__(self, vectors: Floats) -> Floats:
        return np.asarray(self._whole @ vectors)

    def multiplier(self) -> Callable[[Floats], Floats]:
        """The quickest way to multiply very many vectors by it, one after another."""
        if self.pattern.size < SORTED_ROWS_FROM:
            return self._whole.__matmul__  # type: ignore[no-any-return]
        matrix, place = self.pattern.by_row_length(len(self.corner), self._stored())
        return lambda vector: (matrix @ vector).take(place)

    def __add__(self, other: "Bordered") -> "Bordered":
        """The sum of two matrices on one pattern."""
        core = Symmetric(self.core.diagonal + other.core.diagonal, self.core.off + other.core.off)
        return Bordered(self.pattern, core, self.border + other.border, self.corner + other.corner)

    def diagonal(self) -> Floats:
        return np.concatenate([self.core.diagonal, self.corner.diagonal()])

    def extended(self, column: Floats, last: float) -> "Bordered":
        """With one more parameter: `column` against the others, and `last` against itself."""
        nodes, extras = column[: self.pattern.size], column[self.pattern.size :]
        corner = np.full((len(extras) + 1,) * 2, last)
        corner[:-1, :-1] = self.corner
        corner[-1, :-1] = corner[:-1, -1] = extras
        return Bordered(self.pattern, self.core, np.column_stack([self.border, nodes]), corner)

    @cached_property
    def _whole(self) -> sparse.csr_array:
        return self.pattern.whole(len(self.corner), self._stored())

    def _stored(self) -> Floats:
        core = self.core
        return np.concatenate([core.diagonal, core.off, self.border.ravel(), self.corner.ravel()])


@dataclass(frozen=True)
class Design:
    """Rows x[first] + sign·x[second] + extra·x[size:], over `size` nodes and some dense columns.

    Work on the pattern is quickest when the rows of a pair of nodes are together and in order.
    """

    size: int
    first: Ints
    second: Ints
    extra: Floats  # (rows, extras)
    sign: float = -1.0
    # The pattern and each row's place in it, if they need not be found from the rows.
    known_pairs: tuple[Pattern, Ints] | None = field(default=None, repr=False)

    @classmethod
    def plain(cls, size: int, first: Ints, second: Ints) -> "Design":
        """Rows x[first] − x[second], with no dense columns."""
        return cls(size, first, second, np.empty((len(first), 0)))

    @property
    def pattern(self) -> Pattern:
        return self._pairs[0]

    @property
    def pair(self) -> Ints:
        """Each row's place in the pattern."""
        return self._pairs[1]

    def __matmul__(self, parameters: Floats) -> Floats:
        extras = parameters[self.size : self.size + self.extra.shape[1]]
        rows = parameters.take(self.second, axis=0)
        rows *= self.sign
        rows += parameters.take(self.first, axis=0)
        if len(extras):
            rows += self.extra.dot(extras)
        return rows

    def transposed_times(self, values: Floats) -> Floats:
        """Aᵀ·values, for a vector."""
        return np.concatenate([self._signed_sums(values), values.dot(self.extra)])

    def node_sums(self, values: Floats | None = None, for_second: Floats | None = None) -> Floats:
        """For each node, the sum of `values` over its rows, or their number."""
        of_first = np.bincount(self.first, values, self.size)
        for_second = values if for_second is None else for_second
        return np.asarray(of_first + np.bincount(self.second, for_second, self.size))

    def normal(self, weights: Floats) -> Bordered:
        """AᵀPA, with `weights` on the diagonal of P."""
        pattern = self.pattern
        off = np.bincount(self.pair, weights, len(pattern.low))
        weighted = self.extra * weights[:, None]
        core = Symmetric(self.node_sums(weights), self.sign * off)
        border = np.empty((self.size, weighted.shape[1]))
        for place, column in enumerate(weighted.T):
            border[:, place] = self._signed_sums(column)
        return Bordered(pattern, core, border, weighted.T.dot(self.extra))

    def take(self, rows: Ints | Bools | slice) -> "Design":
        return Design(self.size, self.first[rows], self.second[rows], self.extra[rows], self.sign)

    def with_columns(self, extra: Floats, sign: float = -1.0) -> "Design":
        """The same network under other dense columns, without sorting its pairs again."""
        return Design(self.size, self.first, self.second, extra, sign, self._pairs)

    def with_pairs(self, first: Ints, second: Ints) -> "Design":
        """The same rows, on a pattern that has room for some further pairs."""
        joint = Design.plain(
            self.size, np.append(self.first, first), np.append(self.second, second)
        )
        return replace(self, known_pairs=(joint.pattern, joint.pair[: len(self.first)]))

    def components(self) -> Ints:
        """A label for each node's connected part, in the order of their first nodes."""
        root = _roots(self.size, self.pattern.low, self.pattern.high)
        return np.asarray((root == np.arange(self.size)).cumsum()[root] - 1)

    def sides(self) -> Ints:
        """Labels that split each bipartite part in two, and leave every other part whole.

        A part is bipartite if no walk of odd length returns to its start.
        """
        low, high, size = self.pattern.low, self.pattern.high, self.size
        cover = Design.plain(2 * size, np.append(low, high), np.append(high, low) + size)
        return cover.components()[:size]

    def spans(self, column: Floats) -> bool:
        """Whether a column of whole numbers is x[first] − x[second] for some x."""
        low, high = self.pattern.low, self.pattern.high
        drop = np.where(self.first < self.second, column, -column)
        pair_drop = np.empty(len(low))
        pair_drop[self.pair] = drop
        if (pair_drop[self.pair] != drop).any():
            return False
        height = _heights_along_forest(self.pattern, pair_drop)
        return bool((height[low] - height[high] == pair_drop).all())

    def _signed_sums(self, values: Floats) -> Floats:
        of_second = np.bincount(self.second, values, self.size)
        return np.asarray(np.bincount(self.first, values, self.size) + self.sign * of_second)

    @cached_property
    def _pairs(self) -> tuple[Pattern, Ints]:
        if self.known_pairs:
            return self.known_pairs
        keys = pair_keys(self.size, self.first, self.second)
        order = slice(None) if (keys[1:] >= keys[:-1]).all() else keys.argsort()
        keys = keys[order]
        is_new = np.ones(len(keys), dtype=bool)
        is_new[1:] = keys[1:] != keys[:-1]
        pair = np.empty(len(keys), dtype=np.intp)
        pair[order] = is_new.cumsum() - 1
        keys = keys[is_new]
        low = keys // self.size
        high = keys - low * self.size
        return Pattern(self.size, low.astype(np.int32), high.astype(np.int32)), pair


def pair_keys(size: int, first: Ints, second: Ints) -> Ints:
    """One number for each unordered pair, in the order of a pattern."""
    keys: Ints = np.minimum(first, second, dtype=np.int64)
    keys *= size
    keys += np.maximum(first, second)
    return keys


def find_pairs(pattern: Pattern, first: Ints, second: Ints) -> tuple[Ints, Bools]:
    """Where each pair of nodes is in the pattern, and whether it is there at all."""
    keys = pair_keys(pattern.size, pattern.low, pattern.high)
    wanted = pair_keys(pattern.size, first, second)
    place = keys.searchsorted(wanted).clip(max=len(keys) - 1)
    return place, keys[place] == wanted


def _roots(size: int, low: Ints, high: Ints) -> Ints:
    """The first node of each node's connected part, by hooking and pointer jumping.

    Two rounds at least halve the parts. SciPy's search takes longer just to check its input.
    """
    root = np.arange(size, dtype=low.dtype)
    while len(low):
        np.minimum.at(root, high, low)
        while ((higher := root.take(root)) != root).any():
            root = higher
        if not root.any():  # all is one part
            break
        one, other = root.take(low), root.take(high)
        apart = (one != other).nonzero()
        one, other = one[apart], other[apart]
        low, high = np.minimum(one, other), np.maximum(one, other)
    return root


def _heights_along_forest(pattern: Pattern, drop: Floats) -> Floats:
    """Node heights that match `drop`, from low to high, along a spanning forest."""
    size = pattern.size
    graph = pattern.upper(np.ones(len(drop)))
    roots = sorted_set(_roots(size, pattern.low, pattern.high))
    above = csgraph.dijkstra(
        graph, directed=False, indices=roots, return_predecessors=True, min_only=True
    )[1]
    nodes = np.arange(size)
    above[roots] = roots
    link = find_pairs(pattern, nodes, above)[0]
    height: Floats = np.sign(above - nodes) * drop[link]
    while not np.array_equal(higher := above[above], above):
        height, above = height + height[above], higher
    return height
