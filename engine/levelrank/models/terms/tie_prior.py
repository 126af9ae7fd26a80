"""The prior of the likelihood models: a part of a tie added to every game."""

from dataclasses import dataclass

import numpy as np

from levelrank.arrays import Floats
from levelrank.models.league import League
from levelrank.options import Options

PRIOR_TIES = 0.5


@dataclass(frozen=True)
class TiePrior:
    """Every team gets `ties` tied games in all, spread over the games that it played."""

    ties: float
    half_tie: Floats  # by game: the weight that is added to both its win and its loss

    @classmethod
    def of(cls, league: League, options: Options) -> "TiePrior":
        default = 0.0 if options.paper else PRIOR_TIES
        ties = default if options.prior_ties is None else options.prior_ties
        # A team whose games have all faded gets a faded prior, or it would drag on its opponents.
        unfaded = np.minimum(league.team_sums(league.precision), 1)
        played = np.maximum(league.team_sums(league.weight), unfaded)
        share = 1 / played[league.home] + 1 / played[league.away]
        return cls(ties, ties / 2 * league.weight * share)
