"""The games behind one rating."""

import numpy as np
import polars as pl

from levelrank.inference.frames import frame
from levelrank.models.estimate import Estimate
from levelrank.models.least_squares import MarginEstimate
from levelrank.models.likelihood import LikelihoodEstimate


def explanation(estimate: Estimate, team: int) -> pl.DataFrame:
    """A team's games from its own side. Their pulls on its rating balance, and so sum to zero."""
    league = estimate.league
    games = np.flatnonzero((league.home == team) | (league.away == team))
    games = games[league.order[games].argsort()]
    is_home = league.home[games] == team
    side = np.where(is_home, 1.0, -1.0)
    opponent = np.where(is_home, league.away[games], league.home[games])
    edge = side * (estimate.design.take(games) @ estimate.parameters)
    result = 0.5 + side * (league.result[games] - 0.5)
    weight = league.weight[games]
    if isinstance(estimate, MarginEstimate):
        surprise = side * estimate.observed[games] - edge
        own = {
            "performance": estimate.ratings[team] + surprise,
            "pull": weight * surprise / weight.sum(),
        }
    else:
        assert isinstance(estimate, LikelihoodEstimate)
        own = {
            "win_probability": estimate.distribution(edge),
            "pull": side * estimate.slope[games] / estimate.stiffness[team],
        }
    rows = league.games.rows[league.order[games]]
    table = frame(
        {
            "line": rows["line"],
            "date": rows["date"],
            "opponent": league.teams.gather(opponent),
            "venue": np.array(["away", "neutral", "home"])[
                np.int8(side * league.at_home[games]) + 1
            ],
            "result": np.array(["loss", "tie", "win"])[np.int8(2 * result)],
            "margin": side * league.margin[games] + 0.0,
            "opponent_rating": estimate.ratings[opponent],
            "weight": weight,
            **own,
        }
    )
    return table.sort("date", maintain_order=True)
