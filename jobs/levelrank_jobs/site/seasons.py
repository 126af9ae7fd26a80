"""One model's seasons as pieces: each season's table, and its teams a few hundred at a time."""

import math
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from levelrank.api.publishing.evidence import Evidence
from levelrank_jobs.site.glossary import description
from levelrank_jobs.site.packing import Column, Pieces, columns_of, packed

# The views have their own words for these. Any other column of the table is an extra.
KNOWN = (
    *("team", "group", "rank", "rating", "se", "low", "high", "games", "wins", "losses", "ties"),
    *("schedule_strength", "rank_change", "rating_change", "rank_best", "rank_worst"),
)
UNSHOWN = ("season", "offense_se", "defense_se")
VALUES_IN_PIECE = 150_000  # about 400 kB
EPOCH = date(1970, 1, 1)


def extra_columns(table: pl.DataFrame) -> list[dict[str, Any]]:
    """Descriptions of the model's own columns, and of the team info."""
    return [description(column) for column in table if column.name not in KNOWN + UNSHOWN]


@dataclass
class SeasonPieces:
    """Adds one season of one model to a page's pieces."""

    pieces: Pieces
    table: pl.DataFrame
    evidence: Evidence
    history: pl.DataFrame | None

    def __post_init__(self) -> None:
        self.teams = self.evidence.frames["teams"]
        self.numbered = self.teams.select("team").join(
            self.table.drop(UNSHOWN, strict=False), on="team", how="left", maintain_order="left"
        )
        self.earlier = self._comparable_history()
        games = self.evidence.frames.get("games")
        usual_pull = 1.0 if games is None else float(np.abs(games["pull"].to_numpy()).mean())
        self.pull_digits = 2 if usual_pull > 0.1 else 3 if usual_pull > 0.01 else 4

    def add(self, digits: dict[str, int]) -> dict[str, Any]:
        """Gives what the scripts need to find the pieces. `digits` are those of the extras."""
        about, frames = self.evidence
        last_day = about["last_day"] and _day_number(date.fromisoformat(about["last_day"]))
        found = {
            "ratings": self.pieces.add(rows=packed(self.numbered, digits)),
            "checks": self.pieces.add(rows=packed(frames["checks"])),
            "lastDay": last_day,
            "inPoints": about["in_points"],
            "hasHistory": self.earlier is not None and len(self.earlier) > 0,
            "precision": self._precision(last_day),
            "pullDigits": self.pull_digits,
            **self._add_teams(),
        }
        if "pairs" in about:
            found["pairs"] = about["pairs"] | {"piece": self.pieces.add(**about["grid"])}
        return found

    def _comparable_history(self) -> pl.DataFrame | None:
        """A team's earlier ratings count once it was linked to half of its final group.

        Before that they are on the scale of some smaller group.
        """
        if self.history is None or self.history.is_empty():
            return None
        final = self.numbered.select(
            "team", number=pl.int_range(pl.len()), final_size=pl.len().over("group")
        )
        linked = self.history.with_columns(size=pl.len().over("date", "group")).join(final, "team")
        kept = linked.filter(2 * pl.col("size") > pl.col("final_size"))
        return kept.with_columns(team="number").sort("team", "date")

    def _precision(self, last_day: int | None) -> list[list[float]]:
        """The 10th, 50th and 90th percentile of the leading group's standard errors, by date."""
        if self.earlier is None:
            return []
        today = self.table.select("group", "rank", "se", day=pl.lit(last_day, pl.Int32))
        earlier = self.earlier.select("group", "rank", "se", day=pl.col("date").to_physical())
        ranked = pl.concat([earlier, today], how="vertical_relaxed").drop_nulls().filter(group=1)
        shares = {str(share): pl.col("se").quantile(share, "linear") for share in (0.1, 0.5, 0.9)}
        by_day = ranked.group_by("day").agg(**shares).sort("day")
        return [[round(value, 4) for value in row] for row in by_day.iter_rows()]

    def _add_teams(self) -> dict[str, Any]:
        frames, size = self.evidence.frames, len(self.teams)
        if "games" not in frames:
            return {"teamPieces": [], "teamsInPiece": size}
        tables = {"teams": self._team_figures(), "games": frames["games"]}
        if "carried" in frames:
            tables["carried"] = frames["carried"]
        if self.earlier is not None:
            tables["history"] = self.earlier.select("team", "date", "rating", "low", "high", "rank")
        fine = self._fine_digits()
        digits = {"pull": self.pull_digits, "win_probability": 4, "log_se": 4, "own_error": fine}
        digits |= _score_digits(frames["games"])
        parts = {
            name: (
                columns_of(table, digits | {"rating": 6} if name == "teams" else digits),
                _team_starts(table, size),
            )
            for name, table in tables.items()
        }
        if "pairs" in frames:
            pairs, numbers = self.evidence.about["pairs"], np.arange(size + 1)
            is_exact = pairs["isExact"]
            starts = numbers * (numbers - 1) // 2 if is_exact else numbers * pairs["directions"]
            parts["pairs"] = [Column.of(frames["pairs"]["value"], 4 if is_exact else fine)], starts
        return _add_slices(self.pieces, parts, size)

    def _team_figures(self) -> pl.DataFrame:
        figures = self.teams.with_columns(team=pl.int_range(pl.len()))
        if "rank_best" not in figures.columns:
            return figures
        # A range always holds the rank itself, and there is none without a rank.
        rank = self.numbered["rank"]
        return figures.with_columns(
            pl.when(rank.is_not_null()).then(pick(name, rank).cast(pl.Int64)).alias(name)
            for name, pick in [("rank_best", pl.min_horizontal), ("rank_worst", pl.max_horizontal)]
        )

    def _fine_digits(self) -> int:
        """Decimals that keep the usual standard error to one part in a thousand."""
        usual = self.table["se"].median()
        return 3 - math.floor(math.log10(usual)) if isinstance(usual, float) and usual > 0 else 4


