"""Regression to the mean: how far to believe an estimated edge.

The games show how uneven this league's pairings are. That distribution is combined with each
estimate by Bayes's rule, so a sure estimate stands and an unsure one is drawn towards the edge of
an ordinary game.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from levelrank.arrays import Floats
from levelrank.models.league import League

HOME_PRIOR_GAMES = 30  # that show no home advantage
# Some pairings are far more uneven than those on a schedule. In this mixture of normals, each is
# twice as wide as the one before and a sixteenth as likely, and the whole has variance 1.
TAIL_WEIGHTS = 16.0 ** -np.arange(8) / np.sum(16.0 ** -np.arange(8))
TAIL_VARIANCES = 4.0 ** np.arange(8) / (TAIL_WEIGHTS @ 4.0 ** np.arange(8))
MOST_GAMES = 2000  # that are left out in turn


@dataclass(frozen=True)
class EdgePrior:
    """The distribution of a game's true edge before its teams are known, and the luck in a game."""

    variance: float
    home: float  # the mean where a side is at home; elsewhere it is zero
    game_variance: float

    def posterior(
        self, edge: Floats, variance: Floats, at_home: Floats | float
    ) -> tuple[Floats, Floats]:
        """The means and variances of true edges, given estimates and their variances."""
        usual = self.home * at_home
        gap, by_width = edge - usual, (-1, *[1] * np.ndim(edge))  # the mixture is the first axis
        precision = 1 / (self.variance * TAIL_VARIANCES.reshape(by_width) + variance)
        # Measured against the widest normal, no density underflows unless another is far greater.
        densities = np.sqrt(precision) * np.exp(gap**2 / 2 * (precision[-1] - precision))
        weights = TAIL_WEIGHTS.reshape(by_width) * densities
        weights /= weights.sum(axis=0)
        shrinkage = variance * precision
        mean = (weights * shrinkage).sum(axis=0)
        spread = (weights * (shrinkage - mean) ** 2).sum(axis=0)
        return usual + (1 - mean) * gap, (1 - mean) * variance + spread * gap**2

    @classmethod
    def from_margins(
        cls, league: League, at_home: Floats, residual_variance: float, dof: float
    ) -> Self:
        """By analysis of variance, which parts the margins' spread between teams and luck.

        `dof` is what the residuals' sum of squares comes to, in units of one game's variance. If
        it is zero, the parting rests on the prior alone.
        """
        weight, games = league.weight, float(league.decay.sum())
        typical_weight = weight.sum() / games
        home = (weight @ (at_home * league.margin)) / (
            weight @ at_home**2 + HOME_PRIOR_GAMES * typical_weight
        )
        within = dof * max(residual_variance, league.least_variance) if dof else 0.0
        fitted = max(games - dof, 1e-9)
        total = weight @ (league.margin - home * at_home) ** 2
        between = max(total - within, fitted * league.least_variance)

        ratios, log_prior = _variance_ratios(-8, 16, step=0.02)
        inflation = 1 + ratios * games / fitted  # of the mean square between teams
        noise = (within + between / inflation) / games
        log_likelihood = -(games * np.log(noise) + fitted * np.log(inflation)) / 2
        chances = special.softmax(log_prior + log_likelihood)
        variance = chances @ (ratios * noise) / typical_weight
        return cls(float(variance), float(home), float(chances @ noise))

    @classmethod
    def from_wins(
        cls,
        league: League,
        at_home: Floats,
        distribution: Callable[[Floats], Floats],
        left_out: tuple[Floats, Floats],
    ) -> Self:
        """By cross-validation. `left_out` has each game's edge and variance from the others."""
        noise = normal_variance(distribution)
        decay = league.decay
        lead = decay @ (at_home * (league.result - 0.5)) / (decay @ at_home**2 + HOME_PRIOR_GAMES)
        home_in_sds = float(special.ndtri(0.5 + lead))

        games, counts = _some_games(decay)
        edge, error = (values[games] for values in left_out)
        ratios, log_prior = _variance_ratios(-4.5, 4.5, step=0.25)
        variance = noise * ratios[:, None]
        usual = home_in_sds * np.sqrt(noise + variance) * at_home[games]
        kept = variance / (variance + error)
        mean = usual + kept * (edge - usual)
        chance = distribution(mean / np.sqrt(1 + kept * error / noise)).clip(1e-9, 1 - 1e-9)
        result = league.result[games]
        log_likelihood = (result * np.log(chance) + (1 - result) * np.log1p(-chance)) @ counts
        # Each game also feeds the forecasts of the others, so the sum counts the evidence twice.
        share = special.softmax(log_prior + log_likelihood / 2) @ (ratios / (1 + ratios))
        total = float(noise / (1 - share))
        return cls(total - noise, home_in_sds * total**0.5, noise)


def normal_variance(distribution: Callable[[Floats], Floats]) -> float:
    """The variance of the normal that agrees with a link at one standard deviation."""
    edges = np.linspace(0, 5, 501)
    return float(np.interp(special.ndtr(1), distribution(edges), edges)) ** 2


def _variance_ratios(lowest: float, highest: float, step: float) -> tuple[Floats, Floats]:
    """Ratios of the edges' variance to a game's, even in their logarithm, and their log prior.

    Before any games, the teams' share of a result's variance is Beta(2, 4): most likely a
    quarter, but anything from a twentieth to three quarters.
    """
    ratios = np.exp(np.arange(lowest, highest, step))
    return ratios, 2 * np.log(ratios) - 6 * np.log1p(ratios)


def _some_games(decay: Floats) -> tuple[np.ndarray, Floats]:
    """All games or an even sample that favours the fresh ones, and how much each counts."""
    if len(decay) <= MOST_GAMES:
        return np.arange(len(decay)), decay
    spacing = decay.sum() / MOST_GAMES
    games = decay.cumsum().searchsorted((np.arange(MOST_GAMES) + 0.5) * spacing)
    return games, np.full(MOST_GAMES, min(spacing, 1.0))
