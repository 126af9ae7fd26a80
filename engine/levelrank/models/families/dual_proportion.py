"""Gupta's dual proportion: wins and big wins, with a sandwich covariance."""

from dataclasses import replace

import numpy as np

from levelrank.arrays import Floats
from levelrank.errors import FitError
from levelrank.linalg.bounded_solver import BoundedNewtonSolver
from levelrank.linalg.covariance import Covariance
from levelrank.linalg.design import Bordered
from levelrank.linalg.newton import Optimum
from levelrank.linalg.newton_solver import Caution, Evaluation
from levelrank.linalg.system import System
from levelrank.models.estimate import HOME_ADVANTAGE, Details
from levelrank.models.families.big_wins import BETA_LIMITS, BigWinObjective
from levelrank.models.families.binary import WinEstimate
from levelrank.models.families.links import LogLikelihood, laplace
from levelrank.models.families.objective import (
    Results,
    convergence,
    home_win_share,
    require_finite_maximum,
)
from levelrank.models.league import League
from levelrank.models.predictor import Predictor
from levelrank.models.terms.tie_prior import TiePrior
from levelrank.notes import Note
from levelrank.options import Options

PAPER_LIMIT = 6.0
START_BETA = 2.5
START_SHARE = 0.7  # of the edges that wins alone imply, since big wins see them times β
FEW_UPSETS = 8  # big ones; a second peak was seen with up to six in simulated leagues
MOST_LEVERAGE = 0.75  # or a lone game between two divisions would swamp every error


class DualProportion:
    """A win counts once through F(z), and a big win twice more through F(βz)."""

    def fit(self, league: League, predictor: Predictor, options: Options) -> WinEstimate:
        prior = TiePrior.of(league, options)
        if not options.paper:
            require_finite_maximum(league, predictor, prior)
        objective = BigWinObjective(league, predictor, prior, options.big_win)
        optimum, solver = _maximize(league, objective, options.paper)
        parameters, network = optimum.parameters, predictor.network

        edge, beta = predictor.design @ parameters, objective.beta(parameters)
        games, beta_slope = objective.without_prior(edge, beta)
        beta_is_free = objective.fits_beta and beta not in BETA_LIMITS
        # An upset has no curvature, so without a prior a team may have none at all.
        hessian = optimum.point.curvature(Caution(league.weight * (1e-10 if prior.ties else 1e-4)))
        if objective.fits_beta and not beta_is_free:
            hessian = _without_last(hessian)
        upset_odds = 1 / (2 * np.exp(np.abs(edge)) - 1)
        information = league.weight * upset_odds
        expected = predictor.normal(information * (1 + 2 * prior.half_tie / league.weight))

        covariance = None
        if not options.no_se:
            halves = prior.half_tie + (league.result == 0.5) * league.weight**2 / 2
            ties, in_beta = halves * (1 + upset_odds**2), beta_slope if beta_is_free else None
            covariance = _sandwich(predictor, System(network, hessian), games, ties, in_beta)
        details = convergence(optimum, games.value)
        if objective.fits_beta:
            details |= _beta_details(beta, covariance) | {"big_win": objective.big_win}
        notes = _limit_notes(league, objective, parameters, options.paper)
        return WinEstimate(
            league=league,
            ratings=predictor.ratings(parameters),
            solver=solver if options.no_se else network.analysis.solver,
            has_errors=not options.no_se,
            details=details,
            notes=(*predictor.terms.notes, *notes),
            is_bare=options.paper,
            no_home=options.no_home,
            predictor=predictor,
            parameters=parameters,
            covariance=covariance,
            distribution=laplace,
            slope=optimum.point.slope,
            node_curvature=hessian.core.diagonal,
            information=information,
            cofactors=Covariance(System(network, expected)),
        )


