"""Forecasting each game from the games before it, as `predict` would have that night."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from levelrank.arrays import Ints, sorted_set
from levelrank.models.dynamic.forecasts import Forecast
from levelrank.models.dynamic.kalman import MOST_TEAMS, Filter
from levelrank.models.dynamic.outcomes import outcomes_of
from levelrank.models.dynamic.replay import Replay
from levelrank.models.dynamic.sampling import recent_years
from levelrank.models.dynamic.settings import Settings
from levelrank.models.dynamic.tuning import TUNING_SECONDS
from levelrank.models.families.outcomes import Edges
from levelrank.runtime.parallel import parallel_map

# The fits leave out the years before this many ratings, but keep at least so many years.
REMEMBERED_RATINGS = 25_000
REMEMBERED_YEARS = 10
SECONDS_A_GAME = 2e-4  # a rough guess, for sharing work among processes


class Step(NamedTuple):
    """Some games of one year, and how many of the record's games were known beforehand."""

    known: int
    games: slice


def walk_forward(replay: Replay, starts: Ints) -> pl.DataFrame:
    """A row for each game from the first start on, in the order read; empty on the first day."""
    record, options = replay.record, replay.options
    tasks = replay.by_settings(_steps(replay, starts))
    spans = [slice(steps[0].games.start, steps[-1].games.stop) for steps in tasks]
    seconds = [TUNING_SECONDS + SECONDS_A_GAME * (span.stop - span.start) for span in spans]
    found = parallel_map(partial(_forecasts, replay), tasks, seconds, options.jobs, options.model)
    first = int(record.day.searchsorted(starts[0]))
    unknown = (spans[0].start if spans else len(record)) - first
    empty = pl.DataFrame({"win_probability": np.full(unknown, np.nan)})
    return pl.concat([empty, *found], how="diagonal")[record.source[first:].argsort()]


def _steps(replay: Replay, starts: Ints) -> list[Step]:
    bounds = np.append(replay.record.day.searchsorted(starts), len(replay.record))
    new_years = np.flatnonzero(np.diff(replay.years)) + 1
    cuts = np.union1d(bounds, new_years[new_years > bounds[0]])
    known = bounds[bounds.searchsorted(cuts[:-1], "right") - 1]
    spans = (slice(*ends) for ends in pairwise(cuts.tolist()))
    return [step for step in map(Step, known.tolist(), spans) if step.known]


def _forecasts(replay: Replay, steps: list[Step]) -> pl.DataFrame:
    """The forecasts of some steps that have the same settings."""
    settings, years = replay.settings(steps[0].known), replay.years
    runs = groupby(steps, lambda step: (years[step.known - 1], years[step.games.start]))
    parts = [edges[:2] for _, run in runs for edges in _edges(replay, list(run), settings)]
    edges, outcomes = Edges(*np.hstack(parts)), outcomes_of(settings)
    chances = outcomes.chances(edges)._asdict()
    columns = {f"{result}_probability": chance for result, chance in chances.items()}
    if outcomes.has_margins:
        columns["margin"] = outcomes.expected(edges).mean
    return pl.DataFrame(columns | outcomes.columns(edges, replay.options.confidence))


def _edges(replay: Replay, run: list[Step], settings: Settings) -> Iterator[Edges]:
    """Of some steps within one year: by one fit and a filter, or else by a fit for each."""
    record, known, end = replay.record, run[0].known, run[-1].games.stop
    earlier = record.take(slice(known))
    first = known - len(
        recent_years(earlier, settings.period, REMEMBERED_RATINGS, REMEMBERED_YEARS)
    )
    teams = sorted_set(record.teams[known:end])
    if len(run) == 1 or len(teams) > MOST_TEAMS:
        for step in run:
            posterior = replay.fit(slice(first, step.known), settings)
            yield Forecast(posterior, record.day[step.known - 1], record.take(step.games)).edges()
        return
    kalman = Filter(
        replay.fit(slice(first, known), settings), record.take(slice(first, end)), teams
    )
    for step in run:
        kalman.learn_until(step.known - first)
        yield kalman.edges(record.take(step.games))
