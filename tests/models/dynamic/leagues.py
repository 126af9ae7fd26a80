"""Simulated leagues whose ratings drift day by day, and change between seasons."""

from datetime import date, timedelta

import numpy as np
import polars as pl

NOISE, HOME, REST = 10.0, 3.0, 0.8


def drifting_league(
    teams=12, seasons=3, games_each=24, days=120, drift=1.5, carry_over=0.6, seed=0, joins=None
):
    """Give games, and true ratings by season, day and team. `drift` is by the month.

    `joins` gives each team's first season. Even teams are in a division 6 points better.
    """
    random = np.random.default_rng(seed)
    joins = np.zeros(teams, int) if joins is None else np.array(joins)
    level = random.normal(0, 4, teams) + np.where(np.arange(teams) % 2, -3, 3)
    form, truth, parts = random.normal(0, 4, teams), [], []
    for season in range(seasons):
        path = form + random.normal(0, drift / np.sqrt(30), (days, teams)).cumsum(axis=0)
        form = carry_over * path[-1] + random.normal(0, 4 * np.sqrt(1 - carry_over**2), teams)
        truth.append(level + path)
        playing = np.flatnonzero(joins <= season)
        count = len(playing) * games_each // 2
        first = random.integers(len(playing), size=count)
        home = playing[first]
        away = playing[(first + random.integers(1, len(playing), count)) % len(playing)]
        day = np.sort(np.append([0, days - 1], random.integers(days, size=count - 2)))
        rest, neutral = random.integers(-3, 4, count), random.random(count) < 0.1
        edge = truth[-1][day, home] - truth[-1][day, away] + HOME * ~neutral + REST * rest
        margin = np.rint(random.normal(edge, NOISE)).astype(int)
        columns = {
            "season": 2020 + season,
            "date": [date(2020 + season, 1, 1) + timedelta(int(each)) for each in day],
            "home": names(home),
            "away": names(away),
            "home_score": 100 + margin,
            "away_score": 100,
            "neutral": neutral.astype(int),
            "rest": rest,
            "home_tier": np.where(home % 2, "lower", "upper"),
            "away_tier": np.where(away % 2, "lower", "upper"),
        }
        parts.append(pl.DataFrame(columns))
    return pl.concat(parts), np.array(truth)


def names(numbers):
    return [f"T{number:03}" for number in numbers]


def last_estimate(fit):
    return list(fit.seasons.values())[-1].estimate
