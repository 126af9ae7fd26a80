"""Solving normal equations by conjugate gradients, with a factor only when they stall."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from levelrank.arrays import Bools, Floats
from levelrank.errors import FitError, TooLargeError
from levelrank.linalg.coarse import CoarseNetwork
from levelrank.linalg.conjugate_gradients import conjugate_gradients
from levelrank.linalg.design import Bordered
from levelrank.linalg.network import Network
from levelrank.linalg.system import System

# About as many iterations as cost one factorization.
DIAGONAL_ITERATIONS = 200
ITERATIONS_BEFORE_VAST_FACTOR = 1000
OLD_FACTOR_ITERATIONS = 12

LAST_RESORT_ITERATIONS = 50_000  # where no factor fits
# Below this many pairs for each node, a network is nearly a tree, and its factor next to free.
TREE_LIKE = 1.1
TREE_ITERATIONS = 20

COARSENED_FROM = 10_000  # nodes in one group
ITERATIONS_A_DIGIT = 16  # past which a coarse network repays its cost
MOST_COARSE_ENTRIES = 2  # in its factor, for each pair of the fine network

CONJUGATE_GRADIENTS = "conjugate-gradients"


class IterativeSolver:
    """Solves a series of similar systems.

    The diagonal is enough of a preconditioner on a well-mixed network, and a large one that is
    spread out gets a coarse network beside it. Failing those one matrix is factored, and serves
    those after it until they have drifted too far.
    """

    def __init__(self, network: Network, grounded: Bools | None = None) -> None:
        self._network = network
        self._grounded = grounded
        self._system: System | None = None
        self._coarse: CoarseNetwork | None = None
        self._is_tree_like = len(network.pattern.low) < TREE_LIKE * network.pattern.size
        is_large = np.bincount(network.group).max() >= COARSENED_FROM
        self._can_coarsen = is_large and grounded is None and not self._is_tree_like
        self._can_factor = True
        self._most_iterations = DIAGONAL_ITERATIONS

    @property
    def method(self) -> str:
        """What has solved the systems so far."""
        return self._network.analysis.solver if self._system else CONJUGATE_GRADIENTS

    def solve(self, normal: Bordered, rhs: Floats, tolerance: float) -> Floats:
        """A solution on any datum, with its error cut to about `tolerance` of its size."""
        if self._network.has_weak_links:
            self._system = System(self._network, normal, self._grounded)
            return self._system.solve(rhs)
        progress = np.zeros_like(rhs)
        solution = self._iterate(normal, rhs, tolerance, progress)
        if solution is None and self._can_coarsen:
            self._coarsen()
            solution = self._iterate(normal, rhs, tolerance, progress)
        if solution is not None:
            return solution
        if not self._can_factor:
            raise FitError(
                "This network is too large to factor, and too loosely joined for conjugate "
                "gradients to converge. Rate its parts apart, or use a machine with more memory."
            )
        with suppress(TooLargeError):
            if self._network.has_factor:
                self._system = System(self._network, normal, self._grounded)
                return self._system.solve(rhs)
        self._system, self._can_factor = None, False
        return self.solve(normal, rhs, tolerance)

    def _iterate(
        self, normal: Bordered, rhs: Floats, tolerance: float, start: Floats
    ) -> Floats | None:
        if not (limit := self._iteration_limit(tolerance)):
            return None
        precondition = self._system.solve if self._system else self._without_factor(normal)
        try:
            return conjugate_gradients(
                normal.multiplier(), rhs, precondition, tolerance, limit, start
            )
        except FitError:  # rounding left the coarse matrix with no factor
            self._coarse = None
            return None

    def _iteration_limit(self, tolerance: float) -> int:
        if not self._can_factor:
            return LAST_RESORT_ITERATIONS
        if self._is_tree_like:
            return 0 if self._system else TREE_ITERATIONS
        if self._can_coarsen:
            return int(ITERATIONS_A_DIGIT * (1 - math.log10(tolerance)))
        return OLD_FACTOR_ITERATIONS if self._system else self._most_iterations

    def _without_factor(self, normal: Bordered) -> Callable[[Floats], Floats]:
        # Ungrounded, the matrix is singular but better conditioned.
        scale = 1 / normal.diagonal()
        if self._grounded is not None:
            scale[: len(self._grounded)][self._grounded] = 0
        if self._coarse is None:
            return partial(np.multiply, scale)
        correction = self._coarse.correction(normal)
        return lambda residual: scale * residual + correction(residual)

    def _coarsen(self) -> None:
        """Take up a coarse network. If even its factor is large, be slow to make the fine one's."""
        self._can_coarsen, coarse = False, CoarseNetwork(self._network)
        most = MOST_COARSE_ENTRIES * len(self._network.pattern.low)
        with suppress(TooLargeError):
            if coarse.network.has_factor and coarse.network.analysis.entries <= most:
                self._coarse = coarse
                return
        self._most_iterations = ITERATIONS_BEFORE_VAST_FACTOR
