"""Newton steps that keep a likelihood's parameters within limits."""

from functools import cached_property

import numpy as np

from levelrank.arrays import Bools, Floats
from levelrank.linalg.design import Bordered, Design
from levelrank.linalg.system import System
from levelrank.models.league import League
from levelrank.models.likelihood import Climber

NEAR_LIMIT = 0.1  # times the slack of the step


class BoundedClimber(Climber):
    """Ratings stay within `reach` of their group's mean, and the rest within `low` and `high`.

    A parameter that presses against its limit is held there, and the others take a Newton step.
    """

    def __init__(
        self, league: League, design: Design, reach: float, low: Floats, high: Floats
    ) -> None:
        super().__init__(league, design)
        self.reach = reach
        self.has_maximum = bool(np.isfinite(reach))
        self.low = np.append(np.full(league.size, -reach), low)
        self.high = np.append(np.full(league.size, reach), high)

    def project(self, parameters: Floats) -> Floats:
        size = self.league.size
        if self.has_maximum:
            parameters = np.append(self._within_reach(parameters[:size]), parameters[size:])
        return parameters.clip(self.low, self.high)

    def solve(self, parameters: Floats, normal: Bordered, gradient: Floats, slack: float) -> Floats:
        near = NEAR_LIMIT * slack
        outward = (parameters > self.high - near) * 1.0 - (parameters < self.low + near)
        if not outward.any():
            return super().solve(parameters, normal, gradient, slack)
        held = self._pressing(gradient, outward)
        move = np.where(held, np.where(outward > 0, self.high, self.low) - parameters, 0)
        while True:
            step = self._solve_holding(parameters, normal, gradient, slack, held, move)
            leaving = ~held & (step * outward > 0)
            if not leaving.any():
                return step
            held |= leaving

    def _pressing(self, gradient: Floats, outward: Floats) -> Bools:
        """Who pushes outward. The mean is fixed, so a team must outdo the free teams' push."""
        size, push, held = self.league.size, gradient.copy(), outward != 0
        for _ in range(20):
            push[:size] = self.league.network.centred(gradient[:size], ~held[:size] + 1e-9)
            before, held = held, push * outward > 0
            if np.array_equal(before, held):
                break
        return np.asarray(held)

    def _solve_holding(
        self,
        parameters: Floats,
        normal: Bordered,
        gradient: Floats,
        slack: float,
        held: Bools,
        move: Floats,
    ) -> Floats:
        """The best step in which the held parameters make their `move`."""
        network, size = self.league.network, self.league.size
        group, nodes, extras = network.group, held[:size], held[size:]
        move = move.copy()
        free = np.maximum(np.bincount(group, ~nodes), 1)
        move[:size] -= ~nodes * (np.bincount(group, move[:size]) / free)[group]
        rhs = (gradient - normal @ move) * ~held
        corner = np.where(extras | extras[:, None], np.eye(len(extras)), normal.corner)
        normal = Bordered(normal.pattern, normal.core, normal.border * ~extras, corner)
        if nodes.any():
            step = _MeanKeepingSystem(self.league, normal, nodes).solve(rhs)
        else:
            step = super().solve(parameters, normal, rhs, slack)
        step[:size] = network.centred(step[:size], np.ones(size))
        return np.where(held, move, move + step)

    def _within_reach(self, ratings: Floats) -> Floats:
        """The nearest ratings that average zero by group and lie within reach."""
        group = self.league.group
        shifted = self.league.network.centred(ratings, np.ones(len(ratings)))
        for _ in range(200):
            clipped = shifted.clip(-self.reach, self.reach)
            excess = np.bincount(group, clipped)
            if np.abs(excess).max() < 1e-14 * len(ratings):
                break
            free = np.bincount(group, clipped == shifted)
            shifted = shifted - (excess / np.maximum(free, np.bincount(group) / 2))[group]
        return clipped


class _MeanKeepingSystem(System):
    """Solutions move neither the held teams nor, by a Lagrange multiplier, their group's mean."""

    def __init__(self, league: League, normal: Bordered, held: Bools) -> None:
        self._bound = (np.bincount(league.group, held) > 0)[league.group]
        grounded = held | (league.network.heaviest(normal.core.diagonal) & ~self._bound)
        super().__init__(league.network, normal, grounded)

    def solve_core(self, rhs: Floats) -> Floats:
        solution, group = super().solve_core(rhs), self.network.group
        for column in solution.T:
            column -= self._lift * np.bincount(group, column)[group]
        return solution

    @cached_property
    def _lift(self) -> Floats:
        """The cheapest move that raises each bound group's sum by one."""
        lift, group = super().solve_core(self._bound[:, None] * 1.0)[:, 0], self.network.group
        return np.asarray(lift / np.maximum(np.bincount(group, lift), 1e-300)[group])
