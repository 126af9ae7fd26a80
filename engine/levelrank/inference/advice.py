"""Notes for when a model of one season is being asked for more than it can give."""

from collections.abc import Sequence

import polars as pl

from levelrank.games.seasons import Season, with_seasons
from levelrank.games.table import Games
from levelrank.notes import Note
from levelrank.options import Options
from levelrank.registry import MODELS

ENOUGH_GAMES = 5  # for each team, on average


def few_games_notes(season: Season, teams: int, games: int, options: Options) -> list[Note]:
    """Name the model that copes, if a season's games are too few to rank by."""
    if MODELS[options.model].spans_seasons or options.paper or 2 * games >= ENOUGH_GAMES * teams:
        return []
    finding = (
        f"The teams have played {2 * games / teams:.1f} games each"
        f"{'' if season is None else f' in season {season}'}, which is too few to rank them by."
    )
    advice = "--model dynamic allows for luck, and for earlier seasons if there are any."
    return [Note("few games", finding, games, advice=advice)]


def half_life_notes(games: Games, fitted: Sequence[Season], options: Options) -> list[Note]:
    """Say so if --half-life leaves out earlier seasons, which it might be thought to fade."""
    if not options.half_life or options.all_together or MODELS[options.model].spans_seasons:
        return []
    rows = with_seasons(games, options).rows
    if options.since:
        rows = rows.filter(pl.col("date") >= options.since)
    first_season = rows["season"][rows["date"].arg_min() or 0]
    if all(season == first_season for season in fitted):
        return []
    finding = "The half-life stops at a season's edge: games of earlier seasons count for nothing."
    remedy = "leave out --season-starts" if options.season_starts else "add --all-together"
    return [Note("half-life", finding, advice=f"To fade them instead, {remedy}.")]
