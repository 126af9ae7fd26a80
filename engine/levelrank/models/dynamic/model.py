"""The model's entry points: each season's table, a history and a backtest."""

from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from levelrank.games.seasons import Season
from levelrank.games.table import Games
from levelrank.models.dynamic import backtest
from levelrank.models.dynamic.estimate import DynamicEstimate
from levelrank.models.dynamic.history import Night, Snapshot, as_known, with_hindsight
from levelrank.models.dynamic.likelihoods import degrees_of_freedom
from levelrank.models.dynamic.replay import Replay, joined
from levelrank.models.dynamic.summary import details_of, notes_on
from levelrank.models.dynamic.tables import Tables
from levelrank.models.model import Model
from levelrank.options import Options


class DynamicModel(Model):
    def fit_seasons(
        self, seasons: Mapping[Season, Games], options: Options
    ) -> Mapping[Season, DynamicEstimate]:
        games = joined(list(seasons.values()))
        replay = Replay.of(games, options)
        record = replay.record
        posterior = replay.fit(slice(None), replay.settings(len(record)), not options.no_se)
        ends = np.cumsum([len(part.rows) for part in seasons.values()])
        places = np.split(record.source.argsort(), ends[:-1])
        days = [int(record.day[own.max()]) for own in places]
        leagues = [
            replay.league(part, day, is_latest=day == record.day[-1])
            for part, day in zip(seasons.values(), days, strict=True)
        ]
        tables, details = Tables(posterior, leagues, days), details_of(posterior)
        notes = notes_on(games, record, leagues[-1])
        return {
            season: DynamicEstimate(
                league=league,
                ratings=tables.ratings(table),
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

    def history(
        self,
        seasons: Mapping[Season, Games],
        dates: Sequence[tuple[Season, date]],
        options: Options,
        hindsight: bool = False,
    ) -> list[Snapshot]:
        """Each season's table at the end of each of some dates, which are in order of time."""
        replay = Replay.of(joined(list(seasons.values())), options)
        days = np.array([day for _, day in dates], "datetime64[D]").astype(np.int64)
        known = replay.record.day.searchsorted(days, "right").tolist()
        so_far = (seasons[season].keep(pl.col("date") <= day) for season, day in dates)
        nights = [
            Night(count, replay.league(games, replay.record.day[count - 1]))
            for count, games in zip(known, so_far, strict=True)
        ]
        return (with_hindsight if hindsight else as_known)(replay, nights)

    def walk_forward(
        self, games: Games, options: Options, starts: NDArray[np.datetime64]
    ) -> pl.DataFrame:
        """Forecast each game as `predict` would on the eve of the last of `starts` before it."""
        return backtest.walk_forward(Replay.of(games, options), starts.astype(np.int64))
