"""Putting each table in order, in every season at once.

An *entry* is one team in one season, numbered team × seasons + season. Entries that no rule has
yet told apart are *level*, and share a *slot*: the best place that they could have, numbered
through all tables of all seasons. Each rule sorts only the entries that are still level.
"""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from levelrank.arrays import Bools, Floats, Ints
from levelrank.season.results import Measure, Seasons

STILL_LEVEL = -1
EVERY = slice(None)


class TeamRule(NamedTuple):
    """More of some figure of a team's own is better."""

    name: str
    value: Callable[[Seasons], Floats]


class HeadToHead(NamedTuple):
    """More of a measure a game, in the games among the level teams, is better."""

    name: str
    measure: Measure


Rule = TeamRule | HeadToHead


class Order(NamedTuple):
    """Arrays of shape (teams, seasons)."""

    place: Ints  # in the team's table, from 1; 0 for a team that is in none
    decided_by: Ints  # the position of the rule that gave it a place of its own, or STILL_LEVEL


def order(
    seasons: Seasons, table: Ints, rules: Sequence[Rule], lots: np.random.Generator | None = None
) -> Order:
    """Order the teams of each `table` by the rules. Those left level share a place, or draw `lots`.

    Head-to-head rules that stand together look at the same set of teams. Whenever some teams are
    separated, those still level start again from the first rule, with only their own meetings.
    """
    sorter = _Sorter(seasons, table)
    head_to_head: list[list[tuple[int, HeadToHead]]] = []
    for is_mutual, run in groupby(enumerate(rules), lambda item: isinstance(item[1], HeadToHead)):
        if is_mutual:
            head_to_head.append([(at, rule) for at, rule in run if isinstance(rule, HeadToHead)])
            sorter.settle(head_to_head)
            continue
        for position, rule in run:
            assert isinstance(rule, TeamRule)
            if len(sorter.level) and sorter.split(sorter.of_level(rule.value(seasons)), position):
                sorter.settle(head_to_head)
    if lots is not None:
        sorter.split(lots.permutation(len(sorter.level)), STILL_LEVEL)
    return sorter.order()


class _Sorter:
    """The order so far. `level` lists the entries that share a slot, sorted by slot."""

    def __init__(self, seasons: Seasons, table: Ints) -> None:
        self.seasons, self.table = seasons, table
        count = seasons.count
        self.shape = len(table), count
        members = np.argsort(table, kind="stable")[np.count_nonzero(table < 0) :]
        first = np.arange(len(table)) + len(table)  # a team in no table is level with nobody
        first[members] = table[members].searchsorted(table[members])
        season = np.arange(count)
        self.top_slot = (first[:, None] + 2 * len(table) * season).astype(np.int32)
        self.slot = self.top_slot.flatten()
        self.decided_by = np.zeros(self.slot.shape, dtype=np.int8)
        rivals = members[np.bincount(table[members])[table[members]] > 1]
        self.level: Ints = (rivals * count + season[:, None]).ravel()
        self._meetings: list[tuple[Ints, Ints]] | None = None

    def order(self) -> Order:
        place = self.slot.reshape(self.shape) - self.top_slot + 1
        place[self.table < 0] = 0
        self.decided_by[self.level] = STILL_LEVEL
        return Order(place, self.decided_by.reshape(self.shape))

    def of_level(self, by_team: Floats) -> Floats:
        return np.broadcast_to(by_team, self.shape).take(self.level)

    def split(self, values: Floats | Ints, rule: int, among: Ints | slice = EVERY) -> bool:
        """Sort the level entries by these values, highest first. Say whether any came apart.

        `among` may choose some whole sets of them, by their positions in `level`.
        """
        entries = self.level[among]
        slots = self.slot.take(entries)
        values = values.astype(np.float32)  # which also hides differences of rounding
        opens_set = _changes(slots)
        if not (_changes(values) & ~opens_set).any():
            return False
        keys = slots.astype(np.int64) << 32 | _descending(values)
        by_key = keys.argsort()
        entries, opens_run = entries.take(by_key), _changes(keys.take(by_key))
        self.slot[entries] = slots + _last_marked(opens_run) - _last_marked(opens_set)
        is_alone = opens_run & np.append(opens_run[1:], True)
        self.decided_by[entries.compress(is_alone)] = rule
        stays_level = np.ones(len(self.level), dtype=bool)
        self.level[among], stays_level[among] = entries, ~is_alone
        self.level = self.level.compress(stays_level)
        return True

    def settle(self, runs: Sequence[Sequence[tuple[int, HeadToHead]]]) -> None:
        """Apply head-to-head rules until they separate no more teams."""
        while len(self.level) and any(self._apply(run) for run in runs):
            pass

    def _apply(self, run: Sequence[tuple[int, HeadToHead]]) -> bool:
        parts = list(zip(self.seasons.parts, self._level_meetings(), strict=True))
        sides = np.concatenate(
            [
                teams.take(game) * self.seasons.count + season
                for (games, _), (game, season) in parts
                for teams in (games.home, games.away)
            ]
        )
        is_judged = self._has_met_within_set(sides)
        if not is_judged.take(self.level).any():
            return False
        games = np.bincount(sides, minlength=len(self.slot))
        meetings = [results.at(*cells) for (_, results), cells in parts]
        separated = False
        for position, rule in run:
            earned = np.concatenate([side for part in meetings for side in rule.measure(part)])
            totals = np.bincount(sides, earned, minlength=len(self.slot))
            among = np.flatnonzero(is_judged.take(self.level))
            entries = self.level.take(among)
            separated |= self.split(totals.take(entries) / games.take(entries), position, among)
        return separated

    def _has_met_within_set(self, sides: Ints) -> Bools:
        """By entry: whether each of its set, as one of `sides`, has met another of them."""
        has_met = np.zeros(len(self.slot), dtype=bool)
        has_met[sides] = True
        has_stranger = np.zeros(2 * len(self.slot), dtype=bool)
        has_stranger[self.slot.take(self.level.compress(~has_met.take(self.level)))] = True
        has_met[sides] = ~has_stranger.take(self.slot.take(sides))
        return has_met

    def _level_meetings(self) -> list[tuple[Ints, Ints]]:
        """For each part of the seasons: the games between level teams, and the season of each."""
        slots, count = self.slot.reshape(self.shape), self.seasons.count
        found: list[tuple[Ints, Ints]] = []
        for part, (games, _) in enumerate(self.seasons.parts):
            if self._meetings is None:
                inner = np.flatnonzero(self.table[games.home] == self.table[games.away])
                cells = np.flatnonzero(slots[games.home[inner]] == slots[games.away[inner]])
                game, season = np.divmod(cells, count)
                found.append((inner.take(game), season))
            else:  # teams that have come apart never join again
                game, season = self._meetings[part]
                home, away = (
                    teams.take(game) * count + season for teams in (games.home, games.away)
                )
                is_level = self.slot.take(home) == self.slot.take(away)
                found.append((game.compress(is_level), season.compress(is_level)))
        self._meetings = found
        return found


def _changes(values: Floats | Ints) -> Bools:
    """Whether each value is the first, or differs from the one before."""
    changes = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return changes


def _last_marked(marks: Bools) -> Ints:
    """For each position, the last marked one at or before it."""
    return np.maximum.accumulate(np.arange(len(marks), dtype=np.int32) * marks)


def _descending(values: Floats) -> Ints:
    """Unsigned whole numbers that rise as these float32 values fall."""
    bits = (0 - values).view(np.int32)  # subtracting from 0 never gives −0
    return np.asarray(bits ^ (bits >> 31 | np.int32(-(2**31)))).view(np.uint32)
