"""Standings, coming games and projections, put into the shape in which readers know them."""

from typing import Any

import polars as pl
import polars.selectors as cs

from levelrank_jobs.site.columns import telling_columns
from levelrank_jobs.site.glossary import COMMON, SEASON, described
from levelrank_jobs.site.packing import Pieces
from levelrank_jobs.site.results import LeagueResults

GLOSSARY = COMMON | SEASON
RECORD = ("wins", "losses", "ties", "overtime_losses")
COMING = ("date", "home", "away", "neutral", "margin")

# In the order shown. A phone has room for the first few.
BY_RECORD = ("table", "rank", "team", "record", "win_percentage")
BY_POINTS = ("table", "rank", "team", "points", "games", *RECORD)
STANDINGS = (
    *("conference_record", "home_record", "away_record", "scored", "allowed", "difference", "rpi"),
    *("strength_of_record", "strength_of_record_range", "decided_by"),
)
BEFORE_CHANCES = ("table", "team")
CHANCES = r"^(first|top_\d+|bottom_\d+|playoffs|round_\d+|champion)$"
AFTER_CHANCES = (
    *("expected_points", "points_range", "expected_wins", "wins_range"),
    *("record", "points", "games_left"),
)


def add_outlook(results: LeagueResults, pieces: Pieces) -> dict[str, Any]:
    """Add those of the three tables that the league has, and say where they are."""
    added = {}
    if results.standings is not None:
        shown = standings_shown(results.standings)
        added["standings"] = _add(shown, standings_remark(results.standings), pieces)
    if results.projection is not None:
        shown = projection_shown(results.projection)
        added["projection"] = _add(shown, projection_remark(results.projection), pieces)
        added["projection"]["places"] = pieces.add(rows=described(places_shown(results.projection)))
    if results.coming is not None:
        games = results.coming.select(*COMING, cs.ends_with("_probability"))
        games = games.with_columns(pl.col("margin").round(1))
        in_points = "prediction_low" in results.coming.columns
        added["coming"] = {"piece": pieces.add(rows=described(games)), "inPoints": in_points}
    return added


def standings_shown(table: pl.DataFrame) -> pl.DataFrame:
    leading = BY_POINTS if "points" in table.columns else BY_RECORD
    names = [name for name in (*leading, *STANDINGS) if name != "ties" or table[name].sum()]
    return _selected(_joined(table), names)


def projection_shown(table: pl.DataFrame) -> pl.DataFrame:
    joined, chances = _joined(table), table.select(cs.matches(CHANCES)).columns
    rounds = [name for name in chances if name.startswith("round_")]
    # Winning the last round is winning the title, and points say more than wins.
    unwanted = rounds[-1:] if "champion" in chances else []
    unwanted += ["expected_wins", "wins_range"] if "expected_points" in table.columns else []
    names = [*BEFORE_CHANCES, *chances, *AFTER_CHANCES]
    return _selected(joined, [name for name in names if name not in unwanted])


def standings_remark(table: pl.DataFrame) -> str:
    return str(getattr(table, "summary", {}).get("rules", ""))


def projection_remark(table: pl.DataFrame) -> str:
    summary = getattr(table, "summary", {})
    allowing = "by computer, allowing for luck and for doubt about the ratings."
    if "simulations" not in summary:
        return f"The rest of the season was played out many times {allowing}"
    return (
        f"The rest of the season was played out {summary['simulations']:,} times {allowing} "
        f"Ranges hold {100 * summary['confidence']:g}% of those seasons. Playing them out again "
        f"could move a chance by about {100 * summary['simulation_error']:.1g} in 100."
    )


def places_shown(table: pl.DataFrame) -> pl.DataFrame:
    """Each team's chance of each place in its table."""
    return table.select("team", cs.matches(r"^place_\d+$"))


def _add(table: pl.DataFrame, remark: str, pieces: Pieces) -> dict[str, Any]:
    return {"piece": pieces.add(rows=described(table, GLOSSARY)), "remark": remark}


def _selected(table: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    return pl.DataFrame(telling_columns(table.select(name for name in names if name in table)))


def _joined(table: pl.DataFrame) -> pl.DataFrame:
    """Add each record as "12–3–1", and each range as "10 to 14"."""
    parts = [name for name in RECORD if name in table and (name != "ties" or table[name].sum())]
    added = {
        f"{kind}record": pl.concat_str([f"{kind}{part}" for part in parts], separator="–")
        for kind in ("", "home_", "away_", "conference_")
        if all(f"{kind}{part}" in table for part in parts)
    }
    for name, digits in {"wins": 0, "points": 0, "strength_of_record": 2}.items():
        if f"{name}_low" in table:
            ends = [_text(table[f"{name}_{end}"], digits) for end in ("low", "high")]
            added[f"{name}_range"] = pl.concat_str(ends, separator=" to ")
    return table.with_columns(**added)


def _text(column: pl.Series, digits: int) -> pl.Series:
    rounded = column.cast(pl.Float64).round(digits).cast(pl.Decimal(38, digits), strict=False)
    return rounded.cast(pl.String).str.replace("-", "−")
