"""Gupta's dual-proportion model (Eqn 7): ℓ = Σ c·[ln F(z) + 2b·ln F(βz)].

F is the Laplace distribution function, z the winner's edge, and b marks a big win.
"""

from dataclasses import replace

import numpy as np

from levelrank.arrays import Floats
from levelrank.errors import counted, examples
from levelrank.linalg.covariance import Covariance
from levelrank.linalg.design import Bordered, Design
from levelrank.linalg.system import System
from levelrank.models.bounds import BoundedClimber
from levelrank.models.league import League
from levelrank.models.likelihood import Likelihood, LikelihoodEstimate, Point, Terms, convergence
from levelrank.notes import Note
from levelrank.options import Options

PAPER_LIMIT = 6.0
BETA_LIMITS = 0.1, 10.0
MOST_LEVERAGE = 0.75  # or a lone game between two divisions would swamp every error


def laplace(edge: Floats) -> Floats:
    """F (Eqn 3)."""
    tail = np.exp(-np.abs(edge)) / 2
    return np.where(edge < 0, tail, 1 - tail)


def laplace_terms(edge: Floats, won: Floats, lost: Floats) -> Terms:
    distance = np.abs(edge)
    tail = np.exp(-distance) / 2
    body = 1 - tail
    behind = edge < 0
    upsets = np.where(behind, won, lost)
    expected = won + lost - upsets
    pull = expected * tail / body
    return Terms(
        float(expected @ np.log(body) - upsets @ (distance + np.log(2))),
        (1 - 2.0 * behind) * (pull - upsets),
        pull / body,
    )


class DualProportion(Likelihood):
    """Its parameters end with β, if any game is a big win."""

    def __init__(self, league: League, options: Options) -> None:
        super().__init__(league, options, laplace_terms, with_home=not options.no_home)
        margin = np.abs(league.margin)
        self.big_win, won = options.big_win, margin > 0
        if self.big_win is None and won.any():
            weights = league.precision[won]
            median = np.quantile(margin[won], 0.5, weights=weights, method="inverted_cdf")
            self.big_win = float(median)
        self.big = np.flatnonzero(margin >= (self.big_win or np.inf))
        self._big_outcomes = 2 * self.won[self.big], 2 * self.lost[self.big]

    def __call__(self, parameters: Floats) -> Point:
        """Eqns 12 to 17, and the derivatives across parameters that Newton's method needs too."""
        design, beta, big = self.design, parameters[-1], self.big
        edge = design @ parameters
        big_edge = edge[big]
        scaled = laplace_terms(beta * big_edge, *self._big_outcomes)
        total = self._plus_big_wins(self.terms(edge), scaled, beta)

        def curvature(least: Floats, blur: float) -> Bordered:
            if blur:
                # At an edge of zero, the curvature of ln F jumps from 0 to 2.
                spread = self.league.weight / 2 * np.exp(-np.abs(edge) / blur)
                spread[big] *= 1 + 2 * beta**2
                least = np.maximum(least, spread)
            normal = design.normal(np.maximum(total.curvature, least))
            if not len(big):
                return normal
            across = np.zeros(len(edge))
            across[big] = beta * big_edge * scaled.curvature - scaled.slope
            in_beta = max(float(scaled.curvature @ big_edge**2), float(least.min()))
            return normal.extended(design.transposed_times(across), in_beta)

        in_beta = [scaled.slope @ big_edge][: len(big)]
        gradient = np.append(design.transposed_times(total.slope), in_beta)
        return Point(total.value, total.slope, gradient, curvature)

    def without_prior(self, edge: Floats, beta: float) -> tuple[Terms, Floats]:
        """Each game's own terms, and its slope in β."""
        scaled = laplace_terms(beta * edge[self.big], *self._big_outcomes)
        beta_slope = np.zeros(len(edge))
        beta_slope[self.big] = scaled.slope * edge[self.big]
        plain = laplace_terms(edge, self.won, self.lost)
        return self._plus_big_wins(plain, scaled, beta), beta_slope

    def _plus_big_wins(self, plain: Terms, scaled: Terms, beta: float) -> Terms:
        plain.slope[self.big] += beta * scaled.slope
        plain.curvature[self.big] += beta**2 * scaled.curvature
        return plain._replace(value=plain.value + scaled.value)

    def start(self, paper: bool) -> Floats:
        """Eqn 11: the strength whose chance against an average team is the team's win share.

        Home advantage starts likewise from the hosts' share, where the paper's starts at zero.
        """
        hosts = np.full(self.design.extra.shape[1], 0.5) if paper else self.home_win_share()
        share = np.append(self.win_shares(), hosts).clip(1e-9, 1 - 1e-9)
        edges = np.sign(0.5 - share) * np.log(2 * np.minimum(share, 1 - share))
        return np.append(edges, [1.0 if paper else 2.5][: len(self.big)])


