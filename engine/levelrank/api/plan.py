"""Planning a schedule for precision."""

from dataclasses import replace
from typing import Any

import polars as pl

from levelrank.api.fit import SIDES, playing
from levelrank.api.ratings import read_with_notes
from levelrank.errors import InputError, TooLargeError, counted
from levelrank.games.seasons import split_seasons
from levelrank.games.side_tables.fixtures import read_fixtures
from levelrank.inference.planning import (
    ALL_PAIRS_UP_TO,
    SHORTLIST,
    Schedule,
    best_games,
    precision_table,
)
from levelrank.linalg.design import Design
from levelrank.models.league import League
from levelrank.options import NOT_FOR_PLANS, WHOLE, Options, checked, flag
from levelrank.runtime.feedback import tell

MOST_ADDED = 1000


def plan(games: Any, add: int = 0, candidates: Any = None, **options: Any) -> pl.DataFrame:
    """Each team's precision under a schedule, or the `add` further games that would help most.

    Games need no scores. `candidates` is a table of the games that could be added.
    """
    idle = {name: getattr(Options, name) for name in NOT_FOR_PLANS if options.get(name) is not None}
    settings = replace(Options.parse(options), **idle)
    tell([f"{flag(name)} has no effect on a plan." for name in idle])
    count = checked("add", add, WHOLE)
    if count > MOST_ADDED:
        raise TooLargeError(f"--add takes at most {MOST_ADDED:,} games. Plan them in stages.")
    if candidates is not None and not count:
        raise InputError("Say how many of the --candidates to choose, with --add N.")
    read = read_with_notes(games, settings, schedule=True)
    league = League(list(split_seasons(read, settings).values())[-1], settings)
    schedule = Schedule.of(league)
    apart = f" within each of its {league.groups:,} groups" if league.groups > 1 else ""
    tell(
        [
            f"This schedule gives a mean variance of {schedule.variance.mean():.4g}{apart}, "
            "in units of one game's variance."
        ]
    )
    if not count:
        return precision_table(league, schedule)

    offered = None
    if candidates is not None:
        rows, notes = read_fixtures(candidates, read, settings, each_once=True)
        tell(notes)
        offered = Design.plain(
            league.size, *(playing(league, rows[side].to_numpy()) for side in SIDES)
        )
    elif league.size > ALL_PAIRS_UP_TO:
        tell([f"Tried all pairs of the {SHORTLIST:,} least precise teams; or give --candidates."])
    table = best_games(league, schedule, count, offered)
    if len(table) < count:
        tell([f"Only {counted(len(table), 'candidate')} could be added."])
    return table
