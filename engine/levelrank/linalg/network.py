"""A network of nodes: its pattern, its connected groups, and which of them have no fixed level."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from levelrank.arrays import Bools, Floats, Ints
from levelrank.linalg.choice import analyse
from levelrank.linalg.factor import SAMPLING, Analysis, Pattern


@dataclass(frozen=True)
class Network:
    """A pattern, and the analysis that all matrices on it share.

    A group floats if adding a constant to all its nodes changes nothing, which makes the normal
    matrix singular.
    """

    pattern: Pattern
    group: Ints  # each node's connected part, from 0
    solver: str
    floating: Bools  # by group
    has_weak_links: bool = False  # whether some part hangs on rows far lighter than its own

    @cached_property
    def analysis(self) -> Analysis:
        # An error across a weak link leaves too small a residual for iterations to notice.
        return analyse(self.pattern, self.solver, needs_factor=self.has_weak_links)

    @property
    def has_factor(self) -> bool:
        return self.analysis.solver != SAMPLING

    def grounding(self, diagonal: Floats) -> Bools:
        """The nodes to hold at zero: each floating group's heaviest, to lose the fewest digits."""
        return heaviest(self.group, diagonal) & self.floating[self.group]

    def centred(self, values: Floats, weights: Floats) -> Floats:
        """Node values less their group's weighted mean."""
        mean = np.bincount(self.group, weights * values) / np.bincount(self.group, weights)
        return np.asarray(values - mean[self.group])


def heaviest(group: Ints, weights: Floats) -> Bools:
    """Each group's first member of greatest weight."""
    if not group.any():
        return np.asarray(np.arange(len(weights)) == weights.argmax())
    most = np.full(group.max() + 1, -np.inf)
    np.maximum.at(most, group, weights)
    tied = (weights == most[group]).nonzero()[0]
    first = np.full(len(most), len(weights))
    np.minimum.at(first, group[tied], tied)
    return np.asarray(first[group] == np.arange(len(weights)))
