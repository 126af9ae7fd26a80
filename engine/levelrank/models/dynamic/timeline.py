"""The seasons of a league as stretches of days, and the off-seasons between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from levelrank.arrays import Ints
from levelrank.models.dynamic.record import NO_DAY, NO_LABEL, YEAR, Fixtures, Record

OFF_SEASON = 60  # days without a game, which end a season unless the games name theirs
LONGEST_SEASON = 548  # days; a league that plays on for longer has no off-seasons from then on
SHORTEST_CYCLE = 270  # days from a season's start until a fixture can open the next


@dataclass(frozen=True)
class Timeline:
    """A calendar with no off-season is one season, however many years it runs."""

    starts: Ints  # each season's first day
    ends: Ints  # and its last so far
    label: int  # of the latest season

    @classmethod
    def of(cls, record: Record) -> "Timeline":
        day, label = record.day, np.maximum.accumulate(record.label)
        if label[-1] == NO_LABEL:
            starts = _starts_after_gaps(day)
        else:
            starts = np.unique(day[np.diff(label, prepend=NO_LABEL) > 0])
        ends = np.append(day[day.searchsorted(starts[1:]) - 1], day[-1])
        return cls(starts, ends, int(label[-1]))

    def season(self, day: Ints) -> Ints:
        return self.starts.searchsorted(day, "right") - 1

    def elapsed(self, day: Ints) -> Ints:
        """Days since the season began."""
        return day - self.starts[self.season(day)]

    def breaks(self, day: Ints) -> Ints:
        """Off-seasons since the first game. A season that was not played counts as one more."""
        return np.append(0, self._breaks_between.cumsum())[self.season(day)]

    def year(self, day: Ints) -> Ints:
        """Counts seasons, and each further year of a long one."""
        lengths = (self.ends - self.starts)[:-1] // YEAR + self._breaks_between
        first_years: Ints = np.append(0, lengths.cumsum())
        return first_years[self.season(day)] + self.elapsed(day) // YEAR

    def reaching(self, fixtures: Fixtures) -> tuple["Timeline", Ints]:
        """This timeline with the seasons that some fixtures open, and the fixtures' days.

        A fixture with no date, or with a past one, is played now, or when its season opens.
        """
        today = self.ends[-1]
        day = np.maximum(fixtures.day, today)
        is_past = (fixtures.day != NO_DAY) & (fixtures.day < today)
        is_named = (fixtures.label > self.label) & (self.label != NO_LABEL) & ~is_past
        is_next = is_named | ((fixtures.label == NO_LABEL) & (day >= self._after_off_season(day)))
        if not is_next.any():
            return self, day
        dated = day[is_next & (fixtures.day != NO_DAY)]
        start = max(dated.min() if len(dated) else today, today + 1)
        # Further seasons open a year apart, but for a month's grace.
        starts = np.append(start, np.arange(start + YEAR - 30, day[is_next].max() + 1, YEAR))
        timeline = Timeline(
            np.append(self.starts, starts), np.append(self.ends, starts + 1), self.label
        )
        return timeline, np.where(is_next, np.maximum(day, start), np.minimum(day, start - 1))

    def _after_off_season(self, day: Ints) -> float:
        """The first of some days to come that follows an off-season, or infinity."""
        if self.ends[-1] - self.starts[-1] > LONGEST_SEASON:
            return np.inf
        days = np.unique(np.append(self.ends[-1], day))
        opens = (np.diff(days) >= OFF_SEASON) & (days[1:] >= self.starts[-1] + SHORTEST_CYCLE)
        return float(days[1:][opens][0]) if opens.any() else np.inf

    @cached_property
    def _breaks_between(self) -> Ints:
        return np.asarray(1 + (self.starts[1:] - self.ends[:-1]) // YEAR)


def _starts_after_gaps(day: Ints) -> Ints:
    gaps = np.flatnonzero(np.diff(day) >= OFF_SEASON)
    starts = np.append(day[0], day[gaps + 1])
    runs_on = np.append(day[gaps] - starts[:-1] > LONGEST_SEASON, True)
    return starts[: runs_on.argmax() + 1]
