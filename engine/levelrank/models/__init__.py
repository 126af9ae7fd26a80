"""The rating models: terms say what an edge is made of, and a family how results follow from it."""

from collections.abc import Mapping
from importlib import import_module

from levelrank.games.seasons import Season
from levelrank.games.table import Games
from levelrank.models.estimate import Estimate
from levelrank.models.league import League
from levelrank.models.model import Model
from levelrank.options import Options
from levelrank.registry import MODELS


def load_model(name: str) -> Model:
    model: Model = import_module(MODELS[name].module).MODEL
    return model


def fit_model(league: League, options: Options) -> Estimate:
    """Fit `options.model` to one league's games."""
    return load_model(options.model).fit(league, options)


def fit_estimates(seasons: Mapping[Season, Games], options: Options) -> Mapping[Season, Estimate]:
    """Fit `options.model` to some seasons, the oldest first."""
    return load_model(options.model).fit_seasons(seasons, options)
