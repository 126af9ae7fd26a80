"""Dates in the usual spellings. The whole column settles whether day or month comes first."""

import re
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats
from levelrank.games.formats.cells import BLANKS, distinct, plain

EPOCH = date(1970, 1, 1).toordinal()
SPREADSHEET_EPOCH = date(1899, 12, 30).toordinal()
USUAL_DAYS = (date(1000, 1, 1).toordinal() - EPOCH, date(2999, 12, 31).toordinal() - EPOCH)
MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
MONTHS = {
    name[:length]: number
    for number, name in enumerate(MONTH_NAMES.split(), 1)
    for length in (3, 4, len(name))
}
ISO_DATE = r"^\s*([12]\d{3}-\d\d-\d\d)(?:\D|$)"
TIME_OF_DAY = r"[\sT,]+(at )?\d\d?:\d\d(:\d\d(\.\d+)?)?\s*([aApP]\.?[mM]?\.?)?\s*[A-Z]*[-+:\d]*"
GAME_OF_DAY = r"\s*\([12]\)\s*$"  # in a double-header


class Dates(NamedTuple):
    """Null where there is no date. `rival` is the other reading, if both are valid."""

    days: pl.Series
    unreadable: Bools
    rival: pl.Series | None = None


def read_dates(column: pl.Series, first: str | None = None) -> Dates:
    """`first` is "day" or "month" where the order is known."""
    if (days := _plain_dates(column)) is not None:
        return Dates(days, np.zeros(len(column), dtype=bool))
    values, codes = distinct(column)
    iso = values.str.extract(ISO_DATE).str.to_date("%Y-%m-%d", strict=False)
    readings = np.tile(iso.to_physical().to_numpy().astype(float), (2, 1))
    blank = np.zeros(len(values), dtype=bool)
    if iso.has_nulls():
        odd = np.flatnonzero(np.isnan(readings[0]))
        bare = values.gather(odd).str.replace_all(f"{TIME_OF_DAY}|{GAME_OF_DAY}", "")
        spellings, spelled = distinct(bare)
        texts = [plain(text) for text in spellings.to_list()]
        readings[:, odd] = np.array([_both_readings(text) for text in texts]).T[:, spelled]
        blank[odd] = np.array([text in BLANKS for text in texts])[spelled]
    day_first, month_first = readings
    failures = np.isnan(readings).sum(axis=1)
    if first is None and failures[0] != failures[1]:
        first = "day" if failures[0] < failures[1] else "month"
    chosen = month_first if first == "month" else day_first
    unsure = first is None and not np.array_equal(day_first, month_first, equal_nan=True)
    unreadable = np.isnan(chosen) & ~blank
    rival = date_series(month_first).gather(codes) if unsure else None
    return Dates(date_series(chosen).gather(codes), unreadable[codes], rival)


def _plain_dates(column: pl.Series) -> pl.Series | None:
    """The dates of a typed column, or of one that is all like 2019-03-17."""
    if column.dtype == pl.Date:
        return column
    if column.dtype == pl.Datetime:
        return column.dt.date()
    if column.dtype == pl.String and len(column) and re.fullmatch(ISO_DATE, column[0] or ""):
        parse = pl.first().str.to_date("%Y-%m-%d", strict=False)
        days = column.to_frame().lazy().select(parse).collect().to_series().rechunk()
        numbers = days.to_physical()
        if days.null_count() == column.null_count() and numbers.is_between(*USUAL_DAYS).all():
            return days
    return None


def _both_readings(text: str) -> tuple[float, float]:
    """The day that a text means if days come first, and if months do."""
    if re.fullmatch(r"-?\d{1,19}(\.\d*(e\+?\d\d?)?)?", text):
        return (_day_of_number(float(text)),) * 2
    digits = re.findall(r"\d+", text)
    months = [MONTHS[word] for word in re.findall(r"[a-z]+", text) if word in MONTHS]
    if any(len(part) > 4 for part in digits):
        return np.nan, np.nan
    if months and len(digits) == 2:
        day, year = digits[::-1] if len(digits[0]) == 4 else digits
        return (_day(year, months[-1], int(day)),) * 2
    if months or len(digits) != 3:
        return np.nan, np.nan
    one, two, three = map(int, digits)
    if len(digits[0]) == 4:
        return (_day(digits[0], two, three),) * 2
    return _day(digits[2], two, one), _day(digits[2], one, two)


def _day_of_number(number: float) -> float:
    """20190317, a spreadsheet's serial number, or Unix time in seconds or milliseconds."""
    if 10_000 <= number < 80_000:
        return int(number) + SPREADSHEET_EPOCH - EPOCH
    if 1000_00_00 <= number < 3000_00_00:
        year, rest = divmod(int(number), 10_000)
        return _day(str(year), *divmod(rest, 100))
    if 1e8 <= abs(number) < 1e13:
        return number // (86_400 if abs(number) < 5e9 else 86_400_000)
    return np.nan


def _day(year: str, month: int, day: int) -> float:
    number = int(year)
    if len(year) == 2:
        number += 2000 if number < 50 else 1900
    try:
        return date(number, month, day).toordinal() - EPOCH if 1000 <= number < 3000 else np.nan
    except ValueError:
        return np.nan


def date_series(days: Floats) -> pl.Series:
    return pl.Series(days, nan_to_null=True).cast(pl.Int32).cast(pl.Date)
