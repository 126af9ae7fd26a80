"""The options of standings and of season projections."""

import re
from dataclasses import dataclass
from typing import Annotated, Any

from levelrank.options import kinds
from levelrank.options.declaring import OptionSet, option, switch
from levelrank.options.forecasts import PredictOptions
from levelrank.options.kinds import Kind, as_list
from levelrank.options.tournaments import SeriesOptions

TIEBREAKS = (
    *("head-to-head", "head-to-head-difference", "head-to-head-scored"),
    *("difference", "scored", "away-scored", "allowed"),
    *("wins", "regulation-wins", "wins-without-shootouts", "games-behind", "fewer-games"),
    *("record", "conference", "rpi", "rating"),
)
MOST_POINTS = 1000
LEAST_SIMULATIONS, MOST_SIMULATIONS = 100, 1_000_000


def _points(value: Any) -> list[float]:
    """The numbers of a rule, best result first; none for win percentage."""
    if str(value).strip().lower() == "percentage":
        return []
    listed = re.split(r" *[-–,/] *", value.strip()) if isinstance(value, str) else value
    points = [kinds.as_number(each) for each in listed]
    is_falling = points == sorted(points, reverse=True) and points[:1] > points[-1:]
    if not (3 <= len(points) <= 5 and is_falling and 0 <= points[-1] < points[0] <= MOST_POINTS):
        raise ValueError
    return points


def _tiebreaks(value: Any) -> list[str]:
    names = [re.sub(r"[ _]+", "-", str(name).lower()) for name in as_list(value)]
    if names != ["none"] and not set(names) <= set(TIEBREAKS):
        raise ValueError
    return [name for name in dict.fromkeys(names) if name != "none"]


def _weights(value: Any) -> list[float]:
    listed = re.split(r" *[-,/] *", value.strip()) if isinstance(value, str) else value
    weights = [kinds.as_number(each) for each in listed]
    if len(weights) != 3 or min(weights) < 0 or not any(weights):
        raise ValueError
    return weights


def _counts(value: Any) -> list[int]:
    return sorted({kinds.converted(each, kinds.Count) for each in as_list(value)})


Points = Annotated[
    tuple[float, ...],
    Kind(
        "points for a win, a tie and a loss, such as 3-1-0; or with those for an overtime win and "
        'loss in the middle, such as 3-2-1-0; or "percentage"',
        _points,
        "str | Sequence[float]",
    ),
]
Tiebreaks = Annotated[
    tuple[str, ...],
    Kind(f'"none", or a list from {", ".join(TIEBREAKS)}', _tiebreaks, "str | Sequence[str]"),
]
Weights = Annotated[
    tuple[float, ...], Kind("three weights, such as 25,50,25", _weights, "str | Sequence[float]")
]
Counts = Annotated[
    tuple[int, ...], Kind("a whole number, 1 or more", _counts, "int | str | Sequence[int]")
]
Adjustments = Annotated[
    tuple[tuple[str, float], ...], kinds.pairs("TEAM=POINTS, such as Everton=-8", float)
]
HomeWin = Annotated[float, kinds.number("between 0 and 2, such as 0.6", gt=0, lt=2)]
Simulations = Annotated[int, kinds.whole_between(LEAST_SIMULATIONS, MOST_SIMULATIONS)]


@dataclass(frozen=True)
class RulesOptions(OptionSet):
    """A league's rules for its table."""

    points: Points | None = option(
        None,
        "RULE",
        "Such as 3-1-0; 2-1-0, where an overtime loss earns 1; 3-2-1-0; or percentage "
        "(the custom of the sport that the scores suggest).",
    )
    adjust_points: Adjustments = option(
        (), "TEAM=POINTS", "Add to a team's points, or deduct, as in Everton=-8.", repeats=True
    )
    tiebreak: Tiebreaks | None = option(
        None, "A,B,...", f"What breaks ties, in order: {', '.join(TIEBREAKS)}.", repeats=True
    )
    rank_by: Annotated[str, kinds.choice("record", "conference", "rpi")] = option(
        "record", "NAME", "Order tables by the whole record, the conference record, or rpi."
    )
    rpi_weights: Weights | None = option(
        None, "A,B,C", "Of a team's record, its opponents' and their opponents' (25,50,25)."
    )
    rpi_home_win: HomeWin = option(
        1.0, "X", "What a home win counts for in RPI; an away win counts 2 less this."
    )
    season_ends: kinds.Day | None = option(
        None, "DATE", "The last day of the regular season. Later games do not count."
    )


@dataclass(frozen=True)
class StandingsOptions(RulesOptions):
    strength_of_record: kinds.Switch = switch(
        "Add the chance that a leading team would have done worse on each team's schedule."
    )
    reference_teams: kinds.Count | None = option(
        None, "N", "That leading team is the mean of the best N (the top fifth, at most 25)."
    )
    confidence: kinds.Level = option(0.95, "LEVEL", "Level of strength of record's interval.")


@dataclass(frozen=True)
class ProjectOptions(SeriesOptions, RulesOptions, PredictOptions):
    until: kinds.Day | None = option(
        None, "DATE", "Treat the season's games after this day as still to play."
    )
    fixtures: kinds.SideTable = option(
        None, "FILE", "The games still to play, in place of the unplayed rows."
    )
    top: Counts = option((), "N", "Add the chance of a place in the top N.", repeats=True)
    bottom: Counts = option((), "N", "Add the chance of a place in the bottom N.", repeats=True)
    places: kinds.Whole | None = option(
        None, "N", "Give the chance of each of the first N places (40)."
    )
    playoffs: kinds.SideTable = option(
        None, "FILE", 'A bracket whose lines are teams, or places such as "East 1".'
    )
    confidence: kinds.Level = option(0.9, "LEVEL", "Level of the ranges of wins and points.")
    simulations: Simulations = option(10_000, "N", "Seasons to simulate.")
    seed: kinds.Whole = option(0, "S", "The same seed gives the same simulations.")
