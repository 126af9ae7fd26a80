"""Ratings and their precision through a season (Stevens's Figure 7)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple, Protocol, Unpack, runtime_checkable

import numpy as np
import polars as pl
from scipy import special

from levelrank.api.documenting import takes
from levelrank.api.fit import merged_notes
from levelrank.api.keywords import HistoryKeywords
from levelrank.api.ratings import read_with_notes
from levelrank.api.season import expected_seconds, fit_seasons, spans_seasons, with_season
from levelrank.api.team_info import with_team_info
from levelrank.errors import FitError, InputError, TooLargeError, counted, examples
from levelrank.games.seasons import Season, split_seasons
from levelrank.games.table import Games
from levelrank.inference.advice import half_life_notes
from levelrank.inference.ranking import rating_table, rows_of
from levelrank.models import load_model
from levelrank.models.dynamic.history import Snapshot
from levelrank.notes import Note
from levelrank.options import Options
from levelrank.options.functions import HISTORY
from levelrank.options.kinds import Period, Switch, TableSource, checked
from levelrank.runtime.feedback import tell
from levelrank.runtime.parallel import parallel_map

MOST_DATES = 5000

When = tuple[Season, date]


@runtime_checkable
class FollowsRatings(Protocol):
    """A model whose ratings move through time, so that it need not be refitted for each date."""

    def history(
        self,
        seasons: Mapping[Season, Games],
        dates: Sequence[When],
        options: Options,
        hindsight: bool,
    ) -> list[Snapshot]:
        """Each season's table at the end of each of some dates, which are in order of time."""


class DatedTable(NamedTuple):
    table: pl.DataFrame
    notes: list[Note]
    anchors: int


@takes(HISTORY)
def history(
    games: TableSource,
    every: str | int = "7d",
    hindsight: bool = False,
    **options: Unpack[HistoryKeywords],
) -> pl.DataFrame:
    """Follow ratings and their precision through each season.

    Parameters
    ----------
    games : path, pattern, frame, or a list of them
        The results, in any layout that the manual lists.
    every : str or int
        The time between tables, such as "1d" or "2w".
    hindsight : bool
        With `model="dynamic"`: use later games too, and not only what was known on each date.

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
    if checked("hindsight", hindsight, Switch):
        _require_hindsight(settings)
    read = read_with_notes(games, settings)
    read.require_dates("history")
    chosen = split_seasons(read, settings)
    dates = [(season, day) for season, part in chosen.items() for day in dates_of(part, step)]
    if len(dates) > MOST_DATES:
        raise TooLargeError(
            f"That is {len(dates):,} fits, and the limit is {MOST_DATES:,}. "
            "Use a longer --every, or --since or --season."
        )
    # With --season, a model that spans seasons still needs the others.
    seasons = (
        split_seasons(read, replace(settings, season=None)) if spans_seasons(settings) else chosen
    )
    dated = dated_tables(seasons, dates, settings, hindsight).items()
    fits = {when: fit for when, fit in dated if isinstance(fit, DatedTable)}
    failed = {day: error for (_, day), error in dated if isinstance(error, FitError)}
    if not fits:
        raise failed[max(failed)]
    if failed:
        count = counted(len(failed), "date")
        finding = f"No fit for {count} ({examples(failed)})."
        tell([Note("no fit", finding, len(failed), advice=failed[max(failed)].message)])
    if early := [day for (_, day), fit in fits.items() if fit.anchors < len(settings.anchor)]:
        count = counted(len(early), "date")
        finding = f"On {count} ({examples(early)}) an anchor had no games yet, and fixes nothing."
        tell([Note("idle anchor", finding, len(early))])
    last_notes = {season: fit.notes for (season, _), fit in fits.items()}
    tell(merged_notes(last_notes.items()) + settings.idle_notes())
    tell(half_life_notes(read, list(chosen), settings))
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


def dated_tables(
    seasons: Mapping[Season, Games],
    dates: Sequence[When],
    options: Options,
    hindsight: bool = False,
) -> dict[When, DatedTable | FitError]:
    """Some seasons' rating tables as they stood at the end of some days, or why there is none."""
    model = load_model(options.model)
    if isinstance(model, FollowsRatings) and not options.rank_range:
        in_order = sorted(dates, key=lambda when: when[1])
        snapshots = dict(
            zip(in_order, model.history(seasons, in_order, options, hindsight), strict=True)
        )
        return {when: _from_snapshot(when, snapshots[when], options.confidence) for when in dates}
    tasks = [
        (seasons if spans_seasons(options) else {when[0]: seasons[when[0]]}, when) for when in dates
    ]
    seconds = [
        sum(expected_seconds(part, options) for part in own.values()) / 2 for own, _ in tasks
    ]
    found = parallel_map(partial(_refitted, options), tasks, seconds, options.jobs, "Dates")
    return dict(zip(dates, found, strict=True))


def _require_hindsight(options: Options) -> None:
    if not isinstance(load_model(options.model), FollowsRatings):
        raise InputError("--hindsight needs ratings that move through time. Add --model dynamic.")
    if options.rank_range:
        raise InputError("--hindsight and --rank-range cannot be used together.")


def _refitted(options: Options, task: tuple[Mapping[Season, Games], When]) -> DatedTable | FitError:
    seasons, (season, day) = task
    so_far = {name: games.keep(pl.col("date") <= day) for name, games in seasons.items()}
    begun = {name: games for name, games in so_far.items() if len(games.rows)}
    try:
        (fit,) = fit_seasons(begun, replace(options, until=day), [season])
    except FitError as error:
        return error
    table = _dated(fit.table, day, fit.summary.get("sigma0", fit.summary.get("noise")))
    return DatedTable(table, fit.notes, len(fit.estimate.league.anchors))


def _from_snapshot(when: When, snapshot: Snapshot, confidence: float) -> DatedTable:
    (season, day), league = when, snapshot.league
    critical_t = float(special.stdtrit(snapshot.dof, (1 + confidence) / 2))
    rows = rows_of(league, snapshot.ratings, np.sqrt(snapshot.variance), critical_t, {}, {})
    table = rating_table([rows])
    table = _dated(with_season(table, season), day, snapshot.noise)
    return DatedTable(table, list(league.notes), len(league.anchors))


def _dated(table: pl.DataFrame, day: date, sigma0: float | None) -> pl.DataFrame:
    table = table.insert_column(1, pl.lit(day).alias("date"))
    return table.with_columns(sigma0=pl.lit(sigma0, pl.Float64))