def _maximize(
    league: League, objective: BigWinObjective, paper: bool
) -> tuple[Optimum[Evaluation], str]:
    """The optimum, and the solver that found it. The paper has its own limits."""
    start = objective.start(home_win_share(league, Results.of(league)))
    if not objective.fits_beta:
        return _climb(league, objective, paper, start)
    optimum, solver = _climb(league, objective, paper, np.append(START_SHARE * start, START_BETA))
    beta, highest = objective.beta(optimum.parameters), BETA_LIMITS[1]
    upsets = league.decay[objective.big_upsets(optimum.parameters)].sum()
    if beta == highest or upsets > FEW_UPSETS:
        return optimum, solver
    # ℓ may have a higher peak, where those games are no upsets and β is at its limit.
    start = optimum.parameters[:-1] * beta / highest
    try:
        rival = _climb(league, objective.holding(highest), paper, start)[0]
    except FitError:
        return optimum, solver
    if rival.point.value <= optimum.point.value:
        return optimum, solver
    freed, solver = _climb(league, objective, paper, np.append(rival.parameters, highest))
    steps = optimum.iterations + rival.iterations + freed.iterations
    return replace(freed, iterations=steps), solver


def _climb(
    league: League, objective: BigWinObjective, paper: bool, start: Floats
) -> tuple[Optimum[Evaluation], str]:
    predictor, radius = objective.predictor, PAPER_LIMIT if paper else np.inf
    limits = [(-radius, radius) for _ in predictor.terms.columns]
    if objective.fits_beta:
        limits.append(BETA_LIMITS)
    solver = BoundedNewtonSolver(
        predictor.network, predictor.design, league.weight, radius, np.reshape(limits, (-1, 2))
    )
    return objective.maximize(solver, start), solver.method


def _without_last(matrix: Bordered) -> Bordered:
    return replace(matrix, border=matrix.border[:, :-1], corner=matrix.corner[:-1, :-1])


def _sandwich(
    predictor: Predictor,
    hessian: System,
    games: LogLikelihood,
    ties: Floats,
    beta_slope: Floats | None,
) -> Covariance:
    """H⁻¹JH⁻¹, which ℓ needs because a big win counts three times.

    A fit follows each game a little, so the game's score is divided by 1 − its leverage. `ties`
    adds the squared scores of the two halves of each tie, real or the prior's. Without them, a team
    that only wins or only ties would have scores near zero, and seem the surest of all.
    """
    leverage = games.curvature * Covariance(hessian).of_fitted(predictor.design)
    inflation = 1 / (1 - np.minimum(leverage, MOST_LEVERAGE)) ** 2
    squared_scores = inflation * games.slope**2 + ties
    predictor.require_sound_sandwich(squared_scores)
    meat = predictor.normal(squared_scores)
    if beta_slope is not None:
        inflated = inflation * beta_slope
        across = predictor.design.transposed_times(inflated * games.slope)
        meat = meat.extended(across, float(inflated @ beta_slope))
    return Covariance(hessian, meat)


def _beta_details(beta: float, covariance: Covariance | None) -> Details:
    at_bound = beta in BETA_LIMITS
    se = float(covariance.of_extras()[-1] ** 0.5) if covariance and not at_bound else None
    return {"beta": beta, "beta_se": se, "beta_at_bound": at_bound}


def _limit_notes(
    league: League, objective: BigWinObjective, parameters: Floats, paper: bool
) -> list[Note]:
    notes, predictor, beta = [], objective.predictor, objective.beta(parameters)
    if not objective.fits_beta:
        finding = "No game is a big win, so only wins and losses count and there is no β."
        notes.append(Note("no big wins", finding))
    elif beta in BETA_LIMITS:
        amount = "Too few" if beta == BETA_LIMITS[1] else "Too many"
        finding = f"{amount} underdogs won big to settle β, which is at its bound of {beta:g}."
        notes.append(Note("at bound", finding))
    if not paper:
        return notes
    at_limit = np.abs(parameters) > PAPER_LIMIT - 1e-6
    for term in predictor.terms.columns:
        if at_limit[predictor.blocks[term.name]].any():
            name = "Home advantage" if term.name == HOME_ADVANTAGE else f'"{term.name}"'
            limit = PAPER_LIMIT / term.unit
            finding = f"{name} has no finite best value, and is held at {limit:g}."
            notes.append(Note("at bound", finding))
    if (held := at_limit[predictor.terms.nodes.team_nodes]).any():
        finding = (
            f"Held at the paper's limit of {PAPER_LIMIT:g} from the mean: {league.named(held)}."
        )
        notes.append(Note("at bound", finding, int(held.sum())))
    return notes
