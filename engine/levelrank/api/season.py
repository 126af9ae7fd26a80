"""Fitting seasons: the unit of work for the API, its workers and the batch."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from levelrank.arrays import Ints
from levelrank.errors import InputError, LevelrankError, examples
from levelrank.games.cleaning.names import find_teams
from levelrank.games.formats.cells import gathered
from levelrank.games.seasons import Season, split_seasons
from levelrank.games.table import Games
from levelrank.inference.prediction import in_season
from levelrank.inference.rank_range import rank_ranges
from levelrank.inference.ranking import RatingRows, rating_rows, rating_table
from levelrank.inference.residuals import residual_table
from levelrank.inference.suspicions import blunder_notes, swapped_sides_notes
from levelrank.linalg.factor import SAMPLING, SE_WITHIN
from levelrank.models import fit_estimates
from levelrank.models.estimate import HOME_ADVANTAGE, Estimate
from levelrank.models.league import League
from levelrank.notes import Note
from levelrank.options import Options
from levelrank.registry import MODELS
from levelrank.runtime.threads import one_thread

THREADS_HELP_FROM = 100_000  # games
ESTIMATED = Note(
    "estimated errors",
    "The standard errors are estimated from random draws, since no factor was used: 99% of them "
    f"are within {SE_WITHIN:.0%} of the exact ones. The ratings are exact.",
)


@dataclass(frozen=True)
class SeasonFit:
    """One season's results. `table`, `summary` and `notes` are plain, and can be stored."""

    season: Season
    estimate: Estimate
    rows: RatingRows
    summary: dict[str, Any]
    notes: list[Note]

    @cached_property
    def table(self) -> pl.DataFrame:
        return table_of_seasons([self])

    @property
    def games(self) -> Games:
        return self.estimate.league.games

    @property
    def has_errors(self) -> bool:
        return self.estimate.has_errors

    def numbers(self, teams: Iterable[object]) -> Ints:
        """The estimate's numbers for some names of teams, all of which must have played."""
        return playing(self.estimate.league, find_teams(self.games, [str(team) for team in teams]))

    def distinct_numbers(self, teams: Iterable[object]) -> Ints:
        """As `numbers`, for a list that must name at least one team, and none twice."""
        names = [teams] if isinstance(teams, str) else list(teams)
        if not names:
            raise InputError("Name at least one team.")
        numbers = self.numbers(names)
        if len(repeated := np.flatnonzero(np.bincount(numbers) > 1)):
            team = self.estimate.league.teams[int(repeated[0])]
            raise InputError(f'"{team}" is named twice. Name each team once.')
        return numbers

    def residuals(self, confidence: float) -> pl.DataFrame:
        return residual_table(self.estimate, confidence)


def spans_seasons(options: Options) -> bool:
    """Whether the model fits all seasons at once, so that each rests on those before it."""
    return MODELS[options.model].spans_seasons


def seasons_up_to(last: Season, games: Games, options: Options) -> dict[Season, Games]:
    """A season and all before it, the oldest first, even if --season chooses only one."""
    seasons = {}
    for season, part in split_seasons(games, replace(options, season=None)).items():
        seasons[season] = part
        if season == last:
            break
    return seasons


def fit_seasons(
    seasons: Mapping[Season, Games], options: Options, wanted: Iterable[Season] | None = None
) -> list[SeasonFit]:
    """Fit some seasons, the oldest first, and give the results of those that are `wanted`."""
    is_small = sum(len(games.rows) for games in seasons.values()) < THREADS_HELP_FROM
    with one_thread() if is_small else nullcontext():
        try:
            estimates = fit_estimates(seasons, options)
            chosen = seasons if wanted is None else wanted
            return [results_of(season, estimates[season], options) for season in chosen]
        except LevelrankError as error:
            if len(seasons) > 1 or None in seasons:
                raise
            raise type(error)(f"Season {next(iter(seasons))}: {error.message}") from None


def fit_season(season: Season, games: Games, options: Options) -> SeasonFit:
    return fit_seasons({season: games}, options)[0]


def results_of(season: Season, estimate: Estimate, options: Options) -> SeasonFit:
    ranges = rank_ranges(estimate, options.confidence) if options.rank_range else {}
    rows = rating_rows(estimate, options.confidence, ranges)
    notes = [*estimate.league.notes, *estimate.notes]
    if estimate.has_errors:
        notes += swapped_sides_notes(estimate) + blunder_notes(estimate)
        if estimate.solver == SAMPLING:
            notes.append(ESTIMATED)
    return SeasonFit(season, estimate, rows, _summary(season, estimate, options), notes)


def expected_seconds(games: Games, options: Options) -> float:
    return MODELS[options.model].expected_seconds(len(games.rows))


def table_of_seasons(fits: Sequence[SeasonFit]) -> pl.DataFrame:
    """The rating tables of some seasons of one input, as one."""
    sizes = [fit.estimate.league.size for fit in fits]
    seasons = gathered(
        _season_column([fit.season for fit in fits]), np.arange(len(fits)).repeat(sizes)
    )
    return rating_table([fit.rows for fit in fits]).insert_column(0, seasons)


def with_season(table: pl.DataFrame, season: Season) -> pl.DataFrame:
    """Put the season in front as a column."""
    return table.insert_column(0, _season_column([season]).new_from_index(0, len(table)))


def _season_column(seasons: Sequence[Season]) -> pl.Series:
    return pl.Series("season", seasons, pl.String if isinstance(seasons[0], str) else pl.Int64)


def playing(league: League, positions: Ints) -> Ints:
    """The league's numbers for some teams of the input, all of which must have played in it."""
    numbers = league.numbers(positions)
    if (numbers < 0).any():
        absent = league.games.teams.gather(np.unique(positions[numbers < 0]))
        where = in_season(league.games.rows["season"][0])
        raise InputError(
            f"No games {where} for {examples(absent.head(6))}. Choose other games with --season, "
            "--since, --until or --all-together."
        )
    return numbers


def _summary(season: Season, estimate: Estimate, options: Options) -> dict[str, Any]:
    league = estimate.league
    summary: dict[str, Any] = {
        "season": season,
        "model": options.model,
        "solver": estimate.solver,
        "teams": league.size,
        "games": len(league.home),
        "groups": league.groups,
        HOME_ADVANTAGE: None,
        f"{HOME_ADVANTAGE}_se": None,
    }
    if estimate.has_errors and estimate.solver == SAMPLING:
        summary["se_within"] = SE_WITHIN
    for name, coefficient in estimate.coefficients().items():
        summary |= {name: coefficient.value, f"{name}_se": coefficient.se}
    return {
        name: None if isinstance(value, float) and math.isnan(value) else value
        for name, value in (summary | estimate.details).items()
    }
