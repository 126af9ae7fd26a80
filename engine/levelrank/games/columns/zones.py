"""Timestamps that name their zone, whose day depends on where the game was played."""

from datetime import date, timedelta

import polars as pl

from levelrank.arrays import Bools, Floats
from levelrank.games.formats.cells import as_text, distinct
from levelrank.games.formats.sheet import key
from levelrank.options import Options

CLOCK = (
    r"(?i)[\sT](?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d(?:\.\d+)?)?\s*(?:(?P<half>[ap])\.?m\.?)?\s*"
    r"(?P<utc>Z|UTC|GMT)?\s*(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?\s*$"
)
FURTHEST_ZONES = ("Pacific/Honolulu", "Pacific/Auckland")
DAY = 24 * 60


def utc_minutes(column: pl.Series, label: str) -> tuple[Floats, bool] | None:
    """Minutes from the start of each written day in UTC, and whether all are written in UTC.

    NaN for a cell with no zone, and None if no cell has a zone and a time of day.
    """
    if column.dtype == pl.Datetime:
        zoned = getattr(column.dtype, "time_zone", None)
        column = column.dt.strftime(" %H:%M%z" if zoned else " %H:%M")
    values, codes = distinct(as_text(column))
    parts = values.str.extract_groups(CLOCK).struct.unnest()
    number = {name: pl.col(name).cast(pl.Float64, strict=False) for name in parts.columns}
    afternoon = pl.col("half").str.to_lowercase() == "p"
    hour = (number["hour"] % 12 + 12 * afternoon).fill_null(number["hour"])
    sign = pl.when(sign="-").then(-1).otherwise(1)
    offset = sign * (number["hours"] * 60 + number["minutes"].fill_null(0))
    in_utc = pl.col("utc").is_not_null() | any(word in key(label) for word in ("utc", "gmt"))
    unix = pl.lit(values).cast(pl.Float64, strict=False)
    seconds = pl.when(unix.abs() >= 5e9).then(unix / 1000).when(unix.abs() >= 1e8).then(unix)
    clocks, offsets = parts.select(
        clock=(hour * 60 + number["minute"]).fill_null(seconds // 60 % DAY),
        offset=offset.fill_null(pl.when(in_utc | seconds.is_not_null()).then(0)),
    )
    # Dates that were stored as timestamps all stand at midnight, and are no instants.
    if not (clocks.filter(offsets.is_not_null()) > 0).any():
        return None
    return (clocks - offsets).to_numpy()[codes], bool((offsets == 0).all())


def days_in_zone(days: pl.Series, minutes: Floats, zone: str) -> pl.Series:
    """A cell with no zone keeps its day."""
    since_midnight = pl.Series(minutes * 60_000, nan_to_null=True).cast(pl.Int64)
    instants = days.cast(pl.Datetime("ms")) + since_midnight.cast(pl.Duration("ms"))
    local = instants.dt.replace_time_zone("UTC").dt.convert_time_zone(zone).dt.date()
    return local.fill_null(days)


def hangs_on_zone(days: pl.Series, minutes: Floats, options: Options) -> Bools:
    """The games that another zone would move past --since, --until or --season-starts."""
    west, east = (days_in_zone(days, minutes, zone) for zone in FURTHEST_ZONES)
    starts: list[date] = [options.since] if options.since else []
    if options.until and options.until < date.max:
        starts.append(options.until + timedelta(days=1))
    at_start = east.is_in(starts) | (east.dt.strftime("%m-%d") == (options.season_starts or ""))
    return (at_start & (west < east)).fill_null(False).to_numpy()
