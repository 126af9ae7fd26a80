"""Both scores of a game, with normal errors.

A game's two scores are correlated, but its margin and its total are not. So margins, which give
offense + defense, and totals, which give offense − defense, are two systems with an S₀ each.
"""

from dataclasses import dataclass, fields

import numpy as np

from levelrank.arrays import Bools, Floats, Ints
from levelrank.models.datum import mean_weights
from levelrank.models.estimate import NamedArrays
from levelrank.models.families.adjustment import Adjustment
from levelrank.models.families.gaussian import Gaussian, MarginEstimate
from levelrank.models.families.snooping import FALSE_ALARM, find_blunders
from levelrank.models.league import League
from levelrank.models.pairings import Pairings
from levelrank.models.predictor import Predictor
from levelrank.notes import Note
from levelrank.options import Options


@dataclass(kw_only=True, eq=False)
class ScoreEstimate(MarginEstimate):
    totals: Adjustment
    total_variance: float
    share: Floats  # a team's part of a game's total: the league mean + offense − defense
    side: Ints  # the groups, with each bipartite one split in two

    def team_columns(self) -> NamedArrays:
        weights = mean_weights(self.side, self.league.ranked)
        # Offense less defense.
        balance = self.share - np.bincount(self.side, weights * self.share)[self.side]
        se = np.sqrt(self.rating_variance() + self._balance_variance(weights)) / 2
        return {
            "offense": (self.ratings + balance) / 2,
            "offense_se": se,
            "defense": (self.ratings - balance) / 2,
            "defense_se": se,
        }

    def game_columns(self, pairings: Pairings, margin: Floats) -> NamedArrays:
        total = self.share[pairings.home] + self.share[pairings.away]
        if (self.league.total >= np.abs(self.league.margin)).all():  # no score is below zero
            total = np.maximum(total, np.abs(margin))
        return {"home_score": (total + margin) / 2, "away_score": (total - margin) / 2}

    def residual_columns(self, confidence: float) -> NamedArrays:
        columns = super().residual_columns(confidence)
        total, fitted = self.league.total, self.totals.design @ self.share
        return columns | {
            "total": total,
            "adjusted_total": fitted,
            "studentized_total": self.totals.studentized(total - fitted),
            "untestable": columns["untestable"] & (self.totals.redundancy == 0),
        }

    def blunders(self, false_alarm: float = FALSE_ALARM) -> Bools:
        residuals = self.league.total - self.totals.design @ self.share
        in_totals = find_blunders(self.totals, residuals, false_alarm / 2)
        return super().blunders(false_alarm / 2) | in_totals

    def release(self) -> None:
        super().release()
        if self.totals.covariance:
            self.totals.covariance.release()

    def _balance_variance(self, weights: Floats) -> Floats:
        variance = np.full(self.league.size, np.nan)
        if self.totals.covariance:
            is_second = _is_second_side(self.side, self.league.group)
            for part in {False, bool(is_second.any())}:
                chosen = is_second == part
                of_part = self.totals.covariance.of_nodes(self.side, weights * chosen)
                variance[chosen] = self.total_variance * of_part[chosen]
        return variance


class TwoScores:
    """The predictor gives the margin. The total is the sum of a share for each team."""

    def fit(self, league: League, predictor: Predictor, options: Options) -> ScoreEstimate:
        margins = Gaussian().fit(league, predictor, options)
        design = predictor.design.with_columns(np.empty((len(league.home), 0)), sign=1.0)
        side = league.unfaded_graph.sides()
        # Where all games are between two sides, totals cannot tell which of them adds the points.
        is_second = _is_second_side(side, league.group)
        two_sided = (np.bincount(league.group, is_second) > 0)[league.group]
        grounded = two_sided & margins.adjustment.system.grounded
        dof = len(league.home) - league.size + int(grounded.sum())
        network = predictor.network
        totals = Adjustment(
            league, network, design, dof=dof, with_errors=margins.has_errors, grounded=grounded
        )
        share, residuals, _ = totals.solve(league.total)
        total_variance = totals.unit_variance(residuals)

        if two_sided.any():
            side_mean = np.bincount(side, mean_weights(side, league.ranked) * share)[side]
            share += network.centred(-side_mean, 1 / np.bincount(side)[side])
            margins.notes += (_two_sides_note(league, two_sided),)
        everyone = mean_weights(np.zeros_like(side), league.ranked)
        mean_score = float(np.average(share, weights=everyone))
        margins.details |= {"sigma0_total": total_variance**0.5, "mean_score": mean_score}
        inherited = {entry.name: getattr(margins, entry.name) for entry in fields(margins)}
        return ScoreEstimate(
            **inherited, totals=totals, total_variance=total_variance, share=share, side=side
        )


def _is_second_side(side: Ints, group: Ints) -> Bools:
    lowest = np.full(group.max() + 1, side.max())
    np.minimum.at(lowest, group, side)
    return np.asarray(side != lowest[group])


def _two_sides_note(league: League, two_sided: Bools) -> Note:
    finding = (
        f"{league.named(two_sided)} fall into two sides that only play each other. Their games "
        "cannot split offense from defense between the sides, so both sides are taken to add "
        "equally to a game's total."
    )
    return Note("two sides", finding, int(two_sided.sum()))
