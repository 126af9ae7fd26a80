"""Newton steps that keep a likelihood's parameters within limits."""

import numpy as np

from levelrank.arrays import Bools, Floats
from levelrank.linalg.design import Bordered, Design
from levelrank.linalg.system import System
from levelrank.models.league import League
from levelrank.models.likelihood import Climber


class BoundedClimber(Climber):
    """Ratings stay within `reach` of their group's mean, and the rest within `low` and `high`.

    A parameter that presses against its limit is held there, and the others take a Newton step.
    """

    def __init__(
        self, league: League, design: Design, reach: float, low: Floats, high: Floats
    ) -> None:
        super().__init__(league, design)
        self.reach, self.low, self.high = reach, low, high

    def project(self, parameters: Floats) -> Floats:
        ratings, extras = parameters[: self.league.size], parameters[self.league.size :]
        if np.isfinite(self.reach):
            ratings = self._within_reach(ratings)
        return np.concatenate([ratings, extras.clip(self.low, self.high)])

    def at_limit(self, parameters: Floats) -> Bools:
        """Which ratings are as far from the mean as they may be."""
        return np.abs(parameters[: self.league.size]) > self.reach - 1e-9

    def solve(self, parameters: Floats, normal: Bordered, gradient: Floats, slack: float) -> Floats:
        size = self.league.size
        extras, push = parameters[size:], gradient[size:]
        held = ((extras <= self.low) & (push < 0)) | ((extras >= self.high) & (push > 0))
        if held.any():
            normal = _holding(normal, held)
            gradient = np.concatenate([gradient[:size], push * ~held])
        if self.at_limit(parameters).any():
            return self._solve_at_limits(parameters, normal, gradient)
        step = super().solve(parameters, normal, gradient, slack)
        step[size:][held] = 0
        return step

    def _solve_at_limits(self, parameters: Floats, normal: Bordered, gradient: Floats) -> Floats:
        """The step that leaves the held ratings and each group's mean where they are."""
        network, size, group = self.league.network, self.league.size, self.league.group
        at_limit = self.at_limit(parameters)
        push = network.centred(gradient[:size], ~at_limit + 1e-9)
        held = at_limit & (push * parameters[:size] > 0)
        has_held = np.bincount(group, held) > 0
        grounded = held | (network.heaviest(normal.core.diagonal) & ~has_held[group])
        system = System(network, normal, grounded)
        step = system.solve(gradient)
        # A Lagrange multiplier for each group's mean. Groups meet only through the border, and
        # that small coupling is left to the next step.
        padding = np.zeros(len(normal.corner))
        lift = system.solve(np.append(has_held[group], padding))[:size]
        multiplier = np.bincount(group, step[:size]) / np.maximum(np.bincount(group, lift), 1e-12)
        return system.solve(gradient - np.append((multiplier * has_held)[group], padding))

    def _within_reach(self, ratings: Floats) -> Floats:
        """The nearest ratings that average zero by group and lie within reach."""
        group = self.league.group
        shifted = self.league.network.centred(ratings, np.ones(len(ratings)))
        for _ in range(100):
            clipped = shifted.clip(-self.reach, self.reach)
            excess = np.bincount(group, clipped)
            if np.abs(excess).max() < 1e-12 * len(ratings):
                break
            free = np.bincount(group, clipped == shifted)
            shifted = shifted - (excess / np.maximum(free, np.bincount(group) / 2))[group]
        return clipped


def _holding(matrix: Bordered, held: Bools) -> Bordered:
    """The matrix with some dense columns cut loose from all other parameters."""
    corner = np.where(held | held[:, None], np.eye(len(held)), matrix.corner)
    return Bordered(matrix.pattern, matrix.core, matrix.border * ~held, corner)
