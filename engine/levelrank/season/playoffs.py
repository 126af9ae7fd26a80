"""A bracket whose lines are filled anew in each simulated season."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from levelrank.arrays import Bools, Floats, Ints
from levelrank.errors import InputError, counted
from levelrank.season.bounds import Reach, chance
from levelrank.season.competition import Competition
from levelrank.season.ordering import order
from levelrank.season.playoff_results import PlayoffResults, playoff_results
from levelrank.season.tables import Tables
from levelrank.tournament.bracket.series import Series, play_bracket, rounds_won
from levelrank.tournament.bracket.tree import Bracket

# (first, second, site): the chance that `first` wins one game, for teams as (seasons, games).
TeamChance = Callable[[Ints, Ints, int], Floats]


@dataclass(frozen=True)
class Playoffs:
    """Each of the bracket's entrants is a *line*: a team, a place in a table, or a bare place.

    No team fills two lines. Places pass over the teams that are named, and bare places, which
    count through the whole league, go to the best teams that remain if there are other lines.
    """

    bracket: Bracket
    series: Sequence[Series]
    tables: Tables
    team: Ints  # by line: the team that is named, or −1
    table: Ints  # by line: the table of its place, or −1
    place: Ints  # by line, from 1; 0 for a named team
    results: PlayoffResults | None = None  # once games have been played

    @classmethod
    def of(cls, bracket: Bracket, series: Sequence[Series], competition: Competition) -> "Playoffs":
        tables, so_far = competition.tables, competition.so_far
        team, table, place = (np.full(bracket.size, blank) for blank in (-1, -1, 0))
        for line, entrant in enumerate(bracket.entrants):
            if entrant.place is None:
                if entrant.position not in so_far.positions:
                    raise InputError(f"--playoffs: {entrant.name} has no games in this season.")
                team[line] = so_far.positions.searchsorted(entrant.position)
                continue
            place[line] = entrant.place.rank
            if entrant.place.group is not None:
                table[line] = tables.names.index_of(entrant.place.group)
        is_bare = (team < 0) & (table < 0)
        if not is_bare.all():
            place[is_bare] = place[is_bare].argsort().argsort() + 1
        playoffs = cls(bracket, series, tables, team, table, place)
        playoffs._require_enough_teams()
        return playoffs if so_far.after.is_empty() else playoffs._under_way(competition)

    def _under_way(self, competition: Competition) -> "Playoffs":
        """With each line given to the team that filled it, and the games played since."""
        overall = order(competition.today, self.tables.as_one, competition.rules)
        [teams] = self.entrants(competition.order_today.place, overall.place)
        results = playoff_results(self.bracket, self.series, teams, competition.so_far)
        no_table, no_place = np.full_like(teams, -1), np.zeros_like(teams)
        return replace(self, team=teams, table=no_table, place=no_place, results=results)

    @cached_property
    def is_bare(self) -> Bools:
        """By line: whether it is a place in the whole league."""
        return np.asarray((self.team < 0) & (self.table < 0))

    @cached_property
    def is_named(self) -> Bools:
        """By team: whether the bracket names it."""
        return np.isin(np.arange(len(self.tables.number)), self.team)

    @cached_property
    def is_eligible(self) -> Bools:
        """By team: whether it could fill a line by its place."""
        return self.tables.members & ~self.is_named

    @cached_property
    def contenders(self) -> Ints:
        """The teams that some line could take."""
        has_lines = np.isin(self.tables.number, self.table) | self.is_bare.any()
        return np.flatnonzero(self.is_named | (self.tables.members & has_lines))

    @property
    def needs_overall_order(self) -> bool:
        return bool(self.is_bare.any()) or any(each.home_side == "seed" for each in self.series)

    def entrants(self, place: Ints, overall: Ints) -> Ints:
        """(seasons, lines): the teams, from places in their tables and in the whole league."""
        seasons = np.arange(place.shape[1])
        entrants = np.tile(self.team[:, None], len(seasons))
        for table in np.unique(self.table[self.table >= 0]):
            teams = np.flatnonzero(self.is_eligible & (self.tables.number == table))
            lines = self.table == table
            entrants[lines] = teams[place[teams].argsort(axis=0)[self.place[lines] - 1]]
        if self.is_bare.any():
            waiting = np.where(self.is_eligible[:, None], overall, len(overall) + 1)
            waiting[entrants[~self.is_bare], seasons] = len(overall) + 1
            entrants[self.is_bare] = waiting.argsort(axis=0)[self.place[self.is_bare] - 1]
        return entrants.T

    def play(
        self, place: Ints, overall: Ints, game: TeamChance, random: np.random.Generator
    ) -> Ints:
        """(rounds + 2, teams): how often each team entered, then won each round from 0."""
        entrants, teams = self.entrants(place, overall), len(place)

        def by_line(first: Ints, second: Ints, site: int) -> Floats:
            one, other = (np.take_along_axis(entrants, side, axis=1) for side in (first, second))
            return game(one, other, site)

        precedence = np.take_along_axis(overall.T, entrants, axis=1)
        scores = self.results.scores if self.results else None
        winners = play_bracket(
            self.bracket, self.series, by_line, len(entrants), random, precedence, scores
        )
        through = rounds_won(self.bracket, winners)
        stages = range(-1, self.bracket.rounds + 1)
        return np.array([np.bincount(entrants[through >= at], minlength=teams) for at in stages])

    def columns(self, shares: Floats, in_table: Reach, overall: Reach) -> dict[str, Floats]:
        """The chances of making the playoffs and of getting through each round."""
        open_lines, is_in = self._open_lines(in_table, overall)
        columns = {"playoffs": chance(shares[0], open_lines.any(axis=1), is_in)}
        through = self.results.through if self.results else self.bracket.undecided
        can_win = self.bracket.possible(through)
        has_played = np.logical_or.accumulate(self.bracket.slot_of >= 0)
        for round_ in range(self.bracket.first_round, self.bracket.rounds + 1):
            can_lose = has_played[round_] & (through < round_)
            possible = (open_lines & can_win[round_]).any(axis=1)
            certain = is_in & ~(open_lines & can_lose).any(axis=1)
            columns[f"round_{round_}"] = chance(shares[round_ + 1], possible, certain)
        return columns | {"champion": columns[f"round_{self.bracket.rounds}"]}

    def _open_lines(self, in_table: Reach, overall: Reach) -> tuple[Bools, Bools]:
        """(teams, lines): the lines that each team may yet fill; and whether it must fill one."""
        number, eligible = self.tables.number, self.is_eligible
        if all(
            np.array_equal(each.best[eligible], each.worst[eligible])
            for each in (in_table, overall)
        ):
            [entrants] = self.entrants(in_table.best[:, None], overall.best[:, None])
            filled = entrants == np.arange(len(number))[:, None]
            return filled, filled.any(axis=1)

        named_in_table = np.bincount(
            number[self.is_named] + 1, minlength=len(self.tables.names) + 1
        )
        in_own_table = eligible[:, None] & (self.table == number[:, None])
        by_table, surely_by_table = self._within(in_table, named_in_table[number + 1], in_own_table)
        bare = eligible[:, None] & self.is_bare & ~surely_by_table[:, None]
        by_league, surely_by_league = self._within(overall, int(np.sum(~self.is_bare)), bare)
        by_name = self.team == np.arange(len(number))[:, None]
        return by_table | by_league | by_name, surely_by_table | surely_by_league | self.is_named

    def _within(self, reach: Reach, passed_over: Ints | int, lines: Bools) -> tuple[Bools, Bools]:
        """Which of some lines are in a team's reach, and whether they take up all of it."""
        best = np.maximum(reach.best - passed_over, 1)
        within = lines & (best[:, None] <= self.place) & (self.place <= reach.worst[:, None])
        return within, within.sum(axis=1) > np.maximum(reach.worst - best, 0)

    def _require_enough_teams(self) -> None:
        unnamed = self.tables.number[self.is_eligible]
        in_tables = np.bincount(unnamed, minlength=len(self.tables.names))
        available = np.where(
            self.is_bare, len(unnamed) - np.sum(self.table >= 0), in_tables[self.table]
        )
        if (is_unfilled := self.place > available).any():
            line = is_unfilled.argmax()
            name = self.bracket.entrants[line].name
            raise InputError(
                f'--playoffs: no team can fill the line "{name}", which '
                f"is a place among {counted(max(int(available[line]), 0), 'team')}. Correct it, or "
                'make it a "bye".'
            )
