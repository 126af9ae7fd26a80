"""Scoring forecasts on the past: on a league's own games, or on tournaments."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, Unpack

from levelrank.api.documenting import takes
from levelrank.api.game_backtest import backtest_games
from levelrank.api.keywords import BacktestKeywords
from levelrank.api.summary_table import SummaryTable
from levelrank.api.tournament_table import TournamentTable
from levelrank.evaluation.scores import calibration
from levelrank.notes import texts
from levelrank.options.forecasts import GameBacktestOptions
from levelrank.options.functions import BACKTEST, Keywords
from levelrank.options.kinds import TableSource
from levelrank.options.ratings import idle_note
from levelrank.options.tournaments import FOLDER, BacktestOptions
from levelrank.runtime.feedback import tell
from levelrank.tournament.backtest import backtest_tournaments
from levelrank.tournament.forecasts import FORECASTERS
from levelrank.tournament.from_folder import is_folder

FOLDER_MODELS = tuple(FORECASTERS)
ON_A_FOLDER = Keywords("the backtest of a DATA folder", FOLDER, BacktestOptions)
OF_GAMES = [entry.name for entry in fields(GameBacktestOptions)]


@takes(BACKTEST)
def backtest(data: TableSource, **options: Unpack[BacktestKeywords]) -> SummaryTable:
    """Forecast each day from the days before it, or each tournament from its season, and score it.

    Parameters
    ----------
    data : games as for `rate`, or a folder
        Dated games, together with `test_from`; or a folder of tournaments in Kaggle's layout.

    Returns
    -------
    SummaryTable
        A row for each model and season: `games`, `log_loss`, `brier`, `accuracy` and, for games,
        `rps` and `margin_rmse`. Its `summary` has each model's totals under "models" and the
        paired "differences"; for games also "weeks" and "calibration", and for a folder "fits".

    Examples
    --------
    >>> games = levelrank.simulate(12, seed=1, seasons=2)
    >>> start = games["date"].sort()[-60]
    >>> table = levelrank.backtest(games, test_from=start, model="least-squares,elo", totals=True)
    >>> table["model"].to_list(), bool(table["log_loss"].max() < 0.693)
    (['least-squares', 'elo'], True)
    """
    if is_folder(data):
        return _on_a_folder(data, options)
    settings, ratings = BACKTEST.parse(options)
    for name in settings.changed():
        if name not in (*OF_GAMES, "model", "totals"):
            tell([idle_note(name, "a backtest on games")])
    return SummaryTable.of(*backtest_games(data, settings, ratings))


def _on_a_folder(data: Any, options: Mapping[str, Any]) -> TournamentTable:
    given = {name: value for name, value in options.items() if not _is_unset(value)}
    of_games = GameBacktestOptions.parse({name: given.pop(name, None) for name in OF_GAMES})
    tell(idle_note(name, ON_A_FOLDER.result) for name in of_games.changed())
    (table, summary, notes), favourites = backtest_tournaments(data, *ON_A_FOLDER.parse(given))
    summary["calibration"] = calibration(favourites).to_dicts()
    tell(notes)
    return TournamentTable.of(table, summary | {"notes": texts(notes)})


def _is_unset(value: Any) -> bool:
    """The command line passes an empty tuple for a repeatable option that was not given."""
    return isinstance(value, tuple) and not value
