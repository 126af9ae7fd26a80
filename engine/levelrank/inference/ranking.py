"""The rating table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats, Ints
from levelrank.games.formats.cells import gathered
from levelrank.inference.frames import frame
from levelrank.models.estimate import Estimate, NamedArrays
from levelrank.models.league import League

SAME_RATING = 1e-9


class RatingRows(NamedTuple):
    """A season's table as arrays. A frame takes about as long to make as a small season's fit."""

    teams: pl.Series  # of the whole input; the column "team" holds positions in it
    columns: NamedArrays


def rating_table(seasons: Sequence[RatingRows]) -> pl.DataFrame:
    """One table of some seasons of the same input."""
    teams, names = seasons[0]
    columns = {name: np.concatenate([rows.columns[name] for rows in seasons]) for name in names}
    ranks = {name: _whole(columns[name]) for name in names if name.startswith("rank")}
    return frame(columns | ranks | {"team": gathered(teams, columns["team"])})


def rating_rows(estimate: Estimate, confidence: float, ranks: dict[str, Floats]) -> RatingRows:
    """A row for each team, by group and then by rank. `ranks` adds columns named rank_..."""
    se, critical_t = np.sqrt(estimate.rating_variance()), estimate.critical_t(confidence)
    return rows_of(
        estimate.league, estimate.ratings, se, critical_t, ranks, estimate.team_columns()
    )


def rows_of(
    league: League,
    rating: Floats,
    se: Floats,
    critical_t: float,
    ranks: dict[str, Floats],
    own_columns: NamedArrays,
) -> RatingRows:
    half_width = critical_t * se
    losses, ties, wins = _records(league)
    games, weight = wins + losses + ties, league.weight
    faced = league.team_sums(weight * rating[league.away], weight * rating[league.home])
    order, rank = ranks_by_group(rating, league.group, league.ranked)
    columns = {
        "group": league.group + 1,
        "rank": rank,
        **ranks,
        "team": league.members,
        "rating": rating,
        "se": se,
        "low": rating - half_width,
        "high": rating + half_width,
        **own_columns,
        "games": games,
        "wins": wins,
        "losses": losses,
        "ties": ties,
        "schedule_strength": faced / np.where(games, league.team_sums(weight), np.nan),
    }
    return RatingRows(league.games.teams, {name: each[order] for name, each in columns.items()})


def _records(league: League) -> Ints:
    """Each team's losses, ties and wins, as three rows."""
    points, cells = (2 * league.result).astype(np.intp), 3 * league.size
    at_home = np.bincount(3 * league.home + points, minlength=cells)
    away = np.bincount(3 * league.away + 2 - points, minlength=cells)
    return np.reshape(at_home + away, (-1, 3)).T


def ranks_by_group(rating: Floats, group: Ints, ranked: Bools) -> tuple[Ints, Floats]:
    """The order of the table, and each team's rank in its group, or NaN if it has none.

    Ratings that differ only by rounding share a rank, and are listed by name.
    """
    section = 2 * group + ~ranked
    order = (-rating).argsort()
    order = order[section[order].argsort(kind="stable")]
    opens_section, opens_rank = np.ones((2, len(order)), dtype=bool)
    sections, ratings, place = section[order], rating[order], np.arange(len(order))
    opens_section[1:] = sections[1:] > sections[:-1]
    opens_rank[1:] = opens_section[1:] | (ratings[1:] - ratings[:-1] < -SAME_RATING)
    first_equal = np.maximum.accumulate(place * opens_rank)
    rank = np.empty(len(order))
    rank[order] = first_equal - np.maximum.accumulate(place * opens_section) + 1
    if not opens_rank.all():
        order = order[(first_equal * len(order) + order).argsort()]
    return order, np.where(ranked, rank, np.nan)


def _whole(values: Floats) -> pl.Series:
    return pl.Series(values, nan_to_null=True).cast(pl.Int64)
