"""What the report's charts need beyond the rating table. It must cost little beside a fit."""

from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from levelrank.api.history import table_on
from levelrank.errors import LevelrankError
from levelrank.games.seasons import Season
from levelrank.games.table import Games
from levelrank.inference.residuals import residual_table
from levelrank.models.estimate import Estimate
from levelrank.options import Options

MOST_POINTS = 2000
PLOTTED = ("file", "line", "date", "home", "away", "margin", "adjusted", "residual", "studentized")

# From so many games on, the shares of them at which a season is fitted again. A large league
# gets only early ones, which are cheap, and where precision changes most.
SHARES = {
    100_000: (1 / 8, 1 / 3),
    10_000: (1 / 8, 1 / 4, 1 / 2),
    0: (1 / 16, 1 / 8, 3 / 16, 1 / 4, 3 / 8, 1 / 2, 5 / 8, 3 / 4, 7 / 8),
}


def plotted_games(estimate: Estimate, options: Options) -> pl.DataFrame:
    """Every flagged game, and an even sample of the others."""
    if not estimate.has_errors:
        return pl.DataFrame(schema={"line": pl.Int64, "flagged": pl.Boolean})
    table = residual_table(estimate, options.confidence)
    return thinned(table[[name for name in (*PLOTTED, "flagged") if name in table]], MOST_POINTS)


def thinned(games: pl.DataFrame, most: int) -> pl.DataFrame:
    if len(games) <= most:
        return games
    kept = games["flagged"].to_numpy(writable=True)
    kept[np.linspace(0, len(games) - 1, most).astype(int)] = True
    return games.filter(kept)


def has_trend(games: Games, options: Options) -> bool:
    return not (options.no_se or games.rows["date"].has_nulls())


def precision_trend(season: Season, games: Games, options: Options) -> list[dict[str, Any]]:
    """The spread of standard errors at some dates of a season, and last the season's final date.

    The final date has no figures: the report takes those from the rating table.
    """
    dates = games.rows["date"].sort()
    shares = next(shares for least, shares in SHARES.items() if len(dates) >= least)
    days: set[date] = {dates[int(share * (len(dates) - 1))] for share in shares} - {dates[-1]}
    points = []
    for day in sorted(days):
        try:
            table = table_on(
                season, games, day, replace(options, rank_range=False, min_games=None)
            ).table
        except LevelrankError:
            continue  # too few games as yet
        # Until most teams are linked, standard errors speak of small groups and not of the league.
        if (table["group"] == 1).mean() >= 0.5:  # type: ignore[operator]
            points.append({"date": str(day), "sigma0": table["sigma0"][0], **se_spread(table)})
    return [*points, {"date": str(dates[-1])}]


def se_spread(table: pl.DataFrame) -> dict[str, float | None]:
    """The median standard error of the largest group's ranked teams, and the middle 80%."""
    se = table["se"].filter((table["group"] == 1) & table["rank"].is_not_null())
    low, median, high = (se.quantile(share, "linear") for share in (0.1, 0.5, 0.9))
    return {"low": low, "median": median, "high": high}
