"""The marginal likelihood of some games, as a function of the variances.

With P the prior's precision, N = P + AᵀWA the normal matrix and x the mode, its logarithm is

    fit(x) + ½·ln det P − ½·ln det N,

where fit is the log likelihood less ½·xᵀPx. For margins the noise is at its best value throughout.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import special

from levelrank.arrays import Floats
from levelrank.linalg.sparse_rows import network_of, on_pattern
from levelrank.linalg.system import System
from levelrank.models.dynamic.likelihoods import NOISE_PRIOR_GAMES
from levelrank.models.dynamic.posterior import Equations, Posterior
from levelrank.models.dynamic.settings import Settings, Variances
from levelrank.models.dynamic.softening import Softening
from levelrank.models.families.outcomes import Edges


class Evidence:
    """One set of games, to be fitted under many settings."""

    def __init__(self, equations: Equations, settings: Settings) -> None:
        self.equations = equations
        self.prior_network = network_of(equations.prior.whole(settings.variances).rows, "auto")
        margin = equations.nodes.record.margin
        # The root mean square of normal margins, without the pull of one mistyped score.
        self.usual_margin = float(np.sqrt(np.pi / 2) * np.abs(margin).mean()) or 1.0

    def at(self, settings: Settings, start: Floats | None = None) -> "Trial":
        return Trial(self, Posterior(self.equations, settings, start=start))

    def noise(self, squares: float) -> float:
        """One game's variance, from the sum of squares of the games and of the prior's rows."""
        guess = 0.7 * self.usual_margin**2
        games = len(self.equations.nodes.record)
        return (squares + NOISE_PRIOR_GAMES * guess) / (games + NOISE_PRIOR_GAMES)


class Trial:
    """The log marginal likelihood under some settings, with its derivatives in the variances."""

    def __init__(self, evidence: Evidence, posterior: Posterior) -> None:
        self.evidence, self.posterior = evidence, posterior
        network, mean = evidence.prior_network, posterior.mean
        self._prior = System(network, on_pattern(posterior.precision, network.pattern))
        self._dof = len(posterior.fitted) + NOISE_PRIOR_GAMES
        fit = posterior.loss.value - float(mean @ (posterior.precision @ mean)) / 2
        self.settings = posterior.settings
        if self.settings.uses_margins:
            self.settings = replace(self.settings, noise=evidence.noise(-2 * fit))
            fit = -self._dof / 2 * np.log(self.settings.noise)
        self.value = fit + (self._prior.log_determinant() - posterior.system.log_determinant()) / 2

    def varied(self, variances: Variances) -> "Trial":
        return self.evidence.at(replace(self.settings, variances=variances), self.posterior.mean)

    @cached_property
    def gradient(self) -> Floats:
        """In `variances.unbounded()`."""
        traces, forces = self._changes
        posterior = self.posterior
        weights = posterior.mean / self.settings.noise
        if not self.settings.uses_margins:
            # The mode moves, and with it each game's curvature, and so ln det N.
            bend = posterior.loss.curvature * (1 - 2 * special.expit(posterior.fitted))
            moved = posterior.nodes.game_rows.T @ (posterior.fitted_variance * bend)
            weights = weights - posterior.system.solve(moved)
        return np.asarray((traces - weights @ forces) / 2)

    @property
    def information(self) -> Floats:
        """The average information (Gilmour, Thompson and Cullis 1995), which needs no traces."""
        posterior, forces, noise = self.posterior, self._changes[1], self.settings.noise
        rows = posterior.nodes.game_rows
        shifts = rows @ self._prior.solve(forces)
        weighted = posterior.loss.curvature[:, None] * shifts
        absorbed = rows.T @ weighted
        information = (shifts.T @ weighted - absorbed.T @ posterior.system.solve(absorbed)) / noise
        if self.settings.uses_margins:
            with_noise = posterior.mean @ forces / noise
            information -= np.outer(with_noise, with_noise) / self._dof
        return np.asarray(information / 2)

    def value_of_softening(self, softening: Softening) -> float:
        """The part of the value that depends on the softening, on the scale of real margins."""
        posterior = self.posterior
        observed = softening.soften(posterior.nodes.record.margin)
        weighted = posterior.likelihood.weight * observed
        rhs = posterior.nodes.game_rows.T @ weighted
        noise = self.evidence.noise(float(weighted @ observed - rhs @ posterior.system.solve(rhs)))
        return float(-self._dof / 2 * np.log(noise) - np.log(softening.stretch(observed)).sum())

    def left_out(self) -> Edges:
        """Each game's edge as the other games give it."""
        posterior, loss = self.posterior, self.posterior.loss
        variance = posterior.fitted_variance / (1 - loss.curvature * posterior.fitted_variance)
        return Edges(posterior.fitted - variance * loss.slope, self.settings.noise * variance)

    @cached_property
    def _changes(self) -> tuple[Floats, Floats]:
        """For each change dP of the precision: trace((P⁻¹ − N⁻¹)·dP), and dP·x as a column."""
        posterior = self.posterior
        before = self._prior.network.pattern.matrix(self._prior.selected())
        after = posterior.system.network.pattern.matrix(posterior.covariance.selected)
        learnt = before - after
        changes = list(posterior.equations.prior.derivatives(self.settings.variances))
        traces = np.array([learnt.multiply(change).sum() for change in changes])
        return traces, np.column_stack([change @ posterior.mean for change in changes])
