"""What fixes the level of each group's ratings, which games alone cannot."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from levelrank.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Datum:
    """A group's ranked teams average zero, or its anchor has a given rating."""

    group: Ints  # by team
    weights: Floats  # by team, of the mean that is fixed; each group's add up to one
    value: Floats  # by group, of that mean
    anchored: Bools  # by group

    @classmethod
    def of(cls, group: Ints, ranked: Bools, anchors: Mapping[int, float]) -> "Datum":
        """`anchors` gives the ratings of some teams, at most one in each group."""
        groups, weights = int(group.max()) + 1, mean_weights(group, ranked)
        value, anchored = np.zeros(groups), np.zeros(groups, dtype=bool)
        if teams := list(anchors):
            value[group[teams]], anchored[group[teams]] = list(anchors.values()), True
            weights[anchored[group]] = 0
            weights[teams] = 1
        return cls(group, weights, value, anchored)

    def shift(self, ratings: Floats) -> Floats:
        """What each group's ratings need added, to be on the datum."""
        return np.asarray(self.value - np.bincount(self.group, self.weights * ratings))

    def apply(self, ratings: Floats) -> Floats:
        """The same ratings on the datum."""
        return np.asarray(ratings + self.shift(ratings)[self.group])

    def centred(self, errors: Floats) -> Floats:
        """D·errors: columns of errors by team, each less the error of its group's fixed mean."""
        if len(self.value) == 1:
            return np.asarray(errors - self.weights @ errors)
        return np.asarray(errors - (self._means @ errors)[self.group])

    def balanced(self, vectors: Floats) -> Floats:
        """Dᵀ·vectors: weights by team, made to add up to zero in each group."""
        return np.asarray(vectors - self._means.T @ self.group_sums(vectors))

    def group_sums(self, vectors: Floats) -> Floats:
        return np.asarray(self._by_group(np.ones(len(self.group))) @ vectors)

    @cached_property
    def _means(self) -> sparse.csr_array:
        return self._by_group(self.weights)

    def _by_group(self, values: Floats) -> sparse.csr_array:
        return sparse.csr_array((values, (self.group, np.arange(len(values)))))


def mean_weights(label: Ints, ranked: Bools) -> Floats:
    """Weights that average the ranked teams under each label, or all if none is ranked."""
    counts = ranked if ranked.all() else ranked | (np.bincount(label, ranked) == 0)[label]
    return np.asarray(counts / np.bincount(label, counts)[label])
