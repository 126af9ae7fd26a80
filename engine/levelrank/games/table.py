"""The one validated table of games that every reader makes and every model takes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from levelrank.arrays import Ints
from levelrank.errors import InputError, examples
from levelrank.notes import MOST_PLACES, Note, Place, listed

SIDES = ("home", "away")

# The columns that Games.rows always has. The tests hold the readers to it.
SCHEMA = pl.Schema(
    {
        "home": pl.Int32,  # a position in Games.teams; where no side is at home, the first named
        "away": pl.Int32,
        "home_score": pl.Float64,  # null where the input has no scores
        "away_score": pl.Float64,
        "result": pl.Float64,  # for home: 1, 0.5 or 0; null only in a schedule
        "at_home": pl.Boolean,  # false at a neutral or unknown site
        "weight": pl.Float64,  # above zero
        "date": pl.Date,  # may be null
        "season": pl.Int64,  # all null or never null; text where seasons are not whole numbers
        "file": pl.Int32,  # a position in Games.files
        "line": pl.Int64,
    }
)

# Rows may also have these columns, and one for each covariate. All are for the `home` side.
DIVISIONS = ("home_division", "away_division")  # text, or null, under --division
CONFERENCES = ("home_conference", "away_conference")  # in a schedule whose file has them
OUTSIDER_MARKS = ("home_outsider", "away_outsider")  # true or false, under --rank-only
CLASSES = ("home_class", "away_class")  # text, or null, under --rank-within with --rank-range
BENCHMARK = ("benchmark_win", "benchmark_tie")  # chances, or null, under --benchmark
REGULATION, OVERTIME, SHOOTOUT = 0, 1, 2  # in "overtime", if a file marks such games

# `kind` is a key of omissions.KINDS.
NONE_SKIPPED = pl.DataFrame(
    schema={"file": pl.String, "line": pl.Int64, "kind": pl.String, "reason": pl.String}
)
NO_SPELLINGS = pl.DataFrame(schema={"spelling": pl.String, "team": pl.String})


class DateDoubt(NamedTuple):
    """Why some games have no date, though their file has a column of them."""

    message: str
    # The first and last day under each way of reading the dates, if they can be read at all.
    spans: tuple[tuple[date, date], ...] = ()


@dataclass(frozen=True)
class Games:
    """Games in the order read. `teams` is sorted, so the order of rows never numbers a team."""

    rows: pl.DataFrame
    teams: pl.Series
    files: tuple[str, ...]
    notes: tuple[Note, ...] = ()
    skipped: pl.DataFrame = field(default_factory=lambda: NONE_SKIPPED)  # every row left out
    spellings: pl.DataFrame = field(default_factory=lambda: NO_SPELLINGS)  # and ids and aliases
    date_doubt: DateDoubt | None = None

    def keep(self, condition: pl.Expr | pl.Series) -> "Games":
        """The games that meet a condition. Teams keep their numbers."""
        return replace(self, rows=self.rows.filter(condition))

    def noting(self, *notes: Note) -> "Games":
        return replace(self, notes=(*self.notes, *notes))

    def places(self, rows: pl.DataFrame) -> tuple[Place, ...]:
        """Where the first few of some rows are."""
        return places(self.files, rows)

    def require_dates(self, purpose: str) -> None:
        """Refuse unless every game has a sure date. `purpose` names what needs them."""
        if self.rows["date"].has_nulls():
            if self.date_doubt:
                raise InputError(f"{self.date_doubt.message} ({purpose} needs dates.)")
            undated = self.rows.filter(pl.col("date").is_null())
            where = "" if len(undated) == len(self.rows) else f" ({listed(self.places(undated))})"
            raise InputError(
                f"{examples(self.files)}: {purpose} needs a date for every game{where}. "
                "Add them, or name the column with --column date=NAME."
            )


def covariate_column(name: str) -> str:
    """Where Games.rows has the values of --covariate NAME, which are never null."""
    return f"covariate:{name}"


def appearances(home: Ints, away: Ints, teams: int) -> Ints:
    """How many games each team has."""
    return np.bincount(home, minlength=teams) + np.bincount(away, minlength=teams)


def renumbered(rows: pl.DataFrame, numbers: Ints) -> pl.DataFrame:
    """The rows with each team's new number, which `numbers` has at its old one."""
    sides = [pl.Series(side, numbers[rows[side].to_numpy()]) for side in SIDES]
    return pl.DataFrame([*sides, *other_columns(rows, SIDES)])


def other_columns(rows: pl.DataFrame, names: Sequence[str]) -> list[pl.Series]:
    """Those not named. `drop` runs a query, which a small league would notice."""
    return [column for column in rows if column.name not in names]


def places(files: Sequence[str], rows: pl.DataFrame) -> tuple[Place, ...]:
    """Where the first few of some rows are. A lone file goes unnamed."""
    first = zip(*(rows[name][:MOST_PLACES].to_list() for name in ("file", "line")), strict=True)
    return tuple(Place(files[file] if len(files) > 1 else "", line) for file, line in first)
