"""The rating models. Each is a function from a League and Options to an Estimate."""

from pkgutil import resolve_name

from levelrank.models.estimate import Estimate
from levelrank.models.league import League
from levelrank.options import Options
from levelrank.registry import MODELS


def fit_model(league: League, options: Options) -> Estimate:
    estimate: Estimate = resolve_name(MODELS[options.model])(league, options)
    return estimate
