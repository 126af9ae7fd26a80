"""Choosing games by date and season, and splitting them into the sets that are fitted apart."""

import re
from dataclasses import replace
from datetime import date, timedelta
from itertools import accumulate
from typing import cast

import polars as pl

from levelrank.errors import InputError, examples
from levelrank.games.table import Games
from levelrank.options import Options
from levelrank.registry import MODELS

LONGEST_SEASON = timedelta(days=548)  # 18 months
TERMS = ("spring", "summer", "autumn", "fall")

Season = int | str | None


def split_seasons(games: Games, options: Options) -> dict[Season, Games]:
    """The games that the options choose, by season, the latest last."""
    games = _in_date_range(with_seasons(games, options), options)
    seasons = games.rows["season"]
    if options.season is not None:
        return _one_season(games, options.season)
    if seasons.has_nulls() or options.all_together:
        _refuse_many_years(games, options)
        return {None: games}
    if len(seasons) and seasons.min() == seasons.max():
        return {seasons[0]: games}
    parts = _by_season(games.rows)
    order = sorted(parts, key=_calendar_order)
    if seasons.dtype == pl.String and not games.rows["date"].has_nulls():
        order.sort(key=lambda key: str(parts[key]["date"].max()))
    return {key: replace(games, rows=parts[key]) for key in order}


def _by_season(rows: pl.DataFrame) -> dict[Season, pl.DataFrame]:
    """Slices of one table, which need no copy where the seasons are in order already."""
    if not rows["season"].is_sorted():
        rows = rows.sort("season", maintain_order=True)
    runs = rows["season"].rle().struct.unnest()
    starts = accumulate(runs["len"], initial=0)
    return {
        season: rows.slice(start, length)
        for (length, season), start in zip(runs.select("len", "value").rows(), starts, strict=False)
    }


def _calendar_order(season: Season) -> tuple[list[int], list[int], str]:
    """S9 comes before S10, and Spring 2019 before Fall 2019 and Spring 2020."""
    if isinstance(season, int):
        return [season], [], ""
    numbers = [int(digits) for digits in re.findall(r"\d{1,18}", str(season))]
    numbers.sort(key=lambda number: number < 1000)  # the year first
    terms = [at for at, term in enumerate(TERMS) if term in str(season).lower()]
    return numbers, terms, str(season)


def with_seasons(games: Games, options: Options) -> Games:
    """Under --season-starts, a season is named for the year in which it ends."""
    if options.season_starts is None:
        return games
    games.require_dates("--season-starts")
    month, day = map(int, options.season_starts.split("-"))
    played = pl.col("date").dt
    started = played.date() >= pl.date(played.year(), month, day)
    season = played.year().cast(pl.Int64) + (started & ((month, day) != (1, 1)))
    return replace(games, rows=games.rows.with_columns(season=season))


def _in_date_range(games: Games, options: Options) -> Games:
    if options.half_life:
        games.require_dates("--half-life")
    if not (options.since or options.until):
        return games
    games.require_dates("--since" if options.since else "--until")
    dates = games.rows["date"]
    first, last = dates.min(), dates.max()
    chosen = games.keep(dates.is_between(options.since or first, options.until or last))
    if chosen.rows.is_empty():
        raise InputError(
            f"{examples(games.files)}: no game lies within --since and --until. "
            f"The games run from {first!s} to {last!s}."
        )
    return chosen


def _one_season(games: Games, wanted: str) -> dict[Season, Games]:
    known = sorted(games.rows["season"].drop_nulls().unique(), key=_calendar_order)
    for season in known:
        if str(season).casefold() == wanted.casefold():
            return {season: games.keep(pl.col("season") == season)}
    remedy = (
        f"The seasons run from {known[0]} to {known[-1]}."
        if known
        else "There is no season column: use --season-starts MM-DD, or --since and --until."
    )
    raise InputError(f"{examples(games.files)}: season {wanted} has no games. {remedy}")


def _refuse_many_years(games: Games, options: Options) -> None:
    if options.all_together or options.since or options.half_life:
        return
    if MODELS[options.model].spans_seasons:  # its ratings move with the years
        return
    dates = games.rows["date"]
    spans = games.date_doubt.spans if games.date_doubt else ()
    if not spans and dates.null_count() < len(dates):
        spans = (cast("tuple[date, date]", (dates.min(), dates.max())),)
    too_long = [last - first > LONGEST_SEASON for first, last in spans]
    if any(too_long) and not all(too_long):
        games.require_dates("Telling whether the games span over 18 months")
    if any(too_long):
        first, last = (day.year if len(spans) > 1 else day for day in spans[0])
        raise InputError(
            f"{examples(games.files)}: the games run from {first!s} to {last!s} and name no "
            "season, so one table would mix teams of different eras. Use --since DATE for recent "
            "games, --half-life DAYS to fade old ones, --season-starts MM-DD for a table a "
            "season, or --all-together."
        )
