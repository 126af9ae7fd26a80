"""Ratings on many days: as they were known then, or with hindsight."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from levelrank.arrays import Floats, sorted_set
from levelrank.models.dynamic.kalman import MOST_TEAMS, Filter
from levelrank.models.dynamic.likelihoods import degrees_of_freedom
from levelrank.models.dynamic.posterior import Posterior
from levelrank.models.dynamic.replay import Replay
from levelrank.models.dynamic.settings import Settings
from levelrank.models.dynamic.tables import Tables, anchor_shift
from levelrank.models.dynamic.tuning import TUNING_SECONDS
from levelrank.models.league import League
from levelrank.runtime.parallel import parallel_map


class Night(NamedTuple):
    known: int  # games of the record
    league: League


@dataclass(frozen=True)
class Snapshot:
    """What a rating table needs."""

    league: League
    ratings: Floats
    variance: Floats
    dof: float
    noise: float | None  # the standard deviation of a margin


def as_known(replay: Replay, nights: Sequence[Night]) -> list[Snapshot]:
    """What `rate` would have given on each night. They are in order of time."""
    tasks = replay.by_settings(nights)
    seconds = [TUNING_SECONDS] * len(tasks)
    found = parallel_map(partial(_follow, replay), tasks, seconds, replay.options.jobs, "Dates")
    return list(chain.from_iterable(found))


def with_hindsight(replay: Replay, nights: Sequence[Night]) -> list[Snapshot]:
    """What all the games say of each night."""
    settings = replay.settings(len(replay.record))
    return _read_off(replay, replay.fit(slice(None), settings, not replay.options.no_se), nights)


def _follow(replay: Replay, nights: list[Night]) -> list[Snapshot]:
    settings = replay.settings(nights[0].known)
    runs = groupby(nights, lambda night: replay.years[night.known - 1])
    return [each for _, run in runs for each in _follow_year(replay, list(run), settings)]


def _follow_year(replay: Replay, run: list[Night], settings: Settings) -> Iterator[Snapshot]:
    record, with_errors = replay.record.take(slice(run[-1].known)), not replay.options.no_se
    listed = [night.league.members for night in run]
    teams = sorted_set(np.concatenate([record.teams[run[0].known :].ravel(), *listed]))
    if len(run) == 1 or len(teams) > MOST_TEAMS:
        for night in run:
            posterior = replay.fit(slice(night.known), settings, with_errors)
            yield from _read_off(replay, posterior, [night])
        return
    kalman = Filter(replay.fit(slice(run[0].known), settings), record, teams)
    for known, league in run:
        kalman.learn_until(known)
        ratings, variance = kalman.ratings(league.members, league.datum.weights)
        ratings = ratings + anchor_shift([league], [ratings])
        yield _snapshot(league, ratings, variance if with_errors else None, settings)


def _read_off(replay: Replay, posterior: Posterior, nights: Sequence[Night]) -> list[Snapshot]:
    leagues = [night.league for night in nights]
    tables = Tables(posterior, leagues, [replay.record.day[night.known - 1] for night in nights])
    return [
        _snapshot(
            league,
            tables.ratings(table),
            None if replay.options.no_se else tables.variances(table),
            posterior.settings,
        )
        for table, league in enumerate(leagues)
    ]


def _snapshot(
    league: League, ratings: Floats, variance: Floats | None, settings: Settings
) -> Snapshot:
    variance = np.full(league.size, np.nan) if variance is None else variance
    noise = settings.noise**0.5 if settings.uses_margins else None
    return Snapshot(league, ratings, variance, degrees_of_freedom(settings), noise)
