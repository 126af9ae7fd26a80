"""When each game was played: its date and its season."""

import re

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats
from levelrank.errors import counted
from levelrank.games.columns.dates import Dates, read_dates
from levelrank.games.columns.game_columns import GameColumns
from levelrank.games.columns.hints import choosing
from levelrank.games.columns.sieve import Sieve
from levelrank.games.columns.zones import days_in_zone, hangs_on_zone, utc_minutes
from levelrank.games.formats.cells import BLANKS, as_text, as_whole_numbers, distinct, plain
from levelrank.games.formats.sheet import key
from levelrank.games.formats.spelling import tidy
from levelrank.notes import Note
from levelrank.options import Options

ORDERS = {"day_first_date": "day", "month_first_date": "month", "date": None, "day": None}
DAY_FIRST_SITES = ("FTHG", "HG")  # headings that mark a file from football-data.co.uk
LIKE_A_DATE = re.compile(
    r"\d[-./]\d\d?[-./]\d|[A-Za-z]{3}\W+(\d\d?\w{0,2}\W+)?\d{4}\b|\d-[A-Za-z]{3}-\d|^(19|20)\d{6}$"
)
UNIX_TIME = re.compile(r"^1\d{9}(\d{3})?(\.\d+)?$|^1\.\d+[eE]\+?(0?9|12)$")
ABOUT_TIME = "time|stamp|date|start|creat|played"  # in a heading; else such a number may be an id


def read_game_dates(
    columns: GameColumns, sieve: Sieve, options: Options
) -> tuple[Dates | None, str | None]:
    """The dates, and why they cannot be relied on, if they cannot."""
    role = next((role for role in ORDERS if role in columns), None)
    if role is None:
        sieve.notes += _unused_dates(columns, options)
        return None, None
    column = columns[role]
    if role == "day":
        column = as_text(columns["year"]) + "/" + as_text(columns["month"]) + "/" + as_text(column)
    dates = read_dates(column, ORDERS[role])
    if dates.rival is not None and any(mark in columns.sheet.header for mark in DAY_FIRST_SITES):
        dates = read_dates(column, "day")
    label = columns.label(role)
    if options.time_zone or options.since or options.until or options.season_starts:
        dates = _in_zone(dates, utc_minutes(column, label), sieve, options)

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


def _in_zone(
    dates: Dates, times: tuple[Floats, bool] | None, sieve: Sieve, options: Options
) -> Dates:
    """Date each timestamp by --time-zone, or with none, say if it would have mattered."""
    name, zone = sieve.columns.sheet.name, options.time_zone
    if times is None:
        if zone:
            finding = f"{name}: the dates name no time zone, and so stand as written."
            advice = "If they are times in UTC, put UTC in their heading, as in date_utc."
            sieve.notes.append(Note("time zone", finding, advice=advice))
        return dates
    minutes, in_utc = times
    if zone:
        rival = None if dates.rival is None else days_in_zone(dates.rival, minutes, zone)
        return Dates(days_in_zone(dates.days, minutes, zone), dates.unreadable, rival)
    if in_utc and (unsure := hangs_on_zone(dates.days, minutes, options) & sieve.kept).any():
        finding = (
            f"{name}: times are in UTC, so an evening game may be dated the next day. The time "
            f"zone decides whether {counted(int(unsure.sum()), 'game')} should count, or in which "
            "season."
        )
        advice = "Name the zone, as in --time-zone America/New_York, or keep --time-zone UTC."
        sieve.note("time zone", finding, unsure, advice)
    return dates


def _unused_dates(columns: GameColumns, options: Options) -> list[Note]:
    """Without dates, the games of many years would pass for one season."""
    if any(key(role).endswith("date") for role, _ in options.column):
        return []
    sheet = columns.sheet
    for at in columns.unused():
        first = as_text(sheet.column(at).head(20)).drop_nulls().to_list()
        heading = key(sheet.header[at])
        shapes = [LIKE_A_DATE, UNIX_TIME] if re.search(ABOUT_TIME, heading) else [LIKE_A_DATE]
        looks = [any(shape.search(cell[:40]) for shape in shapes) for cell in first]
        if 2 * sum(looks) > len(looks) and not re.search("birth|dob", heading):
            years = read_dates(sheet.column(at)).days.dt.year()
            if 2 * years.count() > len(years):
                span = " to ".join(dict.fromkeys(map(str, (years.min(), years.max()))))
                finding = f"{sheet.name}: the dates in {sheet.label(at)} ({span}) were not used."
                advice = f"If they are those of the games, use {choosing(sheet, 'date', at)}."
                return [Note("dates unused", finding, advice=advice)]
    return []


def read_seasons(columns: GameColumns, sieve: Sieve) -> pl.Series:
    column = as_whole_numbers(columns["season"])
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
