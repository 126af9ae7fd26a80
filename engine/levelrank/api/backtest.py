"""Scoring forecasts on past tournaments."""

from typing import Unpack

from levelrank.api.documenting import takes
from levelrank.api.keywords import BacktestKeywords
from levelrank.api.tournament_table import TournamentTable
from levelrank.errors import InputError
from levelrank.notes import texts
from levelrank.options.functions import BACKTEST
from levelrank.options.kinds import TableSource
from levelrank.runtime.feedback import tell
from levelrank.tournament.backtest import backtest_tournaments
from levelrank.tournament.from_folder import is_folder


@takes(BACKTEST)
def backtest(data: TableSource, **options: Unpack[BacktestKeywords]) -> TournamentTable:
    """Score each model in each season, from round 1 on, with the play-ins taken as known.

    `summary` has each model's totals under "models", the paired "differences", and under "fits"
    the coefficients of each fold. Options are those of `BacktestOptions`.
    """
    settings, ratings = BACKTEST.parse(options)
    if not is_folder(data):
        raise InputError(
            f"{data} is not a folder. A backtest needs a DATA folder in Kaggle's layout."
        )
    table, summary, notes = backtest_tournaments(data, settings, ratings)
    tell(notes)
    return TournamentTable.of(table, summary | {"notes": texts(notes)})
