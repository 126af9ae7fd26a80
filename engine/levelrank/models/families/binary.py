"""Wins and losses, by maximum likelihood through any link."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from levelrank.arrays import Bools, Floats, ratio
from levelrank.linalg.covariance import Covariance
from levelrank.linalg.newton_solver import NewtonSolver
from levelrank.linalg.system import System
from levelrank.models.estimate import NamedArrays, Pulls
from levelrank.models.families.edge_prior import EdgePrior
from levelrank.models.families.links import Link
from levelrank.models.families.objective import (
    Objective,
    Results,
    convergence,
    home_win_share,
    require_finite_maximum,
)
from levelrank.models.families.outcomes import WinOutcomes
from levelrank.models.families.snooping import FALSE_ALARM
from levelrank.models.league import League
from levelrank.models.linear_estimate import LinearEstimate
from levelrank.models.predictor import Predictor
from levelrank.models.terms.tie_prior import TiePrior
from levelrank.options import Options


@dataclass(kw_only=True, eq=False)
class WinEstimate(LinearEstimate):
    """Ratings on the scale of the link F: a team wins with probability F(its edge)."""

    distribution: Callable[[Floats], Floats]
    slope: Floats  # of the objective in each game's edge, with the prior's
    node_curvature: Floats  # of the objective in each node
    information: Floats  # what each game's result is expected to tell of its edge
    cofactors: Covariance  # the inverse of all that information, the prior's included

    @cached_property
    def outcomes(self) -> WinOutcomes:
        link, prior = self.distribution, None
        if self._regresses:
            prior = EdgePrior.from_wins(self.league, self._venues, link, self._left_out())
        return self._with_ties(WinOutcomes(distribution=link, prior=prior, is_bare=self.is_bare))

    def residual_columns(self, confidence: float) -> NamedArrays:
        """Results (1, ½ or 0) against fitted chances: Pearson's residuals."""
        league, chance_of, edge = self.league, self.distribution, self.fitted_edges.mean
        chance, spread = chance_of(edge), np.sqrt(self.fitted_edges.variance)
        residual = league.result - chance
        redundancy = self.cofactors.redundancy(self.predictor.design, self.information)
        variance = chance * chance_of(-edge) * redundancy / league.precision
        return {
            "result": league.result,
            "adjusted": chance,
            "se": (chance_of(edge + spread) - chance_of(edge - spread)) / 2,
            "residual": residual,
            "studentized": np.where(redundancy > 0, ratio(residual, np.sqrt(variance)), np.nan),
            "redundancy": redundancy,
            "untestable": redundancy == 0,
        }

    def blunders(self) -> Bools:
        winners_edge = np.sign(self.league.result - 0.5) * self.fitted()
        return np.asarray(self.distribution(winners_edge) < FALSE_ALARM / len(winners_edge))

    def pulls(self) -> Pulls:
        """Each game's part of the Newton step that its team's rating would take by itself."""
        design, edge = self.predictor.design, self.fitted()
        return Pulls(
            self.slope / self.node_curvature[design.first],
            -self.slope / self.node_curvature[design.second],
            {"win_probability": (self.distribution(edge), self.distribution(-edge))},
        )

    def release(self) -> None:
        super().release()
        self.cofactors.release()

    def _left_out(self) -> tuple[Floats, Floats]:
        """Each game's edge and its variance in a fit without it, by one step of Fisher scoring."""
        league, edge, variance = self.league, self.fitted_edges.mean, self.fitted_edges.variance
        cofactors = self.cofactors.of_fitted(self.predictor.design)
        redundancy = np.maximum(1 - self.information * cofactors, 1e-6)
        chance = self.distribution(edge)
        spread = np.maximum(chance * self.distribution(-edge), 1e-300)
        score = (league.result - chance) * np.sqrt(league.weight * self.information / spread)
        return edge - cofactors * score / redundancy, variance / redundancy


@dataclass(frozen=True)
class Binary:
    """A team with the edge z wins with probability F(z), for the F of `link`."""

    link: Link

    def fit(self, league: League, predictor: Predictor, options: Options) -> WinEstimate:
        results, prior = Results.of(league), TiePrior.of(league, options)
        require_finite_maximum(league, predictor, prior)
        network, design = predictor.network, predictor.design
        objective = Objective(predictor, self.link, results.with_prior(prior))
        solver = NewtonSolver(network, design, league.weight)
        optimum = objective.maximize(solver, objective.start(home_win_share(league, results)))

        games = self.link.loss(design @ optimum.parameters, *results)
        prior_share = 2 * prior.half_tie / league.weight
        normal = predictor.normal(games.curvature * (1 + prior_share))
        cofactors = covariance = Covariance(System(network, normal))
        if league.decays and not options.no_se:
            variance = games.curvature * (league.decay + prior_share)
            predictor.require_sound_sandwich(variance)
            covariance = Covariance(cofactors.system, predictor.normal(variance))
        return WinEstimate(
            league=league,
            ratings=predictor.ratings(optimum.parameters),
            solver=solver.method if options.no_se else network.analysis.solver,
            has_errors=not options.no_se,
            details=convergence(optimum, games.value),
            notes=predictor.terms.notes,
            is_bare=options.paper,
            no_home=options.no_home,
            predictor=predictor,
            parameters=optimum.parameters,
            covariance=None if options.no_se else covariance,
            distribution=self.link.distribution,
            slope=optimum.point.slope,
            node_curvature=normal.core.diagonal,
            information=games.curvature,
            cofactors=cofactors,
        )
