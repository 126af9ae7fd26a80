"""Choosing the order in which CHOLMOD eliminates the nodes, which decides the factor's size."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from sksparse import amd, cholmod

from levelrank.arrays import Ints
from levelrank.linalg.dissection import Coarsened, coarsened, dissection_order
from levelrank.linalg.factor import ORDERING_SECONDS, Pattern
from levelrank.linalg.sparse_factor import FactorSize, part_of, permuted_graph, random_part

# How many times as long as METIS a factor must take, for METIS to be tried after another order.
METIS_AFTER_AMD = 2
METIS_AFTER_DISSECTION = 8
DISSECTION_GAIN = 20  # nested dissection never saves a greater factor of memory than this
LEAST_LUMP = 4  # nodes, on average
WIDE_FRONT = 800  # nodes; minimum degree is good enough for a network with no wider one
HUB_FROM = 10  # times the root of the number of nodes: the links of a hub, as AMD counts them
CACHED_NODES = 10_000  # so few fit in the cache in any order
DISSECTED_FROM = 15_000  # nodes, below which METIS is about as quick as dissection.py
SAMPLED_FROM = 100_000  # nodes, from which ordering a hopeless network would take seconds


class Ordering(NamedTuple):
    nodes: Ints
    size: FactorSize


def least_memory(pattern: Pattern) -> float:
    """A quick lower estimate of a large factor's bytes, from a random quarter of the nodes.

    They hold a quarter of any separator, so the whole's widest front is about four times theirs
    or more. Three times is taken, in case a better order exists.
    """
    if pattern.size < SAMPLED_FROM:
        return 0.0
    part = random_part(pattern, 1 / 4)
    widest = _widest_front(part.upper(np.ones(len(part.low))).T)
    return FactorSize.of(np.arange(3 * widest)).memory


def best_ordering(pattern: Pattern, fits: Callable[[float], bool]) -> Ordering:
    """A quick order, or METIS's if the factor is so costly that a better order repays its time."""
    graph, start, hubs = _prepared(pattern)

    def in_postorder(order: Ints) -> Ordering:
        """With each subtree's columns brought together, and the factor's exact size."""
        nodes = np.concatenate([start[order], hubs])
        symbolic = cholmod.symbfact(permuted_graph(pattern, nodes), kind="lo")
        return Ordering(nodes[symbolic.post], FactorSize.of(symbolic.count))

    if pattern.size >= DISSECTED_FROM and _is_like_a_map(coarse := coarsened(graph)):
        best, repaid_from = in_postorder(dissection_order(graph, coarse)), METIS_AFTER_DISSECTION
    else:
        best, repaid_from = in_postorder(amd.amd(graph)), METIS_AFTER_AMD
    is_costly = _seconds(best) > repaid_from * ORDERING_SECONDS * len(pattern.low)
    if is_costly and fits(best.size.memory / DISSECTION_GAIN):
        return min(best, in_postorder(cholmod.metis(graph)), key=_seconds)
    return best


def _is_like_a_map(coarse: Coarsened) -> bool:
    """Whether neighbours have much in common, and yet minimum degree would leave wide fronts.

    Small lumps mean that many nodes have few links, and minimum degree is best at those.
    """
    lump_size = len(coarse.lump) / coarse.links.shape[0]
    if lump_size < LEAST_LUMP or not coarse.links.nnz:
        return False
    return bool(lump_size * _widest_front(coarse.links) >= WIDE_FRONT)


def _seconds(ordering: Ordering) -> float:
    return ordering.size.seconds


def _widest_front(graph: sparse.csc_array) -> int:
    """In the order of minimum degree."""
    return int(amd.amd(graph, return_info=True)[1].dmax)


def _prepared(pattern: Pattern) -> tuple[sparse.csc_array, Ints, Ints]:
    """The graph to be ordered, the nodes that it holds, and the hubs that it leaves for last.

    A large one is in reverse Cuthill-McKee order, so that searches in it stay in the cache.
    """
    nodes = np.arange(pattern.size)
    if pattern.size < CACHED_NODES:
        return pattern.upper(np.ones(len(pattern.low))).T, nodes, nodes[:0]
    links = np.bincount(pattern.low, minlength=len(nodes))
    links += np.bincount(pattern.high, minlength=len(nodes))
    # Where most nodes have that many links, the median leaves some to be ordered.
    is_hub = links > max(HUB_FROM * np.sqrt(len(nodes)), np.median(links))
    rest = part_of(pattern, ~is_hub) if is_hub.any() else pattern
    start = csgraph.reverse_cuthill_mckee(rest.upper(np.ones(len(rest.low), bool)))
    return permuted_graph(rest, start), nodes[~is_hub][start], nodes[is_hub]
