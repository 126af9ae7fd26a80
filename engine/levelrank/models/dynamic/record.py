"""Games of all seasons as arrays in order of date, and fixtures in the same form."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats, Ints
from levelrank.games.seasons import Season
from levelrank.games.table import DIVISIONS, covariate_column

COVARIATE = covariate_column("")
YEAR = 365  # days
NO_LABEL = -1
NO_DAY = np.iinfo(np.int32).min
FOUNDING_DAYS = 300  # a team whose first game is later than this joins a league that exists


@dataclass(frozen=True, eq=False)
class Fixtures:
    """Who meets whom, where and when. Arrays by side have a column for home and one for away."""

    teams: Ints  # by side: positions in `Games.teams`
    divisions: Ints  # by side; 0 if unknown
    day: Ints  # since 1970, or NO_DAY
    label: Ints  # of the season, counted in order of time, or NO_LABEL
    at_home: Floats
    covariates: Floats  # a column for each

    def __len__(self) -> int:
        return len(self.day)

    def take(self, rows: Ints | Bools | slice) -> Self:
        return replace(self, **{f.name: getattr(self, f.name)[rows] for f in fields(self)})


@dataclass(frozen=True, eq=False)
class Record(Fixtures):
    """Played games, in order of date and then of all else, so that row order changes no sum."""

    margin: Floats  # NaN without scores
    result: Floats
    weight: Floats
    source: Ints  # each game's place in the rows that were read

    def until(self, day: int) -> Self:
        return self.take(slice(self.day.searchsorted(day, "right")))

    def appearances(self, teams: int) -> Ints:
        return np.bincount(self.teams.ravel(), minlength=teams)

    def is_late(self, first_day: Ints) -> Bools:
        """Whether a team that starts on such a day is a newcomer, and not one of the founders."""
        return np.asarray(first_day > self.day[0] + FOUNDING_DAYS)

    def games_by(self, teams: Ints, day: Ints) -> Ints:
        """How many games some teams had played by the end of some days."""
        keys = self._by_team[1]
        before = keys.searchsorted(team_days(teams, np.array(NO_DAY)))
        return keys.searchsorted(team_days(teams, day), "right") - before

    @cached_property
    def careers(self) -> "Careers":
        side, keys = self._by_team
        place = np.arange(len(side))
        career = np.maximum.accumulate(place * (np.diff(self.teams.ravel()[side], prepend=0) > 0))
        same_day = np.maximum.accumulate(place * (np.diff(keys, prepend=0) != 0))
        by_side = np.empty((3, len(side)), dtype=np.int64)
        first_day = self.day[side[career] // 2]
        by_side[:, side] = same_day - career, np.bincount(same_day)[same_day], first_day
        earlier, that_day, first_day = by_side.reshape(3, -1, 2)
        return Careers(earlier, that_day, self.is_late(first_day))

    @cached_property
    def _by_team(self) -> tuple[Ints, Ints]:
        """The sides of all games in order of team and day, and their keys."""
        keys = team_days(self.teams, self.day[:, None]).ravel()
        side = keys.argsort()
        return side, keys[side]


def team_days(teams: Ints, day: Ints) -> Ints:
    """Keys that sort by team and then by day."""
    return np.asarray((teams.astype(np.int64) << 32) + day)


@dataclass(frozen=True)
class Careers:
    """Where each side of each game stands in its own history."""

    earlier: Ints  # its games on earlier days
    that_day: Ints  # its games on this one
    is_late: Bools


@dataclass(frozen=True)
class Coding:
    """The numbers that stand for seasons and divisions, and the columns that are in use."""

    teams: int
    labels: Sequence[Season]
    divisions: Sequence[str]
    covariates: Sequence[str]
    with_home: bool

    @classmethod
    def of(cls, rows: pl.DataFrame, teams: int, with_home: bool) -> "Coding":
        """Seasons go by their first games; if they have no dates, by their order in `rows`."""
        seasons = rows.group_by("season", maintain_order=True).agg(pl.col("date").min())
        if not seasons["date"].has_nulls():
            seasons = seasons.sort("date", "season")
        named = (rows[side].drop_nulls().unique() for side in DIVISIONS if side in rows.columns)
        divisions = sorted(set().union(*named))
        columns = [name for name in rows.columns if name.startswith(COVARIATE)]
        covariates = [name.removeprefix(COVARIATE) for name in columns]
        return cls(
            teams, seasons["season"].drop_nulls().to_list(), divisions, covariates, with_home
        )

    def record(self, rows: pl.DataFrame) -> Record:
        coded = self._coded(rows).with_columns(
            margin=rows["home_score"] - rows["away_score"],
            result=rows["result"],
            weight=rows["weight"],
        )
        coded = coded.with_columns(day=_filled_days(coded))
        coded = coded.with_row_index("source").sort(coded.columns)
        played = ("margin", "result", "weight", "source")
        return Record(*self._arrays(coded), *(coded[name].to_numpy() for name in played))

    def fixtures(self, rows: pl.DataFrame) -> Fixtures:
        """A season that has no games yet comes after all those that have."""
        return Fixtures(*self._arrays(self._coded(rows).fill_null(NO_DAY)))

    def _coded(self, rows: pl.DataFrame) -> pl.DataFrame:
        def column(name: str) -> pl.Expr:
            return pl.col(name) if name in rows.columns else pl.lit(None)

        labels = {str(label): number for number, label in enumerate(self.labels)}
        divisions = {name: number for number, name in enumerate(self.divisions, 1)}
        season = column("season").cast(pl.String)
        label = season.replace_strict(labels, default=len(labels), return_dtype=pl.Int64)
        return rows.select(
            pl.col("date").cast(pl.Int64).alias("day"),
            "home",
            "away",
            pl.when(season.is_null() | (not labels)).then(NO_LABEL).otherwise(label).alias("label"),
            (pl.col("at_home") & self.with_home).cast(pl.Float64),
            *(
                column(side)
                .cast(pl.String)
                .replace_strict(divisions, default=0, return_dtype=pl.Int64)
                .alias(side)
                for side in DIVISIONS
            ),
            *(
                column(COVARIATE + name).cast(pl.Float64).fill_null(0).alias(COVARIATE + name)
                for name in self.covariates
            ),
        )

    def _arrays(self, coded: pl.DataFrame) -> tuple[Ints, Ints, Ints, Ints, Floats, Floats]:
        covariates = [coded[COVARIATE + name].to_numpy() for name in self.covariates]
        return (
            coded.select("home", "away").to_numpy(order="c").astype(np.int64),
            coded.select(DIVISIONS).to_numpy(order="c"),
            coded["day"].to_numpy(),
            coded["label"].to_numpy(),
            coded["at_home"].to_numpy(),
            np.reshape(covariates, (len(covariates), len(coded))).T,
        )


def has_dates(rows: pl.DataFrame) -> bool:
    """Whether every season has some games with a date."""
    return bool(rows.group_by("season").agg(pl.col("date").count())["date"].min())


def _filled_days(coded: pl.DataFrame) -> pl.Expr:
    """A game with no date goes on its season's last day. Undated seasons are a year apart."""
    last_day = pl.col("day").max().over("label")
    if not coded["day"].has_nulls():
        return pl.col("day")
    if coded.select(last_day).to_series().has_nulls():
        return (YEAR - 1) * pl.col("label")
    return pl.col("day").fill_null(last_day)
