"""All that the model learns about a league, apart from its ratings."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from levelrank.arrays import Floats
from levelrank.models.dynamic.softening import Softening

MOST_SQUARED_ERROR = 16  # so that a mistyped score does not count
SLOPE_RIDGE = 200  # as from a prior of ±0.1


class Variances(NamedTuple):
    """How far ratings spread and move, each as a multiple of one game's variance."""

    drift: float  # added by a year of play
    form: float  # of a team's rating about its level, as a season opens
    level: float  # of the founders' long-run levels
    opponents: float  # of a founder's rating about those of its first opponents
    newcomer_level: float  # the same two, for teams that join later
    newcomer_opponents: float
    division: float  # of the divisions' ratings
    carry_over: float  # not a variance: the share of form that outlasts an off-season

    @classmethod
    def from_unbounded(cls, values: Floats) -> "Variances":
        return cls(*np.exp(values[:-1]).tolist(), float(special.expit(values[-1])))  # type: ignore[call-arg]

    def unbounded(self) -> Floats:
        """The logarithms of the variances, and the log odds of the carry-over."""
        return np.append(np.log(self[:-1]), special.logit(self.carry_over))


class Mismatch(NamedTuple):
    """How the variance of a forecast's error changes with the lead, in units of the noise's sd.

    It grows where routs know no limit, and falls where a side that is far ahead eases off.
    """

    usual_lead: float = 0.0
    slope: float = 0.0

    @classmethod
    def of(cls, lead: Floats, errors: Floats) -> "Mismatch":
        """A ridge regression of the squares of some standardised errors."""
        centred, excess = lead - lead.mean(), np.minimum(errors**2, MOST_SQUARED_ERROR) - 1
        return cls(float(lead.mean()), float(centred @ excess / (centred @ centred + SLOPE_RIDGE)))

    def factor(self, lead: Floats) -> Floats:
        return np.asarray(1 + self.slope * (lead - self.usual_lead)).clip(0.7, 2)


@dataclass(frozen=True)
class Settings:
    uses_margins: bool
    period: int  # days for which a rating holds
    covariate_units: Floats  # the usual size of each covariate
    variances: Variances
    games: int  # how many the settings were estimated from
    usual_weight: float = 1.0  # of a game whose margin has the variance `noise`
    noise: float = 1.0  # in points squared; 1 for wins
    largest_margin: float = np.inf  # past which a margin is most likely mistyped
    softening: Softening = Softening()
    mismatch: Mismatch = Mismatch()
    tie_rate: float = 0.0
