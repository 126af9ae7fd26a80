"""What the likelihood models share: outcomes with their prior, and the climb to the maximum."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from levelrank.arrays import Floats
from levelrank.errors import FitError, counted, examples
from levelrank.linalg.covariance import Covariance
from levelrank.linalg.design import Bordered, Design
from levelrank.linalg.iterative import IterativeSolver
from levelrank.linalg.newton import Optimum, maximize
from levelrank.models.estimate import Details, Estimate
from levelrank.models.league import League
from levelrank.options import Options

PRIOR_TIES = 0.5
LONGEST_STEP = 3.0  # the most that one step may change a game's edge
STIFFNESS = 0.05  # the least curvature of a game of unit weight, at full damping


class Terms(NamedTuple):
    """A sum of won·ln F(z) + lost·ln F(−z), with each game's slope and negated curvature in z."""

    value: float
    slope: Floats
    curvature: Floats


Link = Callable[[Floats, Floats, Floats], Terms]


class Point(NamedTuple):
    """The objective at some parameters.

    `curvature(least, blur)` keeps each game's curvature above `least`. If that jumps at some edge,
    the model spreads the jump over edges within about `blur`, which the next step may cross.
    """

    value: float
    slope: Floats
    gradient: Floats
    curvature: Callable[[Floats, float], Bordered]


@dataclass(kw_only=True)
class LikelihoodEstimate(Estimate):
    """Ratings on the scale of the link F: a team wins with probability F(its edge)."""

    distribution: Callable[[Floats], Floats]
    slope: Floats  # of the objective in each game's edge, with the prior's
    stiffness: Floats  # the objective's curvature in each rating
    information: Floats  # what each game's result is expected to tell of its edge
    cofactors: Covariance  # the inverse of all that information, the prior's included

    def chance(self, edge: Floats, variance: Floats) -> Floats:
        return self.distribution(edge)

    def redundancy(self) -> Floats:
        """1 − leverage: the share of what is known of a game's edge that comes from the others."""
        return self.cofactors.redundancy(self.design, self.information)

    def release(self) -> None:
        super().release()
        self.cofactors.release()


class Likelihood:
    """Σ won·ln F(z) + lost·ln F(−z) over the games, where z is the home side's edge.

    A tie is half a win each way. The prior adds part of a tie to each game, so that every team
    has `prior_ties` of them in all.
    """

    def __init__(self, league: League, options: Options, link: Link, with_home: bool) -> None:
        self.league = league
        self.link = link
        self.design = league.design(with_home)
        default = 0.0 if options.paper else PRIOR_TIES
        self.prior_ties = default if options.prior_ties is None else options.prior_ties
        # A team whose games have all faded gets a faded prior, or it would drag on its opponents.
        played = np.maximum(
            league.team_sums(league.weight), np.minimum(league.team_sums(league.precision), 1)
        )
        self.half_tie = (
            self.prior_ties
            / 2
            * league.weight
            * (1 / played[league.home] + 1 / played[league.away])
        )
        self.won = league.weight * league.result
        self.lost = league.weight - self.won
        self._outcomes = self.won + self.half_tie, self.lost + self.half_tie

    def __call__(self, parameters: Floats) -> Point:
        terms = self.terms(self.design @ parameters)
        return Point(
            terms.value,
            terms.slope,
            self.design.transposed_times(terms.slope),
            lambda least, blur: self.design.normal(np.maximum(terms.curvature, least)),
        )

    def terms(self, edge: Floats) -> Terms:
        return self.link(edge, *self._outcomes)

    def win_shares(self) -> Floats:
        won, lost = self._outcomes
        return self.league.team_sums(won, lost) / self.league.team_sums(won + lost)

    def home_win_share(self) -> Floats:
        """The hosts' share, drawn a little towards a half; empty if there is no home advantage."""
        at_home = self.design.extra
        return np.asarray((self.won @ at_home + 0.5) / (self.league.weight @ at_home + 1))

    def normal_with_prior(self, information: Floats, decay: Floats | float = 1.0) -> Bordered:
        """The games' information, faded once more for a sandwich, and the prior's beside it."""
        return self.design.normal(information * (decay + 2 * self.half_tie / self.league.weight))

    def require_finite_maximum(self) -> None:
        """Without a prior, ratings are finite only if wins lead from each team to every other."""
        if self.prior_ties:
            return
        league = self.league
        winners = np.concatenate([league.home[self.won > 0], league.away[self.lost > 0]])
        losers = np.concatenate([league.away[self.won > 0], league.home[self.lost > 0]])
        wins = sparse.coo_array((np.ones(len(losers)), (winners, losers)), (league.size,) * 2)
        parts, part = csgraph.connected_components(wins, connection="strong")
        if parts > league.groups:
            size = np.bincount(part)[part].astype(np.float64)
            core = np.isin(part, part[league.network.heaviest(size)])
            one_sided = np.isin(self.win_shares(), (0, 1))
            teams = league.teams.filter(one_sided).extend(league.teams.filter(~core & ~one_sided))
            raise FitError(
                f"With no prior there is no finite maximum: {counted(len(teams), 'team')} "
                f"({examples(teams.head(6))}) never lost to the rest, or never beat them. "
                f"Use --prior-ties {PRIOR_TIES}."
            )


class Climber:
    """Newton steps on a league's network, for parameters with no bounds."""

    has_maximum = False  # whether bounds make sure of one

    def __init__(self, league: League, design: Design) -> None:
        self.league = league
        self.design = design
        self._team_weight = league.team_sums(league.weight)
        self._blur = 0.3  # the typical change of an edge in the last step
        self._solver = IterativeSolver(league.network)

    def climb(self, objective: Callable[[Floats], Point], start: Floats) -> Optimum[Point]:
        optimum = maximize(objective, self._step, start, self.project, self.has_maximum)
        if not optimum.converged:
            raise FitError(
                f"The fit did not converge in {optimum.iterations} steps: some rating, or the home "
                "advantage, has no finite best value. Raise --prior-ties, or use --no-home."
            )
        return optimum

    def project(self, parameters: Floats) -> Floats:
        return parameters

    def solve(self, parameters: Floats, normal: Bordered, gradient: Floats, slack: float) -> Floats:
        # A group's gradient sums to zero but for rounding, which no step could remove.
        size, diagonal = self.league.size, normal.core.diagonal
        nodes = diagonal * self.league.network.centred(gradient[:size] / diagonal, diagonal)
        return self._solver.solve(normal, np.concatenate([nodes, gradient[size:]]), slack)

    def _step(self, parameters: Floats, point: Point, damping: float) -> Floats:
        league = self.league
        # Far out, a team has slope but next to no curvature. Lend it enough for a modest step.
        needed = np.abs(point.gradient[: league.size]) / (LONGEST_STEP * self._team_weight)
        needed = np.maximum(needed * (not self.has_maximum), max(STIFFNESS * damping**2, 1e-10))
        least = np.maximum(needed[league.home], needed[league.away]) * league.weight
        slack = min(max(damping, 1e-3), 0.1)
        normal = point.curvature(least, min(self._blur, damping**0.5))
        step = self.solve(parameters, normal, point.gradient, slack)
        change = self.design @ step
        scale = LONGEST_STEP / max(np.abs(change).max(), LONGEST_STEP)
        self._blur = scale * float(np.sqrt(change @ change / len(change)))
        return np.asarray(scale * step)


def convergence(optimum: Optimum[Point], log_likelihood: float) -> Details:
    return {
        "log_likelihood": log_likelihood,
        "iterations": optimum.iterations,
        "converged": optimum.converged,
    }
