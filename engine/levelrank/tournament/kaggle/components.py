"""Rating a season on many measures at once, for the default forecast to weigh.

Least squares is linear, so one factor rates the teams by margin, by capped margin, by
three-pointers and so on. It also gives each game's edge as it would be had the game been left out,
which shows how well each measure predicts without a second fit.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from levelrank.arrays import Floats, Ints
from levelrank.errors import FitError
from levelrank.games.table import Games
from levelrank.linalg.covariance import Covariance
from levelrank.linalg.system import System
from levelrank.models.families.gaussian import Gaussian
from levelrank.models.league import League
from levelrank.models.predictor import Predictor
from levelrank.models.terms.standard import standard_terms
from levelrank.options import Options

SHOOTING = ("FGA", "FGM3", "FGA3", "FTM", "FTA")
NEWCOMER_QUANTILE = 0.1  # where a team is put in a season that it did not play
LEAST_REDUNDANCY = 0.5  # below this, too little is known of a game's teams without it


@dataclass(frozen=True)
class Components:
    """Arrays by team go by position in `Games.teams`, with NaN for teams that did not play.

    Arrays by game hold the later half of the season, which is most like the tournament.
    """

    ratings: dict[str, Floats]  # by measure
    variance: Floats  # of each rating by margin
    group: Floats
    game_variance: float
    home_advantage: float
    home: Ints
    away: Ints
    neutral_margin: Floats  # less the home advantage
    edges: dict[str, Floats]  # by measure, fitted without that game, less the home advantage

    @cached_property
    def filled_ratings(self) -> Floats:
        return with_newcomers(self.ratings["margin"])

    def spreads(self, variance: Floats) -> Floats:
        """[i, j]: the standard deviation of a game, given the doubt about both teams' ratings."""
        return np.sqrt(self.game_variance + variance[:, None] + variance)


def with_newcomers(ratings: Floats) -> Floats:
    """A season's ratings, for use in a later one that may have new teams."""
    return np.nan_to_num(ratings, nan=float(np.nanquantile(ratings, NEWCOMER_QUANTILE)))


def fit_components(games: Games) -> Components:
    options = Options()
    league = League.of(games, options)
    predictor = Predictor(league, standard_terms(league, options), options.solver)
    estimate = Gaussian().fit(league, predictor, options)
    if not estimate.game_variance > 1e-9:
        raise FitError("Its games are too few to show how much results vary.")
    design, size = predictor.design, league.size
    days = league.column("date")
    recency = league.weight * 0.5 ** (2 * (days.max() - days) / (np.ptp(days) or 1))
    fits = [
        (_measures(league), league.weight, estimate.adjustment.cofactors),
        (
            {"recent": league.margin},
            recency,
            Covariance(System(predictor.network, design.normal(recency))),
        ),
    ]
    late = (days >= np.median(days)) & (estimate.adjustment.redundancy > LEAST_REDUNDANCY)
    ratings, edges = {}, {}
    for measures, weight, cofactors in fits:
        observed = np.column_stack(list(measures.values()))
        sums = [design.transposed_times(weight * measure) for measure in measures.values()]
        solved = cofactors.system.solve(np.column_stack(sums))
        redundancy = 1 - (weight * cofactors.of_fitted(design))[late, None]
        left_out = observed[late] - (observed - design @ solved)[late] / redundancy
        left_out -= design.extra[late] @ solved[size:]
        for index, name in enumerate(measures):
            ratings[name] = by_position(league, predictor.ratings(solved[:, index]))
            edges[name] = left_out[:, index]
    home_advantage = estimate.home_advantage or 0.0
    return Components(
        ratings,
        by_position(league, estimate.rating_variance()),
        by_position(league, league.group),
        estimate.game_variance,
        home_advantage,
        league.members[league.home[late]],
        league.members[league.away[late]],
        (league.margin - home_advantage * league.at_home)[late],
        edges,
    )


def by_position(league: League, values: Floats | Ints) -> Floats:
    spread = np.full(len(league.games.teams), np.nan)
    spread[league.members] = values
    return spread


def _measures(league: League) -> dict[str, Floats]:
    """Ways to score a game, from the home side. Weighing the first three fits a soft cap."""
    margin = league.margin
    usual = np.sqrt(np.mean(margin**2))
    total = np.maximum(league.column("home_score") + league.column("away_score"), 1)
    measures = {
        "margin": margin,
        "capped": 1.5 * usual * np.tanh(margin / (1.5 * usual)),
        "won": np.tanh(4 * margin / usual),
        "per-pace": margin * total.mean() / total,
    }
    for name in SHOOTING if "home_FGA" in league.games.rows.columns else ():
        lead = league.column(f"home_{name}") - league.column(f"away_{name}")
        known = ~np.isnan(lead)
        if known.mean() > 0.5:
            # A game with no box score gets the one that is usual for its margin.
            slope = lead[known] @ margin[known] / (margin[known] @ margin[known] or 1)
            measures[name] = np.where(known, lead, slope * margin)
    return measures
