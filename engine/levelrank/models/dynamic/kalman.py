"""A Kalman filter that carries a fit on through part of one season, day by day."""

import numpy as np
from scipy import linalg, sparse

from levelrank.arrays import Floats, Ints
from levelrank.linalg.sparse_rows import sparse_rows
from levelrank.models.dynamic.forecasts import edges_of, home_advantages, strengths, wander
from levelrank.models.dynamic.likelihoods import Likelihood, Margins, likelihood_of
from levelrank.models.dynamic.nodes import SIDES, inexperience
from levelrank.models.dynamic.posterior import Posterior
from levelrank.models.dynamic.prior import opponent_precision
from levelrank.models.dynamic.record import YEAR, Fixtures, Record
from levelrank.models.families.outcomes import Edges

MOST_TEAMS = 5000  # past this, a fit for each night is quicker
NEWTON_STEPS = 3  # on each day's wins


class Filter:
    """The mean and dense covariance of some teams' current ratings, and of the coefficients.

    For margins it gives just what a new fit would. For wins it does not look again at how
    surprising earlier results were, and so differs a little.
    """

    def __init__(self, posterior: Posterior, record: Record, teams: Ints) -> None:
        """`record` has the games of `posterior` and then more of the same year, among `teams`."""
        nodes = posterior.nodes
        self._settings, self._record, self._timeline = posterior.settings, record, nodes.timeline
        self._likelihood = likelihood_of(record, self._settings)
        self._opponent_precision = opponent_precision(record.careers, self._settings.variances)
        self._known, today = len(nodes.record), nodes.record.day[-1:]
        self._period = self._period_of(today)
        self.teams, self.played = teams, nodes.record.games_by(teams, today)

        # A team's next game tells its division for the season, and a newcomer's first day.
        coming = record.take(slice(self._known, None))
        playing, side = np.unique(coming.teams, return_index=True)
        divisions, next_day = np.zeros_like(teams), today.repeat(len(teams))
        divisions[teams.searchsorted(playing)] = coming.divisions.ravel()[side]
        next_day[teams.searchsorted(playing)] = coming.day[side // 2]
        self._is_late = nodes.is_late(teams, next_day)
        day = np.where(self.played > 0, today, next_day)
        ratings = strengths(posterior, nodes.timeline, teams, divisions, day)
        home = home_advantages(posterior, nodes.timeline.year(today))
        others = sparse_rows(nodes.size, (np.append(nodes.inexperience, nodes.covariates), 1))
        rows = sparse.vstack([ratings.rows, home.rows, others], format="csr")
        own = np.concatenate([ratings.own_variance, home.own_variance, np.zeros(others.shape[0])])
        self._mean: Floats = rows @ posterior.mean
        self._covariance = np.ascontiguousarray(posterior.joint_covariance(rows))
        self._covariance[np.diag_indices(len(own))] += own

    def learn_until(self, known: int) -> None:
        """Take in the record's games up to this many, a day at a time."""
        day = self._record.day
        while self._known < known:
            stop = int(day.searchsorted(day[self._known], "right"))
            self._learn(slice(self._known, stop))
            self._known = stop

    def edges(self, fixtures: Fixtures) -> Edges:
        teams = self.teams.searchsorted(fixtures.teams)
        rows, played = self._rows(fixtures, teams), self.played[teams]
        variance = self._variances(rows) + self._drift(fixtures.day) * (played > 0).sum(axis=1)
        variance += 2 * wander(self._timeline, fixtures.day, self._settings)
        gap = self._mean[teams] @ SIDES
        return edges_of(
            gap, rows @ self._mean - gap, variance, played, self._is_late[teams], self._settings
        )

    def ratings(self, teams: Ints, weights: Floats) -> tuple[Floats, Floats]:
        """Some teams' ratings now, and their variances about their mean under `weights`."""
        places = self.teams.searchsorted(teams)
        share = inexperience(self.played[places], self._is_late[places])
        rows = sparse_rows(len(self._mean), (places, 1), (len(self.teams) + 1, share))
        own = wander(self._timeline, self._record.day[[self._known - 1]], self._settings)
        with_mean = rows @ (self._covariance @ (weights @ rows)) + own * weights
        variance = self._variances(rows) + own - 2 * with_mean + weights @ with_mean
        return rows @ self._mean, np.where(weights == 1, 0, self._settings.noise * variance.clip(0))

    def _period_of(self, day: Ints) -> Ints:
        return self._timeline.elapsed(day) // self._settings.period

    def _drift(self, day: Ints) -> Floats:
        """The variance that a rating gains from now until some days."""
        days = (self._period_of(day) - self._period) * self._settings.period
        return np.asarray(self._settings.variances.drift * days / YEAR)

    def _rows(self, fixtures: Fixtures, teams: Ints) -> sparse.csr_array:
        learning = inexperience(self.played[teams], self._is_late[teams]) @ SIDES
        columns = np.column_stack([fixtures.at_home, learning, fixtures.covariates])
        coefficients = np.arange(len(self.teams), len(self._mean))
        return sparse_rows(len(self._mean), (teams, SIDES), (coefficients[None], columns))

    def _variances(self, rows: sparse.csr_array) -> Floats:
        return np.asarray((rows @ (rows @ self._covariance).T).diagonal())

    def _learn(self, day: slice) -> None:
        games = self._record.take(day)
        started = np.flatnonzero(self.played)
        self._covariance[started, started] += self._drift(games.day[:1])
        self._period = self._period_of(games.day[:1])
        teams, precision = self.teams.searchsorted(games.teams), self._opponent_precision[day]
        if len(drawn := np.flatnonzero(precision)):
            rows = sparse_rows(len(self._mean), (teams[drawn], SIDES))
            self._update(rows, Margins(np.zeros(len(drawn)), precision[drawn]))
        likelihood = self._likelihood
        results = type(likelihood)(likelihood.observed[day], likelihood.weight[day])
        self._update(self._rows(games, teams), results)
        self.played += np.bincount(teams.ravel(), minlength=len(self.teams))

    def _update(self, rows: sparse.csr_array, likelihood: Likelihood) -> None:
        """Condition on what some results say of the rows' edges."""
        with_state = rows @ self._covariance
        among, expected = rows @ with_state.T, rows @ self._mean
        edge = expected
        for _ in range(1 if isinstance(likelihood, Margins) else NEWTON_STEPS):
            loss = likelihood.loss(edge)
            root = linalg.cholesky(
                among + np.diag(1 / loss.curvature), lower=True, check_finite=False
            )
            surprise = edge + loss.slope / loss.curvature - expected
            gain = linalg.cho_solve((root, True), surprise, check_finite=False)
            edge = expected + among @ gain
        self._mean += gain @ with_state
        explained = linalg.solve_triangular(root, with_state, lower=True, check_finite=False)
        self._covariance -= explained.T @ explained
