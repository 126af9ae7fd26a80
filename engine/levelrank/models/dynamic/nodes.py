"""The unknowns of the model, and the sparse rows that read edges and ratings from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from levelrank.arrays import Bools, Floats, Ints
from levelrank.linalg.sparse_rows import sparse_rows
from levelrank.models.dynamic.record import YEAR, Coding, Record, team_days
from levelrank.models.dynamic.settings import Variances
from levelrank.models.dynamic.timeline import Timeline

LEARNING_GAMES = 10  # after which a newcomer has made up half of its early handicap
SIDES = np.array([1.0, -1.0])  # how home and away enter an edge


def inexperience(games: Ints, is_late: Bools) -> Floats:
    """From 1 at a newcomer's first game towards 0. Its effect is part of the team's rating."""
    return np.asarray(is_late / (1 + games / LEARNING_GAMES))


def level_parts(variances: Variances, founders: Bools, newcomers: Bools) -> dict[str, Floats]:
    return {
        "level": variances.level * founders,
        "newcomer_level": variances.newcomer_level * newcomers,
    }


@dataclass(frozen=True)
class Steps:
    """How some ratings follow from earlier ones: kept·previous + (1 − kept)·usual + noise."""

    previous: sparse.csr_array  # the team's last rating, if it has one
    usual: sparse.csr_array  # its level plus its division's rating
    has_previous: Bools
    # Teams that have never played have no level yet, and `usual` has the mean of their kind.
    new_founders: Bools
    newcomers: Bools
    breaks: Ints  # off-seasons on the way
    years: Floats  # of drift

    def kept(self, variances: Variances) -> Floats:
        return np.asarray(self.has_previous * variances.carry_over**self.breaks)

    def mean(self, variances: Variances) -> sparse.csr_array:
        kept = self.kept(variances)
        return sparse.diags_array(kept) @ self.previous + sparse.diags_array(1 - kept) @ self.usual

    def variance_parts(self, variances: Variances) -> dict[str, Floats]:
        """The noise's variance, by the field of `variances` to which each part is proportional."""
        return {
            "drift": variances.drift * self.years,
            "form": variances.form * (1 - self.kept(variances) ** 2),
            **level_parts(variances, self.new_founders, self.newcomers),
        }

    def variance(self, variances: Variances) -> Floats:
        return np.asarray(sum(self.variance_parts(variances).values()))


