"""The ratings that teams bring into a season."""

import numpy as np

from levelrank.arrays import Floats, Ints
from levelrank.models.dynamic.forecasts import ratings
from levelrank.models.dynamic.nodes import inexperience
from levelrank.models.dynamic.posterior import Posterior


def opening_ratings(posterior: Posterior, teams: Ints, today: int) -> Floats:
    """What earlier seasons lead to as teams open today's season; NaN in a team's first."""
    nodes, mean, day = posterior.nodes, posterior.mean, np.full(len(teams), today)
    eve = nodes.timeline.starts[nodes.timeline.season(day)] - 1
    previous = nodes.latest(teams, eve)
    has_played = nodes.latest(teams, day) > previous
    links = nodes.links().mean(posterior.settings.variances) @ mean
    share = inexperience(nodes.record.games_by(teams, eve), nodes.is_late(teams, day))
    opening = links.take(previous + 1, mode="clip") + share * mean[nodes.inexperience]
    opening = np.where(has_played, opening, ratings(posterior, teams, day).rows @ mean)
    return np.where(previous >= 0, opening, np.nan)
