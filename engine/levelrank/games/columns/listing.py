"""One sheet's rows become games, with each team still known only by its spelling."""

from typing import NamedTuple

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats
from levelrank.games.columns import hints
from levelrank.games.columns.extras import Extras, read_extras
from levelrank.games.columns.game_columns import DATE_ROLES, GameColumns
from levelrank.games.columns.layouts import AWAY, NEUTRAL
from levelrank.games.columns.outcomes import read_outcomes
from levelrank.games.columns.overtime import read_overtime
from levelrank.games.columns.sides import read_sides
from levelrank.games.columns.sieve import Sieve
from levelrank.games.columns.timing import read_game_dates, read_seasons
from levelrank.games.columns.venues import read_sites
from levelrank.games.formats.cells import as_text, numbers, trimmed
from levelrank.games.formats.ragged import CUT_SHORT
from levelrank.games.formats.sheet import key
from levelrank.games.formats.spelling import tidy_ids
from levelrank.notes import Note
from levelrank.options import Options

LEAST_TO_COMPARE = 20  # rows, before a last cell can be called too short
WORKING_COLUMNS = ("game_id", "listed_home", "rival_date")  # for cleaning, and then dropped


class Listing(NamedTuple):
    """`rows` is as in Games, but home and away are positions in `spellings`.

    It may also have game_id, rival_date (the other reading of an ambiguous date) and, in a layout
    that lists games from each side, listed_home (whether the row is the home side's).
    """

    rows: pl.DataFrame
    spellings: pl.DataFrame  # name, and id if the sheet has any
    left_out: list[pl.DataFrame]  # each has line, kind and reason
    notes: list[Note]
    date_doubt: str | None
    remedy: str  # if most cells of a column cannot be read


def list_games(
    columns: GameColumns, options: Options, extras: Extras, schedule: bool, file: int = 0
) -> Listing:
    """With `schedule`, unplayed games and forfeits are kept. `file` is the sheet's number."""
    sieve = Sieve(columns)
    _reject_cut_cell(columns, sieve)
    spellings, home, away, marked_neutral = read_sides(columns, sieve, schedule)
    outcomes = read_outcomes(columns, sieve, schedule)
    sites = read_sites(columns, sieve)
    if marked_neutral is not None:
        sites[marked_neutral] = NEUTRAL
    if (swapped := sites == AWAY).any():
        home, away = np.where(swapped, [away, home], [home, away])
        outcomes = outcomes.swapped(swapped)
    weights = _read_weights(columns, sieve) if "weight" in columns else None
    dates, date_doubt = read_game_dates(columns, sieve, options)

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
        "file": constant(file, pl.Int32),
        "line": columns.sheet.lines,
        "overtime": read_overtime(columns),
        "forfeit": outcomes.forfeit if schedule else None,
        "rival_date": dates.rival if dates else None,
        "game_id": _read_ids(columns["game_id"]) if "game_id" in columns else None,
        "listed_home": _listed_home(columns, swapped),
        **read_extras(columns, sieve, extras, sites),
    }
    present = {name: cells for name, cells in rows.items() if cells is not None}
    frame = pl.DataFrame(present, nan_to_null=schedule)
    frame = frame if sieve.kept.all() else frame.filter(sieve.kept)
    wrong = [role for role, count in sieve.faults.items() if count > max(len(frame), 1)]
    remedy = hints.wrong_column(columns, wrong[0]) if wrong else ""
    return Listing(frame, spellings, sieve.left_out, sieve.notes, date_doubt, remedy)


def _reject_cut_cell(columns: GameColumns, sieve: Sieve) -> None:
    """A file with no final line break may end in the first part of a cell."""
    sheet, last = columns.sheet, len(columns.sheet.own_header) - 1
    roles = [role for role, at in columns.positions.items() if at == last]
    if not (sheet.unterminated and roles and len(sheet.lines) > LEAST_TO_COMPARE):
        return
    cells = trimmed(sheet.column(last))
    cell, others = cells[-1], cells.head(-1).drop_nulls()
    if cell is None or others.is_empty():
        return
    if roles[0] in columns.team_roles:
        names = pl.concat(as_text(columns[role]).str.strip_chars() for role in columns.team_roles)
        is_cut = (names == cell).sum() == 1 and names.str.starts_with(cell).sum() > 1
        is_cut = is_cut and not cell.isdecimal()
    else:
        is_cut = roles[0] in (*columns.score_roles, *DATE_ROLES, "season")
        is_cut = is_cut and (others.str.len_chars() > len(cell)).all()
    if is_cut:
        sieve.drop(np.arange(len(cells)) == len(cells) - 1, "bad", CUT_SHORT)


def _listed_home(columns: GameColumns, swapped: Bools) -> pl.Series | None:
    if "listed_home" in columns:
        return columns["listed_home"]
    return pl.Series(~swapped) if columns.listed_twice else None


def _read_weights(columns: GameColumns, sieve: Sieve) -> Floats:
    weights, _ = numbers(columns["weight"])
    sieve.reject(np.isnan(weights), "weight", ", not a finite number. An ordinary game has 1.")
    sieve.reject(weights < 0, "weight", ", but a weight cannot be negative. Use 0 to drop a game.")
    sieve.drop(weights == 0, "zero weight", "weight 0")
    return weights


def _read_ids(ids: pl.Series) -> pl.Series:
    return ids if ids.dtype.is_integer() else tidy_ids(as_text(ids)).replace("", None)


def describe(columns: GameColumns, listing: Listing) -> list[str]:
    """How a sheet was read, in a few phrases."""
    sheet = columns.sheet
    phrases = [sheet.format_name] if sheet.format_name else _describe_columns(columns, listing)
    if sheet.header_line > 1:
        phrases.append(f"lines above the header on line {sheet.header_line} left out")
    if not any(sheet.own_header):
        phrases.append("no header")
    return phrases


def _describe_columns(columns: GameColumns, listing: Listing) -> list[str]:
    first, second = map(columns.label, columns.team_roles)
    scores = columns.score_labels
    phrases = [f"{first} v {second}", f"scores from {scores}" if scores else "no scores"]
    for role in ("result", "location", "neutral", "weight", *DATE_ROLES, "season"):
        if role in columns and key(columns.label(role)) != key(role):
            phrases.append(f"{role.replace('_', ' ')} from {columns.label(role)}")
    if not listing.rows["at_home"].any():
        phrases.append("no side at home")
    elif columns.layout.home_by == "neutral" and "location" not in columns:
        phrases.append(f"{first} at home unless neutral")
    return phrases
