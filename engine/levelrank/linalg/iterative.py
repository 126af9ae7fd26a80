"""Solving normal equations by conjugate gradients, with a factor only when they stall."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from levelrank.arrays import Bools, Floats
from levelrank.errors import FitError, TooLargeError
from levelrank.linalg.conjugate_gradients import conjugate_gradients
from levelrank.linalg.design import Bordered
from levelrank.linalg.network import Network
from levelrank.linalg.system import System

# About as many iterations as cost one factorization.
DIAGONAL_ITERATIONS = 200
OLD_FACTOR_ITERATIONS = 12
LAST_RESORT_ITERATIONS = 50_000
# Below this many pairs for each node, a network is nearly a tree, and its factor next to free.
TREE_LIKE = 1.1
TREE_ITERATIONS = 20

CONJUGATE_GRADIENTS = "conjugate-gradients"


class IterativeSolver:
    """Solves a series of similar systems.

    The diagonal is enough of a preconditioner on a well-mixed network. Elsewhere one matrix is
    factored, and serves those after it until they have drifted too far.
    """

    def __init__(self, network: Network, grounded: Bools | None = None) -> None:
        self._network = network
        self._grounded = grounded
        self._system: System | None = None
        self._can_factor = True

    @property
    def method(self) -> str:
        """What has solved the systems so far."""
        return self._network.analysis.solver if self._system else CONJUGATE_GRADIENTS

    def solve(self, normal: Bordered, rhs: Floats, tolerance: float) -> Floats:
        """A solution on any datum, with its error cut to about `tolerance` of its size."""
        if self._network.has_weak_links:
            # An error across a weak link leaves too small a residual for iterations to notice.
            self._system = System(self._network, normal, self._grounded)
            return self._system.solve(rhs)
        precondition = self._system.solve if self._system else self._by_diagonal(normal)
        solution = conjugate_gradients(
            normal.multiplier(), rhs, precondition, tolerance, self._iteration_limit()
        )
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

    def _iteration_limit(self) -> int:
        pattern = self._network.pattern
        if not self._can_factor:
            return LAST_RESORT_ITERATIONS
        if len(pattern.low) < TREE_LIKE * pattern.size:
            return 0 if self._system else TREE_ITERATIONS
        return OLD_FACTOR_ITERATIONS if self._system else DIAGONAL_ITERATIONS

    def _by_diagonal(self, normal: Bordered) -> Callable[[Floats], Floats]:
        # Ungrounded, the matrix is singular but better conditioned.
        scale = 1 / normal.diagonal()
        if self._grounded is not None:
            scale[: len(self._grounded)][self._grounded] = 0
        return partial(np.multiply, scale)
