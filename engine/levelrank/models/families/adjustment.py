"""Weighted least squares on a league's network, with its precision (Stevens, sections 3 and 4)."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from levelrank.arrays import Bools, Floats, ratio
from levelrank.linalg.covariance import Covariance
from levelrank.linalg.design import Design
from levelrank.linalg.iterative import IterativeSolver
from levelrank.linalg.network import Network
from levelrank.linalg.penalty import Penalty, penalised_normal
from levelrank.linalg.system import System
from levelrank.models.league import League


class Solution(NamedTuple):
    parameters: Floats  # on no particular datum
    residuals: Floats
    solver: str


class Adjustment:
    """The normal equations of a design, ready for any observations.

    A game's weight is its precision p times its decay d. Decay says how much a game matters, not
    how well it was measured, so under decay the covariance is the sandwich S₀²·Q(AᵀD²PA)Q.
    """

    def __init__(
        self,
        league: League,
        network: Network,
        design: Design,
        *,
        dof: int,
        with_errors: bool,
        penalty: Penalty | None = None,
        grounded: Bools | None = None,
    ) -> None:
        self.league, self.design, self.dof = league, design, dof
        self._penalty, self._grounded = penalty, grounded
        self.system = System(network, penalised_normal(design, league.weight, penalty), grounded)
        self.cofactors = Covariance(self.system)
        self.covariance = self.cofactors if with_errors else None
        if with_errors and league.decays:
            meat = penalised_normal(design, league.weight * league.decay, penalty)
            self.covariance = Covariance(self.system, meat)

    def solve(self, observed: Floats) -> Solution:
        design, weight, network = self.design, self.league.weight, self.system.network
        iterative = None if self.covariance else IterativeSolver(network, self._grounded)
        parameters, residuals = np.zeros(design.size + design.extra.shape[1]), observed
        # Each further pass wins back digits that forming the normal matrix lost.
        for tolerance in (1e-11, 0.1, 0.01, 0.01, 0.01):
            rhs = design.transposed_times(weight * residuals)
            if self._penalty:
                rhs -= self._penalty.gradient(parameters)
            if iterative:
                correction = iterative.solve(self.system.normal, rhs, tolerance)
            else:
                correction = self.system.solve(rhs)
            parameters += correction
            residuals = observed - design @ parameters
            if np.abs(correction).max() <= 1e-7 * np.abs(parameters).max():
                break
        solver = iterative.method if iterative else network.analysis.solver
        return Solution(parameters, residuals, solver)

    @cached_property
    def redundancy(self) -> Floats:
        """The share of an error in a game's margin that shows in its own residual."""
        return self.cofactors.redundancy(self.design, self.league.weight)

    @cached_property
    def residual_dof(self) -> float:
        """What Σpdv² comes to, on average, in units of one game's variance."""
        if self.dof < 1 or not (self.league.decays or self._penalty):
            return self.dof
        if not self.covariance:
            return np.nan
        # A penalty's rows take a part of the degrees of freedom, and leave the games the rest.
        of_games = float(self.redundancy.sum()) if self._penalty else self.dof
        return of_games * float(self.league.decay @ self.redundancy / self.redundancy.sum())

    @cached_property
    def effective_dof(self) -> float:
        """Satterthwaite's degrees of freedom for S₀², or NaN if there are none."""
        if not self.residual_dof > 0:
            return np.nan
        if not self.league.decays:
            return self.residual_dof
        shares = self.league.decay * self.redundancy
        return self.residual_dof * float(shares.sum() / (self.league.decay @ shares))

    def unit_variance(self, residuals: Floats) -> float:
        """S₀² (4-2): the variance of one game of unit precision, whatever its age."""
        if not self.residual_dof > 0:
            return np.nan
        return float(self.league.weight @ residuals**2) / self.residual_dof

    def residual_cofactors(self) -> Floats:
        """Each residual's variance in units of S₀²; zero where nothing checks the game."""
        redundancy, precision = self.redundancy, self.league.precision
        if self.covariance is None or not self.league.decays:
            return redundancy / precision
        cofactors = (2 * redundancy - 1) / precision + self.covariance.of_fitted(self.design)
        return np.where(redundancy > 0, np.maximum(cofactors, redundancy**2 / precision), 0.0)

    def studentized(self, residuals: Floats) -> Floats:
        """Each residual over its own standard deviation; NaN where nothing checks the game."""
        spread = np.sqrt(self.unit_variance(residuals) * self.residual_cofactors())
        return np.where(self.redundancy > 0, ratio(residuals, spread), np.nan)
