"""Entries of Q and of Q·J·Q at pairs outside the pattern, without a whole solve for each.

In the terms of selected.py, elimination carries a unit vector x from its own block to the root, and
touches no other block:

    x₂ ← x₂ − Y·x₁,    Q_ij = Σ x₁ᵢᵀ·D⁻¹·x₁ⱼ over the blocks that both pass.

For Q·J·Q each entry of x is followed by its derivative, and D⁻¹ and Y grow to match.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from scipy import sparse

from levelrank.arrays import Floats, Ints
from levelrank.linalg.blocks import BlockedFactor
from levelrank.linalg.factor import BATCH_ENTRIES
from levelrank.linalg.selected import FrontColumns, differentiate, eliminate, strips


def distant_entries(
    factor: BlockedFactor, one: Ints, other: Ints, meat: sparse.csc_array | None
) -> Floats:
    """Q, or Q·meat·Q, at each pair of distinct columns of the factor."""
    derivatives = None if meat is None else differentiate(factor, meat)
    parts = 1 if meat is None else 2

    @cache
    def elimination(number: int) -> FrontColumns:
        block = factor.blocks[number]
        if derivatives is None:
            return eliminate(factor, block)
        pivot_inverse, multiplier, sandwich, change = derivatives.pop(block.start)
        return (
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
        values[pairs] = _ascend(factor, low[pairs], high[pairs], elimination, parts)
    return values


def _ascend(
    factor: BlockedFactor,
    low: Ints,
    high: Ints,
    elimination: Callable[[int], FrontColumns],
    parts: int,
) -> Floats:
    """Pairs come sorted by `low`. The nodes under a block are a run of all the wanted nodes."""
    wanted = _wanted(factor, low, high)
    before = np.append(0, wanted.cumsum())
    low, high = before[low], before[high]
    values = np.zeros(len(low))
    carried: dict[int, Floats] = {}  # by block: its later rows, for each node under it
    for number, block in enumerate(factor.blocks):
        children = [child for child in block.children if child.start in carried]
        own = parts * np.flatnonzero(wanted[block.start : block.stop])
        if not children and not len(own):
            continue
        form, multiplier = elimination(number)
        rows = [(parts * child.in_parent[:, None] + range(parts)).ravel() for child in children]
        vectors = [carried.pop(child.start) for child in children]
        touched, top, below = _assembled(rows, vectors, multiplier.shape, len(own))
        arrived, stop = top.shape[1], before[block.stop]
        start = stop - below.shape[1]

        pairs = np.arange(*low.searchsorted([start, stop]))
        pairs = pairs[high[pairs] < stop]
        one, other = low[pairs] - start, high[pairs] - start
        split = one.searchsorted(arrived)
        values[pairs[split:]] += form[own[one[split:] - arrived], own[other[split:] - arrived]]
        if split:
            formed = np.vstack([top.T @ form[touched][:, touched], form[own][:, touched]])
            values[pairs[:split]] += _dots(top.T.copy(), formed, one[:split], other[:split])

        below[:, :arrived] -= multiplier[:, touched] @ top
        below[:, arrived:] = -multiplier[:, own]
        carried[block.start] = below
    return values


def _assembled(
    rows: Sequence[Ints], vectors: list[Floats], shape: tuple[int, ...], spare: int
) -> tuple[Ints, Floats, Floats]:
    """The block's own rows that its children touch, the vectors there, and their later rows."""
    height, width = shape
    touched = np.unique(np.concatenate([np.arange(0), *(each[each < width] for each in rows)]))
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
    if 30 * len(one) > len(left) * len(right):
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
