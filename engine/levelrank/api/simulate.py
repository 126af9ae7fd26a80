"""A synthetic league."""

from pathlib import Path
from typing import Annotated

import polars as pl

from levelrank.api.export import export
from levelrank.games.simulate import simulate_league
from levelrank.notes import Note
from levelrank.options.kinds import Count, Whole, checked, number
from levelrank.runtime.feedback import tell

Teams = Annotated[int, number("a whole number, 2 or more", ge=2)]
Share = Annotated[float, number("from 0 to 1", ge=0, le=1)]
Seasons = Annotated[int, number("a whole number from 1 to 2000", ge=1, le=2000)]


def simulate(
    teams: int,
    seed: int = 0,
    games_per_team: int = 20,
    far: float = 0.01,
    seasons: int = 1,
    truth: str | Path | None = None,
) -> pl.DataFrame:
    """Make a synthetic, basketball-like league whose true ratings are known.

    Parameters
    ----------
    teams : int
        The number of teams.
    seed : int
        The same seed gives the same league.
    games_per_team : int
        The mean number of games in a season.
    far : float
        The share of games against anyone at all. The rest are among neighbours.
    seasons : int
        The number of seasons.
    truth : path
        A file to write the true ratings to.

    Returns
    -------
    polars.DataFrame
        A row for each game.

    Examples
    --------
    >>> len(levelrank.simulate(12, games_per_team=10))
    60
    """
    teams, seed = checked("teams", teams, Teams), checked("seed", seed, Whole)
    games, ratings = simulate_league(
        teams,
        seed,
        checked("games_per_team", games_per_team, Count),
        checked("far", far, Share),
        checked("seasons", seasons, Seasons),
    )
    finding = f"Simulated {len(games):,} games of {teams:,} teams with seed {seed}. None is real."
    tell([Note("simulated", finding, len(games))])
    if truth is not None:
        export(ratings, truth)
    return games
