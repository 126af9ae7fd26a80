"""Entries of Q = N⁻¹ and of Q·J·Q on the pattern of N, by the Takahashi recurrence in blocks.

With a block's columns as 1 and its later rows as 2, D = L₁₁L₁₁ᵀ and Y = L₂₁L₁₁⁻¹:

    Q₂₁ = −Q₂₂Y,    Q₁₁ = D⁻¹ − YᵀQ₂₁.

Q₂₂ is part of the parent's front, so the walk goes down from the roots and holds only the fronts
on the way to the current block. Q·J·Q is −d/dε (N + εJ)⁻¹, the same recurrence differentiated.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.linalg import blas, lapack

from levelrank.arrays import Floats, Ints
from levelrank.linalg.blocks import Block, BlockedFactor
from levelrank.linalg.dense import mirrored

# The (1, 1) and (2, 1) parts of a symmetric front.
FrontColumns = tuple[Floats, Floats]


def selected_inverse(factor: BlockedFactor, wanted: sparse.csc_array) -> Floats:
    """Q at each stored entry of the lower triangle `wanted`."""

    def step(block: Block, known: list[Floats]) -> list[FrontColumns]:
        return [_inverse_columns(*eliminate(factor, block), known[0])]

    return _descend(factor, wanted, step, matrices=1)


def selected_sandwich(factor: BlockedFactor, meat: sparse.csc_array) -> Floats:
    """Q·J·Q at each stored entry of `meat`, the lower triangle of J."""
    derivatives = differentiate(factor, meat)

    def step(block: Block, known: list[Floats]) -> list[FrontColumns]:
        inverse_below, sandwich_below = known
        pivot_inverse, multiplier, own, multiplier_change = derivatives.pop(block.start)
        inverse = _inverse_columns(pivot_inverse, multiplier, inverse_below)
        side = inverse_below @ multiplier_change - sandwich_below @ multiplier
        own += multiplier_change.T @ inverse[1] - multiplier.T @ side
        return [inverse, (own, side)]

    return _descend(factor, meat, step, matrices=2)


def eliminate(factor: BlockedFactor, block: Block) -> FrontColumns:
    """A block's inverse pivot D⁻¹, and the multiplier Y that eliminates its columns."""
    panel = factor.panel(block, factor.lower)
    inverted = lapack.dtrtri(panel[: block.width], lower=1)[0]
    multiplier = panel[block.width :]
    if len(multiplier):
        multiplier = blas.dtrmm(1.0, inverted, multiplier, side=1, lower=1)
    return mirrored(lapack.dlauum(inverted, lower=1, overwrite_c=1)[0]), multiplier


def _inverse_columns(pivot_inverse: Floats, multiplier: Floats, below: Floats) -> FrontColumns:
    if not len(below):
        return pivot_inverse, multiplier
    side = blas.dgemm(-1.0, below.T, multiplier)
    return blas.dgemm(-1.0, multiplier, side, 1.0, pivot_inverse.T, trans_a=1), side


def differentiate(factor: BlockedFactor, meat: sparse.csc_array) -> dict[int, list[Floats]]:
    """D⁻¹, Y, D⁻¹·dD·D⁻¹ and dY of each block, as N moves along J.

    Each block adds what is left of its front to its parent's, as in a multifrontal factorization.
    Only the fronts' lower triangles are kept.
    """
    derivatives: dict[int, list[Floats]] = {}
    remainders: dict[int, Floats] = {}
    for block in factor.blocks:
        width, height = block.width, len(block.front)
        columns = factor.panel(block, meat)
        front = np.zeros((height, height))
        for child in block.children:
            scatter(front, child.in_parent, remainders.pop(child.start))
        own = mirrored(front[:width, :width] + columns[:width])
        side = front[width:, :width] + columns[width:]
        pivot_inverse, multiplier = eliminate(factor, block)
        change = side - multiplier @ own
        sandwich = pivot_inverse @ own @ pivot_inverse
        derivatives[block.start] = [pivot_inverse, multiplier, sandwich, change @ pivot_inverse]
        if height > width:
            rest, halfway = front[width:, width:].T, (side + change).T
            rest = blas.dsyr2k(-0.5, multiplier.T, halfway, 1.0, rest, trans=1)
            remainders[block.start] = rest.T
    return derivatives


def _descend(
    factor: BlockedFactor,
    wanted: sparse.csc_array,
    step: Callable[[Block, list[Floats]], list[FrontColumns]],
    matrices: int,
) -> Floats:
    """Carry some symmetric matrices down the tree, and read the last of them at `wanted`."""
    values = np.empty(wanted.nnz)
    nothing: list[Floats] = [np.empty((0, 0))] * matrices
    waiting = [(block, nothing) for block in factor.blocks if not len(block.in_parent)]
    while waiting:
        block, fronts = waiting.pop()
        known = [_gather(front, block.in_parent) for front in fronts]
        found = step(block, known)
        tops = [np.concatenate([own.T, side.T], axis=1) for own, side in found]
        stored, flat = factor.locate(block, wanted)
        values[stored] = tops[-1].take(flat)
        if block.children:
            fronts = [_front(top, below) for top, below in zip(tops, known, strict=True)]
            waiting.extend((child, fronts) for child in block.children)
    return values


def _front(top: Floats, below: Floats) -> Floats:
    width, height = top.shape
    if width == height:
        return np.ascontiguousarray(top)
    front = np.empty((height, height))
    front[:width] = top
    front[width:, :width] = top[:, width:].T
    front[width:, width:] = below
    return front


def _gather(front: Floats, positions: Ints) -> Floats:
    """front[positions, positions]."""
    found = np.empty((len(positions), len(positions)))
    for part in strips(len(positions), len(positions)):
        if 4 * len(positions) > len(front):
            front.take(positions[part], 0).take(positions, 1, out=found[part], mode="clip")
        else:
            front.take(positions[part, None] * len(front) + positions, out=found[part], mode="clip")
    return found


def scatter(front: Floats, positions: Ints, values: Floats) -> None:
    """front[positions, positions] += values."""
    for part in strips(len(positions), len(positions)):
        flat = positions[part, None] * len(front) + positions
        np.add.at(front.ravel(), flat.ravel(), values[part].ravel())


def strips(count: int, width: int) -> list[slice]:
    """A matrix's rows, a few at a time so that the work on them stays in cache."""
    rows = max(32_768 // max(width, 1), 1)
    return [slice(start, start + rows) for start in range(0, count, rows)]
