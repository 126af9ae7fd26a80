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
from levelrank.linalg.blocks import Block, BlockedFactor, Elimination
from levelrank.linalg.dense import inverted, mirrored


def selected_inverse(factor: BlockedFactor, wanted: sparse.csc_array) -> Floats:
    """Q at each stored entry of the lower triangle `wanted`."""

    def complete(block: Block, fronts: list[Floats]) -> None:
        _complete_inverse(fronts[0], *eliminate(factor, block))

    return _descend(factor, wanted, complete, matrices=1)


def selected_sandwich(factor: BlockedFactor, meat: sparse.csc_array) -> Floats:
    """Q·J·Q at each stored entry of `meat`, the lower triangle of J."""
    derivatives = differentiate(factor, meat)

    def complete(block: Block, fronts: list[Floats]) -> None:
        inverse, sandwich = fronts
        pivot_inverse, multiplier, pivot_change, multiplier_change = derivatives.pop(block.start)
        own, later = slice(block.width), slice(block.width, None)
        _complete_inverse(inverse, pivot_inverse, multiplier)
        side = multiplier_change.T @ inverse[later, later] - multiplier.T @ sandwich[later, later]
        sandwich[own, later] = side
        sandwich[own, own] = (
            pivot_change + inverse[own, later] @ multiplier_change - side @ multiplier
        )

    return _descend(factor, meat, complete, matrices=2)


def eliminate(factor: BlockedFactor, block: Block) -> Elimination:
    """A block's inverse pivot, and the multiplier that eliminates its columns."""
    panel = factor.panel(block, factor.lower)
    root = inverted(panel[: block.width])
    multiplier = panel[block.width :]
    if len(multiplier):
        multiplier = blas.dtrmm(1.0, root, multiplier, side=1, lower=1)
    return Elimination(mirrored(lapack.dlauum(root, lower=1, overwrite_c=1)[0]), multiplier)


def _complete_inverse(front: Floats, pivot_inverse: Floats, multiplier: Floats) -> None:
    """Work out Q₁₁ and Q₁₂ from Q₂₂."""
    own, later = slice(len(pivot_inverse)), slice(len(pivot_inverse), None)
    if len(multiplier):
        side = np.matmul(-multiplier.T, front[later, later], out=front[own, later])
        np.subtract(pivot_inverse, side @ multiplier, out=front[own, own])
    else:
        front[:] = pivot_inverse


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
    complete: Callable[[Block, list[Floats]], None],
    matrices: int,
) -> Floats:
    """Carry some symmetric matrices down the tree, and read the last of them at `wanted`.

    `complete` is given a block's fronts with their later rows known, and fills in its own rows.
    """
    values = np.empty(wanted.nnz)
    nothing: list[Floats] = [np.empty((0, 0))] * matrices
    waiting = [(block, nothing) for block in factor.blocks if not len(block.in_parent)]
    while waiting:
        block, fronts = waiting.pop()
        fronts = [_inherited(front, block) for front in fronts]
        complete(block, fronts)
        stored, flat = factor.locate(block, wanted)
        values[stored] = fronts[-1].take(flat)
        if block.children:
            for front in fronts:
                front[block.width :, : block.width] = front[: block.width, block.width :].T
            waiting.extend((child, fronts) for child in block.children)
    return values


def _inherited(parent: Floats, block: Block) -> Floats:
    """A new front for the block, whose (2, 2) part is taken from its parent's."""
    front, positions = np.empty((len(block.front),) * 2), block.in_parent
    later = front[block.width :, block.width :]
    for part in strips(len(positions), len(positions)):
        if 4 * len(positions) > len(parent):
            later[part] = parent.take(positions[part], 0).take(positions, 1, mode="clip")
        else:
            later[part] = parent.take(positions[part, None] * len(parent) + positions, mode="clip")
    return front


def scatter(front: Floats, positions: Ints, values: Floats) -> None:
    """front[positions, positions] += values, which are zero above the diagonal."""
    for part in strips(len(positions), len(positions)):
        flat = positions[part, None] * len(front) + positions[: part.stop]
        np.add.at(front.ravel(), flat.ravel(), values[part, : part.stop].ravel())


def strips(count: int, width: int) -> list[slice]:
    """A matrix's rows, a few at a time so that the work on them stays in cache."""
    rows = max(32_768 // max(width, 1), 1)
    return [slice(start, start + rows) for start in range(0, count, rows)]
