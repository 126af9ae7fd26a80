"""A synthetic league."""

from pathlib import Path

import polars as pl

from levelrank.api.export import export
from levelrank.games.simulate import simulate_league
from levelrank.options import COUNT, WHOLE, checked, number
from levelrank.runtime.feedback import tell

TEAMS = number("a whole number, 2 or more", lambda value: value >= 2, whole=True)
SHARE = number("from 0 to 1", lambda value: 0 <= value <= 1)
SEASONS = number("a whole number from 1 to 2000", lambda value: 1 <= value <= 2000, whole=True)


def simulate(
    teams: int,
    seed: int = 0,
    games_per_team: int = 20,
    far: float = 0.01,
    seasons: int = 1,
    truth: str | Path | None = None,
) -> pl.DataFrame:
    """The games of a simulated league. Its true ratings go to the file `truth`, if one is named."""
    teams, seed = checked("teams", teams, TEAMS), checked("seed", seed, WHOLE)
    games, ratings = simulate_league(
        teams,
        seed,
        checked("games_per_team", games_per_team, COUNT),
        checked("far", far, SHARE),
        checked("seasons", seasons, SEASONS),
    )
    tell([f"Simulated {len(games):,} games of {teams:,} teams with seed {seed}. None is real."])
    if truth is not None:
        export(ratings, truth)
    return games
