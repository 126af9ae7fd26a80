"""The games of a season and their results, in one real season or in many simulated ones.

Arrays by game have shape (games, seasons), and arrays by team (teams, seasons). Games that were
really played have one column, which holds for every season.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from levelrank.arrays import Bools, Floats, Ints

Numbers = NDArray[Any]


class Results(NamedTuple):
    """How some games ended, from the home side's view."""

    outcome: Floats  # above zero for a win, zero for a tie, below zero for a loss
    margin: Floats  # zero where there are no scores
    lower_score: Floats
    overtime: Ints  # REGULATION, OVERTIME or SHOOTOUT

    def at(self, games: Ints, seasons: Ints) -> "Results":
        """Each of these games in the season beside it."""
        width = self.outcome.shape[1]
        cells = games * width + seasons if width > 1 else games
        return Results._make(column.take(cells) for column in self)


# What each game adds to a total of its home side, and to that of its away side.
Measure = Callable[[Results], tuple[Numbers, Numbers]]


@dataclass(frozen=True)
class Matchups:
    """Who meets whom. `table` has each team's table, or −1 for a team that is in none."""

    home: Ints
    away: Ints
    at_home: Bools
    table: Ints
    _adders: dict[str, Any] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.home)

    @cached_property
    def in_conference(self) -> Bools:
        """Whether each game is between two teams of one table."""
        table = self.table[self.home]
        return np.asarray((table == self.table[self.away]) & (table >= 0))

    def team_sums(self, for_home: Numbers, for_away: Numbers, scope: str = "overall") -> Floats:
        """Add up values by game over each team's overall, home, away or conference games."""
        if scope not in self._adders:
            self._adders[scope] = [
                adder(teams, len(self.table), counts)
                for teams, counts in zip((self.home, self.away), self._counted(scope), strict=True)
            ]
        if for_home is for_away and not for_home.any():  # as for ties, in a sport that has none
            return np.zeros((len(self.table), for_home.shape[1]))
        home, away = self._adders[scope]
        return np.asarray(home @ for_home + away @ for_away)

    def _counted(self, scope: str) -> tuple[Bools, Bools]:
        """The games that count for their home side, and those that count for their away side."""
        every = np.ones(len(self), dtype=bool)
        return {
            "overall": (every, every),
            "home": (self.at_home, ~every),
            "away": (~every, self.at_home),
            "conference": (self.in_conference, self.in_conference),
        }[scope]


@dataclass(frozen=True)
class Seasons:
    """Seasons that share a schedule: the games played, and then any that were simulated."""

    parts: tuple[tuple[Matchups, Results], ...]
    _totals: dict[tuple[Measure | None, str], Floats] = field(default_factory=dict, repr=False)

    @property
    def table(self) -> Ints:
        return self.parts[0][0].table

    @property
    def count(self) -> int:
        return int(self.parts[-1][1].outcome.shape[1])

    def total(self, measure: Measure, scope: str = "overall") -> Floats:
        """Each team's sum of a measure."""
        if (measure, scope) not in self._totals:
            sums = (games.team_sums(*measure(results), scope) for games, results in self.parts)
            self._totals[measure, scope] = sum(sums, np.zeros((1, 1)))
        return self._totals[measure, scope]

    def games(self, scope: str = "overall") -> Floats:
        """(teams, 1): how many games each team has."""
        if (None, scope) not in self._totals:
            ones = [(games, np.ones((len(games), 1))) for games, _ in self.parts]
            self._totals[None, scope] = np.sum([each.team_sums(n, n, scope) for each, n in ones], 0)
        return self._totals[None, scope]


def adder(rows: Ints, size: int, counts: Bools | None = None) -> sparse.csr_array:
    """The (size, len(rows)) matrix that adds each value that counts to its row."""
    columns = np.arange(len(rows)) if counts is None else np.flatnonzero(counts)
    ones = np.ones(len(columns), dtype=np.float32)
    return sparse.csr_array((ones, (rows[columns], columns)), shape=(size, len(rows)))
