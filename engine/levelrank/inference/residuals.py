"""Each game against the fit."""

import polars as pl

from levelrank.inference.frames import frame
from levelrank.models.estimate import Estimate


def residual_table(estimate: Estimate, confidence: float) -> pl.DataFrame:
    """A row for each game, in the order read."""
    estimate.require_errors()
    league, columns = estimate.league, dict(estimate.residual_columns(confidence))
    untestable = columns.pop("untestable")
    columns |= {"flagged": estimate.blunders(), "untestable": untestable}
    as_read = league.order.argsort()
    games, rows = league.games, league.games.rows
    file = {"file": pl.Series(games.files).gather(rows["file"])} if len(games.files) > 1 else {}
    return frame(
        {
            **file,
            "line": rows["line"],
            "date": rows["date"],
            "home": games.teams.gather(rows["home"]),
            "away": games.teams.gather(rows["away"]),
            "margin": league.margin[as_read],
            **{name: values[as_read] for name, values in columns.items()},
        }
    )
