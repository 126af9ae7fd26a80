"""Newton steps on a network whose parameters must stay within limits."""

from functools import cached_property

import numpy as np

from levelrank.arrays import Bools, Floats
from levelrank.linalg.bounded import bounded_step, outward
from levelrank.linalg.design import Bordered, Design
from levelrank.linalg.network import Network
from levelrank.linalg.newton_solver import NewtonSolver
from levelrank.linalg.system import System

NEAR_LIMIT = 0.1  # times the tolerance of the step
AT_LIMIT = 1e-12


class BoundedNewtonSolver(NewtonSolver):
    """Nodes stay within `radius` of their group's mean, and the other parameters within `limits`.

    A parameter that presses against its limit is held there, and the others take a Newton step.
    `limits` has a row (low, high) for each parameter after the nodes.
    """

    def __init__(
        self, network: Network, design: Design, weight: Floats, radius: float, limits: Floats
    ) -> None:
        super().__init__(network, design, weight)
        self.has_maximum = bool(np.isfinite(radius))
        self._nodes = design.size
        self._radius = radius
        self._low = np.append(np.full(design.size, -radius), limits[:, 0])
        self._high = np.append(np.full(design.size, radius), limits[:, 1])
        self._has_factored = False

    @property
    def method(self) -> str:
        return self.network.analysis.solver if self._has_factored else super().method

    def project(self, parameters: Floats) -> Floats:
        if self.has_maximum:
            nodes, others = np.split(parameters, [self._nodes])
            parameters = np.append(self._within_radius(nodes), others)
        return parameters.clip(self._low, self._high)

    def solve(
        self, parameters: Floats, normal: Bordered, gradient: Floats, tolerance: float
    ) -> Floats:
        step = self._solve_within(NEAR_LIMIT * tolerance, parameters, normal, gradient, tolerance)
        if gradient @ step < 0:
            # Taking the parameters near a limit all the way to it would lead downhill.
            return self._solve_within(AT_LIMIT, parameters, normal, gradient, tolerance)
        return step

    def _solve_within(
        self, near: float, parameters: Floats, normal: Bordered, gradient: Floats, tolerance: float
    ) -> Floats:
        """Parameters within `near` of a limit count as being at it."""
        direction = outward(parameters, self._low, self._high, near)
        if not direction.any():
            return super().solve(parameters, normal, gradient, tolerance)
        pressing = self._pressing(gradient, direction)
        move = np.where(pressing, np.where(direction > 0, self._high, self._low) - parameters, 0)

        def solve_holding(held: Bools) -> Floats:
            return self._solve_holding(parameters, normal, gradient, tolerance, held, move)

        return bounded_step(solve_holding, direction, pressing)

    def _pressing(self, gradient: Floats, direction: Floats) -> Bools:
        """The parameters at a limit that the gradient would take past it.

        Each group's mean is fixed, so a node's gradient counts from the mean of the free nodes'.
        """
        size, net_gradient, held = self._nodes, gradient.copy(), direction != 0
        for _ in range(20):
            net_gradient[:size] = self.network.centred(gradient[:size], ~held[:size] + 1e-9)
            before, held = held, net_gradient * direction > 0
            if np.array_equal(before, held):
                break
        return np.asarray(held)

    def _solve_holding(
        self,
        parameters: Floats,
        normal: Bordered,
        gradient: Floats,
        tolerance: float,
        held: Bools,
        move: Floats,
    ) -> Floats:
        """The best step in which the held parameters make their `move`."""
        network, size = self.network, self._nodes
        group, nodes, extras = network.group, held[:size], held[size:]
        move = move.copy()
        if nodes.any():  # the free nodes make up for the held ones' move, to keep the mean
            free = np.maximum(np.bincount(group, ~nodes), 1)
            move[:size] -= ~nodes * (np.bincount(group, move[:size]) / free)[group]
        rhs = (gradient - normal @ move) * ~held
        corner = np.where(extras | extras[:, None], np.eye(len(extras)), normal.corner)
        normal = Bordered(normal.pattern, normal.core, normal.border * ~extras, corner)
        if nodes.any():
            self._has_factored = True
            step = _MeanKeepingSystem(network, normal, nodes).solve(rhs)
        else:
            step = super().solve(parameters, normal, rhs, tolerance)
        if network.floating.all():
            step[:size] = network.centred(step[:size], np.ones(size))
        return np.where(held, move, move + step)

    def _within_radius(self, values: Floats) -> Floats:
        """The nearest node values that average zero by group and lie within the radius."""
        group = self.network.group
        shifted = self.network.centred(values, np.ones(len(values)))
        for _ in range(200):
            clipped = shifted.clip(-self._radius, self._radius)
            excess = np.bincount(group, clipped)
            if np.abs(excess).max() < 1e-14 * len(values):
                break
            free = np.bincount(group, clipped == shifted)
            shifted = shifted - (excess / np.maximum(free, np.bincount(group) / 2))[group]
        return clipped


class _MeanKeepingSystem(System):
    """Solutions move neither the held nodes nor, by a Lagrange multiplier, their group's mean."""

    def __init__(self, network: Network, normal: Bordered, held: Bools) -> None:
        self._in_held_group = (np.bincount(network.group, held) > 0)[network.group]
        grounded = held | (network.grounding(normal.core.diagonal) & ~self._in_held_group)
        super().__init__(network, normal, grounded)

    def solve_core(self, rhs: Floats) -> Floats:
        solution, group = super().solve_core(rhs), self.network.group
        for column in solution.T:
            column -= self._unit_shift * np.bincount(group, column)[group]
        return solution

    @cached_property
    def _unit_shift(self) -> Floats:
        """The cheapest move that adds one to the sum of each group with a held node."""
        shift = super().solve_core(self._in_held_group[:, None] * 1.0)[:, 0]
        group = self.network.group
        return np.asarray(shift / np.maximum(np.bincount(group, shift), 1e-300)[group])
