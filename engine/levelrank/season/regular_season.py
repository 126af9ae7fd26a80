"""Telling a season's playoffs from its regular games."""

from typing import NamedTuple

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats, Ints
from levelrank.games.table import appearances
from levelrank.season.tables import linked_groups

SHORTEST_SEASON = 8  # games a team
EVEN_SHARE = 0.9  # of the teams, which have just the usual number of games when it ends
ELIMINATED_SHARE = 0.25
SHORTEST_SERIES = 3  # games; two may be a league's double-header
# A bracket of eight has these. A smaller one may be the accident of a lopsided schedule.
SURE_SERIES, SURE_SERIES_OF_WINNERS = 7, 3
# Playoffs of so many series may have play-ins, after which both sides play on.
PLAY_INS_FROM, MOST_PLAY_INS = 14, 2


class Knockout(NamedTuple):
    """By game: whether it may be one of the playoffs, and whether it can be nothing else."""

    is_likely: Bools
    is_sure: Bools


def playoff_games(home: Ints, away: Ints, days: Ints, lead: Floats) -> Knockout:
    """The games that end the season as a knockout, in each set of teams that the schedule links.

    `lead` is 1 for a home win, −1 for an away win, 0 for a tie, and NaN if it is not known yet.
    """
    group = linked_groups(home, away, max(home.max(), away.max()) + 1)[home]
    found = Knockout(*np.zeros((2, len(home)), dtype=bool))
    by_group = np.argsort(group, kind="stable")
    for games in np.split(by_group, np.flatnonzero(np.diff(group[by_group])) + 1):
        if len(games) <= 2 * SHORTEST_SEASON:
            continue
        members, sides = np.unique([home[games], away[games]], return_inverse=True)
        later = games[_after_even_day(sides[0], sides[1], days[games], len(members))]
        if len(later):
            series = _series(home[later], away[later], days[later], lead[later])
            found.is_likely[later] = is_likely = _is_knockout(series, len(members))
            found.is_sure[later] = is_likely and _is_large(series)
    return found


def _after_even_day(home: Ints, away: Ints, days: Ints, teams: int) -> Bools:
    """The games after a day on which nearly all teams had the same number, if there is one."""
    counts = appearances(home, away, teams)
    usual = int(np.quantile(counts, ELIMINATED_SHARE, method="inverted_cdf"))
    if usual < SHORTEST_SEASON:
        return np.zeros(len(home), dtype=bool)

    team, day = np.append(home, away), np.tile(days, 2)
    by_team = day[np.lexsort((day, team))]
    first = counts.cumsum() - counts
    reached = np.sort(by_team[first[counts >= usual] + usual - 1])
    passed = np.sort(by_team[first[counts > usual] + usual])
    even = reached.searchsorted(reached, "right") - passed.searchsorted(reached, "right")
    later = days > reached[even.argmax()]
    return np.asarray(later & (even.max() >= EVEN_SHARE * teams))


def _series(home: Ints, away: Ints, days: Ints, lead: Floats) -> pl.DataFrame:
    """Two rows for each pair of teams that meet, one from each side."""
    sides = {"team": np.append(home, away), "opponent": np.append(away, home)}
    games = pl.DataFrame(sides | {"day": np.tile(days, 2), "lead": np.append(lead, -lead)})
    series = games.group_by("team", "opponent").agg(
        pl.sum("lead"), games=pl.len(), start=pl.min("day")
    )
    return series.with_columns(
        pair=pl.concat_list("team", "opponent").list.sort(),
        came_through=pl.col("start") > pl.min("start").over("team"),
        goes_on=pl.col("start") < pl.max("start").over("team"),
    )


def _is_knockout(series: pl.DataFrame, teams: int) -> bool:
    """Whether many teams play no more, and of each pair that meets only the winner plays on."""
    pairs = series.group_by("pair").agg(
        both_go_on=pl.all("goes_on"), loser_goes_on=(pl.col("goes_on") & (pl.col("lead") < 0)).any()
    )
    play_ins = MOST_PLAY_INS if len(pairs) >= PLAY_INS_FROM else 0
    return bool(
        series["team"].n_unique() <= (1 - ELIMINATED_SHARE) * teams
        and (series["goes_on"] | (series["games"] >= SHORTEST_SERIES)).any()
        and pairs["both_go_on"].sum() <= play_ins
        and pairs.filter("loser_goes_on", ~pl.col("both_go_on")).is_empty()
    )


def _is_large(series: pl.DataFrame) -> bool:
    """Whether there are many series, and winners have begun to meet each other."""
    of_winners = series.group_by("pair").agg(pl.all("came_through"))["came_through"]
    return len(of_winners) >= SURE_SERIES and of_winners.sum() >= SURE_SERIES_OF_WINNERS
