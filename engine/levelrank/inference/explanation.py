"""The games behind a rating."""

import numpy as np
import polars as pl

from levelrank.inference.frames import frame
from levelrank.models.estimate import CARRIED_OVER, Estimate


def explanation(estimate: Estimate, team: int) -> pl.DataFrame:
    """A team's games from its own side. Their pulls on its rating balance, and so sum to zero.

    A pull that comes from no game has a row too, with its source in place of an opponent.
    """
    league, pulls = estimate.league, estimate.pulls()
    games = np.flatnonzero((league.home == team) | (league.away == team))
    games = games[league.order[games].argsort()]
    is_home = league.home[games] == team
    side = np.where(is_home, 1.0, -1.0)
    opponent = np.where(is_home, league.away[games], league.home[games])
    venue = (side * league.at_home[games] + 1).astype(np.intp)
    result = (1 + side * (2 * league.result[games] - 1)).astype(np.intp)
    by_side = pulls.columns | {"pull": (pulls.home, pulls.away)}
    rows = league.games.rows[league.order[games]]
    table = frame(
        {
            "line": rows["line"],
            "date": rows["date"],
            "opponent": league.teams.gather(opponent),
            "venue": np.array(["away", "neutral", "home"])[venue],
            "result": np.array(["loss", "tie", "win"])[result],
            "margin": side * league.margin[games] + 0.0,  # which makes −0 into 0
            "opponent_rating": estimate.ratings[opponent],
            "weight": league.weight[games],
            **{
                name: np.where(is_home, home[games], away[games])
                for name, (home, away) in by_side.items()
            },
        }
    ).sort("date", maintain_order=True)
    carried = _other_pulls(estimate, team)
    return pl.concat([pl.DataFrame(carried, table.schema), table]) if carried else table


def _other_pulls(estimate: Estimate, team: int) -> list[dict[str, object]]:
    """A row for each pull that comes from no game.

    The rating that was carried over pulls as an opponent's would, and stands in its column.
    """
    opening = float(estimate.opening_ratings()[team])
    ratings = {} if np.isnan(opening) else {CARRIED_OVER: opening}
    return [
        {
            "opponent": f"({source})",
            "opponent_rating": ratings.get(source),
            "pull": float(pull[team]),
        }
        for source, pull in estimate.carried_over().items()
        if pull[team] or source in ratings
    ]
