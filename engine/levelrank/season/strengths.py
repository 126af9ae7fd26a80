"""Draws of how good the teams really are, from today to the end of the season."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from levelrank.arrays import Floats, Ints
from levelrank.errors import FitError, counted, examples
from levelrank.models.estimate import HOME_ADVANTAGE, Draws, Estimate
from levelrank.models.families.outcomes import Edges
from levelrank.models.pairings import Pairings
from levelrank.season.playoffs import TeamChance
from levelrank.season.so_far import SeasonSoFar

REMEDY = "Use --model dynamic, which can forecast any game."


@dataclass(frozen=True)
class Strengths:
    """A model's estimate, put to the games that a season has left."""

    estimate: Estimate
    so_far: SeasonSoFar

    @cached_property
    def pairings(self) -> Pairings:
        return self.estimate.league.pairings(self.so_far.left)

    def draw(self, random: np.random.Generator, count: int) -> Draws:
        return self.estimate.forecast_draws(random, count)

    def outcomes(self, draws: Draws, random: np.random.Generator) -> Floats:
        """(games, seasons): a margin for each game left, or just its sign."""
        edges = draws.edges(self.pairings).astype(np.float32, copy=False)
        return self.estimate.outcomes.sample(edges, random)

    def playoff_chance(self, draws: Draws) -> TeamChance:
        """The chance in one playoff game, by each season's own ratings at its end."""
        ratings = draws.ratings[self.estimate.league.numbers(self.so_far.positions)].T
        home_advantage = np.reshape(draws.coefficients.get(HOME_ADVANTAGE, 0), (-1, 1))

        def chance(first: Ints, second: Ints, site: int) -> Floats:
            one, other = (np.take_along_axis(ratings, side, axis=1) for side in (first, second))
            edge = one - other + site * home_advantage
            return self.estimate.outcomes.win_chance(Edges(edge, np.zeros(edge.shape)))

        return chance

    def require_comparable(self, contenders: Ints) -> None:
        """Refuse if this season's games cannot compare two teams that are to meet, or may."""
        league, so_far = self.estimate.league, self.so_far
        numbers = league.numbers(so_far.positions)
        home, away = so_far.sides(so_far.left)
        home, away = np.append(home, contenders[1:]), np.append(away, contenders[:-1])
        involved = np.union1d(home, away)
        if len(unrated := so_far.teams.gather(involved[numbers[involved] < 0])):
            teams = f"{counted(len(unrated), 'team')} ({examples(unrated)})"
            raise FitError(f"There is no rating yet for {teams}. {REMEDY}")
        for game in np.flatnonzero(league.group[numbers[home]] != league.group[numbers[away]])[:1]:
            one, other = so_far.teams.gather([home[game], away[game]])
            raise FitError(f"No chain of games links {one} and {other} yet. {REMEDY}")
        if np.isnan(self.estimate.dof):
            raise FitError(f"The games are too few to tell luck from strength. {REMEDY}")
