"""What the likelihood families maximise: results and their prior, through a link."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from levelrank.arrays import Floats
from levelrank.errors import FitError, counted, examples
from levelrank.linalg.network import heaviest
from levelrank.linalg.newton import Optimum
from levelrank.linalg.newton_solver import Evaluation, NewtonSolver
from levelrank.models.estimate import HOME_ADVANTAGE, Details
from levelrank.models.families.links import Link
from levelrank.models.league import League
from levelrank.models.predictor import Predictor
from levelrank.models.terms.tie_prior import PRIOR_TIES, TiePrior


class Results(NamedTuple):
    """The weight with which the home side won each game, and lost it. A tie is half of each."""

    won: Floats
    lost: Floats

    @classmethod
    def of(cls, league: League) -> "Results":
        won = league.weight * league.result
        return cls(won, league.weight - won)

    def with_prior(self, prior: TiePrior) -> "Results":
        return Results(self.won + prior.half_tie, self.lost + prior.half_tie)


class Objective:
    """Σ won·ln F(z) + lost·ln F(−z) over the games' edges z, less the predictor's penalty."""

    def __init__(self, predictor: Predictor, link: Link, results: Results) -> None:
        self.predictor, self.link, self.results = predictor, link, results

    def __call__(self, parameters: Floats) -> Evaluation:
        predictor = self.predictor
        games = self.link.loss(predictor.design @ parameters, *self.results)
        return Evaluation(
            games.value - predictor.penalty_value(parameters),
            games.slope,
            predictor.gradient(games.slope, parameters),
            lambda caution: predictor.normal(np.maximum(games.curvature, caution.least)),
        )

    def win_shares(self) -> Floats:
        """For each node, the share of its games that it won; a half if it has none."""
        design, (won, lost) = self.predictor.design, self.results
        played = design.node_sums(won + lost)
        even = np.full(design.size, 0.5)
        return np.asarray(np.divide(design.node_sums(won, lost), played, even, where=played > 0))

    def start(self, home_share: float) -> Floats:
        """The edges that would win these shares against an average team; all else is zero."""
        predictor = self.predictor
        shares = np.full(predictor.size, 0.5)
        shares[predictor.blocks[predictor.terms.nodes.name]] = self.win_shares()
        if HOME_ADVANTAGE in predictor.blocks:
            shares[predictor.blocks[HOME_ADVANTAGE]] = home_share
        return self.link.quantile(shares.clip(1e-9, 1 - 1e-9))

    def maximize(self, solver: NewtonSolver, start: Floats) -> Optimum[Evaluation]:
        optimum = solver.maximize(self, start)
        if optimum.converged:
            return optimum
        why = (
            "the games are too few to settle the ratings. Raise --prior-ties, or leave out --paper."
            if solver.has_maximum
            else "some rating, or the home advantage, has no finite best value. Raise "
            "--prior-ties, or use --no-home."
        )
        raise FitError(f"The fit did not converge in {optimum.iterations} steps: {why}")


def home_win_share(league: League, results: Results) -> float:
    """The hosts' share of wins, drawn a little towards a half."""
    return float((results.won @ league.at_home + 0.5) / (league.weight @ league.at_home + 1))


def require_finite_maximum(league: League, predictor: Predictor, prior: TiePrior) -> None:
    """With no prior or penalty, ratings are finite only if wins lead from each team to all."""
    if prior.ties or predictor.penalty:
        return
    won, lost = np.flatnonzero(league.result > 0), np.flatnonzero(league.result < 1)
    winners = np.concatenate([league.home[won], league.away[lost]], dtype=np.int32)
    losers = np.concatenate([league.away[won], league.home[lost]], dtype=np.int32)
    wins = sparse.coo_array((np.ones(len(losers)), (winners, losers)), (league.size,) * 2)
    parts, part = csgraph.connected_components(wins, connection="strong")
    if parts == league.groups:
        return
    size = np.bincount(part)[part].astype(np.float64)
    in_largest_part = np.isin(part, part[heaviest(league.group, size)])
    share = league.team_sums(league.result, 1 - league.result) / league.team_sums()
    one_sided = np.isin(share, (0, 1))
    others = league.teams.filter(~in_largest_part & ~one_sided)
    teams = league.teams.filter(one_sided).extend(others)
    raise FitError(
        f"With no prior there is no finite maximum: {counted(len(teams), 'team')} "
        f"({examples(teams.head(6))}) never lost to the rest, or never beat them. "
        f"Use --prior-ties {PRIOR_TIES}."
    )


def convergence(optimum: Optimum[Evaluation], log_likelihood: float) -> Details:
    return {
        "log_likelihood": log_likelihood,
        "iterations": optimum.iterations,
        "converged": optimum.converged,
    }
