"""What a table counts: each function gives what a game adds for its home and its away side."""

import numpy as np

from levelrank.arrays import Bools, Floats
from levelrank.games.table import REGULATION, SHOOTOUT
from levelrank.season.results import Results, Seasons


def wins(results: Results) -> tuple[Bools, Bools]:
    return results.outcome > 0, results.outcome < 0


def ties(results: Results) -> tuple[Bools, Bools]:
    tied = results.outcome == 0
    return tied, tied


def losses(results: Results) -> tuple[Bools, Bools]:
    return results.outcome < 0, results.outcome > 0


def overtime_wins(results: Results) -> tuple[Bools, Bools]:
    """Wins in overtime or in a shoot-out."""
    home, away = wins(results)
    extended = results.overtime != REGULATION
    return home & extended, away & extended


def overtime_losses(results: Results) -> tuple[Bools, Bools]:
    home, away = overtime_wins(results)
    return away, home


def shootout_wins(results: Results) -> tuple[Bools, Bools]:
    home, away = wins(results)
    shootout = results.overtime == SHOOTOUT
    return home & shootout, away & shootout


def win_shares(results: Results) -> tuple[Floats, Floats]:
    """1 for a win and ½ for a tie."""
    home = (np.sign(results.outcome) + 1) / 2
    return home, 1 - home


def scored(results: Results) -> tuple[Floats, Floats]:
    home = results.lower_score + np.maximum(results.margin, 0)
    return home, home - results.margin


def difference(results: Results) -> tuple[Floats, Floats]:
    return results.margin, -results.margin


def win_percentage(seasons: Seasons, scope: str = "overall") -> Floats:
    """The share of games won, a tie counting half. It is ½ before the first game."""
    won = seasons.total(wins, scope) + seasons.total(ties, scope) / 2
    return per_game(won, seasons.games(scope), 0.5)


def per_game(total: Floats, games: Floats, without_games: float) -> Floats:
    return np.where(games > 0, total / np.maximum(games, 1), without_games)
