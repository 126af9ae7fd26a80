"""The one validated table of games that every reader makes and every model takes."""

from dataclasses import dataclass, replace

import polars as pl

from levelrank.errors import InputError, examples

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


@dataclass(frozen=True)
class Games:
    """Games in the order read. `teams` is sorted, so the order of rows never numbers a team."""

    rows: pl.DataFrame
    teams: pl.Series
    files: tuple[str, ...]
    notes: tuple[str, ...] = ()

    def keep(self, condition: pl.Expr | pl.Series) -> "Games":
        """The games that meet a condition. Teams keep their numbers."""
        return replace(self, rows=self.rows.filter(condition))

    def places(self, rows: pl.DataFrame) -> str:
        """Say where some rows are: "lines 3, 8", or with the files' names if there are several."""
        first = rows.head(6).select("file", "line").rows()
        if len(self.files) > 1:
            return examples(f"{self.files[file]} line {line}" for file, line in first)
        return f"line{'s' * (len(first) > 1)} {examples(line for _, line in first)}"

    def require_dates(self, purpose: str) -> None:
        """Refuse unless every game has a sure date. `purpose` names what needs them."""
        undated = self.rows.filter(pl.col("date").is_null())
        if len(undated):
            where = "" if len(undated) == len(self.rows) else f" ({self.places(undated)})"
            raise InputError(
                f"{examples(self.files)}: {purpose} needs a date for every game{where}. "
                "Add them, or name the column with --column date=NAME."
            )
