"""What a model is, and the driver that fits one from its terms and its family."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from levelrank.games.seasons import Season
from levelrank.games.table import Games
from levelrank.models.estimate import Estimate
from levelrank.models.league import League
from levelrank.models.predictor import Predictor
from levelrank.models.terms.base import Terms
from levelrank.models.terms.standard import standard_terms
from levelrank.options import Options


class Model(ABC):
    """A way to rate teams. The registry names the module that holds each one."""

    @abstractmethod
    def fit_seasons(
        self, seasons: Mapping[Season, Games], options: Options
    ) -> Mapping[Season, Estimate]:
        """An estimate for each season. They come oldest first."""

    def fit(self, league: League, options: Options) -> Estimate:
        """The estimate from one league's games alone."""
        return self.fit_seasons({None: league.games}, options)[None]


class Family(Protocol):
    """How results follow from edges: the loss, and with it residuals, chances and samples."""

    def fit(self, league: League, predictor: Predictor, options: Options) -> Estimate:
        """Find the predictor's best parameters."""


@dataclass(frozen=True)
class LinearModel(Model):
    """A model in which a game's edge is a sum of terms, and each season is fitted by itself."""

    family: Family
    terms: Callable[[League, Options], Terms] = standard_terms

    def fit_seasons(
        self, seasons: Mapping[Season, Games], options: Options
    ) -> Mapping[Season, Estimate]:
        return {
            season: self.fit(League.of(games, options), options)
            for season, games in seasons.items()
        }

    def fit(self, league: League, options: Options) -> Estimate:
        predictor = Predictor(league, self.terms(league, options), options.solver)
        return self.family.fit(league, predictor, options)
