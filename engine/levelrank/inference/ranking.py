"""The rating table."""

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats, Ints
from levelrank.inference.frames import frame
from levelrank.models.estimate import Estimate, NamedArrays
from levelrank.models.league import League

SAME_RATING = 1e-9


def rating_table(estimate: Estimate, confidence: float, more: dict[str, Floats]) -> pl.DataFrame:
    """A row for each team, by group and then by rank. `more` adds whole-number columns by team."""
    se, critical_t = np.sqrt(estimate.rating_variance()), estimate.critical_t(confidence)
    return table_of(
        estimate.league, estimate.ratings, se, critical_t, more, estimate.team_columns()
    )


def table_of(
    league: League,
    rating: Floats,
    se: Floats,
    critical_t: float,
    more: dict[str, Floats],
    own_columns: NamedArrays,
) -> pl.DataFrame:
    half_width = critical_t * se
    won, lost = league.result == 1, league.result == 0
    games = league.team_sums()
    wins, losses = league.team_sums(won, lost), league.team_sums(lost, won)
    weight = league.weight
    faced = league.team_sums(weight * rating[league.away], weight * rating[league.home])
    order, rank = ranks_by_group(rating, league.group, league.ranked)
    columns = {
        "rating": rating,
        "se": se,
        "low": rating - half_width,
        "high": rating + half_width,
        **own_columns,
        "games": games,
        "wins": wins.astype(np.int64),
        "losses": losses.astype(np.int64),
        "ties": (games - wins - losses).astype(np.int64),
        "schedule_strength": faced / np.where(games, league.team_sums(weight), np.nan),
    }
    return frame(
        {
            "group": league.group[order] + 1,
            **{name: whole(values[order]) for name, values in {"rank": rank, **more}.items()},
            "team": league.teams.gather(order),
            **{name: values[order] for name, values in columns.items()},
        }
    )


def ranks_by_group(rating: Floats, group: Ints, ranked: Bools) -> tuple[Ints, Floats]:
    """The order of the table, and each team's rank in its group, or NaN if it has none.

    Ratings that differ only by rounding share a rank, and are listed by name.
    """
    section = 2 * group + ~ranked
    order = np.lexsort((-rating, section))
    place = np.arange(len(order))
    opens_section = np.diff(section[order], prepend=-1) > 0
    opens_rank = opens_section | (np.diff(rating[order], prepend=np.inf) < -SAME_RATING)
    first_equal = np.maximum.accumulate(place * opens_rank)
    rank = np.empty(len(order))
    rank[order] = first_equal - np.maximum.accumulate(place * opens_section) + 1
    if not opens_rank.all():
        order = order[np.lexsort((order, first_equal))]
    return order, np.where(ranked, rank, np.nan)


def whole(values: Floats) -> pl.Series:
    return pl.Series(values, nan_to_null=True).cast(pl.Int64)
