"""Whole results from simulated margins: scores and overtime, as they run in the league's games."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from levelrank.arrays import Floats, Ints
from levelrank.games.table import OVERTIME, REGULATION, SHOOTOUT
from levelrank.season.results import Results

POOL = 1 << 16  # of real games, drawn at random, from which simulated games borrow


@dataclass(frozen=True)
class Scorelines:
    """A model gives only a margin, or only a winner. The rest is borrowed from `known` games."""

    known: Results  # one-dimensional
    has_margins: bool  # whether the model's outcomes are margins, or just signs
    with_overtime: bool  # whether the league's rules need to know of it
    ties_are_overtime: bool  # whether the model took games that went to overtime for ties

    def complete(self, outcome: Floats, random: np.random.Generator) -> Results:
        """Results for outcomes of shape (games, seasons)."""
        known = self.known
        overtime: Ints = np.zeros(outcome.shape, dtype=np.int8)
        margin = outcome
        if not self.has_margins:
            margin = outcome * _borrowed(np.abs(known.margin[known.outcome != 0]), outcome, random)
        if self.ties_are_overtime:
            outcome, margin, overtime = self._with_ties_played_out(outcome, margin, random)
        elif self.with_overtime:
            overtime = self._overtime_of_close_games(outcome, margin, random)
        return Results(outcome, margin, _borrowed(known.lower_score, outcome, random), overtime)

    def _with_ties_played_out(
        self, outcome: Floats, margin: Floats, random: np.random.Generator
    ) -> tuple[Floats, Floats, Ints]:
        """A tie ends as one of the real games that were level in regulation, won by either side."""
        known = self.known
        level = np.flatnonzero((known.outcome == 0) | (known.overtime != REGULATION))
        tied = np.flatnonzero(outcome == 0)
        outcome, margin = outcome.copy(), margin.copy()
        overtime = np.zeros(outcome.shape, dtype=np.int8)
        if len(level):
            like, side = random.choice(level, len(tied)), random.choice([-1, 1], len(tied))
            outcome.flat[tied] = side * known.outcome[like]
            margin.flat[tied] = side * known.margin[like]
            overtime.flat[tied] = known.overtime[like]
        return outcome, margin, overtime

    def _overtime_of_close_games(
        self, outcome: Floats, margin: Floats, random: np.random.Generator
    ) -> Ints:
        """Enough of the close games go to overtime to match the league's share."""
        known = self.known
        extended = (known.overtime != REGULATION) & (known.outcome != 0)
        if not (extended.any() and outcome.size):
            return np.zeros(outcome.shape, dtype=np.int8)
        widest = max(np.quantile(np.abs(known.margin[extended]), 0.9), 1)
        close = (np.abs(margin) <= widest) & (outcome != 0)
        draw = random.random(outcome.shape, dtype=np.float32) * np.float32(close.mean())
        kind = np.where(draw < np.mean(known.overtime == SHOOTOUT), SHOOTOUT, OVERTIME)
        return np.asarray(kind * (close & (draw < extended.mean())), dtype=np.int8)


def _borrowed(values: Floats, like: Floats, random: np.random.Generator) -> Floats:
    """An array shaped `like` another, of values drawn at random; zeros if there are none.

    Each row is a stretch of one long random list, which is much quicker than a draw a cell.
    """
    games, seasons = like.shape
    if not len(values):
        return np.zeros(like.shape, dtype=np.float32)
    pool = random.choice(values.astype(np.float32), POOL + seasons)
    return np.asarray(sliding_window_view(pool, seasons)[random.integers(POOL, size=games)])
