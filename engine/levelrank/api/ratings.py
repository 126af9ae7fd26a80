"""Rating games, and the questions that a fit answers."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Unpack

import polars as pl

from levelrank.api.documenting import takes
from levelrank.api.fit import Fit
from levelrank.api.keywords import (
    CompareKeywords,
    ExplainKeywords,
    PredictKeywords,
    RateKeywords,
    ResidualsKeywords,
)
from levelrank.api.season import (
    SeasonFit,
    expected_seconds,
    fit_season,
    fit_seasons,
    seasons_up_to,
    spans_seasons,
)
from levelrank.api.summary_table import SummaryTable
from levelrank.errors import InputError
from levelrank.games.read import read_games
from levelrank.games.seasons import Season, split_seasons
from levelrank.games.table import Games
from levelrank.notes import Note
from levelrank.options import Options
from levelrank.options.forecasts import forecast_model
from levelrank.options.functions import COMPARE, EXPLAIN, PREDICT, RATE, RESIDUALS
from levelrank.options.kinds import TableSource
from levelrank.runtime.feedback import tell
from levelrank.runtime.parallel import parallel_map


@takes(RATE)
def rate(games: TableSource, **options: Unpack[RateKeywords]) -> Fit:
    """Rate the teams of each season, and say how sure each rating is.

    Parameters
    ----------
    games : path, pattern, frame, or a list of them
        The results, in any layout that the manual lists.

    Returns
    -------
    Fit
        Its `table` has a row for each season and team, and its methods answer further questions.

    Examples
    --------
    >>> games = levelrank.simulate(12, seed=1)
    >>> fit = levelrank.rate(games, anchor={"Sim 01": 100})
    >>> fit.table.filter(team="Sim 01").select("rating", "se").row(0)
    (100.0, 0.0)
    """
    return fit_games(games, RATE.shared(options))


@takes(COMPARE)
def compare(
    games: TableSource, teams: Sequence[str], **options: Unpack[CompareKeywords]
) -> pl.DataFrame:
    """Is the first of two teams better than the second, and by how much?

    Parameters
    ----------
    games : path, pattern, frame, or a list of them
        The results, in any layout that the manual lists.
    teams : two names
        They need not have met. The site is neutral, and the season is the latest.

    Returns
    -------
    polars.DataFrame
        One row: the expected `margin` with its `se`, `low` and `high`, the test's `t` and
        `p_value`, and `win_probability`.

    Examples
    --------
    >>> games = levelrank.simulate(12, seed=1)
    >>> row = levelrank.compare(games, ("Sim 01", "Sim 02")).row(0, named=True)
    >>> row["low"] < row["margin"] < row["high"]
    True
    """
    if not isinstance(teams, tuple | list) or len(teams) != 2:
        raise InputError('Name two teams, as in teams=("A", "B").')
    return fit_games(games, COMPARE.shared(options), latest=True).compare(*teams)


@takes(RESIDUALS)
def residuals(games: TableSource, **options: Unpack[ResidualsKeywords]) -> pl.DataFrame:
    """Set every game against the fit, and flag those that look like blunders.

    Parameters
    ----------
    games : path, pattern, frame, or a list of them
        The results, in any layout that the manual lists.

    Returns
    -------
    polars.DataFrame
        A row for each game, in the order read, with `adjusted`, `residual`, `studentized`,
        `redundancy` and `flagged`.

    Examples
    --------
    >>> games = levelrank.simulate(12, seed=1)
    >>> games[0, "home_score"] = 978
    >>> levelrank.residuals(games).filter("flagged")["line"].to_list()
    [1]
    """
    return rate(games, **options).residuals()


@takes(PREDICT)
def predict(
    games: TableSource, fixtures: TableSource, **options: Unpack[PredictKeywords]
) -> SummaryTable:
    """Give margins and chances for games to come.

    Parameters
    ----------
    games : path, pattern, frame, or a list of them
        The results, in any layout that the manual lists.
    fixtures : path, frame, or a list of (home, away)
        The games to come, in any layout of games.

    Returns
    -------
    SummaryTable
        A row for each fixture, from the home side's view: the expected `margin` with its `se`,
        and the chance of each result. A row is empty if there is no forecast, and
        `summary["notes"]` says why.

    Examples
    --------
    >>> games = levelrank.simulate(12, seed=1)
    >>> levelrank.predict(games, [("Sim 01", "Sim 02")]).select("home", "away").row(0)
    ('Sim 01', 'Sim 02')
    """
    own, shared = PREDICT.parse(options)
    return fit_games(games, forecast_model(shared, own.model), latest=True).predict(fixtures)


@takes(EXPLAIN)
def explain(games: TableSource, team: str, **options: Unpack[ExplainKeywords]) -> pl.DataFrame:
    """Show the games behind one rating.

    Parameters
    ----------
    games : path, pattern, frame, or a list of them
        The results, in any layout that the manual lists.
    team : str
        Any spelling, alias or id of the team.

    Returns
    -------
    polars.DataFrame
        A row for each of the team's games in the latest season, with its `pull` on the rating.

    Examples
    --------
    >>> games = levelrank.simulate(12, seed=1)
    >>> abs(levelrank.explain(games, "Sim 01")["pull"].sum()) < 1e-9
    True
    """
    return fit_games(games, EXPLAIN.shared(options), latest=True).explain(team)


def fit_games(source: Any, options: Options, latest: bool = False) -> Fit:
    """Read games and fit each season, or only the latest."""
    games = read_with_notes(source, options)
    seasons = list(split_seasons(games, options).items())
    if latest and len(seasons) > 1:
        seasons = seasons[-1:]
        if not spans_seasons(options):
            used = f"Used the latest season, {seasons[0][0]}."
            tell([Note("latest season", used, advice="Choose another with --season.")])
    if spans_seasons(options):
        wanted = [season for season, _ in seasons]
        fits = fit_seasons(seasons_up_to(wanted[-1], games, options), options, wanted)
        return Fit(games, fits, options)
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
