"""Which teams have played enough to be ranked."""

import numpy as np

from levelrank.arrays import Bools, Floats, Ints

ENOUGH_GAMES = 5


def ranked_teams(played: Floats, group: Ints, min_games: float | None) -> Bools:
    """Those with `min_games`; by default, with five games or half their group's usual number."""
    if min_games is not None:
        return played >= min_games
    if played.min() >= ENOUGH_GAMES:
        return played > 0
    usual = _self_weighted_median(played, group)
    return np.asarray((played >= ENOUGH_GAMES) | (played >= usual[group] / 2))


def _self_weighted_median(values: Floats, group: Ints) -> Floats:
    """For each group, the median of `values` when each counts by its own size."""
    order = np.lexsort((values, group))
    shares = (values / np.bincount(group, values)[group])[order].cumsum()
    middle: Ints = shares.searchsorted(np.arange(group.max() + 1) + 0.5 - 1e-9)
    return values[order[middle]]
