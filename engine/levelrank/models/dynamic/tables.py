"""The ratings of many tables from one fit, each on its own day."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from levelrank.arrays import Floats
from levelrank.models.dynamic.forecasts import Projection, ratings
from levelrank.models.dynamic.posterior import Posterior
from levelrank.models.league import League


class Tables:
    """All ratings are on one scale. Each one's variance is about the datum of its own table."""

    def __init__(
        self, posterior: Posterior, leagues: Sequence[League], days: Sequence[int]
    ) -> None:
        self.posterior, self.days, self._leagues = posterior, days, leagues
        sizes = [league.size for league in leagues]
        self._table, self._bounds = np.arange(len(sizes)).repeat(sizes), np.cumsum([0, *sizes])
        teams = np.concatenate([league.members for league in leagues])
        self._projection = ratings(posterior, teams, np.repeat(days, sizes))
        self._means = np.split(self._projection.rows @ posterior.mean, self._bounds[1:-1])
        self.shift = anchor_shift(leagues, self._means)

    def projection(self, table: int) -> Projection:
        return Projection(*(part[self._part(table)] for part in self._projection))

    def ratings(self, table: int) -> Floats:
        return np.asarray(self._means[table] + self.shift)

    def variances(self, table: int) -> Floats:
        return self._variances[self._part(table)]

    def _part(self, table: int) -> slice:
        return slice(*self._bounds[table : table + 2])

    @cached_property
    def _variances(self) -> Floats:
        """Of each rating less the weighted mean of its table."""
        posterior, table, (rows, own) = self.posterior, self._table, self._projection
        weights = np.concatenate([league.datum.weights for league in self._leagues])
        means = sparse.csr_array((weights, (table, np.arange(len(table))))) @ rows
        entries, with_mean = rows.tocoo(), own * weights
        for some, solved in posterior.solved(means):
            column = table[entries.row] - some.start
            inside = (column >= 0) & (column < solved.shape[1])
            products = entries.data[inside] * solved[entries.col[inside], column[inside]]
            with_mean += np.bincount(entries.row[inside], products, len(table))
        of_mean = np.bincount(table, weights * with_mean)[table]
        variance = posterior.covariance.of_sparse(rows) + own - 2 * with_mean + of_mean
        return np.where(weights == 1, 0, posterior.settings.noise * variance.clip(0))


def anchor_shift(leagues: Sequence[League], ratings: Sequence[Floats]) -> float:
    """What gives an anchor its rating in the last table that it is in."""
    for league, own in zip(reversed(leagues), reversed(ratings), strict=True):
        if league.anchors:
            return float(league.datum.shift(own)[0])
    return 0.0
