"""Ways to look at a Games table."""

import polars as pl

HEADER = "home,away,home_score,away_score\n"
DATED = "date," + HEADER


def listed(games, *more):
    """Each game as (home, away, home_score, away_score, *more), with teams by name."""
    named = games.rows.with_columns(
        games.teams.gather(games.rows[s]).alias(s) for s in ("home", "away")
    )
    return named.select("home", "away", "home_score", "away_score", *more).rows()


def skipped(games):
    return games.skipped.select("line", "kind").rows()


def days(games):
    return games.rows["date"].cast(pl.String).to_list()
