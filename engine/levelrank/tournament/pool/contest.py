"""A pool, simulated: tournaments, rivals, and what a bracket wins against them.

A bracket's worth is its expected share of first place: a tie among k entries pays 1/k.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from levelrank.arrays import Floats, Ints
from levelrank.tournament.bracket.odds import play_out
from levelrank.tournament.bracket.tree import Bracket
from levelrank.tournament.pool.rivals import RivalDrawer

BATCHES = 40  # each has rivals of its own, so their means give an honest standard error
LEAST_RIVALS = 500
EXACT_LEVELS = 2**22  # whole numbers that single precision adds exactly
BLOCK = 4_000_000  # entries of one working array


def batch_size(count: int) -> int:
    """The tournaments in each batch, so that all batches make at least `count`."""
    return math.ceil(count / BATCHES)


@dataclass(frozen=True)
class Pool:
    """Picks and outcomes are arrays (count, slots) of teams."""

    bracket: Bracket
    chances: Floats
    values: Floats  # by round
    rivals: RivalDrawer
    entries: int

    def shares(self, picks: Ints, count: int, random: np.random.Generator) -> Floats:
        """(BATCHES, brackets): the mean share of first place in each batch of new tournaments."""
        units = self.whole_values(EXACT_LEVELS)
        ours = self.indicators(picks) * units
        sums = np.zeros((BATCHES, len(picks)))
        for batch, outcomes, scores in self.simulate(count, units, random):
            for index, own in enumerate((ours @ outcomes.T)[:, :, None]):
                below, tied = (scores < own).sum(axis=1), (scores == own).sum(axis=1)
                sums[batch, index] += self.share(below, tied).sum()
        return sums / batch_size(count)

    def simulate(
        self, count: int, units: Floats, random: np.random.Generator
    ) -> Iterator[tuple[int, Floats, Floats]]:
        """In blocks: the batch, tournaments as indicators, and the rivals' scores in each."""
        size, step = batch_size(count), max(BLOCK // self.rivals_drawn, 1)
        for batch in range(BATCHES):
            rivals = self.indicators(self.rivals(self.rivals_drawn, random))
            for start in range(0, size, step):
                outcomes = self.indicators(
                    play_out(self.bracket, self.chances, min(step, size - start), random)
                )
                yield batch, outcomes, (outcomes * units) @ rivals.T

    @property
    def rivals_drawn(self) -> int:
        return max(self.entries - 1, LEAST_RIVALS)

    def share(self, below: Ints, tied: Ints) -> Floats:
        """The share won by a score that beats `below` of the drawn rivals and ties `tied` of them.

        It is the mean over every pool that could be made of them, and every way to break the tie.
        """
        return np.asarray(
            (self._summed_win_chances[below + tied + 1] - self._summed_win_chances[below])
            / (tied + 1)
        )

    @cached_property
    def _summed_win_chances(self) -> Floats:
        """The running sum of the chance that all of a pool's rivals are among the lowest b."""
        rivals, lowest = self.entries - 1, np.arange(self.rivals_drawn + 1)
        ways = special.gammaln(lowest + 1) - special.gammaln(np.maximum(lowest - rivals, 0) + 1)
        return np.append(0, (np.exp(ways - ways[-1]) * (lowest >= rivals)).cumsum())

    def pick_numbers(self, picks: Ints) -> Ints:
        """A number for each pick's round and team."""
        return picks + self.bracket.round * self.bracket.size

    def indicators(self, picks: Ints) -> Floats:
        """1 for each round and team that is picked, so that scoring is a matrix product."""
        indicators = np.zeros((len(picks), self.values.size), dtype=np.float32)
        np.put_along_axis(indicators, self.pick_numbers(picks), 1, axis=1)
        return indicators

    def whole_values(self, levels: int) -> Floats:
        """Each pick's value as a whole number, in a unit that keeps scores within `levels`."""
        most = self.best_score(self.values)
        whole = np.rint(self.values.ravel() * 1e3).astype(np.int64)
        unit = max(np.gcd.reduce(whole) / 1e3, most / levels)
        return np.asarray(np.rint(self.values.ravel() / unit), dtype=np.float32)

    def best_score(self, values: Floats) -> float:
        """An upper bound on any bracket's score: the most valuable pick of every slot."""
        by_slot = values.reshape(self.values.shape)[self.bracket.round] * self.bracket.members
        return float(by_slot.max(axis=1).sum())
