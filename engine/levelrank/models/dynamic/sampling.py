"""How finely time is cut, and which games the settings are estimated on, to bound the work."""

import math

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from levelrank.arrays import Ints, sorted_set
from levelrank.linalg.design import Design
from levelrank.models.dynamic.record import YEAR, Record
from levelrank.models.dynamic.timeline import Timeline

GAMES_A_PERIOD = 7  # for a regular team; shorter periods forecast no better
RATINGS_A_YEAR = 800  # at most, unless there are more teams than that

TUNING_RATINGS = 3500
TUNING_GAMES = 25_000
LEAST_TEAMS = 100
TUNING_YEARS = 4  # at least, since carry-over shows only across seasons


def period_of(record: Record) -> int:
    """For how many days a rating holds, judged by the fuller of the last two years."""
    year = Timeline.of(record).year(record.day)
    last = sorted_set(year)[-2:]
    games = record.take(year == last[np.bincount(year)[last].argmax()])
    played = np.bincount(games.teams.ravel())
    span, regular = int(np.ptp(games.day)) + 1, float(played @ played / played.sum())
    most = RATINGS_A_YEAR // int(np.count_nonzero(played))
    periods = min(regular / GAMES_A_PERIOD, most)
    if span == 1 or most < 2:
        return YEAR
    return min(math.ceil(span / (round(periods) if periods > 1 else periods)), YEAR)


def recent_years(record: Record, period: int, most_ratings: int, least_years: int) -> Record:
    """The latest years that have about so many ratings in all."""
    year = Timeline.of(record).year(record.day)
    starts = np.flatnonzero(np.diff(year, prepend=-1))[::-1]
    ratings = 0
    for years, (start, stop) in enumerate(zip(starts, [len(record), *starts], strict=False)):
        ratings += int(_ratings_by_team(record.take(slice(start, stop)), period).sum())
        if years >= least_years and ratings > most_ratings:
            return record.take(slice(stop, None))
    return record


def tuning_games(record: Record, period: int) -> Record:
    """The latest years, and in a large league only the games within one region of it."""
    games = recent_years(record, period, TUNING_RATINGS, TUNING_YEARS)
    ratings = _ratings_by_team(games, period)
    if ratings.sum() <= TUNING_RATINGS:
        return games
    order = _outward_order(games)
    region = order[: max(ratings[order].cumsum().searchsorted(TUNING_RATINGS), LEAST_TEAMS)]
    games = _among(games, region)
    # Where everyone meets everyone the factor is dense, and a share of the teams has games enough.
    teams = max(int(len(region) * math.sqrt(TUNING_GAMES / len(games))), LEAST_TEAMS)
    thinned = _among(games, region[np.linspace(0, len(region) - 1, teams).astype(np.intp)])
    return thinned if len(thinned) > TUNING_GAMES / 2 else games


def _among(games: Record, teams: Ints) -> Record:
    return games.take(np.isin(games.teams, teams).all(axis=1))


def _ratings_by_team(games: Record, period: int) -> Ints:
    """In how many periods each team plays."""
    timeline = Timeline.of(games)
    opening = games.day - timeline.elapsed(games.day) % period
    number = (np.diff(opening, prepend=opening[0]) > 0).cumsum()
    periods = number[-1] + 1
    return np.bincount(sorted_set(games.teams * periods + number[:, None]) // periods)


def _outward_order(games: Record) -> Ints:
    """Teams by the number of games that lie between them and one team of their group."""
    size = int(games.teams.max()) + 1
    graph = sparse.csr_array((np.ones(len(games)), tuple(games.teams.T)), shape=(size, size))
    group = Design.plain(size, games.teams[:, 0], games.teams[:, 1]).components()
    roots = np.unique(group, return_index=True)[1]
    distance = csgraph.dijkstra(graph, False, roots, unweighted=True, min_only=True)
    return np.lexsort((distance, group, -np.bincount(group)[group]))
