"""Gupta's objective (Eqn 7): ℓ = Σ c·[ln F(z) + 2b·ln F(βz)].

F is the Laplace distribution function, z the winner's edge, and b marks a big win.
"""

from copy import copy

import numpy as np

from levelrank.arrays import Floats, Ints
from levelrank.linalg.design import Bordered
from levelrank.linalg.newton_solver import Caution, Evaluation
from levelrank.models.families.links import LAPLACE, LogLikelihood, laplace_loss
from levelrank.models.families.objective import Objective, Results
from levelrank.models.league import League
from levelrank.models.predictor import Predictor
from levelrank.models.terms.tie_prior import TiePrior

BETA_LIMITS = 0.1, 10.0
FLAT_SLOPE = 1e-9
LEAST_MOVE = 0.6  # of the usual edge's, that any edge is expected to make
# So small an edge may have either sign, depending on where the fit stopped.
EVEN_WITH_PRIOR, EVEN_WITHOUT = 1e-8, 1e-4


class BigWinObjective(Objective):
    """Its parameters are the predictor's and then β, if any game is a big win."""

    def __init__(
        self, league: League, predictor: Predictor, prior: TiePrior, big_win: float | None
    ) -> None:
        self._weight, self._played = league.weight, Results.of(league)
        super().__init__(predictor, LAPLACE, self._played.with_prior(prior))
        self.big_win = _median_winning_margin(league) if big_win is None else big_win
        self._big: Ints = np.flatnonzero(np.abs(league.margin) >= (self.big_win or np.inf))
        self._big_results = 2 * self._played.won[self._big], 2 * self._played.lost[self._big]
        self.fits_beta = len(self._big) > 0
        self._held_beta = 1.0
        self._even = EVEN_WITH_PRIOR if prior.ties else EVEN_WITHOUT

    def beta(self, parameters: Floats) -> float:
        return float(parameters[self.predictor.size]) if self.fits_beta else self._held_beta

    def holding(self, beta: float) -> "BigWinObjective":
        """The same with β fixed, and so concave."""
        held = copy(self)
        held.fits_beta, held._held_beta = False, beta
        return held

    def big_upsets(self, parameters: Floats) -> Ints:
        """The big wins that went to the underdog."""
        edge = (self.predictor.design @ parameters)[self._big]
        won, lost = self._big_results
        return self._big[edge * (won - lost) < 0]

    def __call__(self, parameters: Floats) -> Evaluation:
        """Eqns 12 to 17, and the derivatives across parameters that Newton's method needs too."""
        predictor, beta, big = self.predictor, self.beta(parameters), self._big
        edge = predictor.design @ parameters
        big_edge = edge[big]
        scaled = laplace_loss(beta * big_edge, *self._big_results)
        total = self._plus_big_wins(laplace_loss(edge, *self.results), scaled, beta)
        beta_slope = float(scaled.slope @ big_edge)

        def curvature(caution: Caution) -> Bordered:
            least, moved, damping = caution
            by_game = total.curvature
            if moved is None:
                by_game = self._steadied(by_game, edge, beta)
            else:
                least = np.maximum(least, self._smoothed(edge, moved, beta))
            normal = predictor.normal(np.maximum(by_game, least))
            if not self.fits_beta:
                return normal
            across = np.zeros(len(edge))
            across[big] = beta * big_edge * scaled.curvature - (1 - damping) * scaled.slope
            in_beta = max(float(scaled.curvature @ big_edge**2), float(least.min()))
            if 0 < beta_slope < FLAT_SLOPE and scaled.value > -FLAT_SLOPE:
                # Favourites won every big win, and Newton's steps would only creep to β's limit.
                in_beta = beta_slope / BETA_LIMITS[1]
            return normal.extended(predictor.design.transposed_times(across), in_beta)

        gradient = predictor.gradient(total.slope, parameters)
        if self.fits_beta:
            gradient = np.append(gradient, beta_slope)
        value = total.value - predictor.penalty_value(parameters)
        return Evaluation(value, total.slope, gradient, curvature)

    def without_prior(self, edge: Floats, beta: float) -> tuple[LogLikelihood, Floats]:
        """The games' own log-likelihood, and each game's slope in β."""
        scaled = laplace_loss(beta * edge[self._big], *self._big_results)
        beta_slope = np.zeros(len(edge))
        beta_slope[self._big] = scaled.slope * edge[self._big]
        return self._plus_big_wins(laplace_loss(edge, *self._played), scaled, beta), beta_slope

    def _smoothed(self, edge: Floats, moved: Floats, beta: float) -> Floats:
        """The curvature's jump at zero, spread over the edges that the next step may take across.

        There the curvature of ln F goes from 0 to 2.
        """
        usual = max(float(np.sqrt(moved @ moved / len(moved))), 1e-100)
        reach = np.maximum(moved, LEAST_MOVE * usual) / 2
        smoothed: Floats = self._weight / 2 * np.exp(-np.abs(edge) / reach)
        smoothed[self._big] *= 1 + 2 * beta**2
        return smoothed

    def _steadied(self, curvature: Floats, edge: Floats, beta: float) -> Floats:
        """An even game gets the mean of its curvatures on the two sides of zero."""
        if not (is_even := np.abs(edge) < self._even).any():
            return curvature
        mean = self.results.won + self.results.lost
        mean[self._big] += 2 * beta**2 * self._weight[self._big]
        return np.where(is_even, mean, curvature)

    def _plus_big_wins(
        self, plain: LogLikelihood, scaled: LogLikelihood, beta: float
    ) -> LogLikelihood:
        plain.slope[self._big] += beta * scaled.slope
        plain.curvature[self._big] += beta**2 * scaled.curvature
        return plain._replace(value=plain.value + scaled.value)


def _median_winning_margin(league: League) -> float | None:
    margin = np.abs(league.margin)
    is_win = margin > 0
    if not is_win.any():
        return None
    weights = league.precision[is_win]
    if weights.min() == weights.max():  # which needs no sorting
        return float(np.quantile(margin[is_win], 0.5, method="inverted_cdf"))
    return float(np.quantile(margin[is_win], 0.5, weights=weights, method="inverted_cdf"))
