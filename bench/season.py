"""Projections to time, and past seasons to replay."""

import numpy as np
import polars as pl

import levelrank


def half_played(teams, games_left):
    """A season with as many games played as are left; for 20 teams, of soccer."""
    games = levelrank.simulate(teams, games_per_team=4 * games_left // teams).sort("date")
    if teams == 20:
        margin = (games["home_score"] - games["away_score"]).to_numpy()
        goals = np.random.default_rng(0).poisson(1.4 * np.exp(np.outer([1, -1], margin) / 40))
        games = games.with_columns(home_score=goals[0], away_score=goals[1])
    is_played = pl.int_range(pl.len()) < len(games) - games_left
    return games.with_columns(pl.when(is_played).then(pl.col("home_score", "away_score")))


def project(teams, games_left, **options):
    """A contender for worker.py: from the frame to the table, the fit included."""
    games = half_played(teams, games_left)

    def run():
        table = levelrank.project(games, top=4, bottom=3, **options)
        return {"first": table["first"].sum(), "games_left": table.summary["games_left"]}

    return run


def replayed(games, seasons, share, **options):
    """Each team's projection from some share of the way through each season, and how it ended."""
    tables = []
    for season in seasons:
        final = levelrank.standings(games, season=season)
        days = games.filter(season=season)["date"].sort()
        until = days[int(share * final.summary["games"])]
        table = levelrank.project(games, season=season, until=until, bottom=3, **options)
        ended = final.select(
            "team",
            final_wins="wins",
            was_first=pl.col("rank") == 1,
            was_bottom_3=pl.col("rank") > pl.len().over("table") - 3,
        )
        tables.append(
            table.select("team", "wins_low", "wins_high", "first", "bottom_3").join(ended, "team")
        )
    return pl.concat(tables)


def coverage(replays):
    return replays.select(pl.col("final_wins").is_between("wins_low", "wins_high").mean()).item()


def calibration(replays, outcome):
    """By band of chance: how often the outcome was expected, how often it came, and the error."""
    chance = pl.col(outcome)
    band = sum((chance >= edge).cast(int) for edge in (0.02, 0.1, 0.3, 0.6))
    bands = replays.group_by(band=band).agg(
        expected=chance.sum(),
        happened=pl.col(f"was_{outcome}").sum(),
        se=(chance * (1 - chance)).sum().sqrt(),
    )
    return bands.sort("band")
