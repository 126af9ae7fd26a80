"""A sparse Cholesky factor cut into dense blocks, so that BLAS does the work and Python little."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import sparse

from levelrank.arrays import Floats, Ints, sorted_set
from levelrank.linalg.factor import ENTRY_SECONDS, FLOP_SECONDS

SMALL_SUBTREE = 64
THIN, THIN_RUN = 4, 16  # later rows of a piece, and columns of a run of such pieces
BLOCK_SECONDS = 6e-5  # Python's own time for one block


@dataclass(slots=True)
class Block:
    """Columns start:stop of L. Its front is those columns, then the later rows that they touch.

    The later rows all lie in the parent's front, at the positions `in_parent`.
    """

    start: int
    stop: int
    front: Ints
    in_parent: Ints
    children: list["Block"] = field(default_factory=list)
    width: int = field(init=False)

    def __post_init__(self) -> None:
        self.width = self.stop - self.start


class Elimination(NamedTuple):
    """A block's D⁻¹ and Y, in the terms of selected.py."""

    pivot_inverse: Floats
    multiplier: Floats


class BlockedFactor:
    """L, whose columns are in postorder and whose pattern is the symbolic one, zeros included."""

    def __init__(self, lower: sparse.csc_array, blocks: list[Block] | None = None) -> None:
        """`blocks` are those of another factor with the same pattern."""
        self.lower = lower
        self.blocks = blocks or self._cut()
        self.last_eliminated: dict[int, Elimination] = {}  # by block; see distant.py
        self._position = np.empty(lower.shape[0], dtype=np.intp)

    def _cut(self) -> list[Block]:
        indptr, indices = self.lower.indptr, self.lower.indices
        counts = np.diff(indptr)
        has_parent = counts > 1
        parent = np.where(has_parent, indices[indptr[:-1] + has_parent], len(counts))
        stops = _partition(parent, counts)
        owner = np.repeat(np.arange(len(stops)), np.diff(stops, prepend=0))
        blocks = []
        for start, stop in zip([0, *stops], stops, strict=False):
            # Any other column's later rows are among those of a column whose parent is outside.
            roots = (parent[start:stop] >= stop).nonzero()[0] + start
            rows = [indices[indptr[root] + 1 : indptr[root + 1]] for root in roots.tolist()]
            below = rows[0] if len(rows) == 1 else sorted_set(np.concatenate(rows))
            front = np.concatenate([np.arange(start, stop), below])
            blocks.append(Block(start, stop, front, in_parent=front[:0]))
        for block in blocks:
            below = block.front[block.width :]
            if len(below):
                above = blocks[owner[below[0]]]
                block.in_parent = above.front.searchsorted(below)
                above.children.append(block)
        return blocks

    def locate(self, block: Block, matrix: sparse.csc_array) -> tuple[slice, Ints]:
        """Where the block's columns lie in `matrix.data`, and in a flat (width, front) panel."""
        starts = matrix.indptr[block.start : block.stop + 1]
        stored = slice(starts[0], starts[-1])
        height = len(block.front)
        self._position[block.front] = np.arange(height)
        flat = self._position.take(matrix.indices[stored], mode="clip")
        flat += np.arange(0, block.width * height, height).repeat(starts[1:] - starts[:-1])
        return stored, flat

    def panel(self, block: Block, matrix: sparse.csc_array) -> Floats:
        """The block's columns of a lower triangle: a (front, width) array in Fortran order."""
        stored, flat = self.locate(block, matrix)
        values = np.zeros(block.width * len(block.front))
        values[flat] = matrix.data[stored]
        return values.reshape(block.width, -1).T


class _Piece(NamedTuple):
    """Some columns that are to be in one block."""

    start: int
    stop: int
    below: int  # at most so many later rows
    parent: int  # pieces with the same one are siblings
    room: int  # how many rows the parent's front has, and so its children's together at most


def _partition(parent: Ints, counts: Ints) -> list[int]:
    """The column at which each block stops.

    Pieces are merged twice: by the columns that they hang on, and then by those columns' blocks.
    """
    stops = _pieces(parent, counts)
    stops, below = _thin_runs_joined(stops, counts[stops - 1] - 1, parent[stops - 1])
    above = parent[stops - 1]
    room = np.append(counts, 0)[above]
    pieces = _merged(np.append(0, stops[:-1]), stops, np.minimum(below, room), above, room)

    starts, stops, below, above, _ = np.transpose(pieces)
    owner = stops.searchsorted(above, "right")
    above, room = np.append(stops - 1, len(parent)), np.append(stops - starts + below, 0)
    return [piece.stop for piece in _merged(starts, stops, below, above[owner], room[owner])]


def _thin_runs_joined(stops: Ints, below: Ints, above: Ints) -> tuple[Ints, Ints]:
    """Fewer stops, with the sum of each one's later rows, so that Python loops over few pieces.

    A chain, a hub's spokes and tiny groups come as thousands of pieces that always merge.
    """
    is_thin, run = below < THIN, stops // THIN_RUN
    are_related = (above[:-1] < stops[1:]) | (above[:-1] == above[1:])
    joins_next = are_related & is_thin[:-1] & is_thin[1:] & (run[:-1] == run[1:])
    last = np.flatnonzero(np.append(~joins_next, True))
    return stops[last], np.add.reduceat(below, np.append(0, last[:-1] + 1))


def _merged(*fields: Ints) -> list[_Piece]:
    """Larger pieces, from an array for each field of the smaller ones.

    A piece takes in the one before it, zeros and all, when that is its child or its sibling and
    all the zeros so far cost less than a further block would.
    """
    merged: list[tuple[_Piece, float]] = []
    for start, stop, below, parent, room in np.column_stack(fields).tolist():
        cost = _cost(stop - start, below)
        while merged:
            earlier, earlier_cost = merged[-1]
            if earlier.parent < stop:
                joint_below = below
            elif earlier.parent == parent:
                joint_below = min(below + earlier.below, room)
            else:
                break
            joint_cost = _cost(stop - earlier.start, joint_below)
            if joint_cost > cost + earlier_cost:
                break
            start, below = earlier.start, joint_below
            cost = min(joint_cost, cost + earlier_cost - BLOCK_SECONDS)
            merged.pop()
        merged.append((_Piece(start, stop, below, parent, room), cost))
    return [piece for piece, _ in merged]


def _pieces(parent: Ints, counts: Ints) -> Ints:
    """Where each small subtree stops, and each supernode above them."""
    size = len(parent)
    column = np.arange(size)
    first = np.arange(size + 1)
    np.minimum.at(first, parent, column)
    while not np.array_equal(deeper := first[first], first):
        first = deeper
    small = np.append(column - first[:-1] < SMALL_SUBTREE, False)
    inside_subtree = small[parent]
    inside_supernode = (parent[:-1] == column[1:]) & (counts[:-1] == counts[1:] + 1) & ~small[:-2]
    return np.flatnonzero(~(inside_subtree | np.append(inside_supernode, False))) + 1


def _cost(width: int, below: int) -> float:
    front = width + below
    flops = width * (2 * below * front + width * (below + width))
    return BLOCK_SECONDS + front * (front + 2 * width) * ENTRY_SECONDS + flops * FLOP_SECONDS