class Nodes:
    """Numbers the unknowns.

    First come the ratings, by team and time: one for each period from a team's first game of a
    season to its last. Then come each team's level, each year's home advantage, the divisions,
    the newcomers' mean level, the effect of inexperience and the covariates.
    """

    def __init__(self, record: Record, coding: Coding, period: int) -> None:
        self.record, self.coding, self.period = record, coding, period
        self.timeline = Timeline.of(record)
        self._number_ratings()
        self.is_first = np.diff(self.team, prepend=-1) > 0  # of its team's ratings
        years = int(self.timeline.year(record.day[-1:])[0]) + 1
        counts = [len(self.team), int(self.is_first.sum()), years, len(coding.divisions) + 1, 2]
        self.size = sum(counts) + len(coding.covariates)
        blocks = np.split(np.arange(self.size), np.cumsum(counts))
        self.ratings, self.levels, self.homes, self.divisions, newcomers, self.covariates = blocks
        self.newcomers_level, self.inexperience = map(int, newcomers)
        self.level_of = np.full(coding.teams, -1)
        self.level_of[self.team[self.is_first]] = self.levels
        self.first_day = np.full(coding.teams, np.iinfo(np.int64).max)
        np.minimum.at(self.first_day, record.teams.ravel(), record.day.repeat(2))

    @cached_property
    def game_rows(self) -> sparse.csr_array:
        """Each played game's edge."""
        record, careers = self.record, self.record.careers
        return sparse_rows(
            self.size,
            (self.of_sides, SIDES),
            (self.homes[self.timeline.year(record.day)], record.at_home),
            (self.inexperience, inexperience(careers.earlier, careers.is_late) @ SIDES),
            (self.covariates[None], record.covariates),
        )

    def links(self) -> Steps:
        """The step to each rating from the one before it."""
        previous = np.where(self.is_first, -1, self.ratings - 1)
        return self._steps(self.timeline, previous, self.team, self.division, self.day)

    def steps_to(self, timeline: Timeline, teams: Ints, divisions: Ints, day: Ints) -> Steps:
        """The step to any teams' ratings on any days, from the latest that they have by then."""
        previous = self.latest(teams, day)
        own = np.where(previous >= 0, self.division[previous], 0)
        return self._steps(timeline, previous, teams, np.where(divisions, divisions, own), day)

    def latest(self, teams: Ints, day: Ints) -> Ints:
        """Each team's last rating node up to a day, or −1."""
        found = self._keys.searchsorted(team_days(teams, day), "right") - 1
        return np.where((found >= 0) & (self.team[found] == teams), found, -1)

    def is_late(self, teams: Ints, day: Ints) -> Bools:
        """Whether each team is a newcomer, given a day on which it plays."""
        return self.record.is_late(np.minimum(self.first_day[teams], day))

    @cached_property
    def _keys(self) -> Ints:
        return team_days(self.team, self.day)

    def _steps(
        self, timeline: Timeline, previous: Ints, teams: Ints, divisions: Ints, day: Ints
    ) -> Steps:
        has_previous, level = previous >= 0, self.level_of[teams]
        has_level, is_late = level >= 0, self.is_late(teams, day)
        elapsed = timeline.elapsed(day) // self.period * self.period
        then = np.where(has_previous, self.day[previous], day)
        breaks = timeline.breaks(day) - timeline.breaks(then)
        days = has_previous * np.where(breaks, elapsed, elapsed - timeline.elapsed(then))
        usual = sparse_rows(
            self.size,
            (
                np.where(has_level, level, self.newcomers_level),
                has_level | is_late,
            ),
            (self.divisions[divisions], bool(self.coding.divisions)),
        )
        last = sparse_rows(self.size, (previous.clip(0), has_previous))
        return Steps(
            last,
            usual,
            has_previous,
            ~has_level & ~is_late,
            ~has_level & is_late,
            breaks,
            days / YEAR,
        )

    def _number_ratings(self) -> None:
        """Set `team`, `day` (its period's first) and `division` by rating, and `of_sides`."""
        record, timeline = self.record, self.timeline
        season, period = timeline.season(record.day), timeline.elapsed(record.day) // self.period
        # A stint is one team's season.
        key = (record.teams * len(timeline.starts) + season[:, None]).ravel()
        is_stint = np.bincount(key) > 0
        stint, side = (is_stint.cumsum() - 1)[key], np.arange(len(key))
        first, last = np.full(is_stint.sum(), len(key)), np.zeros(is_stint.sum(), dtype=np.intp)
        np.minimum.at(first, stint, side)
        np.maximum.at(last, stint, side)

        lengths = period[last // 2] - period[first // 2] + 1
        period_zero = lengths.cumsum() - lengths - period[first // 2]  # where its node would be
        self.of_sides: Ints = period_zero[stint].reshape(-1, 2) + period[:, None]
        team, opening = record.teams.ravel()[first], timeline.starts[season[first // 2]]
        self.team: Ints = team.repeat(lengths)
        periods = np.arange(lengths.sum()) - period_zero.repeat(lengths)
        self.day: Ints = opening.repeat(lengths) + self.period * periods
        self.division: Ints = _carried_on(record.divisions.ravel()[first], team).repeat(lengths)


def _carried_on(division: Ints, team: Ints) -> Ints:
    """A team whose division is not given stays where it last was."""
    is_known = (division > 0) | (np.diff(team, prepend=-1) > 0)
    return division[np.maximum.accumulate(np.arange(len(team)) * is_known)]
