"""How results follow from the dynamic model's edges."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import optimize, special

from levelrank.arrays import Floats
from levelrank.models.dynamic.likelihoods import degrees_of_freedom
from levelrank.models.dynamic.settings import Mismatch, Settings
from levelrank.models.dynamic.softening import Softening
from levelrank.models.families.outcomes import Chances, Edges, MarginOutcomes, Outcomes, WinOutcomes

MOST_TIE_RATE = 1.9  # at which 95% of even games are tied


@dataclass(frozen=True, kw_only=True)
class SoftenedOutcomes(MarginOutcomes):
    """Noise is normal on the softened scale, so in points it grows with the mismatch.

    A game is tied if its margin falls within a band about zero.
    """

    softening: Softening
    mismatch: Mismatch

    def expected(self, edges: Edges) -> Edges:
        stretch = self.softening.stretch(edges.mean)
        return Edges(self.softening.in_points(edges.mean), stretch**2 * edges.variance)

    def win_chance(self, edges: Edges) -> Floats:
        return self._beyond(edges.mean, edges)

    def chances(self, edges: Edges) -> Chances:
        win, loss = (self._beyond(side * edges.mean - self._tie_band, edges) for side in (1, -1))
        tie = (1 - win - loss).clip(0) if self.tie_rate else np.zeros_like(win)
        return Chances(win, tie, loss)

    def shared_variance(self, edges: Edges) -> Floats:
        return edges.variance / self._spread(edges) ** 2

    def columns(self, edges: Edges, confidence: float) -> dict[str, Floats]:
        lead = np.abs(edges.mean) / math.sqrt(self.game_variance)
        spread = self._spread(edges) * np.sqrt(self.mismatch.factor(lead))
        half_width = special.stdtrit(self.dof, (1 + confidence) / 2) * spread
        return {
            "prediction_low": self.softening.in_points(edges.mean - half_width),
            "prediction_high": self.softening.in_points(edges.mean + half_width),
        }

    def sample(self, edge: Floats, random: np.random.Generator) -> Floats:
        soft = MarginOutcomes(game_variance=self.game_variance).sample(edge, random)
        size = self.softening.in_points(np.abs(soft))
        if self.whole_scores:
            size = np.maximum(np.rint(size), 1)
        if self.tie_rate:
            size *= np.abs(soft) >= self._tie_band
        return np.asarray(np.copysign(size, soft))

    def matching_ties(self, played: Edges, weight: Floats, is_tie: Floats) -> Self:
        def excess(rate: float) -> float:
            return float(weight @ (replace(self, tie_rate=rate).chances(played).tie - is_tie))

        if excess(MOST_TIE_RATE) <= 0:
            return replace(self, tie_rate=MOST_TIE_RATE)
        return replace(self, tie_rate=optimize.brentq(excess, 0, MOST_TIE_RATE))

    @property
    def _tie_band(self) -> float:
        """As in other models, equal teams tie with chance `tie_rate` / 2."""
        return math.sqrt(self.game_variance) * float(special.ndtri(0.5 + self.tie_rate / 4))

    def _beyond(self, lead: Floats, edges: Edges) -> Floats:
        """The chance that a lead outlasts the noise and the edges' errors."""
        return np.asarray(special.stdtr(self.dof, lead / self._spread(edges)))


def outcomes_of(settings: Settings, whole_scores: bool = False) -> Outcomes:
    if not settings.uses_margins:
        return WinOutcomes(distribution=special.expit, tie_rate=settings.tie_rate)
    return SoftenedOutcomes(
        game_variance=settings.noise,
        dof=degrees_of_freedom(settings),
        tie_rate=settings.tie_rate,
        whole_scores=whole_scores,
        softening=settings.softening,
        mismatch=settings.mismatch,
    )
