"""Standings, coming games and projections, put into the shape in which readers know them."""

import re
from collections.abc import Iterable
from typing import Any

import polars as pl
import polars.selectors as cs

from levelrank_jobs.site.columns import telling_columns, with_decimals
from levelrank_jobs.site.glossary import COMMON, SEASON, described
from levelrank_jobs.site.packing import Pieces
from levelrank_jobs.site.results import LeagueResults

GLOSSARY = COMMON | SEASON
RECORD = ("wins", "losses", "ties", "overtime_losses")
PREDICTIONS_GLOSSARY = COMMON | {
    "win_probability": ("Home win", "The home team's chance, or at a neutral site the first's."),
    "loss_probability": ("Away win", ""),
    "margin": ("Margin", "How far ahead the home team is expected to be. A minus means behind."),
    "margin_range": ("Its range", "How sure that expectation is."),
    "prediction_range": ("Range in one game", "Where the actual margin is likely to fall."),
}
PREDICTIONS_REMARK = "The chances allow for the venue and for doubt about the ratings."
# The tie-breaks whose names, as --tiebreak takes them, a reader would not follow.
TIEBREAKS = {
    "games-behind": "wins less losses",
    "head-to-head-difference": "head-to-head score difference",
    "head-to-head-scored": "head-to-head scoring",
    "difference": "score difference",
    "scored": "most scored",
    "away-scored": "most scored away",
    "allowed": "least allowed",
    "regulation-wins": "wins without overtime",
    "wins-without-shootouts": "wins without a shoot-out",
    "fewer-games": "fewer games played",
    "conference": "conference record",
    "rpi": "RPI",
}
COMING = ("date", "home", "away", "neutral", "margin")

# In the order shown. A phone has room for the first few.
BY_RECORD = ("table", "rank", "team", "record", "win_percentage")
BY_POINTS = ("table", "rank", "team", "points", "games", *RECORD)
STANDINGS = (
    *("conference_record", "home_record", "away_record", "scored", "allowed", "difference", "rpi"),
    *("strength_of_record", "strength_of_record_range", "decided_by"),
)
PREDICTIONS = (
    *("date", "home", "away", "win_probability", "tie_probability", "loss_probability"),
    *("margin", "margin_range", "prediction_range", "home_score", "away_score", "neutral"),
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
    return _selected(_joined(table).with_columns(pl.col("decided_by").replace(TIEBREAKS)), names)


def predictions_shown(table: pl.DataFrame) -> pl.DataFrame:
    ranges = {"margin_range": _range(table["low"], table["high"], 2)}
    if "prediction_low" in table:
        ranges["prediction_range"] = _range(table["prediction_low"], table["prediction_high"], 1)
    unused = [
        name for name in ("tie_probability", "neutral") if name in table and not table[name].sum()
    ]
    return _selected(table.drop(unused).with_columns(**ranges), PREDICTIONS)


def projection_shown(table: pl.DataFrame) -> pl.DataFrame:
    joined, chances = _joined(table), table.select(cs.matches(CHANCES)).columns
    rounds = [name for name in chances if name.startswith("round_")]
    unwanted = []
    if rounds and "champion" in chances:  # winning the last round is winning the title
        unwanted.append(rounds[-1])
    if "expected_points" in table.columns:  # points say more than wins
        unwanted += ["expected_wins", "wins_range"]
    names = [*BEFORE_CHANCES, *chances, *AFTER_CHANCES]
    return _selected(joined, [name for name in names if name not in unwanted])


def summary_of(table: pl.DataFrame) -> dict[str, Any]:
    """A table's summary, which is empty once a user has filtered or sorted it."""
    return getattr(table, "summary", {})


def standings_remark(table: pl.DataFrame) -> str:
    ranking, opening, tiebreaks = summary_of(table).get("rules", "").partition("Ties are broken by")
    in_words = re.sub(r"[\w-]+", lambda name: TIEBREAKS.get(name[0], name[0]), tiebreaks)
    return f"{ranking}{opening}{in_words}"


def projection_remark(table: pl.DataFrame) -> str:
    summary = summary_of(table)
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


def _selected(table: pl.DataFrame, names: Iterable[str]) -> pl.DataFrame:
    return telling_columns(table.select(name for name in names if name in table))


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
            added[f"{name}_range"] = _range(table[f"{name}_low"], table[f"{name}_high"], digits)
    return table.with_columns(**added)


def _range(low: pl.Series, high: pl.Series, digits: int) -> pl.Expr:
    return pl.concat_str(_text(low, digits), _text(high, digits), separator=" to ")


def _text(column: pl.Series, digits: int) -> pl.Series:
    return with_decimals(column, digits).str.replace("-", "−")
