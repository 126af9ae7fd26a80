"""The rating models. Each is a function from a League and Options to an Estimate."""

from collections.abc import Callable

from levelrank.models import bradley_terry, dual_proportion, least_squares, offense_defense
from levelrank.models.estimate import Estimate
from levelrank.models.league import League
from levelrank.options import Options

FITTERS: dict[str, Callable[[League, Options], Estimate]] = {
    "least-squares": least_squares.fit,
    "offense-defense": offense_defense.fit,
    "dual-proportion": dual_proportion.fit,
    "bradley-terry": bradley_terry.fit,
}


def fit_model(league: League, options: Options) -> Estimate:
    return FITTERS[options.model](league, options)
