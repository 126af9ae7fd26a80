"""The part of an estimate that follows from a predictor's parameters and their covariance."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from levelrank.arrays import Floats, Ints
from levelrank.linalg.covariance import Covariance
from levelrank.models.estimate import HOME_ADVANTAGE, Coefficient, Draws, Estimate
from levelrank.models.families.outcomes import Edges, Outcomes
from levelrank.models.pairings import Pairings
from levelrank.models.predictor import Predictor

AnyOutcomes = TypeVar("AnyOutcomes", bound=Outcomes)


@dataclass(kw_only=True, eq=False)
class LinearEstimate(Estimate):
    """Each family adds its own residuals, pulls and outcomes."""

    predictor: Predictor
    parameters: Floats  # the predictor's, on no particular datum, and then any of the family's
    covariance: Covariance | None  # None under --no-se
    unit_variance: float = 1.0  # S₀², which scales the covariance; NaN if it is unknown
    anchor_variance: float = 0.0  # if an anchor counts as one more observation
    is_bare: bool = False  # whether chances are the paper's own formula
    no_home: bool = False  # whether chances are to ignore the venue

    def coefficients(self) -> dict[str, Coefficient]:
        return dict(self._coefficients)

    @cached_property
    def _coefficients(self) -> dict[str, Coefficient]:
        predictor, found = self.predictor, {}
        se = np.full(predictor.size, np.nan)
        if self.covariance:
            variance = self.covariance.of_extras()[: len(predictor.terms.columns)]
            se[predictor.design.size :] = np.sqrt(self.unit_variance * variance)
        for term in predictor.terms.columns:
            block = predictor.blocks[term.name]
            value = self.parameters[block].item()
            found[term.name] = Coefficient(value / term.unit, se[block].item() / term.unit)
        return found

    def rating_variance(self) -> Floats:
        if self.covariance is None:
            return np.full(self.league.size, np.nan)
        nodes, datum = self.predictor.terms.nodes, self.league.datum
        weights = np.zeros(nodes.size)
        weights[nodes.team_nodes] = datum.weights
        cofactors = self.covariance.of_nodes(nodes.group, weights)[nodes.team_nodes]
        return np.asarray(self.unit_variance * cofactors + self._datum_variance[datum.group])

    def covariance_times(self, vectors: Floats) -> Floats:
        covariance, datum = self._required_covariance(), self.league.datum
        system = covariance.system
        padded = np.zeros((len(system.grounded) + len(system.normal.corner), vectors.shape[1]))
        padded[self._team_nodes] = datum.balanced(vectors)
        product = self.unit_variance * datum.centred(covariance.times(padded)[self._team_nodes])
        shared = self._datum_variance[:, None] * datum.group_sums(vectors)
        return np.asarray(product + shared[datum.group])

    def expected_edges(self, pairings: Pairings) -> Floats:
        return self.predictor.rows(pairings) @ self.parameters

    def edge_variance(self, pairings: Pairings) -> Floats:
        return self.edges(pairings).variance

    def edges(self, pairings: Pairings) -> Edges:
        rows = self.predictor.rows(pairings)
        cofactors = self._required_covariance().of_rows(rows)
        variance = self.unit_variance * cofactors
        return Edges(rows @ self.parameters, variance, pairings.at_home, cofactors)

    def draw(self, random: np.random.Generator, count: int) -> Draws:
        predictor, datum = self.predictor, self.league.datum
        covariance = self._required_covariance()
        errors = covariance.system.sample(random, count, covariance.meat)
        errors *= np.sqrt(self.unit_variance)
        ratings = datum.centred(errors[self._team_nodes])
        ratings += self.ratings[:, None]
        if self.anchor_variance > 0:
            noise = random.standard_normal((self.league.groups, count))
            ratings += (np.sqrt(self._datum_variance)[:, None] * noise)[datum.group]
        coefficients = {}
        for term in predictor.terms.columns:
            place = predictor.blocks[term.name].start
            coefficients[term.name] = (self.parameters[place] + errors[place]) / term.unit
        return Draws(ratings, coefficients)

    def forecast_draws(self, random: np.random.Generator, count: int) -> Draws:
        """Each team is drawn towards its group's mean, by as much as its error calls for."""
        draws, outcomes, league = self.draw(random, count), self.outcomes, self.league
        if outcomes.prior is None:
            return draws
        level = (np.bincount(league.group, self.ratings) / np.bincount(league.group))[league.group]
        # An edge is the difference of two ratings, and so has twice their variance.
        teams = Edges(np.sqrt(2) * (self.ratings - level), 2 * self.rating_variance())
        centred = np.sqrt(2) * (draws.ratings - level[:, None])
        ratings = level[:, None] + outcomes.regressed(centred, teams) / np.sqrt(2)
        coefficients = dict(draws.coefficients)
        if found := self.coefficients().get(HOME_ADVANTAGE):
            # As in a prediction, it is believed as far as the edge that it is part of.
            home = Edges(np.array([found.value]), teams.variance.mean(keepdims=True), at_home=1.0)
            drawn = draws.coefficients[HOME_ADVANTAGE][None]
            coefficients[HOME_ADVANTAGE] = outcomes.regressed(drawn, home)[0]
        return Draws(ratings, coefficients)

    def fitted(self) -> Floats:
        """The edge of each played game."""
        return self.predictor.design @ self.parameters

    @cached_property
    def fitted_edges(self) -> Edges:
        """The edge of each played game, with its variance."""
        cofactors = self._required_covariance().of_fitted(self.predictor.design)
        return Edges(self.fitted(), self.unit_variance * cofactors, self.league.at_home, cofactors)

    def release(self) -> None:
        if self.covariance:
            self.covariance.release()

    @property
    def _regresses(self) -> bool:
        """Whether forecasts allow for regression to the mean, which needs standard errors."""
        return self.has_errors and not self.is_bare

    @property
    def _venues(self) -> Floats:
        """For each played game, 1 if a side is at home and that may count."""
        return np.zeros_like(self.league.at_home) if self.no_home else self.league.at_home

    def _with_ties(self, outcomes: AnyOutcomes) -> AnyOutcomes:
        """The outcomes, with ties as common as they have been in this league."""
        is_tie = self.league.result == 0.5
        if not is_tie.any():
            return outcomes
        return outcomes.matching_ties(self.fitted_edges, self.league.weight, is_tie)

    @property
    def _team_nodes(self) -> Ints:
        return self.predictor.terms.nodes.team_nodes

    @property
    def _datum_variance(self) -> Floats:
        """By group: the variance of the level that the datum fixes."""
        return np.asarray(self.anchor_variance * self.league.datum.anchored)

    def _required_covariance(self) -> Covariance:
        self.require_errors()
        assert self.covariance
        return self.covariance
