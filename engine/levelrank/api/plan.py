"""Planning a schedule for precision."""

from typing import Unpack

import polars as pl

from levelrank.api.documenting import takes
from levelrank.api.keywords import PlanKeywords
from levelrank.api.ratings import read_with_notes
from levelrank.api.season import playing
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
from levelrank.models.light_links import MOST_FOR_VARIANCES, checked_amplification
from levelrank.notes import Note
from levelrank.options.functions import PLAN
from levelrank.options.kinds import TableSource, Whole, checked
from levelrank.runtime.feedback import tell

MOST_ADDED = 1000


@takes(PLAN)
def plan(
    games: TableSource,
    add: int = 0,
    candidates: TableSource | None = None,
    **options: Unpack[PlanKeywords],
) -> pl.DataFrame:
    """Give each team's precision under a schedule, or the further games that would help most.

    Parameters
    ----------
    games : path, pattern, frame, or a list of them
        The results, in any layout that the manual lists.
    add : int
        How many further games to choose.
    candidates : path, frame, or a list of (home, away)
        The games that could be added; by default, any.

    Returns
    -------
    polars.DataFrame
        Each team's `variance`; or with `add`, each new game and the `mean_variance` after it.

    Examples
    --------
    >>> games = levelrank.simulate(12, seed=1)
    >>> levelrank.plan(games, add=3)["step"].to_list()
    [1, 2, 3]
    """
    settings = PLAN.shared(options)
    count = checked("add", add, Whole)
    if count > MOST_ADDED:
        raise TooLargeError(f"--add takes at most {MOST_ADDED:,} games. Plan them in stages.")
    if candidates is not None and not count:
        raise InputError("Say how many of the --candidates to choose, with --add N.")
    read = read_with_notes(games, settings, schedule=True)
    league = League.of(list(split_seasons(read, settings).values())[-1], settings)
    checked_amplification(league, league.weight, MOST_FOR_VARIANCES)
    schedule = Schedule(league.graph, league.weight, settings.solver)
    apart = f" within each of its {league.groups:,} groups" if league.groups > 1 else ""
    variance = f"a mean variance of {schedule.variance.mean():.4g}{apart}"
    tell([Note("precision", f"This schedule gives {variance}, in units of one game's variance.")])
    if not count:
        return precision_table(league, schedule)

    offered = None
    if candidates is not None:
        rows, notes = read_fixtures(candidates, read, settings, each_once=True)
        tell(notes)
        offered = Design.plain(
            league.size, *(playing(league, rows[side].to_numpy()) for side in ("home", "away"))
        )
    elif league.size > ALL_PAIRS_UP_TO:
        tried = f"Tried all pairs of the {SHORTLIST:,} least precise teams."
        tell([Note("shortlist", tried, advice="Or give --candidates.")])
    table = best_games(league, schedule, count, offered)
    if len(table) < count:
        tell([Note("few candidates", f"Only {counted(len(table), 'candidate')} could be added.")])
    return table
