"""Nested dissection of a very large network, in half of the time that METIS takes.

METIS coarsens anew for every cut. Here the network is coarsened once, and METIS dissects only
that. Level by level, each coarse cut is then carried back to the nodes, and a maximum flow finds
the smallest separator beside it. CAMD orders the small regions that are left.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from sksparse import camd, cholmod

from levelrank.arrays import Bools, Floats, Ints
from levelrank.linalg.coarse import lumps

WEAK_LINK = 0.04  # of a lump's links; dropping those below it hides the odd far game
SMALL_REGION = 500  # nodes, which are not cut further
LARGE_REGION = 20_000  # nodes, whose separator is worth a search in a wider band
NEAR_BAND = 3  # neighbours in a band, which bring a node into the wider one
SMOOTHING_ROUNDS = 2
MOST_LEVELS = 30  # a path down the tree has a bit for each


class Coarsened(NamedTuple):
    fine: sparse.csr_array  # the network itself: both triangles and the diagonal
    lump: Ints  # of each node
    links: sparse.csc_array  # the strong ones between lumps


def coarsened(lower: sparse.csc_array) -> Coarsened:
    graph, size = sparse.csr_array(lower.tocsr() + lower.T), lower.shape[0]
    lump = lumps(size, *lower.tocoo(copy=False).coords)
    nodes = np.arange(size + 1, dtype=np.int32)
    members = sparse.csr_array((np.ones(size, np.float32), lump, nodes))
    links = sparse.coo_array(members.T.tocsr() @ (graph @ members))
    links.data[links.row == links.col] = 0
    total = links.sum(axis=1)
    links.data[links.data < WEAK_LINK * np.minimum(total[links.row], total[links.col])] = 0
    links.eliminate_zeros()
    return Coarsened(graph, lump, links.tocsc())


def dissection_order(lower: sparse.csc_array, coarse: Coarsened) -> Ints:
    """Each small region's nodes, and then the separators from the last made to the first."""
    graph, size = coarse.fine, len(coarse.lump)
    planned_path, planned_depth = _coarse_dissection(coarse)
    levels = int(planned_depth.max())
    level = np.full(size, levels, dtype=np.int32)  # of the separator that holds each node
    path = np.zeros(size, dtype=np.int32)  # bit k is the node's side of the cut at level k
    for depth in range(levels):
        is_free, bit = level == levels, 1 << depth
        # The plan says nothing of a node in a coarse separator, or one that has changed sides.
        has_plan = is_free & (planned_depth > depth) & (planned_path % bit == path)
        side = np.where(planned_path & bit, np.float32(1), np.float32(-1)) * has_plan
        is_right = _smoothed(graph, side, is_free) > 0
        band = _band(graph, is_right, is_free, is_wide=size >> depth > LARGE_REGION)
        separator, is_right[band] = _smallest_separator(graph, band, is_right[band], is_free)
        level[band[separator]] = depth
        path[is_right] |= bit
    # One region at a time keeps CAMD in the cache. Every path is less than a separator's stage.
    stage = np.where(level == levels, path, np.int64(2 << levels) - level)
    return np.asarray(camd.camd(lower, constraints=np.unique(stage, return_inverse=True)[1]))


def _coarse_dissection(coarse: Coarsened) -> tuple[Ints, Ints]:
    """For each node, the path to its lump in the tree of coarse cuts, and that path's length."""
    small = max(SMALL_REGION * coarse.links.shape[0] // len(coarse.lump), 4)
    tree = cholmod.nesdis(coarse.links, return_separator=True, nd_small=small, nd_camd=0)[1]
    path, depth, children = np.zeros((3, len(tree.cp)), dtype=np.int32)
    for part, parent in reversed(list(enumerate(tree.cp))):  # parents come after their children
        if parent >= 0 and depth[parent] < MOST_LEVELS:
            path[part] = path[parent] | (children[parent] % 2) << depth[parent]
            depth[part] = depth[parent] + 1
            children[parent] += 1
        elif parent >= 0:
            path[part], depth[part] = path[parent], depth[parent]
    part_of_node = tree.cmember[coarse.lump]
    return path[part_of_node], depth[part_of_node]


def _smoothed(graph: sparse.csr_array, side: Floats, is_free: Bools) -> Floats:
    """Each node takes the side of most of its neighbours."""
    for _ in range(SMOOTHING_ROUNDS):
        side = np.sign(graph @ side) * is_free
    return side


def _band(graph: sparse.csr_array, is_right: Bools, is_free: Bools, is_wide: bool) -> Ints:
    """The nodes that have a neighbour on the other side."""
    on_right = _neighbours_among(graph, is_free & is_right)
    on_left = _neighbours_among(graph, is_free & ~is_right)
    in_band = is_free & (np.where(is_right, on_left, on_right) > 0)
    if is_wide:
        in_band |= is_free & (_neighbours_among(graph, in_band) >= NEAR_BAND)
    return np.flatnonzero(in_band)


def _neighbours_among(graph: sparse.csr_array, chosen: Bools) -> Floats:
    return np.asarray(graph @ chosen.astype(np.float32))


def _smallest_separator(
    graph: sparse.csr_array, band: Ints, is_right: Bools, is_free: Bools
) -> tuple[Bools, Bools]:
    """The fewest of the band's nodes that part the sides, and which of the rest are on the right.

    Each node is an entrance and an exit, joined by an arc of capacity one. After a maximum flow
    from left to right, the separator's are the arcs at which the spare capacity ends (Menger).
    """
    count, rows = len(band), graph[band]
    is_beyond = is_free.copy()
    is_beyond[band] = False
    at_edge = _neighbours_among(rows, is_beyond) > 0
    exits = sparse.hstack([rows[:, band], sparse.csr_array((at_edge & is_right)[:, None])], "csr")
    # In order: the entrances, the sink, the exits and the source.
    sink, source = count, 2 * count + 1
    heads = [np.arange(sink + 1, source), exits.indices, np.flatnonzero(at_edge & ~is_right)]
    starts = [np.arange(count + 1), count + exits.indptr, [sum(map(len, heads))]]
    capacity = np.full(sum(map(len, heads)), 2, dtype=np.int32)  # more than can ever pass
    capacity[:count] = 1
    arcs = sparse.csr_array(
        (capacity, np.concatenate(heads, dtype=np.int32), np.concatenate(starts, dtype=np.int32)),
        shape=(source + 1, source + 1),
    )
    spare = arcs - csgraph.maximum_flow(arcs, source, sink).flow
    is_reached = np.zeros(source + 1, dtype=bool)
    is_reached[csgraph.breadth_first_order(spare, source, return_predecessors=False)] = True
    entered, passed = is_reached[:sink], is_reached[sink + 1 : source]
    return entered & ~passed, ~entered