def with_career_numbers(tables: list[pl.DataFrame]) -> list[pl.DataFrame]:
    """Each season's table with `$career`, a team's number that is the same in all of them."""
    teams = pl.concat([table["team"] for table in tables]).unique().sort()
    return [
        table.with_columns(teams.search_sorted(table["team"]).cast(pl.Int64).alias("$career"))
        for table in tables
    ]


def add_careers(pieces: Pieces, tables: list[pl.DataFrame]) -> dict[str, Any]:
    """Add each team's rating in every season, by its `$career`."""
    careers = pl.concat(
        table.select("rating", "low", "high", "rank", team="$career", season=pl.lit(index))
        for index, table in enumerate(tables)
    ).sort("team", "season")
    size = careers["team"].n_unique()
    return _add_slices(pieces, {"rows": (columns_of(careers), _team_starts(careers, size))}, size)


def _team_starts(table: pl.DataFrame, teams: int) -> np.ndarray:
    """The row at which each team's rows start, and then the end. The table is sorted by team."""
    return table["team"].to_numpy().searchsorted(np.arange(teams + 1))


def _add_slices(
    pieces: Pieces, parts: dict[str, tuple[list[Column], np.ndarray]], teams: int
) -> dict[str, Any]:
    """Cut tables into pieces of equally many teams. Each comes with the row where a team starts."""
    values = sum(len(columns) * int(starts[-1]) for columns, starts in parts.values())
    step = max(teams * VALUES_IN_PIECE // max(values, VALUES_IN_PIECE), 1)
    names = []
    for first in range(0, teams, step):
        last = min(first + step, teams)
        content = {
            name: [column.packed(starts[first], starts[last]) for column in columns]
            for name, (columns, starts) in parts.items()
        }
        names.append(pieces.add(**content))
    return {"teamPieces": names, "teamsInPiece": step}


def _score_digits(games: pl.DataFrame) -> dict[str, int]:
    are_whole = (games["scored"] % 1 == 0).all()
    return dict.fromkeys(["scored", "allowed"], 0 if are_whole else 3)


def _day_number(day: date) -> int:
    return (day - EPOCH).days
