"""Solves and draws with a matrix N that is never factored. Q is its inverse."""

from functools import cached_property

import numpy as np
from scipy import sparse

from levelrank.arrays import Floats
from levelrank.errors import TooLargeError
from levelrank.linalg.conjugate_gradients import conjugate_gradients
from levelrank.linalg.factor import Pattern, Symmetric
from levelrank.linalg.sampling.clusters import components, find_clusters, inverse_root, split
from levelrank.linalg.sampling.lanczos import matrix_power
from levelrank.runtime.memory import available_memory

MOST_STEPS = 3000
DRAW_TOLERANCE = 0.02
SOLVE_TOLERANCE = 1e-5  # far tighter, as a solve magnifies slow directions twice over


class Sampler:
    """Q = u·uᵀ/Σu + the covariance given that each connected group sums to zero, with u = Q·1.

    A group's common level is by far its slowest direction, so it is taken exactly, by one solve.
    """

    def __init__(self, pattern: Pattern, matrix: Symmetric, refusal: str) -> None:
        self.refusal = refusal
        self.steps = 0  # that the last draws took
        self.cluster = find_clusters(pattern, matrix)
        within, self.between = split(pattern, matrix, self.cluster)
        self.root = inverse_root(within, self.cluster)
        self.local = self.root @ self.root.T  # B⁻¹: each cluster's covariance, given all others
        self.group = components(pattern, matrix.off != 0)
        self.matrix = pattern.matrix(matrix)

    @cached_property
    def level(self) -> Floats:
        """How each node moves with its group's sum: u."""
        return self.solve(np.ones((len(self.group), 1)))[:, 0]

    def group_sums(self, values: Floats) -> Floats:
        """For each node, the sum over its group."""
        return np.asarray(np.bincount(self.group, values)[self.group])

    def solve(self, rhs: Floats) -> Floats:
        """Q·rhs, as exactly as a factor would give it."""
        solution = np.zeros(rhs.shape)
        for place in np.flatnonzero(rhs.any(axis=0)):
            size = np.abs(self.local @ rhs[:, place]).max()
            scaled = rhs[:, place] / size
            found = conjugate_gradients(self.matrix.dot, scaled, self.local.dot, 1e-13, MOST_STEPS)
            if found is None:
                raise TooLargeError(self.refusal)
            solution[:, place] = size * found
        return solution

    def sample(self, noise: Floats) -> Floats:
        """Turn standard normal noise into draws with covariance Q."""
        of_level = (self._sum_rows @ noise)[self.group]
        spread = self.level / np.sqrt(self.group_sums(self.level))
        return np.asarray(self.centred_draws(noise) + spread[:, None] * of_level)

    def centred_draws(self, noise: Floats) -> Floats:
        """Draws in which each group sums to zero."""
        return self._power(-0.5, noise, DRAW_TOLERANCE)

    def centred_solve(self, rhs: Floats) -> Floats:
        """The covariance of those draws, times rhs."""
        return self._power(-1, self.root.T @ rhs, SOLVE_TOLERANCE)

    def _power(self, power: float, vectors: Floats, tolerance: float) -> Floats:
        """R·(RᵀNR)^power·vectors among the vectors that keep the sums, where B⁻¹ = R·Rᵀ."""

        def whitened(values: Floats) -> Floats:
            coupled = self.root.T @ (self.between @ (self.root @ values))
            return values - self._keeping_sums(coupled)

        # Each step keeps one vector in single precision for each column.
        most = min(MOST_STEPS, int(available_memory() / vectors.nbytes))
        found = matrix_power(whitened, power, self._keeping_sums(vectors), tolerance, most)
        if found is None:
            raise TooLargeError(self.refusal)
        result, self.steps = found
        return np.asarray(self.root @ result)

    def _keeping_sums(self, vectors: Floats) -> Floats:
        return np.asarray(vectors - self._sum_rows.T @ (self._sum_rows @ vectors))

    @cached_property
    def _sum_rows(self) -> sparse.csr_array:
        """Orthonormal rows, one a group, that are proportional to the sums of R·vectors."""
        weights = self.root.T @ np.ones(len(self.group))
        weights /= np.sqrt(self.group_sums(weights**2))
        return sparse.csr_array((weights, (self.group, np.arange(len(weights)))))
