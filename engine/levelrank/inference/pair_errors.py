"""Enough of the ratings' covariance for a page to compare any two teams.

A small league gets the standard error of every difference. A large one gets a compact form,

    Var(rᵢ − rⱼ) ≈ ownᵢ + ownⱼ + |uᵢ − uⱼ|²,

where u holds the few directions in which many ratings err together (a region, a division), and
`own` is the rest of each rating's variance. Its error is measured against exact answers.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from levelrank.arrays import Floats, Ints
from levelrank.inference.comparisons import t_test
from levelrank.models.estimate import Estimate
from levelrank.models.families.outcomes import Edges

DIRECTIONS = 24
CHECKED_TEAMS = 8
SEED = 0

GRID_MARGINS = 61
GRID_ERROR_RATIO, MOST_GRID_ERRORS = 1.08, 80
GRID_T = np.concatenate([np.arange(0, 4, 0.02), np.arange(4, 8.1, 0.5)])
SURE = 1e-9  # a chance is kept this far from 0 and 1, so that it has log-odds


def exact_errors(covariance: Floats) -> Floats:
    """The standard error of rᵢ − rⱼ for all j < i, row after row."""
    variance = covariance.diagonal()
    differences = variance[:, None] + variance - 2 * covariance
    below_diagonal: Floats = differences[np.tri(len(variance), k=-1, dtype=bool)]
    return np.sqrt(below_diagonal.clip(0))


@dataclass(frozen=True)
class CompactErrors:
    own: Floats  # (teams,): the variance that a team shares with no direction
    shared: Floats  # (teams, directions)

    @classmethod
    def of(cls, estimate: Estimate, variance: Floats) -> "CompactErrors":
        """Nyström's approximation of the correlations, after one step of subspace iteration.

        Correlations and not covariances, or the teams with fewest games would take every direction.
        """
        size = estimate.league.size
        se = np.sqrt(np.where(variance > 0, variance, 1.0))[:, None]

        def correlation_times(vectors: Floats) -> Floats:
            return np.asarray(estimate.covariance_times(vectors / se) / se)

        start = np.random.default_rng(SEED).standard_normal((size, min(DIRECTIONS, size)))
        basis = correlation_times(start)
        basis = basis @ _inverse_root(basis.T @ basis)
        image = correlation_times(basis)
        shared = se * (image @ _inverse_root(basis.T @ image))
        return cls(np.maximum(variance - _squares(shared), 0), shared)

    def against(self, team: int) -> Floats:
        """The variance of one team's rating less each other's."""
        return np.asarray(self.own + self.own[team] + _squares(self.shared - self.shared[team]))

    def about_group_mean(self, group: Ints) -> Floats:
        """Each rating's variance, without what all of its group share, as under an anchor."""
        means = np.column_stack([np.bincount(group, column) for column in self.shared.T])
        return self.own + _squares(self.shared - (means / np.bincount(group)[:, None])[group])

    def accuracy(self, estimate: Estimate, variance: Floats) -> dict[str, float]:
        """How far off the standard errors are, for some teams against all they have not met."""
        league = estimate.league
        teams = np.random.default_rng(SEED).permutation(league.size)[:CHECKED_TEAMS]
        units = np.zeros((league.size, len(teams)))
        units[teams, np.arange(len(teams))] = 1
        errors = []
        for team, covariance in zip(teams, estimate.covariance_times(units).T, strict=True):
            exact = variance + variance[team] - 2 * covariance
            unmet = (league.group == league.group[team]) & (exact > 0)
            unmet[league.away[league.home == team]] = False
            unmet[league.home[league.away == team]] = False
            unmet[team] = False
            errors.append(np.abs(np.sqrt(self.against(team)[unmet] / exact[unmet]) - 1))
        found = np.concatenate(errors)
        if not len(found):
            return {"pairs": 0}
        return {"pairs": len(found), "most": np.quantile(found, 0.99), "worst": found.max()}


def verdict_grid(estimate: Estimate, errors: Floats, confidence: float) -> dict[str, object]:
    """Tables from which a page reads `compare`'s chance and p-value, for any margin and error.

    `errors` must span the standard errors that will be looked up.
    """
    # Both are closer together near zero, where the chance bends most.
    margins = max(float(np.ptp(estimate.ratings)), SURE) * np.linspace(0, 1, GRID_MARGINS) ** 2.5
    least, most = errors.min(), errors.max() * 1.001
    steps = math.ceil(math.log(most / least, GRID_ERROR_RATIO))
    spreads = np.geomspace(least, most, min(steps + 1, MOST_GRID_ERRORS))
    margin, spread = (each.ravel() for each in np.meshgrid(margins, spreads))
    chances = estimate.outcomes.win_chance(Edges(margin, spread**2))
    log_odds = special.logit(chances.clip(SURE, 1 - SURE)).reshape(-1, GRID_MARGINS)
    p_values = t_test(GRID_T, np.ones(len(GRID_T)), estimate.dof)[1]
    return {
        "margins": margins.tolist(),
        "errors": spreads.tolist(),
        "logOdds": log_odds.round(4).tolist(),
        "tValues": GRID_T.round(2).tolist(),
        "logP": np.log(p_values).round(5).tolist(),
        "criticalT": estimate.critical_t(confidence),
    }


def approximate_rank_ranges(
    estimate: Estimate, variance: Floats, confidence: float
) -> dict[str, Floats]:
    """Where the ends of each team's interval would rank, among others as uncertain as they are.

    It needs no draws, and comes near `rank_ranges` where there are many teams.
    """
    league, ratings, se = estimate.league, estimate.ratings, np.sqrt(variance)
    quantiles = special.ndtri((np.arange(8) + 0.5) / 8)
    reach = special.ndtri((1 + confidence) / 2) * se
    # Each group gets a stretch of one line to itself, with its best ratings first.
    stretch = 2 * (np.ptp(ratings) + 2 * se.max() + reach.max()) + 1
    position = league.group * stretch + ratings.max() - ratings
    others = np.sort((position[:, None] + se[:, None] * quantiles)[league.ranked], axis=None)
    start = others.searchsorted((league.group - 0.25) * stretch - reach.max())
    sizes = np.bincount(league.group, league.ranked)[league.group]

    def rank_at(place: Floats) -> Floats:
        ahead = (others.searchsorted(place) - start) / len(quantiles)
        return np.where(league.ranked, np.rint(ahead + 0.5).clip(1, np.maximum(sizes, 1)), np.nan)

    return {"rank_best": rank_at(position - reach), "rank_worst": rank_at(position + reach)}


def _inverse_root(matrix: Floats) -> Floats:
    """R with Rᵀ·matrix·R = I, leaving out the directions that are lost in rounding."""
    values, vectors = np.linalg.eigh((matrix + matrix.T) / 2)
    kept = values > 1e-12 * values.max()
    return np.asarray(vectors[:, kept] / np.sqrt(values[kept]))


def _squares(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))
