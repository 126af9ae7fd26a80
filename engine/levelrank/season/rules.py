"""A league's rules for ordering its tables, by the names that users give them."""

from collections.abc import Callable, Sequence
from functools import partial

from levelrank.arrays import Floats
from levelrank.season import measures
from levelrank.season.ordering import HeadToHead, Rule, TeamRule
from levelrank.season.points import PointsRule
from levelrank.season.results import Measure, Seasons
from levelrank.season.rpi import RpiRule, rpi


def usual_tiebreaks(points: PointsRule) -> tuple[str, ...]:
    """Those of the NHL where overtime earns points, and else of England's or America's leagues."""
    is_soccer = points.overtime_win == points.win == 3 * points.tie  # even with some extra time
    if points.heeds_overtime and not is_soccer:
        return (
            *("fewer-games", "regulation-wins", "wins-without-shootouts", "wins"),
            *("head-to-head", "difference", "scored"),
        )
    if points.is_percentage:
        return "games-behind", "head-to-head", "conference", "difference", "scored"
    return "difference", "scored", "head-to-head"


def named_rules(
    names: Sequence[str], points: PointsRule, rpi_rule: RpiRule, ratings: Callable[[], Floats]
) -> list[Rule]:
    """The rules of these names. `ratings` gives each team's, and is called only if it is needed."""
    among_level: dict[str, Measure] = {
        "head-to-head": points.earned,
        "head-to-head-difference": measures.difference,
        "head-to-head-scored": measures.scored,
    }
    own: dict[str, Callable[[Seasons], Floats]] = {
        "record": points.standing,
        "conference": partial(points.standing, scope="conference"),
        "games-behind": _wins_less_losses,
        "fewer-games": lambda seasons: -seasons.games(),
        "wins": lambda seasons: seasons.total(measures.wins),
        "regulation-wins": partial(_less, measures.wins, measures.overtime_wins),
        "wins-without-shootouts": partial(_less, measures.wins, measures.shootout_wins),
        "difference": lambda seasons: seasons.total(measures.difference),
        "scored": lambda seasons: seasons.total(measures.scored),
        "away-scored": lambda seasons: seasons.total(measures.scored, "away"),
        "allowed": partial(_less, measures.difference, measures.scored),
        "rpi": partial(rpi, rule=rpi_rule),
        "rating": lambda _: ratings()[:, None],
    }
    return [
        HeadToHead(name, among_level[name]) if name in among_level else TeamRule(name, own[name])
        for name in names
    ]


def _less(measure: Measure, other: Measure, seasons: Seasons) -> Floats:
    return seasons.total(measure) - seasons.total(other)


def _wins_less_losses(seasons: Seasons) -> Floats:
    return 2 * seasons.total(measures.wins) + seasons.total(measures.ties) - seasons.games()
