"""Entries of Q and of Q·J·Q at pairs outside the pattern, without a whole solve for each.

In the terms of selected.py, elimination carries a unit vector x from its own block to the root, and
touches no other block:

    x₂ ← x₂ − Y·x₁,    Q_ij = Σ x₁ᵢᵀ·D⁻¹·x₁ⱼ over the blocks that both pass.

For Q·J·Q each entry of x is followed by its derivative, and D⁻¹ and Y grow to match.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from levelrank.arrays import Floats, Ints, sorted_set
from levelrank.linalg.blocks import BlockedFactor, Elimination
from levelrank.linalg.factor import BATCH_ENTRIES
from levelrank.linalg.selected import differentiate, eliminate, strips

DENSE_FROM = 30  # once one pair in so many is wanted, it is quicker to work out all


def distant_entries(
    factor: BlockedFactor, one: Ints, other: Ints, meat: sparse.csc_array | None
) -> Floats:
    """Q, or Q·meat·Q, at each pair of columns of the factor."""
    derivatives = None if meat is None else differentiate(factor, meat)
    parts = 1 if meat is None else 2
    eliminated: dict[int, Elimination] = {}

    @cache
    def elimination(number: int) -> Elimination:
        block = factor.blocks[number]
        if derivatives is None:
            eliminated[number] = factor.last_eliminated.get(number) or eliminate(factor, block)
            return eliminated[number]
        pivot_inverse, multiplier, sandwich, change = derivatives.pop(block.start)
        return Elimination(
            _interleaved(sandwich, -pivot_inverse, -pivot_inverse, 0),
            _interleaved(multiplier, 0, change, multiplier),
        )

    low, high = np.minimum(one, other), np.maximum(one, other)
    # Vectors as long as the widest front must fit, so take the nodes two chunks at a time.
    widest = parts * max(len(block.front) for block in factor.blocks)
    chunk = _wanted(factor, low, high).cumsum() // max(BATCH_ENTRIES // widest, 1)
    tile = chunk[low] * (chunk[-1] + 1) + chunk[high]
    order = (tile * len(chunk) + low).argsort(kind="stable")
    values = np.empty(len(low))
    for pairs in np.split(order, np.flatnonzero(np.diff(tile[order])) + 1):
        wanted = _wanted(factor, low[pairs], high[pairs])
        number = wanted.cumsum() - 1
        passages = _ascend(factor, wanted, elimination, parts)
        is_dense = DENSE_FROM * len(pairs) > (number[-1] + 1) ** 2
        add_up = _add_up_densely if is_dense else _add_up_pairs
        values[pairs] = add_up(passages, number[low[pairs]], number[high[pairs]])
    # The next call, as for the next season, will pass through most of the same large blocks.
    size = sum(pivot.size + multiplier.size for pivot, multiplier in eliminated.values())
    factor.last_eliminated = eliminated if size <= BATCH_ENTRIES else {}
    return values


class _Passage(NamedTuple):
    """What a block adds to the entries among the wanted nodes under it, from `start` on.

    First come those that arrive from its children, and then its own.
    """

    start: int
    arriving: Floats  # (arriving nodes, rows): their vectors, at the block's rows that they touch
    formed: Floats  # (all nodes, rows): each one's vector times D⁻¹, at those rows
    own: Floats  # (own nodes, own nodes)


def _ascend(
    factor: BlockedFactor, wanted: Ints, elimination: Callable[[int], Elimination], parts: int
) -> Iterator[_Passage]:
    """Carry the wanted nodes' unit vectors to the root. Those under a block are a run of them."""
    before = np.append(0, wanted.cumsum())
    carried: dict[int, Floats] = {}  # by block: its later rows, for each node under it
    for number, block in enumerate(factor.blocks):
        children = [child for child in block.children if child.start in carried]
        if not children and before[block.start] == before[block.stop]:
            continue
        own = parts * np.flatnonzero(wanted[block.start : block.stop])
        form, multiplier = elimination(number)
        rows = [(parts * child.in_parent[:, None] + range(parts)).ravel() for child in children]
        vectors = [carried.pop(child.start) for child in children]
        touched, top, below = _assembled(rows, vectors, multiplier.shape, len(own))
        formed = np.vstack([top.T @ form[touched][:, touched], form[own][:, touched]])
        yield _Passage(before[block.stop] - len(formed), top.T, formed, form[own][:, own])

        arrived = top.shape[1]
        below[:, :arrived] -= multiplier[:, touched] @ top
        below[:, arrived:] = -multiplier[:, own]
        carried[block.start] = below


def _add_up_densely(passages: Iterator[_Passage], low: Ints, high: Ints) -> Floats:
    upper = np.zeros((high.max() + 1,) * 2)
    for start, arriving, formed, own in passages:
        middle, stop = start + len(arriving), start + len(formed)
        upper[start:middle, start:stop] += arriving @ formed.T
        upper[middle:stop, middle:stop] += own
    return np.asarray(upper[low, high])


def _add_up_pairs(passages: Iterator[_Passage], low: Ints, high: Ints) -> Floats:
    """Pairs come sorted by `low`."""
    values = np.zeros(len(low))
    for start, arriving, formed, own in passages:
        middle, stop = start + len(arriving), start + len(formed)
        pairs = np.arange(*low.searchsorted([start, stop]))
        pairs = pairs[high[pairs] < stop]
        early, late = np.split(pairs, [low[pairs].searchsorted(middle)])
        values[late] += own[low[late] - middle, high[late] - middle]
        if len(early):
            values[early] += _dots(arriving.copy(), formed, low[early] - start, high[early] - start)
    return values


def _assembled(
    rows: Sequence[Ints], vectors: list[Floats], shape: tuple[int, ...], spare: int
) -> tuple[Ints, Floats, Floats]:
    """The block's own rows that its children touch, the vectors there, and their later rows."""
    height, width = shape
    touched = sorted_set(np.concatenate([np.arange(0), *(each[each < width] for each in rows)]))
    count = sum(each.shape[1] for each in vectors)
    top, below = np.zeros((len(touched), count)), np.zeros((height, count + spare))
    start = 0
    for places, values in zip(rows, vectors, strict=True):
        inside, nodes = places.searchsorted(width), slice(start, start + values.shape[1])
        top[touched.searchsorted(places[:inside]), nodes] = values[:inside]
        below[places[inside:] - width, nodes] = values[inside:]
        start = nodes.stop
    return touched, top, below


def _dots(left: Floats, right: Floats, one: Ints, other: Ints) -> Floats:
    """left[one]·right[other], row by row."""
    if DENSE_FROM * len(one) > len(left) * len(right):
        return np.asarray((left @ right.T)[one, other])
    parts = strips(len(one), left.shape[1])
    return np.concatenate([np.einsum("ij,ij->i", left[one[s]], right[other[s]]) for s in parts])


def _wanted(factor: BlockedFactor, low: Ints, high: Ints) -> Ints:
    wanted = np.zeros(factor.lower.shape[0], dtype=np.intp)
    wanted[low] = wanted[high] = 1
    return wanted


def _interleaved(first: Floats, *others: Floats | float) -> Floats:
    """Four matrices as one, in which each 2 × 2 cell has an entry of each."""
    whole = np.empty((2 * first.shape[0], 2 * first.shape[1]))
    whole[::2, ::2] = first
    whole[::2, 1::2], whole[1::2, ::2], whole[1::2, 1::2] = others
    return whole
