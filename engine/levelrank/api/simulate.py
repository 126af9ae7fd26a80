"""A synthetic league."""

from pathlib import Path

import polars as pl

from levelrank.api.export import export
from levelrank.api.feedback import tell
from levelrank.games.simulate import simulate_league


def simulate(
    teams: int,
    seed: int = 0,
    games_per_team: int = 20,
    far: float = 0.01,
    seasons: int = 1,
    truth: str | Path | None = None,
) -> pl.DataFrame:
    """The games of a simulated league. Its true ratings go to the file `truth`, if one is named."""
    games, ratings = simulate_league(teams, seed, games_per_team, far, seasons)
    tell([f"Simulated {len(games):,} games of {teams:,} teams with seed {seed}. None is real."])
    if truth is not None:
        export(ratings, truth)
    return games
