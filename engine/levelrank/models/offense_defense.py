"""Bassett's model: a score = league mean + offense − the opponent's defense ± half the home edge.

A game's two scores are correlated, but its margin and its total are not. So margins, which give
offense + defense, and totals, which give offense − defense, are two systems with an S₀ each.
"""

from dataclasses import dataclass, fields

import numpy as np

from levelrank.arrays import Bools, Floats, Ints
from levelrank.errors import counted, examples
from levelrank.linalg.design import Design
from levelrank.models import least_squares
from levelrank.models.adjustment import Adjustment
from levelrank.models.estimate import Columns
from levelrank.models.league import League
from levelrank.models.least_squares import MarginEstimate
from levelrank.notes import Note
from levelrank.options import Options


@dataclass(kw_only=True)
class ScoreEstimate(MarginEstimate):
    totals: Adjustment
    total_variance: float
    share: Floats  # a team's part of a game's total: the league mean + offense − defense
    side: Ints  # the groups, with each bipartite one split in two

    def team_columns(self) -> Columns:
        league = self.league
        weights = league.mean_weights(self.side)
        tilt = self.share - np.bincount(self.side, weights * self.share)[self.side]
        variance = np.full(league.size, np.nan)
        if self.totals.covariance:
            is_second = _is_second_side(self.side, league.group)
            for part in {False, bool(is_second.any())}:
                chosen = is_second == part
                of_part = self.totals.covariance.of_nodes(self.side, weights * chosen)
                variance[chosen] = self.total_variance * of_part[chosen]
        se = np.sqrt(self.rating_variance() + variance) / 2
        return {
            "offense": (self.ratings + tilt) / 2,
            "offense_se": se,
            "defense": (self.ratings - tilt) / 2,
            "defense_se": se,
        }

    def game_columns(self, rows: Design, variance: Floats, confidence: float) -> Columns:
        margin = self.stretch * (rows @ self.parameters)
        total = self.share[rows.first] + self.share[rows.second]
        if (self.league.total >= np.abs(self.league.margin)).all():  # no score is below zero
            total = np.maximum(total, np.abs(margin))
        return super().game_columns(rows, variance, confidence) | {
            "home_score": (total + margin) / 2,
            "away_score": (total - margin) / 2,
        }

    def release(self) -> None:
        super().release()
        if self.totals.covariance:
            self.totals.covariance.release()


def fit(league: League, options: Options) -> ScoreEstimate:
    margins = least_squares.fit(league, options)
    design = margins.design.with_columns(np.empty((len(league.home), 0)), sign=1.0)
    side = league.unfaded.sides()
    is_second = _is_second_side(side, league.group)
    # Where all games are between two sides, totals cannot tell which of them adds the points.
    two_sided = (np.bincount(league.group, is_second) > 0)[league.group]
    grounded = two_sided & margins.adjustment.system.grounded
    dof = len(league.home) - league.size + int(grounded.sum())
    totals = Adjustment(league, design, dof, not options.no_se, grounded)
    share = totals.solve(league.total)
    total_variance = totals.unit_variance(league.total - design @ share)

    if two_sided.any():
        side_mean = np.bincount(side, league.mean_weights(side) * share)[side]
        share += league.network.centred(-side_mean, 1 / np.bincount(side)[side])
        teams = league.teams.filter(two_sided)
        league.notes.append(
            Note(
                "two sides",
                f"{counted(len(teams), 'team')} ({examples(teams.head(6))}) fall into two sides "
                "that only play each other. Their games cannot split offense from defense between "
                "the sides, so both sides are taken to add equally to a game's total.",
                len(teams),
            )
        )
    mean_score = float(np.average(share, weights=league.mean_weights(np.zeros_like(side))))
    margins.details |= {"sigma0_total": total_variance**0.5, "mean_score": mean_score}
    inherited = {entry.name: getattr(margins, entry.name) for entry in fields(margins)}
    return ScoreEstimate(
        **inherited, totals=totals, total_variance=total_variance, share=share, side=side
    )


def _is_second_side(side: Ints, group: Ints) -> Bools:
    lowest = np.full(group.max() + 1, side.max())
    np.minimum.at(lowest, group, side)
    return np.asarray(side != lowest[group])
