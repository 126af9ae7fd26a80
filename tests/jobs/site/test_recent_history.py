"""The dates at which a team's chart shows its rating."""

from datetime import timedelta

import polars as pl

import levelrank
from levelrank.api.publishing.recent_history import latest_history
from levelrank.api.season import seasons_up_to


def test_years_of_games_as_one_season_are_followed_for_about_the_last():
    games = levelrank.simulate(24, seasons=6, seed=1).drop("season")
    fit = levelrank.rate(games, model="dynamic", all_together=True)
    history = latest_history(seasons_up_to(None, fit.games, fit.options), fit.options)
    days = history["date"].unique().sort()
    assert len(days) > 5
    assert games["date"].max() - days[0] < timedelta(days=450)
    then = levelrank.rate(games, model="dynamic", all_together=True, until=days[-1]).table
    shown = history.filter(pl.col("date") == days[-1])
    assert shown["team"].equals(then["team"])
    assert (shown["rating"] - then["rating"]).abs().max() < 0.05
