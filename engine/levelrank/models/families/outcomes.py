"""From edges to results: each family's chances, prediction intervals and samples."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy import special

from levelrank.arrays import Bools, Floats, ratio
from levelrank.models.families.edge_prior import EdgePrior, normal_variance


class Edges(NamedTuple):
    """Estimated edges, and the variance of each estimate."""

    mean: Floats
    variance: Floats
    at_home: Floats | float = 0.0  # 1, −1 for the visitor's view, or 0 at a neutral site
    cofactors: Floats | None = None  # variance / S₀², which is known even where S₀ is not


class Chances(NamedTuple):
    win: Floats
    tie: Floats
    loss: Floats


@dataclass(frozen=True, kw_only=True)
class Outcomes(ABC):
    """How a game's result follows from its edge, for the home side."""

    has_margins: ClassVar[bool]
    # κ: a game that one side would win with chance p is tied with chance κ·2p(1 − p).
    tie_rate: float = 0.0
    # For regression to the mean. None under --paper, and where the ratings are already shrunk.
    prior: EdgePrior | None = None
    dof: float = np.inf  # of the t distribution behind a prediction's intervals
    points_per_unit: float = 1.0  # real points for each point of an edge; more under a cap

    @abstractmethod
    def win_chance(self, edges: Edges) -> Floats:
        """The chance of winning a game that must have a winner."""

    @abstractmethod
    def sample(self, edge: Floats, random: np.random.Generator) -> Floats:
        """A margin for each true edge, of any shape; only its sign unless `has_margins`."""

    @abstractmethod
    def shared_variance(self, edges: Edges) -> Floats:
        """The part of a result's variance that is due to the ratings' error, from 0 to 1.

        Every game between the same two teams has that part in common.
        """

    def expected(self, edges: Edges) -> Edges:
        """The edges as a prediction gives them: an unsure one is drawn towards the usual."""
        if self.prior is None or not edges.variance.any():
            return Edges(edges.mean, edges.variance)
        return Edges(*self.prior.posterior(edges.mean, edges.variance, edges.at_home))

    def regressed(self, draws: Floats, edges: Edges) -> Floats:
        """Draws (edges, count) about some estimates, moved to where `expected` puts them."""
        expected = self.expected(edges)
        scale = np.sqrt(ratio(expected.variance, np.maximum(edges.variance, 1e-12)))
        moved = expected.mean[:, None] + scale[:, None] * (draws - edges.mean[:, None])
        return np.asarray(moved / self.points_per_unit)

    def chances(self, edges: Edges) -> Chances:
        """A tie's chance is taken equally from both sides."""
        chance = self.win_chance(edges)
        tie = self._tie_chance(chance)
        return Chances(chance - tie / 2, tie, 1 - chance - tie / 2)

    def columns(self, edges: Edges, confidence: float) -> dict[str, Floats]:
        """The family's own columns of a prediction."""
        return {}

    def matching_ties(self, played: Edges, weight: Floats, is_tie: Floats) -> Self:
        """With the tie rate at which some played games would have had as many ties as they did."""
        ties, chance = float(weight @ is_tie), self.win_chance(played)
        most = weight @ (2 * chance * (1 - chance))
        return replace(self, tie_rate=float(ties / np.maximum(most, ties)))

    def _tie_chance(self, chance: Floats) -> Floats:
        return self.tie_rate * 2 * chance * (1 - chance)

    def _sampled_signs(self, chance: Floats, luck: Floats) -> Floats:
        """+1, 0 or −1, for `luck` that is uniform on (0, 1)."""
        lead = chance + luck - 1
        return np.asarray(np.sign(lead) * (np.abs(lead) >= self._tie_chance(chance) / 2))


