"""What every model gives: ratings, their precision, and chances for any pairing."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import special

from levelrank.arrays import Floats, Ints
from levelrank.errors import InputError
from levelrank.linalg.covariance import Covariance
from levelrank.linalg.design import Design
from levelrank.models.league import League

Columns = dict[str, Floats]
Interval = tuple[Floats, Floats]
Details = dict[str, float | int | bool | None]


@dataclass(kw_only=True)
class Estimate(ABC):
    """An edge is one rating less another, plus the home advantage where it applies."""

    league: League
    design: Design
    parameters: Floats  # the ratings, then home advantage if it was fitted, then any others
    covariance: Covariance | None  # None under --no-se
    unit_variance: float = 1.0  # S₀², which scales the covariance; NaN if it is unknown
    dof: float = np.inf  # of the t distribution behind intervals and tests
    details: Details = field(default_factory=dict)  # the model's own part of the summary

    @property
    def ratings(self) -> Floats:
        return self.parameters[: self.league.size]

    @property
    def has_home(self) -> bool:
        return self.design.extra.size > 0

    @property
    def home_advantage(self) -> float | None:
        return float(self.parameters[self.league.size]) if self.has_home else None

    @abstractmethod
    def chance(self, edge: Floats, variance: Floats) -> Floats:
        """The chance of winning a game that must have a winner, from an edge and its variance."""

    def rating_variance(self) -> Floats:
        """The variance of each rating, relative to its group's datum (Stevens, 4-3)."""
        league = self.league
        if self.covariance is None:
            return np.full(league.size, np.nan)
        return self.unit_variance * self.covariance.of_nodes(league.group, league.datum_weights)

    def extra_variance(self) -> Floats:
        """The variance of each parameter after the ratings."""
        if self.covariance is None:
            return np.full(len(self.parameters) - self.league.size, np.nan)
        return self.unit_variance * self.covariance.of_extras()

    def pairings(self, home: Ints, away: Ints, at_home: Floats) -> Design:
        """The rows of games between any teams of one group."""
        return Design(self.league.size, home, away, at_home[:, None][:, : int(self.has_home)])

    def variance(self, rows: Design) -> Floats:
        """The variance of each row's edge."""
        return self.unit_variance * self.require_covariance().of_rows(rows)

    @cached_property
    def fitted_variance(self) -> Floats:
        """The variance of each played game's edge."""
        return self.unit_variance * self.require_covariance().of_fitted(self.design)

    def require_covariance(self) -> Covariance:
        if self.covariance is None:
            raise InputError("This needs standard errors, so leave out --no-se.")
        return self.covariance

    def critical_t(self, confidence: float) -> float:
        """How many standard errors an interval reaches to each side (Stevens, 4-8)."""
        return float(special.stdtrit(self.dof, (1 + confidence) / 2))

    def rating_interval(self, se: Floats, confidence: float) -> Interval:
        reach = self.critical_t(confidence) * se
        return self.ratings - reach, self.ratings + reach

    def team_columns(self) -> Columns:
        """The model's own columns of the rating table."""
        return {}

    def game_columns(self, rows: Design, variance: Floats, confidence: float) -> Columns:
        """The model's own columns of a prediction."""
        return {}

    def release(self) -> None:
        """Free the factors. They are made again if needed."""
        if self.covariance:
            self.covariance.release()
