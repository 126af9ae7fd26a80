"""What a margin, or a win, says of a game's edge."""

from dataclasses import dataclass

import numpy as np

from levelrank.arrays import Floats
from levelrank.models.dynamic.record import Record
from levelrank.models.dynamic.settings import Settings
from levelrank.models.families.links import LogLikelihood, logistic_loss

NOISE_PRIOR_GAMES = 4  # the guess at the noise counts as this many games


@dataclass(frozen=True)
class Margins:
    """Softened margins are edges plus normal noise. The loss is for noise of variance one."""

    observed: Floats
    weight: Floats

    def loss(self, edge: Floats) -> LogLikelihood:
        slope = self.weight * (self.observed - edge)
        return LogLikelihood(-float(slope @ (self.observed - edge)) / 2, slope, self.weight)


@dataclass(frozen=True)
class Wins:
    """An edge is the log odds of a win, and a tie is half of one."""

    observed: Floats
    weight: Floats

    def loss(self, edge: Floats) -> LogLikelihood:
        return logistic_loss(edge, self.weight * self.observed, self.weight * (1 - self.observed))


Likelihood = Margins | Wins


def likelihood_of(record: Record, settings: Settings) -> Likelihood:
    if not settings.uses_margins:
        return Wins(record.result, record.weight)
    largest, weight = settings.largest_margin, record.weight / settings.usual_weight
    observed = settings.softening.soften(record.margin.clip(-largest, largest))
    # A win with no score tells 2/π of what a margin does, and stands for a margin of this size.
    unscored, usual = np.isnan(observed), np.sqrt(settings.noise * np.pi / 2)
    observed[unscored] = usual * (2 * record.result[unscored] - 1)
    return Margins(observed, np.where(unscored, 2 / np.pi, 1) * weight)


def degrees_of_freedom(settings: Settings) -> float:
    """Of the noise, which scales every variance."""
    return settings.games + NOISE_PRIOR_GAMES if settings.uses_margins else np.inf
