"""Chances in Kaggle's submission format."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy import special

from levelrank.arrays import Floats
from levelrank.errors import TooLargeError
from levelrank.games.seasons import Season
from levelrank.tournament.forecasts.fold import differences
from levelrank.tournament.kaggle.season import RegularSeason

MOST_PAIRED = 3000  # teams


def pair_table(season: Season, keys: Sequence[str], chances: Floats) -> pl.DataFrame:
    """ID is season_lower_higher, and Pred the chance that the lower id wins."""
    by_key = sorted(
        range(len(keys)), key=lambda team: (len(keys[team]) * keys[team].isdecimal(), keys[team])
    )
    first, second = np.array(by_key)[np.array(np.triu_indices(len(keys), 1))]
    prefix = "" if season is None else f"{season}_"
    ids = prefix + pl.Series(keys).gather(first) + "_" + pl.Series(keys).gather(second)
    return pl.DataFrame({"ID": ids, "Pred": chances[first, second]}).drop_nans()


def with_other_pairs(field: pl.DataFrame, season: Season, regular: RegularSeason) -> pl.DataFrame:
    """Add the season's other pairs, by least squares: a forecast needs seeds, which they lack."""
    fit, games = regular.components, regular.games
    ratings = fit.ratings["margin"]
    played = ~np.isnan(ratings)
    if played.sum() > MOST_PAIRED:
        raise TooLargeError(
            f"--all-pairs takes at most {MOST_PAIRED:,} teams, and {season} has {played.sum():,}. "
            "Use --pairs."
        )
    ids = games.spellings.filter(pl.col("spelling").str.contains(r"^\d+$")).unique("team")
    keys = games.teams.filter(played).replace(ids["team"], ids["spelling"]).to_list()
    chances = special.ndtr(differences(ratings[played]) / fit.spreads(fit.variance[played]))
    return pair_table(season, keys, chances).update(field, "ID", "full").sort("ID")
