from datetime import date, timedelta
from itertools import permutations

import numpy as np
import polars as pl
import pytest

FIRST_DAY = date(2024, 9, 1)


def league(*games):
    """From lines such as "A 2 B 1", "A 2 B 1 OT" or, for a game to come, "A B". One a day."""
    rows = []
    for day, words in enumerate(game.split() for game in games):
        home, home_score, away, away_score, *mark = (
            words if len(words) > 2 else (words[0], None, words[1], None)
        )
        scores = [None if score is None else int(score) for score in (home_score, away_score)]
        rows.append((FIRST_DAY + timedelta(day), home, away, *scores, mark[0] if mark else None))
    schema = {"date": pl.Date, "home": pl.String, "away": pl.String}
    schema |= {"home_score": pl.Int64, "away_score": pl.Int64, "overtime": pl.String}
    games = pl.DataFrame(rows, schema, orient="row")
    return games if games["overtime"].count() else games.drop("overtime")


def round_robin(teams, seed=0, played=1.0, goals=1.4, rounds=1):
    """Everyone hosts everyone, in a random order. Only the first share of games has scores."""
    random = np.random.default_rng(seed)
    strength = dict(zip(teams, random.normal(0, 0.25, len(teams)), strict=True))
    pairs = random.permutation(list(permutations(teams, 2)) * rounds)
    lines = []
    for at, (home, away) in enumerate(pairs):
        edge = strength[home] - strength[away]
        scored, allowed = random.poisson(goals * np.exp([edge, -edge]))
        is_played = at < played * len(pairs)
        lines.append(f"{home} {scored} {away} {allowed}" if is_played else f"{home} {away}")
    return league(*lines)


def with_later_games(games, *later):
    days = pl.col("date") + (games["date"].max() - FIRST_DAY) + timedelta(1)
    return pl.concat([games, league(*later).with_columns(days)])


def by_team(table, column):
    return dict(table.select("team", column).rows())


@pytest.fixture
def conferences():
    return pl.DataFrame({"team": list("ABCDEFGH"), "Conference": ["East"] * 4 + ["West"] * 4})
