"""Choosing the order in which CHOLMOD eliminates the nodes, which decides the factor's size."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from sksparse import amd, cholmod

from levelrank.arrays import Ints
from levelrank.linalg.factor import ORDERING_SECONDS, Pattern
from levelrank.linalg.sparse_factor import FactorSize, part_of, permuted_graph, random_part

# How many times as long as METIS a factor must take, for METIS to be tried after another order.
METIS_AFTER_AMD = 2
METIS_AFTER_DISSECTION = 8
DISSECTION_GAIN = 20  # nested dissection never saves a greater factor of memory than this
WIDE_FRONT = 800  # nodes; minimum degree is good enough for a network with no wider one
HUB_FROM = 10  # times the root of the number of nodes: the links of a hub, as AMD counts them
CACHED_NODES = 10_000  # so few fit in the cache in any order
COARSENED_FROM = 15_000  # nodes, below which METIS is about as quick as dissection.py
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

    dissection = _quick_dissection(graph) if pattern.size >= COARSENED_FROM else None
    if dissection is None:
        quick, repaid_from = in_postorder(amd.amd(graph)), METIS_AFTER_AMD
    else:
        quick, repaid_from = in_postorder(dissection), METIS_AFTER_DISSECTION
    is_costly = quick.size.seconds > repaid_from * ORDERING_SECONDS * len(pattern.low)
    if is_costly and fits(quick.size.memory / DISSECTION_GAIN):
        return min(quick, in_postorder(cholmod.metis(graph)), key=lambda each: each.size.seconds)
    return quick


def _quick_dissection(graph: sparse.csc_array) -> Ints | None:
    """None unless the network is spread out like a map, where minimum degree does badly."""
    from levelrank.linalg.dissection import coarsened, dissection_order

    coarse = coarsened(graph)
    nodes_each = graph.shape[0] / coarse.links.shape[0]
    if not coarse.links.nnz or nodes_each * _widest_front(coarse.links) < WIDE_FRONT:
        return None
    return dissection_order(graph, coarse)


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
    is_hub = links > max(HUB_FROM * np.sqrt(len(nodes)), np.median(links))
    rest = part_of(pattern, ~is_hub) if is_hub.any() else pattern
    start = csgraph.reverse_cuthill_mckee(rest.upper(np.ones(len(rest.low), bool)))
    return permuted_graph(rest, start), nodes[~is_hub][start], nodes[is_hub]
