"""The leagues that are benchmarked, each made once as a Parquet file in the plain layout."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from scipy.sparse import csgraph

import levelrank
from levelrank.games.read import read_games
from levelrank.games.seasons import split_seasons
from levelrank.options import Options
from tests.conftest import DATA
from tests.networks import random_pairs

REAL = {
    "2,020 women's teams": ("massey/womens_all_2019.txt", {}),
    "tennis": ("tennis.csv.gz", {"all_together": True}),
    "a men's season": ("ncaa-men/MRegularSeasonCompactResults.csv", {}),
}
YOURS = "your games"


def simulated(teams, far):
    return f"{teams:,} simulated teams, {far * 100:g}% far"


class Inputs:
    def __init__(self, folder: Path, own_file):
        self.folder, self.own_file = folder, own_file

    def path(self, name, core=None):
        """A league's file. `core` keeps its largest "weak"ly or "strong"ly connected part."""
        path = self.folder / f"{name} {core}.parquet".replace("%", "")
        if not path.exists():
            games = (
                _largest_part(pl.read_parquet(self.path(name)), core) if core else self._make(name)
            )
            games.write_parquet(path)
        return path

    def _make(self, name):
        if name == YOURS:
            return plain(self.own_file)
        if name in REAL:
            file, options = REAL[name]
            if not DATA.is_dir():
                pytest.skip("needs the real data")
            return plain(DATA / file, **options)
        if name in SHAPES:
            return SHAPES[name](np.random.default_rng(7))
        teams, far = name.removesuffix("% far").split(" simulated teams, ")
        return levelrank.simulate(int(teams.replace(",", "")), seed=7, far=float(far) / 100)


def plain(source, **given):
    """The latest season of any games, in the plain layout. Without scores, a win is 1-0."""
    options = Options.parse(given)
    games = list(split_seasons(read_games(source, options), options).values())[-1]
    return games.rows.select(
        home=games.teams.gather(games.rows["home"]),
        away=games.teams.gather(games.rows["away"]),
        home_score=pl.coalesce("home_score", "result"),
        away_score=pl.coalesce("away_score", 1 - pl.col("result")),
        neutral=~pl.col("at_home"),
    )


def numbered(games):
    """The sorted teams, and each game's home and away numbers."""
    teams = pl.concat([games["home"], games["away"]]).unique().sort()
    return teams, *(teams.search_sorted(games[side]).to_numpy() for side in ("home", "away"))


def _largest_part(games, connection):
    if connection == "strong":  # not every peer takes ties
        games = games.filter(pl.col("home_score") != pl.col("away_score"))
    teams, home, away = numbered(games)
    won = (games["home_score"] > games["away_score"]).to_numpy()
    ends = np.where(won, home, away), np.where(won, away, home)
    graph = sparse.coo_array((np.ones(len(won)), ends), shape=(len(teams),) * 2)
    part = csgraph.connected_components(graph, connection=connection)[1]
    inside = part == np.bincount(part).argmax()
    return games.filter(inside[home] & inside[away])


def _scored(random, home, away):
    strength = random.normal(0, 8, max(home.max(), away.max()) + 1)
    margin = np.rint(random.normal(strength[home] - strength[away] + 3, 11))
    days = random.integers(120, size=len(home)).astype("timedelta64[D]")
    return pl.DataFrame(
        {
            "date": np.datetime64("2025-01-01") + days,
            "home": "Team " + pl.Series(home).cast(pl.String),
            "away": "Team " + pl.Series(away).cast(pl.String),
            "home_score": 60 + np.maximum(margin, 0),
            "away_score": 60 + np.maximum(-margin, 0),
        }
    )


def _tiny_groups(random):
    home, away = random_pairs(random, 5, 150_000)
    offset = 5 * (np.arange(150_000) % 10_000)
    return _scored(random, home + offset, away + offset)


def _hub(random):
    others = np.tile(np.arange(1, 50_000), 2)
    return _scored(random, np.r_[others, 0 * others], np.r_[0 * others, others])


def _chain(random):
    links = np.tile(np.arange(49_999), 2)
    return _scored(random, np.r_[links, links + 1], np.r_[links + 1, links])


SHAPES = {
    "10,000 tiny groups": _tiny_groups,
    "one hub and 50,000 teams": _hub,
    "a chain of 50,000 teams": _chain,
    "500 small seasons": lambda _: levelrank.simulate(30, seed=7, seasons=500),
    "200,000 players paired at random": lambda random: _scored(
        random, *random_pairs(random, 200_000, 2_000_000)
    ),
}
