"""Which games are tested, what is known before each, and its season and week."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from levelrank.arrays import Ints
from levelrank.errors import InputError, examples
from levelrank.games.seasons import LONGEST_SEASON
from levelrank.games.table import Games

Days = NDArray[np.datetime64]


@dataclass(frozen=True)
class Calendar:
    """Games in order of date, and the first day of each tested period that has any.

    A tested game is forecast from the games before its period.
    """

    games: Games
    starts: Days

    @classmethod
    def of(cls, games: Games, test_from: date, every: timedelta) -> "Calendar":
        # Sorting by all that a game is keeps the order of the file out of every sum.
        order = "date", "home", "away", "result", "home_score", "away_score", "at_home", "weight"
        games = replace(games, rows=games.rows.sort(order, maintain_order=True))
        days, first = games.rows["date"].to_numpy(), np.datetime64(test_from)
        if first > days[-1]:
            raise InputError(
                f"{examples(games.files)}: no game is on or after {test_from}. The games run from "
                f"{days[0]} to {days[-1]}; choose a --test-from between them."
            )
        step = np.timedelta64(every.days, "D")
        return cls(games, first + np.unique((days[days >= first] - first) // step) * step)

    @cached_property
    def bounds(self) -> Ints:
        """Period k is the rows from bounds[k] up to bounds[k + 1]."""
        days = self.games.rows["date"].to_numpy()
        return np.append(days.searchsorted(self.starts), len(days))

    @property
    def lacks_seasons(self) -> bool:
        """Whether the games name no season, though they run for longer than any does."""
        days = self.games.rows["date"]
        return self.games.rows["season"].has_nulls() and days[-1] - days[0] > LONGEST_SEASON

    def tested(self) -> pl.DataFrame:
        """The tested games as they are reported, with each one's week of its season."""
        rows, teams = self.games.rows, self.games.teams
        day = pl.col("date")
        if self.lacks_seasons:
            rows = rows.with_columns(season=day.dt.year().cast(pl.Int64))
        rows = rows.with_columns(week=(day - day.min().over("season")).dt.total_days() // 7 + 1)
        rows = rows.slice(self.bounds[0])
        files = pl.Series("file", self.games.files).gather(rows["file"])
        return rows.select(
            *([files] if len(self.games.files) > 1 else []),
            *("line", "date", "season", "week"),
            home=teams.gather(rows["home"]),
            away=teams.gather(rows["away"]),
            neutral=~pl.col("at_home"),
            home_score="home_score",
            away_score="away_score",
            result="result",
        )
