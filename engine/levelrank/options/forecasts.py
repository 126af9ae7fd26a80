"""The options of forecasts from games: which model makes them, and how they are tested."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Annotated

from levelrank.errors import InputError
from levelrank.options import kinds
from levelrank.options.declaring import OptionSet, option, switch
from levelrank.options.ratings import Options
from levelrank.options.tournaments import BacktestOptions, Sources
from levelrank.registry import DEFAULT_MODEL, MODELS, options_not_taken
from levelrank.spelling import flag

FORECAST_MODEL = "dynamic"
ELO = "elo"
TABLES = "totals", "per_game", "by_week", "calibration"


def forecast_model(options: Options, named: str | None = None) -> Options:
    """The options with the model that makes forecasts from a games file.

    That is the one `named`; or else dynamic, unless an option that only the other models take was
    given. Then it is the default of `rate`.
    """
    if named:
        return replace(options, model=named)
    suits_dynamic = set(options.changed()).isdisjoint(options_not_taken(FORECAST_MODEL))
    return replace(options, model=FORECAST_MODEL if suits_dynamic else DEFAULT_MODEL)


@dataclass(frozen=True)
class PredictOptions(OptionSet):
    model: kinds.ModelName | None = option(
        None,
        "NAME",
        f"One of {', '.join(MODELS)}. The default is {FORECAST_MODEL}, or {DEFAULT_MODEL} if an "
        f"option is given that {FORECAST_MODEL} does not take.",
    )


@dataclass(frozen=True)
class GameBacktestOptions(OptionSet):
    """What only a backtest on games takes."""

    test_from: kinds.Day | None = option(None, "DATE", "Score the games from this day on.")
    every: kinds.Period | None = option(
        None, "PERIOD", "How often the ratings are brought up to date, such as 7d (1d)."
    )
    benchmark: kinds.Text | None = option(
        None, "NAME", "Also score the chances in the games' columns NAME_win and NAME_tie."
    )
    ties: Annotated[str, kinds.choice("count", "omit")] | None = option(
        None,
        "count|omit",
        "Score a tie as a third outcome, or leave tied games out (count if 5% of games are tied).",
    )
    per_game: kinds.Switch = switch("Give each game's forecast.")
    by_week: kinds.Switch = switch("Give one row for each model and week of the season.")
    calibration: kinds.Switch = switch("Give how often favourites won, by the chance they had.")

    @property
    def period(self) -> timedelta:
        return self.every or timedelta(days=1)


@dataclass(frozen=True)
class AnyBacktestOptions(BacktestOptions, GameBacktestOptions):
    """The one command takes games, or a DATA folder of tournaments."""

    model: Sources = option(
        (),
        "A,B",
        f"For games: {', '.join(MODELS)} or {ELO}. For a DATA folder: default, dual-proportion, "
        "seeds, vegas, sagarin, bradley-terry, west or a file of ratings.",
        repeats=True,
    )

    def __post_init__(self) -> None:
        chosen = [flag(name) for name in TABLES if getattr(self, name)]
        if len(chosen) > 1:
            raise InputError(f"{' and '.join(chosen)} each choose the table. Give one of them.")
