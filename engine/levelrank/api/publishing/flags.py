"""The games that look wrong, with their scores, whatever the model."""

from dataclasses import replace

import numpy as np
import polars as pl

from levelrank.api.season import SeasonFit
from levelrank.arrays import Bools, Ints
from levelrank.errors import LevelrankError
from levelrank.models import fit_model
from levelrank.models.estimate import Estimate
from levelrank.models.league import League
from levelrank.options import Options
from levelrank.registry import DEFAULT_MODEL


def flagged_games(fit: SeasonFit, options: Options) -> tuple[Bools, pl.DataFrame]:
    """Which games look wrong, in the league's order, and a table of them with their scores.

    A model that takes no margins cannot see a mistyped score, so least squares looks for it.
    """
    estimate, league = fit.estimate, fit.estimate.league
    games, flagged = league.games, np.zeros(len(league.home), dtype=bool)
    expected = np.full(len(flagged), np.nan)  # by row as read
    if estimate.has_errors:
        for checker, rows in _checkers(estimate, options):
            found = np.flatnonzero(checker.blunders())
            as_read = rows[checker.league.order[found]]
            flagged[as_read] = True
            if len(found) and checker.outcomes.has_margins:
                edges = checker.edges(checker.league.played.take(found))
                expected[as_read] = checker.outcomes.expected(edges).mean
    chosen = games.rows.filter(flagged)
    table = chosen.select("line", "date", "home_score", "away_score", "result").with_columns(
        file=pl.Series(games.files).gather(chosen["file"]),
        home=games.teams.gather(chosen["home"]),
        away=games.teams.gather(chosen["away"]),
        expected=pl.Series(expected[flagged], nan_to_null=True),
    )
    return flagged[league.order], table


def _checkers(estimate: Estimate, options: Options) -> list[tuple[Estimate, Ints]]:
    """The estimates that look for blunders, each with the rows as read that it was fitted to."""
    games = estimate.league.games
    checkers: list[tuple[Estimate, Ints]] = [(estimate, np.arange(len(games.rows)))]
    has_scores = games.rows["home_score"].is_not_null()
    if estimate.outcomes.has_margins or not has_scores.any():
        return checkers
    by_margins = replace(options, model=DEFAULT_MODEL, paper=False, anchor=(), cap=None)
    try:
        checker = fit_model(League.of(games.keep(has_scores), by_margins), by_margins)
    except LevelrankError:
        return checkers  # too few scores to check each other
    return [*checkers, (checker, has_scores.arg_true().to_numpy())]
