"""When each game was played: its date and its season."""

import numpy as np
import polars as pl

from levelrank.arrays import Bools
from levelrank.games.columns.dates import Dates, read_dates
from levelrank.games.columns.roles import GameColumns
from levelrank.games.columns.sieve import Sieve
from levelrank.games.formats.cells import BLANKS, as_text, distinct, plain
from levelrank.games.formats.spelling import tidy

ORDERS = {"day_first_date": "day", "month_first_date": "month", "date": None, "day": None}
DAY_FIRST_SITES = ("FTHG", "HG")  # headings that mark a file from football-data.co.uk


def read_game_dates(columns: GameColumns, sieve: Sieve) -> tuple[Dates | None, str | None]:
    """The dates, and why they cannot be relied on, if they cannot."""
    role = next((role for role in ORDERS if role in columns), None)
    if role is None:
        return None, None
    column = columns[role]
    if role == "day":
        column = as_text(columns["year"]) + "/" + as_text(columns["month"]) + "/" + as_text(column)
    dates = read_dates(column, ORDERS[role])
    if dates.rival is not None and any(mark in columns.sheet.header for mark in DAY_FIRST_SITES):
        dates = read_dates(column, "day")
    label = columns.label(role)

    def quote(rows: Bools) -> str:
        row = int(rows.argmax())
        where = f"{columns.sheet.name}, line {columns.sheet.lines[row]}"
        return f'{where}: {label} is "{as_text(column)[row].strip()[:60]}"'

    if (unreadable := dates.unreadable & sieve.kept).any():
        if dates.days.null_count() == len(column):
            return None, f"{quote(unreadable)}, not a date. Write dates like 2019-03-17."
        complaint = ", not a date like the others in its column. Write it like 2019-03-17."
        sieve.reject(unreadable, role, complaint)
    if dates.rival is None:
        return dates, None
    if not (unsure := dates.days.ne_missing(dates.rival).to_numpy() & sieve.kept).any():
        return Dates(dates.days, dates.unreadable), None
    return dates, (
        f"{quote(unsure)}, and no date in the column shows whether the day or the month comes "
        f'first. Use --column "day_first_date={label}" or --column "month_first_date={label}".'
    )


def read_seasons(columns: GameColumns, sieve: Sieve) -> pl.Series:
    column = columns["season"]
    if column.dtype in (pl.Int64, pl.Int32, pl.Int16) and not column.has_nulls():
        return column.cast(pl.Int64)
    values, codes = distinct(column)
    values = season_names(values)
    blank = np.array([plain(value) in BLANKS for value in values.to_list()], dtype=bool)
    sieve.reject(blank[codes], "season", ". Give every game a season, or use --column season=.")
    whole = values.cast(pl.Int64, strict=False)
    if whole.has_nulls() and (whole.is_null().to_numpy()[codes] & sieve.kept).any():
        return values.gather(codes)
    return whole.gather(codes)


def season_names(cells: pl.Series) -> pl.Series:
    """A spreadsheet may format the year 2025 as 2,025 or 2025.0."""
    years = r"^([12])[,. ']?(\d{3})(?:[.,]0+)?$|^(\d+)\.0+$"
    return tidy(cells).str.normalize("NFKC").str.replace(years, "${1}${2}${3}")
