"""A network with its near nodes lumped together, which shows its shape at little cost."""

from collections.abc import Callable

import numpy as np

from levelrank.arrays import Floats, Ints
from levelrank.linalg.design import Bordered, Design
from levelrank.linalg.factor import Symmetric
from levelrank.linalg.network import Network
from levelrank.linalg.system import System

JUMPS = 3  # from a node's centre on to that centre's own, which makes lumps of about twenty


def lumps(size: int, one: Ints, other: Ints, jumps: int = 0) -> Ints:
    """A label for each node: the first of itself and its neighbours in a fixed random order.

    Labels are in the order of those centres, and so keep any locality that the nodes have.
    """
    turn = np.random.default_rng(0).permutation(size).astype(np.int32)
    first = turn.copy()
    np.minimum.at(first, one, turn[other])
    np.minimum.at(first, other, turn[one])
    node_at = np.empty_like(turn)
    node_at[turn] = np.arange(size)
    centre = node_at[first]
    for _ in range(jumps):
        centre = centre[centre]
    return np.asarray((np.bincount(centre) > 0).cumsum(dtype=np.int32)[centre] - 1)


class CoarseNetwork:
    """Errors that change slowly across a large network are what stalls conjugate gradients.

    Here they are solved for exactly, with each lump of nodes moving as one.
    """

    def __init__(self, fine: Network) -> None:
        pattern = fine.pattern
        self._lump = lumps(pattern.size, pattern.low, pattern.high, JUMPS).astype(np.intp)
        one, other = self._lump[pattern.low], self._lump[pattern.high]
        self._within, self._between = np.flatnonzero(one == other), np.flatnonzero(one != other)
        self._lump_within = one[self._within]
        size = int(self._lump.max()) + 1
        self._links = Design.plain(size, one[self._between], other[self._between])
        group = np.empty(size, dtype=fine.group.dtype)
        group[self._lump] = fine.group
        self.network = Network(self._links.pattern, group, "auto", fine.floating)

    def correction(self, normal: Bordered) -> Callable[[Floats], Floats]:
        """From a residual to the best change in which each lump moves as one."""
        system, size = System(self.network, self._lumped(normal)), len(self._lump)

        def correct(residual: Floats) -> Floats:
            change = system.solve(np.append(self._sums(residual[:size]), residual[size:]))
            return np.append(change.take(self._lump), change[self._links.size :])

        return correct

    def _lumped(self, normal: Bordered) -> Bordered:
        links, off = self._links, normal.core.off
        within = np.bincount(self._lump_within, off[self._within], links.size)
        between = np.bincount(links.pair, off[self._between], len(links.pattern.low))
        core = Symmetric(self._sums(normal.core.diagonal) + 2 * within, between)
        border = np.reshape([self._sums(column) for column in normal.border.T], (-1, links.size))
        return Bordered(links.pattern, core, border.T, normal.corner)

    def _sums(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self._lump, values, self._links.size))
