"""Joint draws of the ratings now, and of the paths that they take from here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from levelrank.arrays import Floats, Ints
from levelrank.models.dynamic.forecasts import ratings
from levelrank.models.dynamic.posterior import Posterior
from levelrank.models.dynamic.prior import debut_precision
from levelrank.models.dynamic.record import YEAR, Fixtures
from levelrank.models.estimate import Draws
from levelrank.models.pairings import Pairings


class Paths:
    """Draws for every team of the input. Whenever a day is asked for, it is on the same paths."""

    def __init__(
        self, posterior: Posterior, today: int, random: np.random.Generator, count: int
    ) -> None:
        nodes, variances = posterior.nodes, posterior.settings.variances
        self._posterior, self._today = posterior, today
        teams = np.arange(nodes.coding.teams)
        played = nodes.record.games_by(teams, np.array(today))
        rows, own = ratings(posterior, teams, np.full(len(teams), today))
        # A team that has never played will start near its opponents.
        is_late = nodes.is_late(teams, np.array(today))
        own /= 1 + own * (played == 0) * debut_precision(is_late, variances)
        others = [nodes.levels, nodes.homes, nodes.divisions, nodes.covariates]
        self._drawn = np.union1d(rows.indices, np.concatenate(others))
        self._deviation = float(np.sqrt(posterior.settings.noise))
        errors = self._deviation * posterior.sample(self._drawn, random, count)
        self._values = posterior.mean[self._drawn, None] + errors
        self._seed = int(random.integers(2**63))
        self.now: Floats = rows[:, self._drawn] @ self._values
        self.now[own > 0] += self._noise(own[own > 0], key=(0, 0))

    def of_node(self, node: int) -> Floats:
        return np.asarray(self._values[self._drawn.searchsorted(node)])

    def at(self, fixtures: Fixtures) -> tuple[Floats, Ints]:
        """Ratings as (ratings, draws), and where each side of each fixture is among them."""
        posterior, period = self._posterior, self._posterior.settings.period
        timeline, day = posterior.nodes.timeline, np.full(len(fixtures), self._today)
        if self._today == timeline.ends[-1]:
            timeline, day = timeline.reaching(fixtures)
        today = np.array([self._today])
        breaks, periods = (
            timeline.breaks(day) - timeline.breaks(today),
            timeline.elapsed(day) // period,
        )
        found, places, size = [], np.empty_like(fixtures.teams), 0
        for crossed in np.unique(breaks).tolist():
            is_in_season = breaks == crossed
            state = self._next_season(crossed, fixtures.take(is_in_season)) if crossed else self.now
            reached = 0 if crossed else int(timeline.elapsed(today)[0]) // period
            for wanted in np.unique(periods[is_in_season]).tolist():
                for step in range(reached, wanted):
                    state = state + self._noise(self._drift, key=(crossed + 1, step + 1))
                reached, chosen = wanted, is_in_season & (periods == wanted)
                found.append(state)
                places[chosen], size = size + fixtures.teams[chosen], size + len(state)
        return np.concatenate(found) if len(found) > 1 else found[0], places

    @cached_property
    def _drift(self) -> Floats:
        settings = self._posterior.settings
        return np.full(len(self.now), settings.variances.drift * settings.period / YEAR)

    def _next_season(self, breaks: int, fixtures: Fixtures) -> Floats:
        nodes, variances = self._posterior.nodes, self._posterior.settings.variances
        teams, divisions = np.arange(len(self.now)), np.zeros(len(self.now), dtype=np.int64)
        divisions[fixtures.teams.ravel()[::-1]] = fixtures.divisions.ravel()[::-1]
        steps = nodes.steps_to(nodes.timeline, teams, divisions, np.full(len(teams), self._today))
        kept = np.where(steps.has_previous, variances.carry_over**breaks, 1)
        usual = steps.usual[:, self._drawn] @ self._values
        change = self._noise(variances.form * (1 - kept**2), key=(breaks + 1, 0))
        return np.asarray(usual + kept[:, None] * (self.now - usual) + change)

    def _noise(self, variance: Floats, key: tuple[int, int]) -> Floats:
        random = np.random.default_rng([self._seed, *key])
        noise = random.standard_normal((len(variance), self._values.shape[1]), dtype=np.float32)
        return np.asarray(self._deviation * np.sqrt(variance)[:, None] * noise)


@dataclass(frozen=True)
class DriftingDraws(Draws):
    """Draws whose edges follow the fixtures' dates, also for teams outside the season's table."""

    paths: Paths
    as_fixtures: Callable[[Pairings], Fixtures]

    def edges(self, pairings: Pairings) -> Floats:
        values, places = self.paths.at(self.as_fixtures(pairings))
        sides = Pairings(places[:, 0], places[:, 1], pairings.at_home, pairings.covariates)
        return Draws(values, self.coefficients).edges(sides)
