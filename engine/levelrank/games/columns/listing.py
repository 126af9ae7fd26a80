"""One sheet's rows become games, with each team still known only by its spelling."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from levelrank.arrays import Floats
from levelrank.games.cleaning.names import tidy_ids
from levelrank.games.cleaning.omissions import Omissions, Sieve
from levelrank.games.columns.layouts import AWAY, NEUTRAL
from levelrank.games.columns.outcomes import Outcomes, read_outcomes
from levelrank.games.columns.roles import DATE_ROLES, Columns
from levelrank.games.columns.sides import read_sides
from levelrank.games.columns.timing import read_game_dates, read_seasons
from levelrank.games.columns.venues import read_sites
from levelrank.games.formats.cells import as_text, numbers
from levelrank.games.formats.sheet import key
from levelrank.games.side_tables import companions


@dataclass(frozen=True)
class Listing:
    """`rows` is as in Games, but home and away are positions in `spellings`.

    It may also have game_id, rival_date (the other reading of an ambiguous date) and, in a layout
    that lists games from each side, listed_home (whether the row is the home side's).
    """

    rows: pl.DataFrame
    spellings: pl.DataFrame  # name, and id if the sheet has any
    date_doubt: str | None


def list_games(columns: Columns, omissions: Omissions, schedule: bool) -> Listing:
    """With `schedule`, unplayed games are kept."""
    sieve = Sieve(columns, omissions)
    spellings, home, away = read_sides(columns, sieve, schedule)
    outcomes = read_outcomes(columns, sieve, schedule)
    sites = read_sites(columns, sieve)
    if (swapped := sites == AWAY).any():
        home, away = np.where(swapped, [away, home], [home, away])
        scores = outcomes.scores and tuple(
            np.where(swapped, outcomes.scores[::-1], outcomes.scores)
        )
        outcomes = Outcomes(scores, np.where(swapped, 1 - outcomes.result, outcomes.result))
    weights = _read_weights(columns, sieve) if "weight" in columns else None
    dates, date_doubt = read_game_dates(columns, sieve)

    def constant(value: object, dtype: type[pl.DataType]) -> pl.Series:
        return pl.Series([value], dtype=dtype).new_from_index(0, len(home))

    home_score, away_score = outcomes.scores or [constant(None, pl.Float64)] * 2
    rows = {
        "home": home,
        "away": away,
        "home_score": home_score,
        "away_score": away_score,
        "result": outcomes.result,
        "at_home": sites != NEUTRAL,
        "weight": constant(1.0, pl.Float64) if weights is None else weights,
        "date": dates.days if dates else constant(None, pl.Date),
        "season": read_seasons(columns, sieve) if "season" in columns else constant(None, pl.Int64),
        "file": constant(sieve.file, pl.Int32),
        "line": columns.sheet.lines,
    }
    if dates and dates.rival is not None:
        rows["rival_date"] = dates.rival
    if "game_id" in columns:
        rows["game_id"] = _read_ids(columns["game_id"])
    if "listed_home" in columns:
        rows["listed_home"] = columns["listed_home"]
    elif columns.listed_twice:
        rows["listed_home"] = ~swapped
    frame = pl.DataFrame(rows, nan_to_null=schedule)
    return Listing(frame if sieve.kept.all() else frame.filter(sieve.kept), spellings, date_doubt)


def _read_weights(columns: Columns, sieve: Sieve) -> Floats:
    weights, _ = numbers(columns["weight"])
    sieve.reject(np.isnan(weights), "weight", ", not a finite number. An ordinary game has 1.")
    sieve.reject(weights < 0, "weight", ", but a weight cannot be negative. Use 0 to drop a game.")
    sieve.drop(weights == 0, "zero weight", "weight 0")
    return weights


def _read_ids(ids: pl.Series) -> pl.Series:
    return ids if ids.dtype.is_integer() else tidy_ids(as_text(ids)).replace("", None)


def describe(columns: Columns, listing: Listing) -> str:
    """How a sheet was read, in a few words."""
    sheet = columns.sheet
    phrases = [sheet.format_name] if sheet.format_name else _describe_columns(columns, listing)
    if sheet.header_line > 1:
        phrases.append(f"lines above the header on line {sheet.header_line} left out")
    for purpose, file in companions.in_use(columns).items():
        phrases.append(f"{purpose} from {file.name}" if file else f"no file of {purpose} beside it")
    return "; ".join(phrases)


def _describe_columns(columns: Columns, listing: Listing) -> list[str]:
    first, second = map(columns.label, columns.team_roles)
    scores = " and ".join(map(columns.label, dict.fromkeys(columns.score_roles)))
    phrases = [f"{first} v {second}", f"scores from {scores}" if scores else "no scores"]
    for role in ("result", "location", "neutral", "weight", *DATE_ROLES, "season"):
        if role in columns and key(columns.label(role)) != key(role):
            phrases.append(f"{role.replace('_', ' ')} from {columns.label(role)}")
    if not listing.rows["at_home"].any():
        phrases.append("no side at home")
    elif columns.layout.home_by == "neutral" and "location" not in columns:
        phrases.append(f"{first} at home unless neutral")
    return phrases
