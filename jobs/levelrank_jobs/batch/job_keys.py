"""The keys of each table of a job file, with the kinds that msgspec checks their values against."""

from collections.abc import Iterable
from dataclasses import Field, fields
from typing import Annotated, Any

from levelrank.options import Options, functions, kinds
from levelrank.options.forecasts import ELO
from levelrank.options.kinds import Kind
from levelrank.options.season import ProjectOptions, RulesOptions, StandingsOptions
from levelrank.registry import MODELS

FORMATS = "csv", "parquet", "json", "xlsx", "md"  # named here, as their writers load Polars
SOME_TEXT = {"pattern": r"^[^\x00]*[^\x00\s][^\x00]*\Z"}


def list_of(item: Any) -> Any:
    """One value will do for a list of one."""

    def tidy(value: Any) -> list[Any]:
        items = value if isinstance(value, list) else [value]
        return list(dict.fromkeys(kinds.converted(each, item) for each in items))

    return Annotated[list[str], Kind(kinds.kind_of(item)[1].expected, tidy, "", {"min_length": 1})]


def keys_of(options: Iterable[Field[Any]]) -> dict[str, Any]:
    """A job has its own keys for models and workers, and can name a table only by its file."""
    return {
        option.name: File if option.type is kinds.SideTable else option.type
        for option in options
        if option.name not in ("model", "jobs")
    }


def files_among(options: dict[str, Any], keys: dict[str, Any]) -> list[str]:
    return [value for key, value in options.items() if keys[key] is File]


def _forecast(value: Any) -> Any:
    is_file = isinstance(value, str) and "." in value
    return value if is_file else kinds.converted(value, _one_of(_forecast_names()))


def _forecast_names() -> list[str]:
    from levelrank.api.backtest import FOLDER_MODELS

    return list(dict.fromkeys([*FOLDER_MODELS, *MODELS, ELO]))


def _expected_forecast() -> str:
    return f"a file of ratings or one of {', '.join(_forecast_names())}"


def _game_forecast(value: Any) -> Any:
    return ELO if str(value).lower() == ELO else kinds.converted(value, kinds.ModelName)


def _one_of(words: Iterable[str]) -> Any:
    return Annotated[str, kinds.choice(*words)]


Quoted = Annotated[str, Kind("some text in quotes", limits=SOME_TEXT)]
File = Annotated[str, Kind("some text in quotes, naming a file", limits=SOME_TEXT)]
Tables = Annotated[
    list[dict[str, Any]], Kind("a table with a heading in double brackets, such as [[league]]")
]
Formats = list_of(_one_of(FORMATS))
Models = list_of(kinds.ModelName)
Forecasts = list_of(Annotated[str, Kind(_expected_forecast, _forecast, limits=SOME_TEXT)])
GameForecasts = list_of(
    Annotated[str, Kind(lambda: f"one of {', '.join(MODELS)}, {ELO}", _game_forecast)]
)
Wish = Annotated[bool | dict[str, Any], Kind("true, false or a table of options")]

# The further tables that a league can ask for, each with the keys of its own options.
OUTLOOK = {
    "standings": keys_of(fields(StandingsOptions)),
    "predictions": {"model": kinds.ModelName, "fixtures": File},
    "projection": {"model": kinds.ModelName, **keys_of(fields(ProjectOptions))},
}
del OUTLOOK["projection"]["until"]  # it is the league's
RULES = keys_of(fields(RulesOptions))

RATING_OPTIONS = keys_of(fields(Options))
FOR_LEAGUES = {
    "model": Models,
    "models": Models,
    "formats": Formats,
    "compare_to": kinds.Period,
    "unit": Quoted,
    **dict.fromkeys(OUTLOOK, Wish),
    **RATING_OPTIONS,
}
TOP = {
    "output": Quoted,
    "title": Quoted,
    "jobs": kinds.Workers,
    "league": Tables,
    "backtest": Tables,
    **FOR_LEAGUES,
}
LEAGUE = {"name": Quoted, "games": list_of(Quoted), "fixtures": File, **FOR_LEAGUES}

BACKTEST_OPTIONS = keys_of(functions.BACKTEST.declared)
BACKTEST = {
    "name": Quoted,
    "data": Quoted,
    "model": Forecasts,
    "models": Forecasts,
    "formats": Formats,
    **BACKTEST_OPTIONS,
}
BACKTEST_ON_GAMES = {
    **{key: kind for key, kind in BACKTEST.items() if key != "data"},
    "games": list_of(Quoted),
    "model": GameForecasts,
    "models": GameForecasts,
}
