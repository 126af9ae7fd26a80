"""One season's view of the fit of all seasons."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, special

from levelrank.arrays import Bools, Floats, Ints
from levelrank.models.dynamic import residuals
from levelrank.models.dynamic.draws import DriftingDraws, Paths
from levelrank.models.dynamic.forecasts import Forecast
from levelrank.models.dynamic.opening import opening_ratings
from levelrank.models.dynamic.outcomes import outcomes_of
from levelrank.models.dynamic.posterior import Posterior
from levelrank.models.dynamic.record import NO_DAY, NO_LABEL, Fixtures
from levelrank.models.dynamic.tables import Tables
from levelrank.models.estimate import (
    HOME_ADVANTAGE,
    Coefficient,
    Estimate,
    NamedArrays,
    Pulls,
    covariate_name,
)
from levelrank.models.families.outcomes import Edges, Outcomes
from levelrank.models.pairings import Pairings


@dataclass(kw_only=True, eq=False)
class DynamicEstimate(Estimate):
    """Ratings at the season's last game. Each one's error is about the season's mean."""

    tables: Tables
    table: int
    games: Ints  # the place in the record of each of the league's games

    @property
    def posterior(self) -> Posterior:
        return self.tables.posterior

    @property
    def today(self) -> int:
        return self.tables.days[self.table]

    @cached_property
    def outcomes(self) -> Outcomes:
        return outcomes_of(self.posterior.settings, self.league.has_whole_scores)

    def coefficients(self) -> dict[str, Coefficient]:
        posterior, nodes = self.posterior, np.array(list(self._coefficient_nodes.values()), int)
        variance = np.full(len(nodes), np.nan)
        if self.has_errors:
            variance = posterior.settings.noise * posterior.covariance.selected.diagonal[nodes]
        found = zip(posterior.mean[nodes].tolist(), np.sqrt(variance).tolist(), strict=True)
        return dict(zip(self._coefficient_nodes, map(Coefficient._make, found), strict=True))

    def rating_variance(self) -> Floats:
        if not self.has_errors:
            return np.full(self.league.size, np.nan)
        return self.tables.variances(self.table)

    def covariance_times(self, vectors: Floats) -> Floats:
        self.require_errors()
        posterior, datum = self.posterior, self.league.datum
        (rows, own), balanced = self.tables.projection(self.table), datum.balanced(vectors)
        solved = posterior.solved(sparse.csr_array(balanced.T) @ rows)
        product = np.hstack([rows @ part for _, part in solved]) + own[:, None] * balanced
        return posterior.settings.noise * datum.centred(product)

    def rating_covariance(self) -> Floats:
        """Without a solve for each team, which would pass through every season."""
        self.require_errors()
        (rows, own), datum = self.tables.projection(self.table), self.league.datum
        joint = self.posterior.joint_covariance(rows) + np.diag(own)
        return self.posterior.settings.noise * datum.centred(datum.centred(joint).T)

    def can_forecast(self, pairings: Pairings) -> Bools:
        """Any team of the input can be forecast, even before its first game."""
        return np.asarray((self._fixtures(pairings).teams >= 0).all(axis=1))

    def expected_edges(self, pairings: Pairings) -> Floats:
        return Forecast(self.posterior, self.today, self._fixtures(pairings)).means()

    def edge_variance(self, pairings: Pairings) -> Floats:
        return self.edges(pairings).variance

    def edges(self, pairings: Pairings) -> Edges:
        self.require_errors()
        return Forecast(self.posterior, self.today, self._fixtures(pairings)).edges()

    def draw(self, random: np.random.Generator, count: int) -> DriftingDraws:
        self.require_errors()
        paths = Paths(self.posterior, self.today, random, count)
        errors = paths.now[self.league.members] - self.ratings[:, None]
        coefficients = {name: paths.of_node(node) for name, node in self._coefficient_nodes.items()}
        drawn = self.ratings[:, None] + self.league.datum.centred(errors)
        return DriftingDraws(drawn, coefficients, paths, self._fixtures)

    def residual_columns(self, confidence: float) -> NamedArrays:
        return residuals.columns(self.posterior, self.games, self.critical_t(confidence))

    def blunders(self) -> Bools:
        return residuals.blunders(self.posterior, self.games)

    def pulls(self) -> Pulls:
        posterior, league = self.posterior, self.league
        slope, edge = posterior.loss.slope[self.games], posterior.fitted[self.games]
        columns = {"win_probability": (special.expit(edge), special.expit(-edge))}
        if posterior.settings.uses_margins:
            surprise = posterior.likelihood.observed[self.games] - edge
            then = posterior.mean[posterior.nodes.of_sides[self.games]] + self.tables.shift
            columns = {"performance": (then[:, 0] + surprise, then[:, 1] - surprise)}
        return Pulls(slope / self._weight[league.home], -slope / self._weight[league.away], columns)

    def carried_over(self) -> dict[str, Floats]:
        first_day = int(self.posterior.nodes.record.day[self.games.min()])
        forces = residuals.prior_forces(self.posterior, first_day, self.today)
        return {name: force[self.league.members] / self._weight for name, force in forces.items()}

    def opening_ratings(self) -> Floats:
        return opening_ratings(self.posterior, self.league.members, self.today) + self.tables.shift

    @cached_property
    def _weight(self) -> Floats:
        """How firmly each team's rating is held: by its games, and by its form at the start."""
        curvature = self.posterior.loss.curvature[self.games]
        return self.league.team_sums(curvature) + 1 / self.posterior.settings.variances.form

    @cached_property
    def _coefficient_nodes(self) -> dict[str, int]:
        nodes = self.posterior.nodes
        names = map(covariate_name, nodes.coding.covariates)
        found = dict(zip(names, nodes.covariates.tolist(), strict=True))
        if not nodes.record.at_home.any():
            return found
        year = nodes.timeline.year(np.array([self.today]))[0]
        return {HOME_ADVANTAGE: int(nodes.homes[year]), **found}

    def _fixtures(self, pairings: Pairings) -> Fixtures:
        coding, count = self.posterior.nodes.coding, len(pairings)
        if pairings.rows is not None:
            return coding.fixtures(pairings.rows)
        numbers = np.column_stack([pairings.home, pairings.away])
        columns = [pairings.covariates.get(name, np.zeros(count)) for name in coding.covariates]
        dates = (
            np.full(count, np.datetime64("NaT", "D")) if pairings.dates is None else pairings.dates
        )
        return Fixtures(
            teams=np.where(numbers >= 0, self.league.members[numbers], -1),
            divisions=np.zeros_like(numbers),
            day=np.where(np.isnat(dates), NO_DAY, dates.astype(np.int64)),
            label=np.full(count, NO_LABEL),
            at_home=pairings.at_home * coding.with_home,
            covariates=np.reshape(columns, (len(columns), count)).T,
        )
