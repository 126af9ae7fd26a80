"""Each team's plausible ranks, from draws of all the ratings together."""

import math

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
QUICK_ENTRIES = 2_500_000  # a larger array comes in fresh pages, which is slow
LEAST_DRAWS = 100  # at once; fewer do not repay a pass over the factor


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
    at_once = min(max(QUICK_ENTRIES // league.size, LEAST_DRAWS), BATCH_ENTRIES // league.size + 1)
    batches = math.ceil(DRAWS / at_once)
    for batch in np.array_split(np.arange(DRAWS), batches):
        if covariance is None:
            drawn = estimate.draw(random, len(batch)).ratings.T
        else:
            drawn = random.multivariate_normal(
                estimate.ratings, covariance, len(batch), "ignore", method="eigh"
            )
        drawn = drawn if len(ranked) == league.size else drawn.T[ranked].T
        for name, rivals in rankings.items():
            ranks = np.sort(np.hstack([extremes[name], _ranks(drawn, rivals[ranked]).T]))
            if ranks.shape[1] > 2 * tail:  # only the two tails are needed
                ranks = np.delete(ranks, slice(tail, -tail), axis=1)
            extremes[name] = ranks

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
    # Sorting keys that end in the team's number is several times quicker than argsort.
    keys = np.subtract(rivals * (np.ptp(drawn) + 1) + drawn.max() + 1, drawn, order="C")
    keys, last_bits = keys.view(np.int64), 2 ** len(rivals).bit_length() - 1
    keys &= ~last_bits
    keys |= np.arange(len(rivals))
    keys.sort()
    ranks = np.empty(drawn.shape, dtype=np.int32)
    for own_ranks, own_keys in zip(ranks, keys, strict=True):
        own_ranks[own_keys & last_bits] = places
    return ranks