@dataclass(frozen=True, kw_only=True)
class WinOutcomes(Outcomes):
    """A team with the edge z wins with probability F(z)."""

    has_margins = False
    distribution: Callable[[Floats], Floats]
    is_bare: bool = False  # whether an estimated edge is taken for the true one, as the papers do

    def win_chance(self, edges: Edges) -> Floats:
        """F averaged over the edge's error, by the formula that is exact for a normal F."""
        if self.is_bare:
            return self.distribution(edges.mean)
        edge, luck = self.expected(edges), normal_variance(self.distribution)
        return self.distribution(edge.mean / np.sqrt(1 + edge.variance / luck))

    def shared_variance(self, edges: Edges) -> Floats:
        variance = np.zeros_like(edges.mean) if self.is_bare else self.expected(edges).variance
        return variance / (variance + normal_variance(self.distribution))

    def sample(self, edge: Floats, random: np.random.Generator) -> Floats:
        luck = random.random(edge.shape, dtype=_precision_of(edge))
        return self._sampled_signs(self.distribution(edge), luck)


@dataclass(frozen=True, kw_only=True)
class MarginOutcomes(Outcomes):
    """A margin is its expectation plus normal noise. Everything here is in real points."""

    has_margins = True
    game_variance: float  # of one game's margin about its expectation
    least_variance: float = 0.0
    whole_scores: bool = False
    unit_variance: float = np.nan  # the S₀² that is a factor of the edges' variances

    def expected(self, edges: Edges) -> Edges:
        margin = self.points_per_unit * edges.mean
        if self.prior is None:
            return Edges(margin, self.points_per_unit**2 * edges.variance)
        # A few games measure S₀ badly or not at all, so the prior's own figure takes its place.
        cofactors = edges.cofactors
        if cofactors is None:
            cofactors = edges.variance / (self.unit_variance if self.unit_variance > 0 else 1.0)
        return super().expected(Edges(margin, self.game_variance * cofactors, edges.at_home))

    def shared_variance(self, edges: Edges) -> Floats:
        margin = self.expected(edges)
        return margin.variance / self._spread(margin) ** 2

    def win_chance(self, edges: Edges) -> Floats:
        margin = self.expected(edges)
        return np.asarray(special.stdtr(self.dof, ratio(margin.mean, self._spread(margin))))

    def columns(self, edges: Edges, confidence: float) -> dict[str, Floats]:
        margin = self.expected(edges)
        half_width = special.stdtrit(self.dof, (1 + confidence) / 2) * self._spread(margin)
        low, high = margin.mean - half_width, margin.mean + half_width
        return {"prediction_low": low, "prediction_high": high}

    def sample(self, edge: Floats, random: np.random.Generator) -> Floats:
        spread = math.sqrt(max(self.game_variance, self.least_variance))
        noise = random.standard_normal(edge.shape, dtype=_precision_of(edge))
        margin: Floats = self.points_per_unit * edge + spread * noise
        is_tie = self._ties(margin / spread, noise) if self.tie_rate else None
        if self.whole_scores:
            np.copysign(np.maximum(np.rint(np.abs(margin)), 1), margin, out=margin)
        if is_tie is not None:
            margin[is_tie] = 0
        return margin

    def _ties(self, margin: Floats, noise: Floats) -> Bools:
        """Which sampled games are ties, from margins and noise in standard deviations."""
        is_tie: Bools = np.abs(margin) < special.ndtri((1 + self.tie_rate) / 2)  # no others can be
        chance, luck = special.ndtr(margin[is_tie] - noise[is_tie]), special.ndtr(noise[is_tie])
        is_tie[is_tie] = self._sampled_signs(chance, luck) == 0
        return is_tie

    def _spread(self, margin: Edges) -> Floats:
        """The standard deviation of a result about its prediction: S₀√(1 + q)."""
        return np.sqrt(margin.variance + self.game_variance).clip(min=self.least_variance**0.5)


def _precision_of(edge: Floats) -> Any:
    """Single precision halves the time of a large simulation, so keep to it if it is given."""
    return np.float32 if edge.dtype == np.float32 else np.float64
