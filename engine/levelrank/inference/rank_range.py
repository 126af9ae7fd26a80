"""Each team's plausible ranks, from draws of all the ratings together."""

import numpy as np

from levelrank.arrays import Floats
from levelrank.inference.ranking import standings
from levelrank.linalg.covariance import Covariance
from levelrank.linalg.factor import BATCH_ENTRIES
from levelrank.models.estimate import Estimate

DRAWS = 1000
SEED = 0


def rank_ranges(estimate: Estimate, confidence: float) -> dict[str, Floats]:
    """The best and the worst rank of each team in the middle `confidence` of the draws."""
    league, system = estimate.league, estimate.require_covariance().system
    best, worst = np.full((2, league.size), np.nan)
    ranked = np.flatnonzero(league.ranked)
    if np.isnan(estimate.unit_variance) or not len(ranked):
        return {"rank_best": best, "rank_worst": worst}

    ranked = ranked[league.group[ranked].argsort(kind="stable")]
    group = league.group[ranked]
    place = (np.arange(len(ranked)) - group.searchsorted(group) + 1).astype(np.int32)
    weights = league.mean_weights(league.group)
    scale = _scale(estimate, weights)[ranked]
    tail = int(DRAWS * (1 - confidence) / 2) + 1
    random = np.random.default_rng(SEED)
    extremes = np.empty((len(ranked), 0), dtype=np.int32)
    batches = -(-DRAWS * league.size // BATCH_ENTRIES)
    for batch in np.array_split(np.arange(DRAWS), batches):
        errors = system.sample(random, len(batch)).T
        centred = np.array([league.network.centred(draw, weights)[ranked] for draw in errors])
        drawn = estimate.ratings[ranked] + scale * centred
        ranks = np.empty(drawn.shape, dtype=np.int32)
        np.put_along_axis(ranks, (group * (np.ptp(drawn) + 1) - drawn).argsort(), place, axis=1)
        extremes = np.sort(np.hstack([extremes, ranks.T]))
        if extremes.shape[1] > 2 * tail:
            extremes = np.hstack([extremes[:, :tail], extremes[:, -tail:]])

    rank = standings(estimate.ratings, league.group, league.ranked)[1][ranked]
    best[ranked] = np.minimum(extremes[:, tail - 1], rank)
    worst[ranked] = np.maximum(extremes[:, -tail], rank)
    return {"rank_best": best, "rank_worst": worst}


def _scale(estimate: Estimate, weights: Floats) -> Floats:
    """The factor draws with covariance Q. This gives each rating's draws its own variance."""
    league, covariance = estimate.league, estimate.require_covariance()
    scale = np.full(league.size, estimate.unit_variance)
    if covariance.meat:
        plain = Covariance(covariance.system).of_nodes(league.group, weights)
        scale *= covariance.of_nodes(league.group, weights) / np.maximum(plain, 1e-300)
    return np.sqrt(scale)
