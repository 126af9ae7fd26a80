"""The middle of a sandwich covariance, kept by rows so that errors can be drawn exactly."""

from dataclasses import dataclass

import numpy as np

from levelrank.arrays import Floats
from levelrank.linalg.covariance import Covariance
from levelrank.linalg.design import Bordered, Design
from levelrank.linalg.penalty import Penalty
from levelrank.linalg.system import System

NOISE_ENTRIES = 2_000_000  # drawn at a time


@dataclass(frozen=True)
class Scores:
    """The gradient of an objective, as a sum of independent rows. Its covariance is the meat J.

    There may be one more parameter than the design has. `across` is then each row's covariance
    with that parameter's score, and `last` is the variance of that score.
    """

    design: Design
    variance: Floats  # of each row's score
    penalty: Penalty | None = None
    across: Floats | None = None
    last: float = 0.0

    def meat(self) -> Bordered:
        meat = self.design.normal(self.variance)
        if self.penalty:
            meat += self.penalty.normal(self.design.pattern)
        if self.across is None:
            return meat
        return meat.extended(self.design.transposed_times(self.across), self.last)

    def sample(self, random: np.random.Generator, count: int) -> Floats:
        """Draws with covariance J, as (parameters, count)."""
        step = max(NOISE_ENTRIES // len(self.variance), 1)
        sizes = np.diff([*range(0, count, step), count])
        return np.hstack([self._sample(random, size) for size in sizes])

    def _sample(self, random: np.random.Generator, count: int) -> Floats:
        spread = np.sqrt(self.variance)
        noise = random.standard_normal((len(spread), count))
        scores = self.design.transposed_times(spread[:, None] * noise)
        if self.penalty:
            rows = self.penalty.rows
            scores += rows.T @ random.standard_normal((rows.shape[0], count))
        if self.across is None:
            return scores
        shared = np.divide(self.across, spread, out=np.zeros(len(spread)), where=spread > 0)
        own = np.sqrt(max(self.last - shared @ shared, 0))
        return np.vstack([scores, shared @ noise + own * random.standard_normal(count)])


class ParameterCovariance(Covariance):
    """The covariance of fitted parameters: Q, or the sandwich Q·J·Q if `scores` give a J."""

    def __init__(self, system: System, scores: Scores | None = None) -> None:
        super().__init__(system, scores.meat() if scores else None)
        self._scores = scores

    def sample(self, random: np.random.Generator, count: int) -> Floats:
        """Errors with exactly this covariance, as (parameters, count)."""
        if self._scores is None:
            return self.system.sample(random, count)
        return self.system.solve(self._scores.sample(random, count))
