"""Solving a network's normal equations: ground what floats, and eliminate the border last."""

from functools import cached_property
from typing import Any

import numpy as np

from levelrank.arrays import Bools, Floats, Ints
from levelrank.errors import FitError
from levelrank.linalg.design import Bordered
from levelrank.linalg.factor import Factor, NotPositiveDefiniteError, Pattern, Symmetric
from levelrank.linalg.network import Network


class System:
    """A normal matrix with some nodes held at zero. Q is its inverse on the other parameters.

    Q = Q₀ + U·S⁻¹·Uᵀ, where Q₀ is the core's inverse, S the border's Schur complement and
    U = [−Q₀·border; I].
    """

    def __init__(self, network: Network, normal: Bordered, grounded: Bools | None = None) -> None:
        self.network = network
        self.normal = normal
        self.grounded = network.grounding(normal.core.diagonal) if grounded is None else grounded
        self._factor: Factor | None = None
        self._coupling: Floats | None = None
        self._of_meat: System | None = None  # kept from one batch of draws to the next

    @property
    def factor(self) -> Factor:
        """The factor of the grounded core."""
        if self._factor is None:
            self._factor = self._factorize()
        return self._factor

    def _factorize(self) -> Factor:
        try:
            return self.network.analysis.factor(self._ground(self.normal.core, 1.0))
        except NotPositiveDefiniteError:
            raise FitError(
                "The games' weights differ too widely for double precision: some teams are tied "
                "to the rest by next to nothing. Leave out or raise the smallest weights."
            ) from None

    @property
    def coupling(self) -> Floats:
        """How each parameter moves with the dense ones: U = [−Q₀·border; I]."""
        if self._coupling is None:
            self._coupling = _coupling_from(self.solve_core(self.normal.border))
        return self._coupling

    def _solve_with_border(self, rhs: Floats) -> Floats:
        """Q₀·rhs. The first call finds the coupling too, in the same pass over the factor."""
        if self._coupling is not None:
            return self.solve_core(rhs)
        extras = self.normal.border.shape[1]
        solved = self.solve_core(np.hstack([self.normal.border, rhs]))
        self._coupling = _coupling_from(solved[:, :extras])
        return solved[:, extras:]

    @cached_property
    def schur_inverse(self) -> Floats:
        """S⁻¹. Where a likelihood is not concave, S is made positive so that steps go uphill."""
        border, corner = self.normal.border, self.normal.corner
        schur = corner + border.T @ self.coupling[: len(border)]
        if len(schur) < 2:
            return np.asarray(1 / np.maximum(np.abs(schur), 1e-215))
        values, vectors = np.linalg.eigh(schur)
        values = np.maximum(np.abs(values), 1e-15 * np.abs(values).max(initial=1e-200))
        return np.asarray(vectors / values @ vectors.T)

    def solve_core(self, rhs: Floats) -> Floats:
        """Q₀·rhs, for rhs of shape (nodes, k)."""
        free = rhs.copy()
        free[self.grounded] = 0
        return self.factor.solve(free) if rhs.size else rhs

    def solve(self, rhs: Floats) -> Floats:
        """Q·rhs, for a vector or for columns."""
        columns = rhs.reshape(len(rhs), -1)
        size = len(self.grounded)
        core = self._solve_with_border(columns[:size])
        solution: Floats = self.coupling.dot(self.schur_inverse @ (self.coupling.T @ columns))
        solution[:size] += core
        return solution.reshape(rhs.shape)

    def log_determinant(self) -> float:
        """ln det of the matrix without its grounded nodes."""
        return self.factor.log_determinant() - float(np.linalg.slogdet(self.schur_inverse)[1])

    def selected(self, meat: Symmetric | None = None) -> Symmetric:
        """Q₀ on the pattern, or Q₀·meat·Q₀."""
        if meat is None:
            return self._ground(self.factor.inverse(), 0.0)
        return self.factor.sandwich(self._ground(meat, 0.0))

    def entries(self, pairs: Pattern, meat: Symmetric | None = None) -> Floats:
        """Q₀, or Q₀·meat·Q₀, at any pairs."""
        return self.factor.entries(pairs, meat and self._ground(meat, 0.0))

    def sample(
        self, random: np.random.Generator, draws: int, meat: Bordered | None = None
    ) -> Floats:
        """Errors with covariance Q, or Q·meat·Q, as (parameters, draws)."""
        if meat:
            # If z has the covariance meat⁻¹, then meat·z has the covariance meat.
            if self._of_meat is None or self._of_meat.normal is not meat:
                self._of_meat = System(self.network, meat, self.grounded)
            return self.solve(meat @ self._of_meat.sample(random, draws))
        size = len(self.grounded)
        core = self.factor.sample(random.standard_normal((size, draws)))
        core[self.grounded] = 0
        values, vectors = np.linalg.eigh(self.schur_inverse)
        root = vectors * np.sqrt(np.abs(values)) @ vectors.T
        errors: Floats = self.coupling.dot(root @ random.standard_normal((len(root), draws)))
        errors[:size] += core
        return errors

    def release(self) -> None:
        """Free the factor. It is made again if needed."""
        self._factor = self._of_meat = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_factor": None, "_of_meat": None}

    def _ground(self, matrix: Symmetric, diagonal: float) -> Symmetric:
        off = matrix.off.copy()
        off[self._grounded_pairs] = 0
        return Symmetric(np.where(self.grounded, diagonal, matrix.diagonal), off)

    @cached_property
    def _grounded_pairs(self) -> Ints:
        pattern = self.network.pattern
        return (self.grounded.take(pattern.low) | self.grounded.take(pattern.high)).nonzero()[0]


def _coupling_from(solved_border: Floats) -> Floats:
    return np.concatenate([-solved_border, np.eye(solved_border.shape[1])])
