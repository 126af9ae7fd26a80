"""Fitting one season: the unit of work for the API, its workers and the batch."""

import math
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from levelrank.errors import LevelrankError, counted
from levelrank.games.seasons import Season
from levelrank.games.table import Games
from levelrank.inference.blunders import blunders
from levelrank.inference.rank_range import rank_ranges
from levelrank.inference.ranking import rating_table
from levelrank.models import fit_model
from levelrank.models.estimate import Estimate
from levelrank.models.league import League
from levelrank.notes import Note
from levelrank.options import Options
from levelrank.runtime.parallel import one_thread

THREADS_HELP_FROM = 100_000  # games


@dataclass(frozen=True)
class SeasonFit:
    season: Season
    estimate: Estimate
    table: pl.DataFrame
    summary: dict[str, Any]
    notes: list[Note]


def fit_season(season: Season, games: Games, options: Options) -> SeasonFit:
    with one_thread() if len(games.rows) < THREADS_HELP_FROM else nullcontext():
        try:
            estimate = fit_model(League(games, options), options)
            more = rank_ranges(estimate, options.confidence) if options.rank_range else {}
            table = rating_table(estimate, options.confidence, more)
        except LevelrankError as error:
            if season is None:
                raise
            raise type(error)(f"Season {season}: {error.message}") from None
        notes = estimate.league.notes + _blunder_notes(estimate)
        return SeasonFit(
            season, estimate, with_season(table, season), _summary(season, estimate, options), notes
        )


def expected_seconds(games: Games, options: Options) -> float:
    """A rough guess at the time of a fit."""
    return 0.003 + len(games.rows) * (1e-6 if options.model == "least-squares" else 2e-6)


def with_season(table: pl.DataFrame, season: Season) -> pl.DataFrame:
    """Put the season in front as a column."""
    kind = pl.String if isinstance(season, str) else pl.Int64
    return table.insert_column(0, pl.Series("season", [season], kind).new_from_index(0, len(table)))


def _summary(season: Season, estimate: Estimate, options: Options) -> dict[str, Any]:
    league = estimate.league
    summary = {
        "season": season,
        "model": options.model,
        "solver": league.network.solver_used,
        "teams": league.size,
        "games": len(league.home),
        "groups": league.groups,
        "home_advantage": estimate.home_advantage,
        "home_advantage_se": math.sqrt(estimate.extra_variance()[0]) if estimate.has_home else None,
        **estimate.details,
    }
    return {
        name: None if isinstance(value, float) and math.isnan(value) else value
        for name, value in summary.items()
    }


def _blunder_notes(estimate: Estimate) -> list[Note]:
    if estimate.covariance is None:
        return []
    league = estimate.league
    flagged = np.sort(league.order[blunders(estimate)])
    if not len(flagged):
        return []
    return [
        Note(
            "flagged",
            f"Flagged {counted(len(flagged), 'game')} as far off what the others imply.",
            len(flagged),
            league.games.places(league.games.rows[flagged]),
            "They are still counted; check the scores, or see `levelrank residuals`.",
        )
    ]
