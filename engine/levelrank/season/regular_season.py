"""Telling a season's playoffs from its regular games, by the schedule alone."""

import numpy as np

from levelrank.arrays import Bools, Ints
from levelrank.games.table import appearances
from levelrank.season.tables import distinct_opponents, linked_groups

SHORTEST_SEASON = 8  # games a team
EVEN_SHARE = 0.9  # of the teams, which have just the usual number of games when it ends
ELIMINATED_SHARE = 0.25
LONGEST_RUN = 3  # the fewest playoff games of a finalist; fewer may be a round half played
PLAY_IN_PAIRS = 3  # beyond the pairs of a plain knockout


def playoff_games(home: Ints, away: Ints, days: Ints, teams: int) -> Bools:
    """The games that can only be playoffs, in each set of teams that the schedule links.

    They follow a day on which all teams had the same number of games, they leave out many of the
    teams, and they have the shape of a knockout. No result is looked at.
    """
    group = linked_groups(home, away, teams)[home]
    is_playoff = np.zeros(len(home), dtype=bool)
    by_group = np.argsort(group, kind="stable")
    for games in np.split(by_group, np.flatnonzero(np.diff(group[by_group])) + 1):
        if len(games) > 2 * SHORTEST_SEASON:
            members, sides = np.unique([home[games], away[games]], return_inverse=True)
            is_playoff[games] = _after_even_day(sides[0], sides[1], days[games], len(members))
    return is_playoff


def _after_even_day(home: Ints, away: Ints, days: Ints, teams: int) -> Bools:
    none = np.zeros(len(home), dtype=bool)
    counts = appearances(home, away, teams)
    usual = int(np.quantile(counts, ELIMINATED_SHARE, method="inverted_cdf"))
    if usual < SHORTEST_SEASON:
        return none

    team, day = np.append(home, away), np.tile(days, 2)
    by_team = day[np.lexsort((day, team))]
    first = counts.cumsum() - counts
    reached = np.sort(by_team[first[counts >= usual] + usual - 1])
    passed = np.sort(by_team[first[counts > usual] + usual])
    even = reached.searchsorted(reached, "right") - passed.searchsorted(reached, "right")
    later = days > reached[even.argmax()]
    if even.max() < EVEN_SHARE * teams or not later.any():
        return none

    runs = appearances(home[later], away[later], teams)
    opponents = distinct_opponents(home[later], away[later], teams)
    involved = np.count_nonzero(runs)
    is_knockout = (
        involved <= (1 - ELIMINATED_SHARE) * teams
        and runs.max() >= LONGEST_RUN
        and opponents.max() > 1
        and opponents.sum() / 2 <= involved - 1 + PLAY_IN_PAIRS
    )
    return later if is_knockout else none