def fit(league: League, options: Options) -> LikelihoodEstimate:
    model = DualProportion(league, options)
    design = model.design
    reach = PAPER_LIMIT if options.paper else np.inf
    if not options.paper:
        model.require_finite_maximum()
    limits = [(-reach, reach)] * design.extra.shape[1] + [BETA_LIMITS][: len(model.big)]
    low, high = np.reshape(limits, (-1, 2)).T
    climber = BoundedClimber(league, design, reach, low, high)
    optimum = climber.climb(model, model.start(options.paper))
    parameters = optimum.parameters

    edge = design @ parameters
    games, beta_slope = model.without_prior(edge, parameters[-1])
    beta_is_free = len(model.big) > 0 and parameters[-1] not in BETA_LIMITS
    # An upset has no curvature, so without a prior a team may have none at all.
    hessian = optimum.point.curvature(league.weight * (1e-10 if model.prior_ties else 1e-4), 0)
    if len(model.big) and not beta_is_free:
        hessian = replace(hessian, border=hessian.border[:, :-1], corner=hessian.corner[:-1, :-1])
    upset_odds = 1 / (2 * np.exp(np.abs(edge)) - 1)
    information = league.weight * upset_odds
    estimate = LikelihoodEstimate(
        league=league,
        design=design,
        parameters=league.on_datum(parameters),
        covariance=None,
        details=convergence(optimum, games.value),
        distribution=laplace,
        slope=optimum.point.slope,
        stiffness=hessian.core.diagonal,
        information=information,
        cofactors=Covariance(System(league.network, model.normal_with_prior(information))),
    )
    if not options.no_se:
        system = System(league.network, hessian)
        halves = model.half_tie + (league.result == 0.5) * league.weight**2 / 2
        ties = halves * (1 + upset_odds**2)
        meat = _meat(design, system, games, ties, beta_slope if beta_is_free else None)
        estimate.covariance = Covariance(system, meat)
    if len(model.big):
        estimate.details |= {
            "beta": float(parameters[-1]),
            "beta_se": float(estimate.extra_variance()[-1] ** 0.5) if beta_is_free else None,
            "beta_at_bound": not beta_is_free,
            "big_win": model.big_win,
        }
    league.notes += _limit_notes(model, climber, parameters)
    return estimate


def _meat(
    design: Design, hessian: System, games: Terms, ties: Floats, beta_slope: Floats | None
) -> Bordered:
    """J of the sandwich H⁻¹JH⁻¹, which ℓ needs because a big win counts three times.

    A fit follows each game a little, so the game's score is divided by 1 − its leverage. `ties`
    adds the squared scores of the two halves of each tie, real or the prior's. Without them, a team
    that only wins or only ties would have scores near zero, and seem the surest of all.
    """
    leverage = games.curvature * Covariance(hessian).of_fitted(design)
    inflation = 1 / (1 - np.minimum(leverage, MOST_LEVERAGE)) ** 2
    meat = design.normal(inflation * games.slope**2 + ties)
    if beta_slope is None:
        return meat
    inflated = inflation * beta_slope
    across = design.transposed_times(inflated * games.slope)
    return meat.extended(across, float(inflated @ beta_slope))


def _limit_notes(model: DualProportion, climber: BoundedClimber, parameters: Floats) -> list[Note]:
    notes = []
    if not len(model.big):
        notes.append(
            Note(
                "no big wins",
                "No game is a big win, so only wins and losses count and there is no β.",
            )
        )
    elif parameters[-1] in BETA_LIMITS:
        who = "Too few" if parameters[-1] == BETA_LIMITS[1] else "Too many"
        notes.append(
            Note(
                "at bound",
                f"{who} underdogs won big to settle β, which is at its bound of "
                f"{parameters[-1]:g}.",
            )
        )
    if model.design.extra.size and abs(parameters[model.league.size]) == climber.reach:
        notes.append(
            Note(
                "at bound",
                f"Home advantage has no finite best value, and is held at {PAPER_LIMIT:g}.",
            )
        )
    if (at_limit := np.abs(parameters[: model.league.size]) > climber.reach - 1e-6).any():
        teams = model.league.teams.filter(at_limit)
        notes.append(
            Note(
                "at bound",
                f"Held at the paper's limit of {PAPER_LIMIT:g} from the mean: "
                f"{counted(len(teams), 'team')} ({examples(teams.head(6))}).",
                len(teams),
            )
        )
    return notes
