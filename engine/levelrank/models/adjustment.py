"""Weighted least squares on a league's network, with its precision (Stevens, sections 3 and 4)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from levelrank.arrays import Bools, Floats
from levelrank.linalg.covariance import Covariance
from levelrank.linalg.design import Design
from levelrank.linalg.iterative import IterativeSolver
from levelrank.linalg.system import System
from levelrank.models.league import League


@dataclass
class Adjustment:
    """The normal equations of a design, ready for any observations.

    A game's weight is its precision p times its decay d. Decay says how much a game matters, not
    how well it was measured, so under decay the covariance is the sandwich S₀²·Q(AᵀD²PA)Q.
    """

    league: League
    design: Design
    dof: int
    with_precision: bool
    grounded: Bools | None = None

    def __post_init__(self) -> None:
        league = self.league
        self.system = System(league.network, self.design.normal(league.weight), self.grounded)
        self.cofactors = Covariance(self.system)
        self.covariance = self.cofactors if self.with_precision else None
        if self.with_precision and league.decays:
            self.covariance = Covariance(
                self.system, self.design.normal(league.weight * league.decay)
            )

    def solve(self, observed: Floats) -> Floats:
        """The parameters, on any datum."""
        design, weight = self.design, self.league.weight
        iterative = IterativeSolver(self.league.network, self.grounded)
        parameters = np.zeros(design.size + design.extra.shape[1])
        # Each further pass wins back digits that forming the normal matrix lost.
        for tolerance in (1e-11, 0.1, 0.01, 0.01, 0.01):
            rhs = design.transposed_times(weight * (observed - design @ parameters))
            if self.with_precision:
                correction = self.system.solve(rhs)
            else:
                correction = iterative.solve(self.system.normal, rhs, tolerance)
            parameters += correction
            if np.abs(correction).max() <= 1e-7 * np.abs(parameters).max():
                break
        return parameters

    @cached_property
    def redundancy(self) -> Floats:
        """The share of an error in a game's margin that shows in its own residual."""
        return self.cofactors.redundancy(self.design, self.league.weight)

    @cached_property
    def relevant_dof(self) -> float:
        """What Σpdv² comes to, on average, in units of one game's variance."""
        if not self.league.decays or self.dof < 1:
            return self.dof
        if not self.with_precision:
            return np.nan
        return self.dof * float(self.league.decay @ self.redundancy / self.redundancy.sum())

    @cached_property
    def effective_dof(self) -> float:
        """Satterthwaite's degrees of freedom for S₀², or NaN if there are none."""
        if not self.relevant_dof > 0:
            return np.nan
        if not self.league.decays:
            return self.dof
        shares = self.league.decay * self.redundancy
        return self.relevant_dof * float(shares.sum() / (self.league.decay @ shares))

    def unit_variance(self, residuals: Floats) -> float:
        """S₀² (4-2): the variance of one game of unit precision, whatever its age."""
        if not self.relevant_dof > 0:
            return np.nan
        return float(self.league.weight @ residuals**2) / self.relevant_dof

    def residual_cofactors(self) -> Floats:
        """Each residual's variance in units of S₀²; zero where nothing checks the game."""
        redundancy, precision = self.redundancy, self.league.precision
        if self.covariance is None or not self.league.decays:
            return redundancy / precision
        cofactors = (2 * redundancy - 1) / precision + self.covariance.of_fitted(self.design)
        return np.where(redundancy > 0, np.maximum(cofactors, redundancy**2 / precision), 0.0)
