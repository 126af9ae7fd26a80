"""Newton steps for an objective that is a sum over the rows of a network's design."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from levelrank.arrays import Floats
from levelrank.linalg.design import Bordered, Design
from levelrank.linalg.iterative import IterativeSolver
from levelrank.linalg.network import Network
from levelrank.linalg.newton import Optimum, maximize

LONGEST_STEP = 3.0  # the most that one step may change a row's value
FIRST_MOVE = 0.2  # stands in for the step before the first
CONCAVE_DAMPING = 4  # so that the first two steps leave out all that is not concave
LEAST_CURVATURE = 0.05  # of a row of unit weight, at full damping


class Caution(NamedTuple):
    """How the curvature is to be changed, so that a step far from the optimum is a safe one."""

    least: Floats  # by row: its curvature is kept above this
    moved: Floats | None = None  # by row: how far its value went in the last step
    damping: float = 0.0  # the share to leave out of any part that is not concave


class Evaluation(NamedTuple):
    """An objective at some parameters."""

    value: float
    slope: Floats  # in each row's value
    gradient: Floats
    curvature: Callable[[Caution], Bordered]  # the negated Hessian


class NewtonSolver:
    """Maximises an objective whose parameters have no bounds."""

    has_maximum = False  # whether bounds make sure of one

    def __init__(self, network: Network, design: Design, weight: Floats) -> None:
        self.network = network
        self._design = design
        self._weight = weight
        self._node_weight = np.maximum(design.node_sums(weight), 1e-300)
        self._moved: Floats = np.full(len(weight), FIRST_MOVE)
        self._linear_solver = IterativeSolver(network)

    @property
    def method(self) -> str:
        """What has solved the steps so far."""
        return self._linear_solver.method

    def maximize(
        self, objective: Callable[[Floats], Evaluation], start: Floats
    ) -> Optimum[Evaluation]:
        return maximize(objective, self._step, start, self.project, self.has_maximum)

    def project(self, parameters: Floats) -> Floats:
        """The nearest parameters that are allowed."""
        return parameters

    def solve(
        self, parameters: Floats, normal: Bordered, gradient: Floats, tolerance: float
    ) -> Floats:
        """The step from `parameters` that solves normal·step = gradient."""
        # A floating group's gradient sums to zero but for rounding, which no step could remove.
        network, diagonal = self.network, normal.core.diagonal
        nodes, extras = gradient[: len(diagonal)], gradient[len(diagonal) :]
        balanced = diagonal * network.centred(nodes / diagonal, diagonal)
        nodes = np.where(network.floating[network.group], balanced, nodes)
        return self._linear_solver.solve(normal, np.concatenate([nodes, extras]), tolerance)

    def _step(self, parameters: Floats, point: Evaluation, damping: float) -> Floats:
        least = self._least_curvature(point.gradient, damping)
        normal = point.curvature(Caution(least, self._moved, min(CONCAVE_DAMPING * damping, 1)))
        step = self.solve(parameters, normal, point.gradient, min(max(damping, 1e-3), 0.1))
        change = np.abs(self._design @ step)
        scale = LONGEST_STEP / max(change.max(), LONGEST_STEP)
        self._moved = scale * change
        return np.asarray(scale * step)

    def _least_curvature(self, gradient: Floats, damping: float) -> Floats:
        """Far out, a node has slope but next to no curvature. Lend it enough for a modest step."""
        design, floor = self._design, max(LEAST_CURVATURE * damping**2, 1e-10)
        if self.has_maximum:
            return floor * self._weight
        needed = np.abs(gradient[: design.size]) / (LONGEST_STEP * self._node_weight)
        needed = np.maximum(needed, floor)
        return np.asarray(np.maximum(needed[design.first], needed[design.second]) * self._weight)
