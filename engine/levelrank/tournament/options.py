"""The tournament options, declared once for the commands, the job file and the Python API.

Nothing heavy is imported here, so that `--help` is quick.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from levelrank.errors import InputError, suggestion
from levelrank.options import (
    WHOLE,
    Options,
    OptionSet,
    choice,
    number,
    option,
    pairs,
    switch,
    table_source,
)

MOST_ENTRIES = 20_000
LEAST_SIMULATIONS, MOST_SIMULATIONS = 100, 100_000

# The rating options that mean something for a DATA folder, whose seasons and teams are settled.
FOLDER_OPTIONS = ("no_home", "cap", "half_life", "prior_ties", "big_win", "paper", "solver", "jobs")


def _listed(value: Any) -> list[Any]:
    """The items of "a,b", of a list of those, or of one object."""
    items = value if isinstance(value, list | tuple | range) else [value]
    parts = [item.split(",") if isinstance(item, str) else [item] for item in items]
    return [part.strip() if isinstance(part, str) else part for some in parts for part in some]


def _sources(value: Any) -> tuple[Any, ...]:
    """Names, paths or frames, each once."""
    items = [str(item) if isinstance(item, Path) else item for item in _listed(value)]
    return tuple({item if isinstance(item, str) else id(item): item for item in items}.values())


def _by_round(value: Any) -> tuple[float, ...]:
    try:
        return tuple(map(number("", lambda points: 0 <= points <= 1e9), _listed(value)))
    except ValueError:
        raise ValueError(
            "numbers from 0 to a billion, one for each round, such as 1,2,4,8"
        ) from None


def _seasons(value: Any) -> tuple[int, ...]:
    seasons: set[int] = set()
    for item in _listed(value):
        span = re.fullmatch(r"(\d{1,4})(?: *- *(\d{1,4}))?", str(item))
        if not span or int(span[2] or span[1]) < int(span[1]):
            raise ValueError("years such as 2009-2014 or 2015,2017")
        seasons.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    return tuple(sorted(seasons))


def _count_between(least: int, most: int) -> Any:
    expected = f"a whole number from {least:,} to {most:,}"
    return number(expected, lambda value: least <= value <= most, whole=True)


@dataclass(frozen=True)
class ForecastOptions(OptionSet):
    """What every tournament command takes."""

    model: tuple[Any, ...] = option(
        (),
        "NAME",
        _sources,
        "For a DATA folder: default, dual-proportion, seeds, vegas, sagarin, bradley-terry, west "
        "or a file of ratings. For a games file: a rating model.",
        repeats=True,
    )
    predictors: tuple[Any, ...] = option(
        (),
        "A,B",
        _sources,
        "Predictors of dual-proportion's regression: built-in names, or FILE[:COLUMN].",
        repeats=True,
    )
    league: str | None = option(
        None, "men|women", choice("men", "women"), "Which files to use, if DATA holds both."
    )

    @classmethod
    def parse_with_ratings(cls, given: Mapping[str, Any]) -> tuple[Self, Options]:
        """Check keyword options, and part them into this set's and the rating models'."""
        own = {field.name for field in fields(cls)}
        known = own | {field.name for field in fields(Options)}
        for name in given.keys() - known:
            raise InputError(f'There is no option "{name}".{suggestion(name, known)}')
        return (
            cls.parse({name: value for name, value in given.items() if name in own}),
            Options.parse({name: value for name, value in given.items() if name not in own}),
        )


@dataclass(frozen=True)
class ScoringOptions(ForecastOptions):
    """What a correct pick is worth."""

    points: tuple[float, ...] = option(
        (), "A,B,...", _by_round, "Points for a correct pick in each round (10, 20, 40, ...)."
    )
    seed_bonus: tuple[float, ...] = option(
        (), "X", _by_round, "Add X times its seed to a correct pick; one X, or one a round."
    )


@dataclass(frozen=True)
class RuleOptions(ScoringOptions):
    """How picks follow from odds."""

    rule: str = option(
        "optimal",
        "NAME",
        choice("optimal", "simplified"),
        "optimal: the most expected points. simplified: each slot's likeliest winner.",
    )


@dataclass(frozen=True)
class FieldOptions(ForecastOptions):
    """Which tournament is meant, and how far it has gone."""

    season: str | None = option(None, "Y", str, "The tournament's season (the latest).")
    bracket: Any = option(
        None, "FILE", table_source, "The teams in bracket order, with byes; for a games file."
    )
    results: Any = option(None, "FILE", table_source, "Tournament games that are already decided.")


@dataclass(frozen=True)
class OddsOptions(FieldOptions):
    pairs: bool = switch("Give every pairing's probability, in Kaggle's submission format.")
    all_pairs: bool = switch("As --pairs, but for every two teams that played in the season.")


@dataclass(frozen=True)
class EntryOptions(ScoringOptions, FieldOptions):
    """What it takes to fill in a bracket."""

    force: tuple[tuple[str, int], ...] = option(
        (),
        "TEAM=ROUND",
        pairs("TEAM=ROUND, such as Duke=4", WHOLE),
        "Pick this team to win every game up to and including this round.",
        repeats=True,
    )


@dataclass(frozen=True)
class BracketOptions(RuleOptions, EntryOptions):
    pass


@dataclass(frozen=True)
class PoolOptions(EntryOptions):
    entries: int | None = option(
        None, "N", _count_between(2, MOST_ENTRIES), "Entries in the pool, yours included."
    )
    pick_shares: Any = option(
        None, "FILE", table_source, "The share of the public that picks each team in each round."
    )
    simulations: int = option(
        10_000,
        "N",
        _count_between(LEAST_SIMULATIONS, MOST_SIMULATIONS),
        "Tournaments simulated for each of the search, its run-off and the final measurement.",
    )
    seed: int = option(0, "S", WHOLE, "The same seed gives the same simulations.")


@dataclass(frozen=True)
class BacktestOptions(RuleOptions):
    seasons: tuple[int, ...] = option(
        (), "FIRST-LAST", _seasons, "Seasons to score, such as 2009-2014 (all that have results)."
    )
    validation: str = option(
        "forward",
        "NAME",
        choice("forward", "leave-one-out", "in-sample"),
        "Train on all earlier seasons (forward), on the other --seasons (leave-one-out), or on "
        "all of them (in-sample).",
    )
    totals: bool = switch("Give one row a model, with paired differences from the first.")
