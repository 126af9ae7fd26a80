"""The options of the commands on knockout tournaments."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from levelrank.options import kinds
from levelrank.options.declaring import OptionSet, Scope, option, switch
from levelrank.options.kinds import Kind, as_list

MOST_ENTRIES = 20_000
LEAST_SIMULATIONS, USUAL_SIMULATIONS, MOST_SIMULATIONS = 100, 10_000, 100_000
LONGEST_SERIES = 99

# The shared options that mean something for a DATA folder, whose seasons and teams are settled.
FOLDER = Scope.FITTING | Scope.SOLVING | Scope.RUNNING


def _sources(value: Any) -> tuple[Any, ...]:
    """Names, paths or frames, each once."""
    items = [str(item) if isinstance(item, Path) else item for item in as_list(value)]
    return tuple({item if isinstance(item, str) else id(item): item for item in items}.values())


def _by_round(value: Any) -> tuple[float, ...]:
    points = tuple(map(kinds.as_number, as_list(value)))
    if not all(0 <= each <= 1e9 for each in points):
        raise ValueError
    return points


def _seasons(value: Any) -> tuple[int, ...]:
    seasons: set[int] = set()
    for item in as_list(value):
        span = re.fullmatch(r"(\d{1,4})(?: *- *(\d{1,4}))?", str(item))
        if not span or int(span[2] or span[1]) < int(span[1]):
            raise ValueError
        seasons.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    return tuple(sorted(seasons))


def _series_length(value: Any) -> int:
    if not re.fullmatch(r"\d*[13579]", str(value)) or int(value) > LONGEST_SERIES:
        raise ValueError
    return int(value)


def _home_pattern(value: Any) -> tuple[int, ...]:
    runs = tuple(map(int, re.split("[-–]", str(value))))
    _series_length(sum(runs))
    return runs


def _home_side(value: Any) -> str:
    return str(kinds.converted(value, Annotated[str, kinds.choice("seed", "first", "neutral")]))


def _each(expected: str, tidy: Callable[[Any], Any], given: str) -> Kind:
    """One value, or a list with one for each round."""
    return Kind(expected, lambda value: tuple(map(tidy, as_list(value))), given)


Sources = Annotated[tuple[Any, ...], Kind("names or files", _sources, "TableSource")]
ByRound = Annotated[
    tuple[float, ...],
    Kind(
        "numbers from 0 to a billion, one for each round, such as 1,2,4,8",
        _by_round,
        "float | str | Sequence[float]",
    ),
]
Seasons = Annotated[
    tuple[int, ...],
    Kind("years such as 2009-2014 or 2015,2017", _seasons, "int | str | Sequence[int | str]"),
]
Entries = Annotated[int, kinds.whole_between(2, MOST_ENTRIES)]
Simulations = Annotated[int, kinds.whole_between(LEAST_SIMULATIONS, MOST_SIMULATIONS)]
Forced = Annotated[tuple[tuple[str, int], ...], kinds.pairs("TEAM=ROUND, such as Duke=4", int)]
SeriesLengths = Annotated[
    tuple[int, ...],
    _each(
        f"odd numbers up to {LONGEST_SERIES}, such as 7 or 3,5,7",
        _series_length,
        "int | str | Sequence[int]",
    ),
]
HomeSides = Annotated[
    tuple[str, ...], _each("seed, first or neutral", _home_side, "str | Sequence[str]")
]
HomePatterns = Annotated[
    tuple[tuple[int, ...], ...],
    _each("an odd number of games, such as 2-2-1-1-1", _home_pattern, "str | Sequence[str]"),
]


@dataclass(frozen=True)
class SeriesOptions(OptionSet):
    """How the rounds of a bracket are played."""

    best_of: SeriesLengths = option(
        (), "N", "Decide each round by a best-of-N series; one N, or one a round."
    )
    home_side: HomeSides = option(
        (),
        "WHO",
        "Who hosts: seed (the better), first (the earlier line) or neutral; one, or one a round.",
    )
    home_pattern: HomePatterns = option(
        (),
        "2-3-2",
        "A series' runs of games at the host's and away (2-2-1-1-1); one, or one a round.",
    )


@dataclass(frozen=True)
class ForecastOptions(OptionSet):
    """What every tournament command takes."""

    model: Sources = option(
        (),
        "NAME",
        "For a DATA folder: default, dual-proportion, seeds, vegas, sagarin, bradley-terry, west "
        "or a file of ratings. For a games file: a rating model.",
        repeats=True,
    )
    predictors: Sources = option(
        (),
        "A,B",
        "Predictors of dual-proportion's regression: built-in names, or FILE[:COLUMN].",
        repeats=True,
    )
    league: Annotated[str, kinds.choice("men", "women")] | None = option(
        None, "men|women", "Which files to use, if DATA holds both."
    )


@dataclass(frozen=True)
class ScoringOptions(ForecastOptions):
    """What a correct pick is worth."""

    points: ByRound = option(
        (), "A,B,...", "Points for a correct pick in each round (10, 20, 40, ...)."
    )
    seed_bonus: ByRound = option(
        (), "X", "Add X times its seed to a correct pick; one X, or one a round."
    )


@dataclass(frozen=True)
class RuleOptions(ScoringOptions):
    """How picks follow from odds."""

    rule: Annotated[str, kinds.choice("optimal", "simplified")] = option(
        "optimal",
        "NAME",
        "optimal: the most expected points. simplified: each slot's likeliest winner.",
    )


@dataclass(frozen=True)
class FieldOptions(SeriesOptions, ForecastOptions):
    """Which tournament is meant, and how far it has gone."""

    season: kinds.Label | None = option(None, "Y", "The tournament's season (the latest).")
    bracket: kinds.SideTable = option(
        None, "FILE", "The teams in bracket order, with byes; for a games file."
    )
    results: kinds.SideTable = option(None, "FILE", "Tournament games that are already decided.")


@dataclass(frozen=True)
class OddsOptions(FieldOptions):
    pairs: kinds.Switch = switch("Give every pairing's probability, in Kaggle's submission format.")
    all_pairs: kinds.Switch = switch(
        "As --pairs, but for every two teams of the season, men and women, seeded or not."
    )


@dataclass(frozen=True)
class EntryOptions(ScoringOptions, FieldOptions):
    """What it takes to fill in a bracket."""

    force: Forced = option(
        (),
        "TEAM=ROUND",
        "Pick this team to win every game up to and including this round.",
        repeats=True,
    )


@dataclass(frozen=True)
class BracketOptions(RuleOptions, EntryOptions):
    pass


@dataclass(frozen=True)
class PoolOptions(EntryOptions):
    entries: Entries | None = option(None, "N", "Entries in the pool, yours included.")
    pick_shares: kinds.SideTable = option(
        None, "FILE", "The share of the public that picks each team in each round."
    )
    simulations: Simulations | None = option(
        None,
        "N",
        "Tournaments simulated for each of the search, its run-off and the final measurement "
        f"({USUAL_SIMULATIONS:,}, or fewer for a very large pool or bracket).",
    )
    seed: kinds.Whole = option(0, "S", "The same seed gives the same simulations.")


@dataclass(frozen=True)
class BacktestOptions(RuleOptions):
    seasons: Seasons = option(
        (), "FIRST-LAST", "Seasons to score, such as 2009-2014 (all that have results)."
    )
    validation: Annotated[str, kinds.choice("forward", "leave-one-out", "in-sample")] = option(
        "forward",
        "NAME",
        "Train on all earlier seasons (forward), on the other --seasons (leave-one-out), or on "
        "all of them (in-sample).",
    )
    totals: kinds.Switch = switch("Give one row a model, with paired differences from the first.")
