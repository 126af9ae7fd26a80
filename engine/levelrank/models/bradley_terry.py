"""Bradley-Terry: a team wins with probability 1 / (1 + e⁻ᶻ), where z is its edge (Gupta, 20)."""

import numpy as np
from scipy import special

from levelrank.arrays import Floats
from levelrank.linalg.covariance import Covariance
from levelrank.linalg.system import System
from levelrank.models.league import League
from levelrank.models.likelihood import Climber, Likelihood, LikelihoodEstimate, Terms, convergence
from levelrank.options import Options


def logistic_terms(edge: Floats, won: Floats, lost: Floats) -> Terms:
    distance = np.abs(edge)
    odds = np.exp(-distance)
    total = won + lost
    upsets = np.where(edge < 0, won, lost)
    expected_upsets = total * odds / (1 + odds)
    return Terms(
        -float(total @ np.log1p(odds) + upsets @ distance),
        np.where(edge < 0, -1, 1) * (expected_upsets - upsets),
        expected_upsets / (1 + odds),
    )


def fit(league: League, options: Options) -> LikelihoodEstimate:
    with_home = not (options.no_home or options.paper)
    likelihood = Likelihood(league, options, logistic_terms, with_home)
    likelihood.require_finite_maximum()
    design = likelihood.design
    start = special.logit(np.append(likelihood.win_shares(), likelihood.home_win_share()))
    optimum = Climber(league, design).climb(likelihood, start)

    edge = design @ optimum.parameters
    games = logistic_terms(edge, likelihood.won, likelihood.lost)
    normal = likelihood.normal_with_prior(games.curvature)
    cofactors = covariance = Covariance(System(league.network, normal))
    if league.decays:
        meat = likelihood.normal_with_prior(games.curvature, league.decay)
        covariance = Covariance(cofactors.system, meat)
    return LikelihoodEstimate(
        league=league,
        design=design,
        parameters=league.on_datum(optimum.parameters),
        covariance=None if options.no_se else covariance,
        details=convergence(optimum, games.value),
        distribution=special.expit,
        slope=optimum.point.slope,
        stiffness=normal.core.diagonal,
        information=games.curvature,
        cofactors=cofactors,
    )
