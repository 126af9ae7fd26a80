"""A rating model's forecast of each tested game, from the games before its period."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
import polars as pl

from levelrank.errors import FitError, counted
from levelrank.evaluation.calendar import Calendar, Days
from levelrank.evaluation.scores import FORECAST_COLUMNS
from levelrank.games.seasons import Season, split_seasons
from levelrank.games.table import Games
from levelrank.inference.prediction import forecast_columns
from levelrank.models import fit_estimates, load_model
from levelrank.models.estimate import NamedArrays
from levelrank.notes import Note
from levelrank.options import Options
from levelrank.registry import MODELS
from levelrank.runtime.parallel import parallel_map

SECONDS_A_TASK = 0.5


@runtime_checkable
class WalksForward(Protocol):
    """A model that has a quicker way than to be refitted for each period."""

    def walk_forward(self, games: Games, options: Options, starts: Days) -> pl.DataFrame:
        """A row for each game from the first start on, with any of FORECAST_COLUMNS.

        `games` are in order of date. Each is forecast from those before the latest of `starts`
        that is not after it, and so is every setting behind the forecast.
        """


class Task(NamedTuple):
    """Some periods of one calendar, and the place of each of its games in the whole backtest."""

    calendar: Calendar
    places: np.ndarray
    periods: range


def model_forecasts(calendar: Calendar, options: Options) -> tuple[pl.DataFrame, list[Note]]:
    """A row for each tested game, empty where the model has no forecast."""
    model = load_model(options.model)
    if isinstance(model, WalksForward):
        # As a task of its own, it goes to the cluster if there is one.
        walk = partial(model.walk_forward, calendar.games, options)
        return parallel_map(walk, [calendar.starts], [1.0], options.jobs, options.model)[0], []
    return refitted_forecasts(calendar, options)


def refitted_forecasts(calendar: Calendar, options: Options) -> tuple[pl.DataFrame, list[Note]]:
    """Fit the model afresh for each period, as `predict` would on the day before it."""
    tasks, seconds = zip(*_tasks(calendar, options), strict=True)
    done = parallel_map(partial(_run, options), tasks, seconds, options.jobs, options.model)
    first, end = calendar.bounds[[0, -1]]
    table = np.full((end - first, len(FORECAST_COLUMNS)), np.nan)
    failures = []
    for places, values, failed in done:
        table[places - first] = values
        failures += failed
    notes = []
    if failures:
        finding = f"The fit failed for {counted(len(failures), 'period')}."
        notes.append(Note("failed fits", finding, len(failures), advice=failures[-1]))
    return pl.DataFrame(table, FORECAST_COLUMNS, orient="row"), notes


def _tasks(calendar: Calendar, options: Options) -> Iterator[tuple[Task, float]]:
    """Runs of periods, each with a rough guess at its time."""
    registration = MODELS[options.model]
    rows = calendar.games.rows.with_row_index("place")
    is_one_fit = registration.spans_seasons or options.all_together
    for part in [rows] if is_one_fit else rows.partition_by("season"):
        own = Calendar(replace(calendar.games, rows=part.drop("place")), calendar.starts)
        periods = np.flatnonzero(np.diff(own.bounds))
        seconds = registration.expected_seconds(len(part))
        step = max(int(SECONDS_A_TASK / seconds), 1)
        for at in range(0, len(periods), step):
            some = periods[at : at + step]
            task = Task(own, part["place"].to_numpy(), range(some[0], some[-1] + 1))
            yield task, seconds * len(some)


def _run(options: Options, task: Task) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The places of a task's games, their forecasts, and the errors of any fits that failed."""
    games, bounds = task.calendar.games, task.calendar.bounds
    first, last = bounds[task.periods.start], bounds[task.periods.stop]
    values = np.full((last - first, len(FORECAST_COLUMNS)), np.nan)
    failures = []
    for period in task.periods:
        start, end = bounds[period], bounds[period + 1]
        if start in (0, end):  # nothing to fit, or nothing to forecast
            continue
        try:
            earlier = replace(games, rows=games.rows[:start])
            columns = _forecast(earlier, games.rows[start:end], options)
        except FitError as error:
            failures.append(error.message)
            continue
        for index, name in enumerate(FORECAST_COLUMNS):
            values[start - first : end - first, index] = columns.get(name, np.nan)
    return task.places[first:last], values, failures


def _forecast(earlier: Games, rows: pl.DataFrame, options: Options) -> NamedArrays:
    seasons: dict[Season, Games] = {None: earlier}
    if MODELS[options.model].spans_seasons and not earlier.rows["season"].has_nulls():
        seasons = split_seasons(earlier, options)
    estimate = fit_estimates(seasons, options)[next(reversed(seasons))]
    columns = forecast_columns(estimate, rows, options.confidence)
    if not estimate.outcomes.has_margins:
        del columns["margin"]  # which is not in points
    return columns
