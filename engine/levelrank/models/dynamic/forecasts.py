"""Ratings and edges on any day, from the nodes that there are and the drift since."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from levelrank.arrays import Bools, Floats, Ints
from levelrank.linalg.sparse_rows import sparse_rows
from levelrank.models.dynamic.nodes import SIDES, inexperience
from levelrank.models.dynamic.posterior import Posterior
from levelrank.models.dynamic.prior import HOME_DRIFT, debut_precision
from levelrank.models.dynamic.record import YEAR, Fixtures
from levelrank.models.dynamic.settings import Settings
from levelrank.models.dynamic.timeline import Timeline
from levelrank.models.families.outcomes import Edges


class Projection(NamedTuple):
    """Quantities that are rows times the nodes, plus noise of their own."""

    rows: sparse.csr_array
    own_variance: Floats


def wander(timeline: Timeline, day: Ints, settings: Settings) -> Floats:
    """The variance of a rating on a day about its period's rating, which is a mean up to then."""
    return np.asarray(
        settings.variances.drift * (timeline.elapsed(day) % settings.period) / (3 * YEAR)
    )


def strengths(
    posterior: Posterior, timeline: Timeline, teams: Ints, divisions: Ints, day: Ints
) -> Projection:
    """The ratings of some days' periods, apart from the effect of inexperience."""
    steps = posterior.nodes.steps_to(timeline, teams, divisions, day)
    variances = posterior.settings.variances
    return Projection(steps.mean(variances), steps.variance(variances))


def ratings(posterior: Posterior, teams: Ints, day: Ints) -> Projection:
    """Ratings at the end of some days of the record."""
    nodes = posterior.nodes
    rows, variance = strengths(posterior, nodes.timeline, teams, np.zeros_like(teams), day)
    share = inexperience(nodes.record.games_by(teams, day), nodes.is_late(teams, day))
    learning = sparse_rows(nodes.size, (np.full(len(teams), nodes.inexperience), share))
    return Projection(rows + learning, variance + wander(nodes.timeline, day, posterior.settings))


def home_advantages(posterior: Posterior, year: Ints) -> Projection:
    nodes = posterior.nodes
    known = year.clip(max=len(nodes.homes) - 1)
    return Projection(sparse_rows(nodes.size, (nodes.homes[known], 1)), HOME_DRIFT * (year - known))


class Forecast:
    """The edges of fixtures, as of `today`. If that is in the past, they are played that day."""

    def __init__(self, posterior: Posterior, today: int, fixtures: Fixtures) -> None:
        nodes = posterior.nodes
        self._posterior = posterior
        self._played = nodes.record.games_by(fixtures.teams, np.array(today))
        timeline, day = nodes.timeline, np.full(len(fixtures), today)
        if today == nodes.record.day[-1]:
            timeline, day = timeline.reaching(fixtures)
        home, away = (
            strengths(posterior, timeline, teams, divisions, day)
            for teams, divisions in zip(fixtures.teams.T, fixtures.divisions.T, strict=True)
        )
        venue = home_advantages(posterior, timeline.year(day))
        self._is_late = nodes.is_late(fixtures.teams, day[:, None])
        learning = inexperience(self._played, self._is_late) @ SIDES
        self._gap = home.rows - away.rows
        self._rest = sparse.diags_array(fixtures.at_home) @ venue.rows + sparse_rows(
            nodes.size,
            (np.full(len(fixtures), nodes.inexperience), learning),
            (nodes.covariates[None], fixtures.covariates),
        )
        self._own = home.own_variance + away.own_variance + fixtures.at_home * venue.own_variance
        self._own += 2 * wander(timeline, day, posterior.settings)

    def means(self) -> Floats:
        """Without errors, unless a team has never played."""
        if not self._played.all():
            return self.edges().mean
        return np.asarray((self._gap + self._rest) @ self._posterior.mean)

    def edges(self) -> Edges:
        posterior, mean = self._posterior, self._posterior.mean
        variance = posterior.variances(self._gap + self._rest) + self._own
        return edges_of(
            self._gap @ mean,
            self._rest @ mean,
            variance,
            self._played,
            self._is_late,
            posterior.settings,
        )


def edges_of(
    gap: Floats, rest: Floats, variance: Floats, played: Ints, is_late: Bools, settings: Settings
) -> Edges:
    """Add up edges. A team that has not `played` yet is expected to be near its opponent."""
    precision = (played == 0) * debut_precision(is_late, settings.variances)
    kept = 1 / (1 + precision.sum(axis=1) * variance)
    return Edges(kept * gap + rest, settings.noise * kept * variance)
