"""Dates in the usual spellings. The whole column settles whether day or month comes first."""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats
from levelrank.games.cells import BLANKS, distinct, plain

EPOCH = date(1970, 1, 1).toordinal()
SPREADSHEET_EPOCH = date(1899, 12, 30).toordinal()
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


@dataclass(frozen=True)
class Dates:
    """Days from 1970, NaN where there is none. `rival` is the other reading, if both are valid."""

    days: Floats
    unreadable: Bools
    rival: Floats | None = None


def read_dates(column: pl.Series, first: str | None = None) -> Dates:
    """`first` is "day" or "month" where the order is known."""
    if column.dtype in (pl.Date, pl.Datetime):
        days = column if column.dtype == pl.Date else column.dt.date()
        return Dates(days.to_physical().to_numpy(), np.zeros(len(column), dtype=bool))
    values, codes = distinct(column)
    iso = values.str.extract(ISO_DATE).str.to_date("%Y-%m-%d", strict=False)
    readings = np.tile(iso.to_physical().to_numpy().astype(float), (2, 1))
    blank = np.zeros(len(values), dtype=bool)
    if iso.has_nulls():
        odd = np.flatnonzero(np.isnan(readings[0]))
        spellings, spelled = distinct(values.gather(odd).str.replace(TIME_OF_DAY, ""))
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
    return Dates(chosen[codes], unreadable[codes], month_first[codes] if unsure else None)


def _both_readings(text: str) -> tuple[float, float]:
    """The day that a text means if days come first, and if months do."""
    if re.fullmatch(r"-?\d{1,19}(\.\d*)?", text):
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
