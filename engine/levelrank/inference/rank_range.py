"""Each team's plausible ranks, from draws of all the ratings together."""

import numpy as np

from levelrank.arrays import Floats, Ints
from levelrank.games.side_tables.classes import last_by_team
from levelrank.games.table import CLASSES
from levelrank.inference.ranking import ranks_by_group
from levelrank.linalg.factor import BATCH_ENTRIES
from levelrank.models.estimate import Estimate
from levelrank.models.league import League

DRAWS = 1000
SEED = 0


def rank_ranges(
    estimate: Estimate, confidence: float, covariance: Floats | None = None
) -> dict[str, Floats]:
    """The best and the worst rank of each team in the middle `confidence` of the draws.

    If the games give each side's class, the same draws also give its ranks within that. A caller
    that has the ratings' whole `covariance` can have the draws made from it, and not from the fit.
    """
    estimate.require_errors()
    league = estimate.league
    rankings = _rivals(league)
    columns = {
        f"{name}_{end}": np.full(league.size, np.nan)
        for name in rankings
        for end in ("best", "worst")
    }
    ranked = np.flatnonzero(league.ranked)
    if np.isnan(estimate.dof) or not len(ranked):
        return columns

    tail = int(DRAWS * (1 - confidence) / 2) + 1
    random = np.random.default_rng(SEED)
    extremes = {name: np.empty((len(ranked), 0), dtype=np.int32) for name in rankings}
    batches = -(-DRAWS * league.size // BATCH_ENTRIES)
    for batch in np.array_split(np.arange(DRAWS), batches):
        if covariance is None:
            drawn = estimate.draw(random, len(batch)).ratings.T
        else:
            drawn = random.multivariate_normal(
                estimate.ratings, covariance, len(batch), "ignore", method="eigh"
            )
        drawn = np.ascontiguousarray(drawn[:, ranked])
        for name, rivals in rankings.items():
            ranks = np.sort(np.hstack([extremes[name], _ranks(drawn, rivals[ranked]).T]))
            has_middle = ranks.shape[1] > 2 * tail
            extremes[name] = np.delete(ranks, slice(tail, -tail), axis=1) if has_middle else ranks

    for name, rivals in rankings.items():
        rank = ranks_by_group(estimate.ratings, rivals, league.ranked)[1][ranked]
        columns[f"{name}_best"][ranked] = np.minimum(extremes[name][:, tail - 1], rank)
        columns[f"{name}_worst"][ranked] = np.maximum(extremes[name][:, -tail], rank)
    return columns


def _rivals(league: League) -> dict[str, Ints]:
    """For each kind of rank, a number by team that those who are ranked together share."""
    if CLASSES[0] not in league.games.rows.columns:
        return {"rank": league.group}
    classes = last_by_team(league.games.rows, CLASSES, league.members)
    number = classes.rank("dense").fill_null(0).to_numpy().astype(np.int64)
    within = np.unique(number * league.groups + league.group, return_inverse=True)[1]
    return {"rank": league.group, "rank_within": within}


def _ranks(drawn: Floats, rivals: Ints) -> Ints:
    """Each team's rank among its rivals, for ratings of shape (draws, teams)."""
    in_order = np.sort(rivals)
    places = (np.arange(len(rivals)) - in_order.searchsorted(in_order) + 1).astype(np.int32)
    ranks = np.empty(drawn.shape, dtype=np.int32)
    np.put_along_axis(ranks, (rivals * (np.ptp(drawn) + 1) - drawn).argsort(), places, axis=1)
    return ranks
