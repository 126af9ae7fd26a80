"""Ratings through the latest season, for its pages. It must cost little beside the fit itself."""

import math
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta

import polars as pl

from levelrank.api.history import DatedTable, dated_tables, dates_of
from levelrank.api.season import spans_seasons
from levelrank.games.seasons import Season
from levelrank.games.table import Games
from levelrank.options import Options

COLUMNS = ("date", "team", "group", "rank", "rating", "se", "low", "high")
# The most dates, for a season of at least so many games.
MOST_DATES = {1_000_000: 0, 100_000: 2, 10_000: 10, 0: 30}
HALF_LIVES = 5  # after which a game counts for next to nothing
YEAR = 365  # days
RATINGS_ALONE_FROM = 100_000  # games


def latest_history(seasons: Mapping[Season, Games], options: Options) -> pl.DataFrame:
    """The rows that `history` gives for some dates of the last of these seasons, before its end.

    The earlier seasons matter only to a model that spans seasons. The table is empty if some game
    has no date.
    """
    season, own = list(seasons.items())[-1]
    dates = [(season, day) for day in _dates(own, options)]
    no_se = options.no_se or len(own.rows) >= RATINGS_ALONE_FROM
    then = replace(options, rank_range=False, no_se=no_se, jobs=1)
    tables = [
        fit.table.select(COLUMNS)
        for fit in (dated_tables(seasons, dates, then).values() if dates else ())
        # There may be too few games as yet. Until an anchor has played, the scale is another.
        if isinstance(fit, DatedTable) and fit.anchors == len(options.anchor)
    ]
    return pl.concat(tables) if tables else pl.DataFrame()


def _dates(games: Games, options: Options) -> list[date]:
    """Whole weeks apart, or whole days in a short season, and only those that bring new games."""
    most = next(most for least, most in MOST_DATES.items() if len(games.rows) >= least)
    played = games.rows["date"].unique().sort()
    if not most or played.has_nulls():
        return []
    span = min((played[-1] - played[0]).days + 1, _longest_span(options))
    unit = 7 if span > 21 else 1
    step = timedelta(days=unit * math.ceil(span / (most + 1) / unit))
    days = dates_of(games, step)[:-1][-most:]
    known = played.search_sorted(pl.Series(days, dtype=pl.Date), "right").to_list()
    return [day for day, now, before in zip(days, known, [0, *known], strict=False) if now > before]


def _longest_span(options: Options) -> float:
    """How many days of a season that runs for years are shown."""
    if spans_seasons(options):
        return YEAR  # each further year would cost a tuning and a fit of all before it
    return max(HALF_LIVES * options.half_life, YEAR) if options.half_life else math.inf
