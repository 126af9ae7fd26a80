"""Synthetic leagues whose true ratings are known."""

from datetime import date

import numpy as np
import polars as pl

from levelrank.arrays import Ints
from levelrank.errors import TooLargeError

NEIGHBOURS = 40
RATING_SPREAD = 8.0
HOME_ADVANTAGE = 3.0
MARGIN_NOISE = 11.0
MEAN_TOTAL = 140.0
NEUTRAL_SHARE = 0.1
SEASON_DAYS = 120
LAST_SEASON = 2025
MOST_GAMES = 50_000_000


def simulate_league(
    teams: int, seed: int = 0, games_per_team: int = 20, far: float = 0.01, seasons: int = 1
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Give the games of a basketball-like league, in the plain layout, and its true ratings.

    Teams lie in a plane and meet their nearest neighbours, but for a share `far` of games
    against anyone at all. True ratings average zero and are drawn anew for each season.
    """
    per_season = max(teams * games_per_team // 2, 1)
    count = per_season * seasons
    if count > MOST_GAMES:
        raise TooLargeError(f"That is {count:,} games; ask for {MOST_GAMES:,} or fewer.")

    random = np.random.default_rng(seed)
    home, away = _schedule(random, teams, count, far)
    season = np.arange(count) // per_season
    truth = random.normal(0, RATING_SPREAD, (seasons, teams))
    truth -= truth.mean(axis=1, keepdims=True)
    neutral = random.random(count) < NEUTRAL_SHARE
    margin = random.normal(truth[season, home] - truth[season, away], MARGIN_NOISE)
    margin += HOME_ADVANTAGE * ~neutral
    # A game that would end level goes to overtime.
    margin = np.copysign(np.maximum(np.rint(np.abs(margin)), 1), margin).astype(np.int32)
    total = random.normal(MEAN_TOTAL, 1.5 * MARGIN_NOISE, count)
    lower = np.maximum(np.rint((total - np.abs(margin)) / 2), 0).astype(np.int32)

    names = "Sim " + pl.int_range(1, teams + 1, eager=True).cast(pl.String).str.zfill(
        len(str(teams))
    )
    years = np.arange(LAST_SEASON - seasons + 1, LAST_SEASON + 1)
    openers = pl.Series([date(year, 1, 1) for year in years]).cast(pl.Int32).to_numpy()
    games = pl.DataFrame(
        {
            "season": years[season],
            "date": pl.Series(openers[season] + random.integers(SEASON_DAYS, size=count)).cast(
                pl.Date
            ),
            "home": names.gather(home),
            "away": names.gather(away),
            "home_score": lower + np.maximum(margin, 0),
            "away_score": lower + np.maximum(-margin, 0),
            "neutral": neutral.astype(np.int8),
        }
    )
    ratings = pl.DataFrame(
        {
            "season": years.repeat(teams),
            "team": names.gather(np.tile(np.arange(teams), seasons)),
            "rating": truth.ravel(),
        }
    )
    return games.sort("date", maintain_order=True), ratings


def _schedule(random: np.random.Generator, teams: int, count: int, far: float) -> tuple[Ints, Ints]:
    from scipy.spatial import KDTree

    places = random.random((teams, 2))
    reach = min(NEIGHBOURS, teams - 1)
    nearest = KDTree(places).query(places, reach + 1)[1][:, 1:]
    home = np.arange(count) % teams
    near = nearest[home, random.integers(reach, size=count)]
    anyone = (home + random.integers(1, teams, size=count)) % teams
    return home, np.where(random.random(count) < far, anyone, near)
