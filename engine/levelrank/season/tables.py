"""Which teams share a table."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from levelrank.arrays import Bools, Ints
from levelrank.linalg.design import Design

# Teams that are unlinked with fewer opponents than this may only be early in their season.
LEAGUE_OPPONENTS = 3


@dataclass(frozen=True)
class Tables:
    number: Ints  # by team: a position in `names`, or −1 for a team that is in no table
    names: pl.Series  # one null, if the whole league is one table

    @classmethod
    def of_classes(cls, classes: pl.Series, members: Bools) -> "Tables":
        """A table for each class, such as a conference. Teams of no class are in none."""
        classes = classes.cast(pl.String).scatter(np.flatnonzero(~members), None)
        names = classes.drop_nulls().unique().sort()
        return cls((classes.rank("dense").cast(pl.Int64) - 1).fill_null(-1).to_numpy(), names)

    @classmethod
    def of_schedule(cls, home: Ints, away: Ints, members: Bools) -> "Tables":
        """One table, unless the schedule plainly holds several leagues that never meet."""
        group = linked_groups(home, away, len(members))
        opponents = np.bincount(group, distinct_opponents(home, away, len(members)))
        is_league = opponents >= LEAGUE_OPPONENTS * np.bincount(group)
        if len(np.unique(group[members & is_league[group]])) < 2:
            return cls(np.where(members, 0, -1), pl.Series([None], dtype=pl.String))
        number = np.full(len(members), -1)
        leagues_or_rest = np.where(is_league[group], group, len(is_league))
        kept, number[members] = np.unique(leagues_or_rest[members], return_inverse=True)
        return cls(number, pl.Series([f"Group {at + 1}" for at in range(len(kept))]))

    @property
    def are_named(self) -> bool:
        return not self.names.has_nulls()

    @cached_property
    def members(self) -> Bools:
        return self.number >= 0

    @cached_property
    def as_one(self) -> Ints:
        """`number`, if all the tables were one."""
        return np.where(self.members, 0, -1)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.number[self.members], minlength=len(self.names))

    @cached_property
    def size_by_team(self) -> Ints:
        return np.where(self.members, self.sizes[self.number], 0)

    @property
    def name_by_team(self) -> pl.Series:
        return self.names.extend_constant(None, 1).gather(self.number)


def linked_groups(home: Ints, away: Ints, teams: int) -> Ints:
    """For each team, the number of the set of teams that chains of games join it to."""
    return Design.plain(teams, home, away).components()


def distinct_opponents(home: Ints, away: Ints, teams: int) -> Ints:
    meetings = sparse.csr_array((np.ones(len(home)), (home, away)), shape=(teams, teams))
    return np.asarray(np.diff((meetings + meetings.T).indptr))
