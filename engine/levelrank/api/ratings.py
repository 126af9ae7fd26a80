"""Rating games, and the questions that a fit answers.

`games` is a path, a glob, a list of them, or a Polars or pandas frame. Keyword options are those
of `levelrank.options.Options`.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import polars as pl

from levelrank.api.fit import Fit
from levelrank.api.season import SeasonFit, expected_seconds, fit_season
from levelrank.errors import InputError
from levelrank.games.read import read_games
from levelrank.games.seasons import Season, split_seasons
from levelrank.games.table import Games
from levelrank.options import Options
from levelrank.runtime.feedback import tell
from levelrank.runtime.parallel import parallel_map


def rate(games: Any, **options: Any) -> Fit:
    """Rate the teams of each season."""
    return fit_games(games, Options.parse(options))


def compare(games: Any, teams: Sequence[str], **options: Any) -> pl.DataFrame:
    """Is the first of two teams better than the second, and by how much?"""
    if not isinstance(teams, tuple | list) or len(teams) != 2:
        raise InputError('Name two teams, as in teams=("A", "B").')
    return fit_games(games, Options.parse(options), latest=True).compare(*teams)


def residuals(games: Any, **options: Any) -> pl.DataFrame:
    """Every game against the fit, with blunders flagged."""
    return rate(games, **options).residuals()


def predict(games: Any, fixtures: Any, **options: Any) -> pl.DataFrame:
    """Margins and chances for games to come."""
    return fit_games(games, Options.parse(options), latest=True).predict(fixtures)


def explain(games: Any, team: str, **options: Any) -> pl.DataFrame:
    """The games behind one rating."""
    return fit_games(games, Options.parse(options), latest=True).explain(team)


def fit_games(source: Any, options: Options, latest: bool = False) -> Fit:
    """Read games and fit each season, or only the latest."""
    games = read_with_notes(source, options)
    seasons = list(split_seasons(games, options).items())
    if latest and len(seasons) > 1:
        seasons = seasons[-1:]
        tell([f"Used the latest season, {seasons[0][0]}. Choose another with --season."])
    work = partial(_fit, options=options, keep_factor=len(seasons) == 1)
    seconds = [expected_seconds(part, options) for _, part in seasons]
    return Fit(games, parallel_map(work, seasons, seconds, options.jobs, "Seasons"), options)


def read_with_notes(source: Any, options: Options, schedule: bool = False) -> Games:
    games = read_games(source, options, schedule)
    tell(games.notes)
    return games


def _fit(task: tuple[Season, Games], options: Options, keep_factor: bool) -> SeasonFit:
    fit = fit_season(*task, options)
    if not keep_factor:
        fit.estimate.release()
    return fit
