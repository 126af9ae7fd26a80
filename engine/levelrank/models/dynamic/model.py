"""The model's entry points: a fit of all seasons, and a backtest."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from levelrank.errors import InputError, examples
from levelrank.games.seasons import Season
from levelrank.games.table import Games
from levelrank.models.dynamic.estimate import DynamicEstimate, Tables
from levelrank.models.dynamic.likelihoods import degrees_of_freedom
from levelrank.models.dynamic.record import Coding
from levelrank.models.dynamic.replay import Replay
from levelrank.models.dynamic.standing import details_of, league_of, notes_on
from levelrank.models.league import outsiders_among
from levelrank.models.model import Model
from levelrank.options import Options
from levelrank.runtime.parallel import parallel_map

SECONDS_A_TUNING = 0.5  # rough guesses, for sharing work among processes
SECONDS_A_GAME = 2e-4


class DynamicModel(Model):
    def fit_seasons(
        self, seasons: Mapping[Season, Games], options: Options
    ) -> Mapping[Season, DynamicEstimate]:
        games = joined(list(seasons.values()))
        replay = replay_of(games, options)
        record = replay.record
        posterior = replay.fit(slice(None), replay.settings(len(record)), not options.no_se)
        ends = np.cumsum([len(part.rows) for part in seasons.values()])
        places = np.split(record.source.argsort(), ends[:-1])
        days = [int(record.day[own.max()]) for own in places]
        outside = outsiders_among(games, np.arange(len(games.teams)))
        leagues = [
            league_of(part, record.until(day), options, day == record.day[-1], outside)
            for part, day in zip(seasons.values(), days, strict=True)
        ]
        tables, details = Tables(posterior, leagues, days), details_of(posterior)
        anchored = [table for table, league in enumerate(leagues) if league.anchors]
        shift = leagues[anchored[-1]].datum.shift(tables.means(anchored[-1]))[0] if anchored else 0
        notes = notes_on(games, record, leagues[-1])
        return {
            season: DynamicEstimate(
                league=league,
                ratings=tables.means(table) + shift,
                solver=posterior.solver,
                has_errors=not options.no_se,
                dof=degrees_of_freedom(posterior.settings),
                details=details,
                notes=notes,
                tables=tables,
                table=table,
                games=places[table][league.order],
            )
            for table, (season, league) in enumerate(zip(seasons, leagues, strict=True))
        }

    def walk_forward(
        self, games: Games, options: Options, starts: NDArray[np.datetime64]
    ) -> pl.DataFrame:
        """Forecast each game as `predict` would on the eve of the last of `starts` before it."""
        replay = replay_of(games, options)
        first = int(replay.record.day.searchsorted(starts[0].astype(np.int64)))
        tasks = replay.steps(starts.astype(np.int64))
        spans = [slice(runs[0][0].games.start, runs[-1][-1].games.stop) for runs in tasks]
        seconds = [SECONDS_A_TUNING + SECONDS_A_GAME * (span.stop - span.start) for span in spans]
        work = partial(replay.forecasts, confidence=options.confidence)
        found = parallel_map(work, tasks, seconds, options.jobs, options.model)
        columns = {"win_probability": np.full(len(replay.record), np.nan)}
        for span, part in zip(spans, found, strict=True):
            for name, values in part.items():
                column = columns.setdefault(name, np.full(len(replay.record), np.nan))
                column[replay.record.source[span]] = values
        return pl.DataFrame(columns)[first:]


def joined(parts: Sequence[Games]) -> Games:
    return replace(parts[0], rows=pl.concat([part.rows for part in parts]))


def replay_of(games: Games, options: Options) -> Replay:
    has_scores = not games.rows["home_score"].has_nulls()
    if options.outcome == "margins" and not has_scores:
        raise InputError(
            f"{examples(games.files)}: --outcome margins needs both scores of every game. "
            "Leave the option out to rate by wins."
        )
    coding = Coding.of(games.rows, len(games.teams), with_home=not options.no_home)
    uses_margins = has_scores and options.outcome != "wins"
    return Replay(coding.record(games.rows), coding, uses_margins, options.solver)
