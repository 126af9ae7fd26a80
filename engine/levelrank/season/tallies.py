"""Counts over simulated seasons, which take the same memory however many there are."""

from collections.abc import Mapping

import numpy as np

from levelrank.arrays import Floats, Ints
from levelrank.season import measures
from levelrank.season.competition import Competition

MOST_BINS = 2001  # past this, steps are widened


class Histogram:
    """For each team, how often a figure ended at each step above its least value."""

    def __init__(self, least: Floats, most: Floats, step: float = 1) -> None:
        widest = float((most - least).max())
        self.least = least
        self.step = step * max(1, np.ceil(widest / step / MOST_BINS))
        self.counts = np.zeros((len(least), round(widest / self.step) + 1), dtype=np.int32)
        self.sums = np.zeros(len(least))

    def add(self, values: Floats | Ints) -> None:
        """Count values of shape (teams, seasons)."""
        teams, bins = self.counts.shape
        steps = np.rint((values - self.least[:, None]) / self.step).astype(np.int64)
        cells = steps + bins * np.arange(teams)[:, None]
        np.add.at(self.counts.reshape(-1), cells.ravel(), np.int32(1))
        self.sums += values.sum(axis=1)

    def mean(self) -> Floats:
        return np.asarray(self.sums / self.counts.sum(axis=1))

    def narrowest_range(self, level: float) -> tuple[Floats, Floats]:
        """The narrowest range that holds this share of the seasons; the fullest, if several do.

        Quantiles would round both ends outwards, so that a 90% range of a few wins held 96%.
        """
        teams, bins = self.counts.shape
        seasons = int(self.counts[0].sum())
        through = self.counts.cumsum(dtype=np.int64)  # running on from each team to the next
        before = through - self.counts.ravel()
        last = through.searchsorted(before + np.ceil(level * seasons - 1e-9))
        first = np.arange(teams * bins)
        held = through[last.clip(max=first[-1])] - before
        cost = np.where(last // bins == first // bins, last - first - held / (seasons + 1), np.inf)
        low = cost.reshape(teams, bins).argmin(axis=1)
        high = last.reshape(teams, bins)[np.arange(teams), low] % bins
        return self.least + self.step * low, self.least + self.step * high


class Tallies:
    """How the seasons so far have ended. A span is a first and a last place, each by team."""

    def __init__(
        self, competition: Competition, spans: Mapping[str, tuple[Ints, Ints]], places: int
    ) -> None:
        rule, today, left = competition.points, competition.today, competition.games_left
        wins, points = today.total(measures.wins)[:, 0], rule.total(today)[:, 0]
        self.wins = Histogram(wins, wins + left)
        self.points = Histogram(points + rule.loss * left, points + rule.win * left, rule.step)
        # The last count is of all places beyond those that are told apart.
        self.places = Histogram(np.zeros(len(left)), np.full(len(left), places + 1))
        self.place_sums = np.zeros(len(left))
        self.spans = spans
        self.in_span = {name: np.zeros(len(left)) for name in spans}
        self.stages: Ints = np.zeros((1, 1), dtype=np.int64)

    def add(self, wins: Floats, points: Floats, place: Ints, stages: Ints | None) -> None:
        self.wins.add(wins)
        self.points.add(points)
        self.places.add(np.minimum(place, self.places.counts.shape[1] - 1))
        self.place_sums += place.sum(axis=1)
        for name, (first, last) in self.spans.items():
            self.in_span[name] += ((first[:, None] <= place) & (place <= last[:, None])).sum(axis=1)
        if stages is not None:
            self.stages = self.stages + stages
