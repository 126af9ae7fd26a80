"""The most likely unknowns and their covariance, for given settings."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from levelrank.arrays import Floats, Ints, sorted_set
from levelrank.errors import FitError
from levelrank.linalg.covariance import Covariance
from levelrank.linalg.dense import mirrored
from levelrank.linalg.design import Bordered
from levelrank.linalg.factor import BATCH_ENTRIES, Pattern
from levelrank.linalg.iterative import IterativeSolver
from levelrank.linalg.newton import maximize
from levelrank.linalg.sparse_rows import network_of, on_pattern, sparse_rows, weighted_product
from levelrank.linalg.system import System
from levelrank.models.dynamic.likelihoods import likelihood_of
from levelrank.models.dynamic.nodes import Nodes
from levelrank.models.dynamic.prior import Prior
from levelrank.models.dynamic.record import Coding, Record
from levelrank.models.dynamic.settings import Settings
from levelrank.models.families.links import LogLikelihood

FEW_ROWS = 64  # whose variances are quicker by solves than from the selected inverse


class Equations:
    """The rows of the games and of the prior. Other variances change only their values."""

    def __init__(
        self, record: Record, coding: Coding, settings: Settings, solver: str = "auto"
    ) -> None:
        self.nodes = Nodes(record, coding, settings.period)
        self.prior = Prior(self.nodes, settings.covariate_units)
        rows = [self.nodes.game_rows, self.prior.whole(settings.variances).rows]
        self.network = network_of(sparse.vstack(rows, format="csr"), solver)


class _Point(NamedTuple):
    value: float
    gradient: Floats
    curvature: Floats  # by game


class Posterior:
    """Means are in points or log odds, and variances in units of `settings.noise`.

    For margins this is exact. For wins it is the normal curve about the mode (Laplace's method).
    """

    def __init__(
        self,
        equations: Equations,
        settings: Settings,
        with_errors: bool = True,
        start: Floats | None = None,
    ) -> None:
        self.equations, self.nodes, self.settings = equations, equations.nodes, settings
        self.likelihood = likelihood_of(self.nodes.record, settings)
        self.precision = equations.prior.precision(settings.variances)
        self._with_errors = with_errors
        self._iterative = IterativeSolver(equations.network)
        self.mean = self._least_squares() if settings.uses_margins else self._mode(start)

    @property
    def solver(self) -> str:
        network = self.equations.network
        return network.analysis.solver if self._with_errors else self._iterative.method

    @cached_property
    def fitted(self) -> Floats:
        """Each game's edge."""
        return np.asarray(self.nodes.game_rows @ self.mean)

    @cached_property
    def fitted_variance(self) -> Floats:
        return self.covariance.of_sparse(self.nodes.game_rows)

    @cached_property
    def loss(self) -> LogLikelihood:
        return self.likelihood.loss(self.fitted)

    @cached_property
    def system(self) -> System:
        curvature = self.likelihood.weight if self.settings.uses_margins else self.loss.curvature
        return System(self.equations.network, self._normal(curvature))

    @cached_property
    def covariance(self) -> Covariance:
        return Covariance(self.system)

    def solved(self, rows: sparse.csr_array) -> Iterator[tuple[slice, Floats]]:
        """The covariance of all nodes with each row, for as many rows at a time as fit."""
        step = max(BATCH_ENTRIES // self.nodes.size, 1)
        for start in range(0, rows.shape[0], step):
            some = slice(start, start + step)
            yield some, self.system.solve(rows[some].T.toarray())

    def joint_covariance(self, rows: sparse.csr_array) -> Floats:
        """The dense covariance of a few thousand rows at most."""
        if rows.shape[0] <= FEW_ROWS or not self.equations.network.has_factor:
            return np.hstack([rows @ solved for _, solved in self.solved(rows)])
        # Entries of the inverse need only the part of the factor that lies above their nodes.
        nodes = sorted_set(rows.indices)
        is_upper = np.tri(len(nodes), dtype=bool).T
        low, high = (nodes[side] for side in is_upper.nonzero())
        among = np.zeros(is_upper.shape)
        among[is_upper] = self.system.entries(Pattern(self.nodes.size, low, high))
        return np.asarray(rows[:, nodes] @ (rows[:, nodes] @ mirrored(among)).T)

    def variances(self, rows: sparse.csr_array) -> Floats:
        if 0 < rows.shape[0] <= FEW_ROWS:
            return self.joint_covariance(rows).diagonal()
        return self.covariance.of_sparse(rows)

    def sample(self, nodes: Ints, random: np.random.Generator, count: int) -> Floats:
        """Errors of some nodes, as (nodes, count)."""
        if len(nodes) < count:
            root = np.linalg.cholesky(
                self.joint_covariance(sparse_rows(self.nodes.size, (nodes, 1)))
            )
            return np.asarray(root @ random.standard_normal((len(nodes), count)))
        step = max(BATCH_ENTRIES // self.nodes.size, 1)
        sizes = np.diff([*range(0, count, step), count])
        return np.hstack([self.system.sample(random, size)[nodes] for size in sizes])

    def _normal(self, curvature: Floats) -> Bordered:
        matrix = weighted_product(self.nodes.game_rows, curvature) + self.precision
        return on_pattern(matrix, self.equations.network.pattern)

    def _least_squares(self) -> Floats:
        rhs = self.nodes.game_rows.T @ (self.likelihood.weight * self.likelihood.observed)
        if self._with_errors:
            return self.system.solve(rhs)
        return self._iterative.solve(self.system.normal, rhs, 1e-11)

    def _mode(self, start: Floats | None) -> Floats:
        rows = self.nodes.game_rows

        def evaluate(values: Floats) -> _Point:
            loss, pull = self.likelihood.loss(rows @ values), self.precision @ values
            return _Point(
                loss.value - values @ pull / 2, rows.T @ loss.slope - pull, loss.curvature
            )

        def step(_: Floats, point: _Point, damping: float) -> Floats:
            tolerance = min(max(damping, 1e-3), 0.1)
            return self._iterative.solve(self._normal(point.curvature), point.gradient, tolerance)

        start = np.zeros(self.nodes.size) if start is None else start
        optimum = maximize(evaluate, step, start, has_maximum=True)
        if not optimum.converged:
            raise FitError("The ratings did not converge. Check the games' weights and covariates.")
        return optimum.parameters
