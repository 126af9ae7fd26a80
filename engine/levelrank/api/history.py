"""Ratings and their precision through a season (Stevens's Figure 7)."""

from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple, Unpack

import polars as pl

from levelrank.api.documenting import takes
from levelrank.api.fit import merged_notes
from levelrank.api.keywords import HistoryKeywords
from levelrank.api.ratings import read_with_notes
from levelrank.api.season import expected_seconds, fit_season
from levelrank.api.team_info import with_team_info
from levelrank.errors import FitError, TooLargeError, counted, examples
from levelrank.games.seasons import Season, split_seasons
from levelrank.games.table import Games
from levelrank.notes import Note
from levelrank.options import Options
from levelrank.options.functions import HISTORY
from levelrank.options.kinds import Period, TableSource, checked
from levelrank.runtime.feedback import tell
from levelrank.runtime.parallel import parallel_map

MOST_DATES = 5000


class DatedTable(NamedTuple):
    table: pl.DataFrame
    notes: list[Note]
    anchors: int


@takes(HISTORY)
def history(
    games: TableSource, every: str | int = "7d", **options: Unpack[HistoryKeywords]
) -> pl.DataFrame:
    """Follow ratings and their precision through each season.

    Parameters
    ----------
    games : path, pattern, frame, or a list of them
        The results, in any layout that the manual lists.
    every : str or int
        The time between tables, such as "1d" or "2w".

    Returns
    -------
    polars.DataFrame
        The rating table at the end of each period, with its `date`.

    Examples
    --------
    >>> games = levelrank.simulate(12, seed=1)
    >>> levelrank.history(games, every="4w")["date"].max() == games["date"].max()
    True
    """
    settings = HISTORY.shared(options)
    step = checked("every", every, Period)
    read = read_with_notes(games, settings)
    read.require_dates("history")
    tasks = [
        (season, part, day)
        for season, part in split_seasons(read, settings).items()
        for day in dates_of(part, step)
    ]
    if len(tasks) > MOST_DATES:
        raise TooLargeError(
            f"That is {len(tasks):,} fits, and the limit is {MOST_DATES:,}. "
            "Use a longer --every, or --since or --season."
        )
    seconds = [expected_seconds(part, settings) / 2 for _, part, _ in tasks]
    found = parallel_map(partial(_try, options=settings), tasks, seconds, settings.jobs, "Dates")
    dated = list(zip(tasks, found, strict=True))
    fits = {(season, day): fit for (season, _, day), fit in dated if isinstance(fit, DatedTable)}
    failed = {day: error for (_, _, day), error in dated if isinstance(error, FitError)}
    if not fits:
        raise failed[max(failed)]
    if failed:
        count = counted(len(failed), "date")
        finding = f"No fit for {count} ({examples(failed)})."
        tell([Note("no fit", finding, len(failed), advice=failed[max(failed)].message)])
    if adrift := [day for (_, day), fit in fits.items() if fit.anchors < len(settings.anchor)]:
        count = counted(len(adrift), "date")
        finding = f"On {count} ({examples(adrift)}) an anchor had no games yet, and fixes nothing."
        tell([Note("idle anchor", finding, len(adrift))])
    last_notes = {season: fit.notes for (season, _), fit in fits.items()}
    tell(merged_notes(last_notes.items()) + settings.idle_notes())
    tables = [fit.table for fit in fits.values()]
    table, notes = with_team_info(pl.concat(tables), read, settings)
    tell(notes)
    return table


def dates_of(games: Games, step: timedelta) -> list[date]:
    """The end of each period from the first game on; the last is the day of the last game."""
    dates = games.rows["date"].unique().sort()
    first, last = dates[0], dates[-1]
    ends = range(1, (last - first) // step + 1)
    return [first + step * count - timedelta(days=1) for count in ends] + [last]


def table_on(season: Season, games: Games, day: date, options: Options) -> DatedTable:
    """The rating table as it stood at the end of a day, with the date and S₀."""
    fit = fit_season(season, games.keep(pl.col("date") <= day), replace(options, until=day))
    table = fit.table.insert_column(1, pl.lit(day).alias("date"))
    table = table.with_columns(sigma0=pl.lit(fit.summary.get("sigma0"), pl.Float64))
    return DatedTable(table, fit.notes, len(fit.estimate.league.anchors))


def _try(task: tuple[Season, Games, date], options: Options) -> DatedTable | FitError:
    try:
        return table_on(*task, options)
    except FitError as error:
        return error
