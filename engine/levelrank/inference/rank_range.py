"""Each team's plausible ranks, from draws of all the ratings together."""

import numpy as np

from levelrank.arrays import Floats
from levelrank.inference.ranking import ranks_by_group
from levelrank.linalg.factor import BATCH_ENTRIES
from levelrank.models.estimate import Estimate

DRAWS = 1000
SEED = 0


def rank_ranges(estimate: Estimate, confidence: float) -> dict[str, Floats]:
    """The best and the worst rank of each team in the middle `confidence` of the draws."""
    estimate.require_errors()
    league = estimate.league
    best, worst = np.full((2, league.size), np.nan)
    ranked = np.flatnonzero(league.ranked)
    if np.isnan(estimate.dof) or not len(ranked):
        return {"rank_best": best, "rank_worst": worst}

    ranked = ranked[league.group[ranked].argsort(kind="stable")]
    group = league.group[ranked]
    place = (np.arange(len(ranked)) - group.searchsorted(group) + 1).astype(np.int32)
    tail = int(DRAWS * (1 - confidence) / 2) + 1
    random = np.random.default_rng(SEED)
    extremes = np.empty((len(ranked), 0), dtype=np.int32)
    batches = -(-DRAWS * league.size // BATCH_ENTRIES)
    for batch in np.array_split(np.arange(DRAWS), batches):
        drawn = np.ascontiguousarray(estimate.draw(random, len(batch)).ratings[ranked].T)
        ranks = np.empty(drawn.shape, dtype=np.int32)
        np.put_along_axis(ranks, (group * (np.ptp(drawn) + 1) - drawn).argsort(), place, axis=1)
        extremes = np.sort(np.hstack([extremes, ranks.T]))
        if extremes.shape[1] > 2 * tail:
            extremes = np.hstack([extremes[:, :tail], extremes[:, -tail:]])

    rank = ranks_by_group(estimate.ratings, league.group, league.ranked)[1][ranked]
    best[ranked] = np.minimum(extremes[:, tail - 1], rank)
    worst[ranked] = np.maximum(extremes[:, -tail], rank)
    return {"rank_best": best, "rank_worst": worst}
