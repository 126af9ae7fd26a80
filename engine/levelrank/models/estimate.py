"""What every model gives. Tables, forecasts and simulations use nothing else."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from levelrank.arrays import Bools, Floats
from levelrank.errors import InputError
from levelrank.models.families.outcomes import Edges, Outcomes
from levelrank.models.league import League
from levelrank.models.pairings import Pairings
from levelrank.notes import Note

CARRIED_OVER = "carried over"  # the source of the pull of earlier seasons
HOME_ADVANTAGE = "home_advantage"

NamedArrays = dict[str, NDArray[Any]]  # columns of a table
Details = dict[str, float | int | bool | None]


def covariate_name(name: str) -> str:
    """What a covariate's coefficient is called."""
    return f"covariate_{name}"


class Coefficient(NamedTuple):
    value: float
    se: float  # NaN if it is unknown


class Pulls(NamedTuple):
    """How each game pulls on the ratings of its two teams. A team's pulls balance."""

    home: Floats
    away: Floats
    columns: dict[str, tuple[Floats, Floats]]  # more about each game: for home, and for away


@dataclass(frozen=True)
class Draws:
    """Joint draws of what the games leave uncertain."""

    ratings: Floats  # (teams, draws), on the datum
    coefficients: Mapping[str, Floats]  # each (draws,)

    def edges(self, pairings: Pairings) -> Floats:
        """Each pairing's edge in each draw: (pairings, draws)."""
        columns = {covariate_name(name): values for name, values in pairings.covariates.items()}
        columns[HOME_ADVANTAGE] = pairings.at_home
        names = [name for name in columns if name in self.coefficients]
        # One sparse product writes the large result once, with no temporaries of its size.
        teams = sparse.eye_array(len(self.ratings), format="csr")
        extras = np.reshape([columns[name] for name in names], (len(names), len(pairings))).T
        design = sparse.hstack([teams[pairings.home] - teams[pairings.away], extras], format="csr")
        return np.asarray(
            design @ np.vstack([self.ratings, *(self.coefficients[n] for n in names)])
        )


@dataclass(kw_only=True, eq=False)
class Estimate(ABC):
    """One season's ratings, with their precision.

    An edge is the home side's rating less the other's, plus any home advantage and covariates.
    Arrays by team and by game are in the league's order.
    """

    league: League
    ratings: Floats  # on the league's datum
    solver: str
    has_errors: bool  # false under --no-se
    dof: float = np.inf  # of the t distribution behind intervals and tests
    details: Details = field(default_factory=dict)  # the model's own part of the summary
    notes: tuple[Note, ...] = ()  # beyond the league's

    @abstractmethod
    def coefficients(self) -> dict[str, Coefficient]:
        """Home advantage, if it was fitted, and the covariates."""

    @abstractmethod
    def rating_variance(self) -> Floats:
        """The variance of each rating on the datum (Stevens, 4-3), or NaN without errors."""

    @abstractmethod
    def covariance_times(self, vectors: Floats) -> Floats:
        """The covariance of the ratings on the datum, times vectors of shape (teams, k)."""

    def rating_covariance(self) -> Floats:
        """All of that covariance, for a few thousand teams at most."""
        return self.covariance_times(np.eye(self.league.size))

    @abstractmethod
    def expected_edges(self, pairings: Pairings) -> Floats:
        """The edge of each pairing, whose teams must be of one group."""

    @abstractmethod
    def edge_variance(self, pairings: Pairings) -> Floats:
        """The variance of each pairing's edge."""

    @abstractmethod
    def draw(self, random: np.random.Generator, count: int) -> Draws:
        """Draws about the estimate, with its covariance."""

    @property
    @abstractmethod
    def outcomes(self) -> Outcomes:
        """How results follow from edges."""

    @abstractmethod
    def residual_columns(self, confidence: float) -> NamedArrays:
        """Each game against the fit: adjusted, se, residual, and so on, and `untestable`."""

    @abstractmethod
    def blunders(self) -> Bools:
        """Which games are too far off for chance, given how many were tested."""

    @abstractmethod
    def pulls(self) -> Pulls:
        """How each game pulls on its teams' ratings."""

    @property
    def home_advantage(self) -> float | None:
        found = self.coefficients().get(HOME_ADVANTAGE)
        return found.value if found else None

    def can_forecast(self, pairings: Pairings) -> Bools:
        """For each pairing, whether both teams are rated and some chain of games links them."""
        home, away, group = pairings.home, pairings.away, self.league.group
        return np.asarray((home >= 0) & (away >= 0) & (group[home] == group[away]))

    def edges(self, pairings: Pairings) -> Edges:
        return Edges(self.expected_edges(pairings), self.edge_variance(pairings), pairings.at_home)

    def forecast_draws(self, random: np.random.Generator, count: int) -> Draws:
        """Draws for playing out games to come. They allow for regression to the mean."""
        return self.draw(random, count)

    def critical_t(self, confidence: float) -> float:
        """How many standard errors an interval reaches to each side (Stevens, 4-8)."""
        return float(special.stdtrit(self.dof, (1 + confidence) / 2))

    def require_errors(self) -> None:
        if not self.has_errors:
            raise InputError("This needs standard errors, so leave out --no-se.")

    def team_columns(self) -> NamedArrays:
        """The model's own columns of the rating table."""
        return {}

    def game_columns(self, pairings: Pairings, margin: Floats) -> NamedArrays:
        """The model's own columns of a prediction, given the predicted margins."""
        return {}

    def carried_over(self) -> dict[str, Floats]:
        """Pulls on each team's rating that come from no game of this season, by their source."""
        return {}

    def opening_ratings(self) -> Floats:
        """The rating that each team brought from earlier seasons; NaN if it brought none."""
        return np.full(self.league.size, np.nan)

    def release(self) -> None:  # noqa: B027 (not every estimate holds a factor)
        """Free the factors. They are made again if needed."""
