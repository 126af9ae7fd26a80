"""Elo ratings as a baseline, tuned as they go.

Many settings are run side by side, a day at a time. Each period is forecast by the one with the
least log loss on all earlier days. A setting learns either from wins, with ratings in log-odds,
or from margins, with ratings in points.
"""

from itertools import pairwise, product

import numpy as np
import polars as pl
from scipy import special

from levelrank.arrays import Floats
from levelrank.evaluation.calendar import Calendar
from levelrank.evaluation.scores import CHANCES
from levelrank.runtime.feedback import advance

# The first of each list is used until the games prefer another.
STEPS = 0.1 * 1.3 ** np.array([0, *range(-8, 0), *range(1, 10)])  # in log-odds, 0.1 is a K of 17
CARRY_OVERS = 1.0, 0.9, 0.75, 0.55  # the share of a rating that a new season keeps
MEMORY = 2000  # games, for the home advantage and for the noise in margins
HOME_PRIOR = 20  # games that show no home advantage
LOGIT_PER_PROBIT = 1.7
LOGIT_INFORMATION = 0.25  # what an even game tells of its log-odds


class Elo:
    """The ratings under every setting. Arrays have a row a team or game, and a column a setting."""

    def __init__(self, rows: pl.DataFrame, teams: int, with_home: bool) -> None:
        self.home, self.away = rows["home"].to_numpy(), rows["away"].to_numpy()
        self.at_home = rows["at_home"].to_numpy() * float(with_home)
        self.result = rows["result"].to_numpy()
        self.margin = (rows["home_score"] - rows["away_score"]).to_numpy()
        self.season = rows["season"].is_first_distinct().to_numpy().cumsum() - 1
        self.games_that_day = _games_that_day(rows)

        on_margins = [False] if np.isnan(self.margin).all() else [False, True]
        carry_overs = CARRY_OVERS if self.season[-1] else CARRY_OVERS[:1]
        settings = np.array(list(product(on_margins, STEPS, carry_overs)))
        self.on_margins, self.step, self.carry_over = settings[:, 0] > 0, *settings.T[1:]
        self.information = np.where(self.on_margins, 1.0, LOGIT_INFORMATION)

        self.ratings = np.zeros((teams, len(settings)))
        self.home_advantage = np.zeros(len(settings))
        self.mean_square = np.zeros(len(settings))  # of recent surprises
        self.log_loss = np.zeros(len(settings))
        self.expected_ties = np.zeros(len(settings))  # at a tie rate of 1
        self.ties = self.home_games = 0.0
        self.current_season = 0

    def forecast(self, games: slice) -> Floats:
        """The chances of a win, a tie and a loss, and the margin, under the best setting so far."""
        has_no_margins = self.on_margins & (self.mean_square == 0)
        best = int(np.where(has_no_margins, np.inf, self.log_loss).argmin())
        ratings = self.ratings[:, best]
        kept = self.carry_over[best] ** (self.season[games] - self.current_season)
        edge = kept * (ratings[self.home[games]] - ratings[self.away[games]])
        edge += self.home_advantage[best] * self.at_home[games]
        score = special.expit(edge * self._log_odds_per_unit()[best])
        tie_rate = self.ties / max(self.expected_ties[best], self.ties, 1e-9)
        tie = tie_rate * 2 * score * (1 - score)
        margin = np.where(self.on_margins[best], edge, np.nan)
        return np.column_stack([score - tie / 2, tie, 1 - score - tie / 2, margin])

    def learn(self, games: slice) -> None:
        """Take in one day's games, all against the ratings of the day before."""
        if (season := self.season[games.stop - 1]) > self.current_season:
            self.ratings *= self.carry_over ** (season - self.current_season)
            self.current_season = season
        home, away, at_home = self.home[games], self.away[games], self.at_home[games, None]
        edge = self.ratings[home] - self.ratings[away] + at_home * self.home_advantage
        score = self._scored(edge * self._log_odds_per_unit(), self.result[games, None])
        in_points = np.nan_to_num(self.margin[games, None] - edge)
        surprise = np.where(self.on_margins, in_points, self.result[games, None] - score)

        # Several games in a day must not move a team by more than they would take to fit.
        longest = 1 / (2 * self.information * self.games_that_day[games, None])
        change = np.minimum(self.step, longest) * surprise
        np.add.at(self.ratings, home, change)
        np.subtract.at(self.ratings, away, change)
        self.home_games = min(self.home_games, MEMORY) + at_home.sum()
        home_information = self.information * (self.home_games + HOME_PRIOR)
        self.home_advantage += (at_home * surprise).sum(axis=0) / home_information
        remembered = min(games.start, MEMORY) + len(home)
        self.mean_square += (surprise**2 - self.mean_square).sum(axis=0) / remembered

    def _scored(self, log_odds: Floats, result: Floats) -> Floats:
        """Add a day to each setting's record, and give its expected scores."""
        score: Floats = special.expit(log_odds)
        self.log_loss += (np.logaddexp(0, log_odds) - result * log_odds).sum(axis=0)
        self.expected_ties += 2 * (score * (1 - score)).sum(axis=0)
        self.ties += np.count_nonzero(result == 0.5)
        return score

    def _log_odds_per_unit(self) -> Floats:
        noise = np.sqrt(np.maximum(self.mean_square, 1e-12))
        return np.where(self.on_margins, LOGIT_PER_PROBIT / noise, 1.0)


def elo_forecasts(calendar: Calendar, with_home: bool) -> pl.DataFrame:
    """The chances in each tested game, with its margin if the best setting is in points."""
    rows = calendar.games.rows
    elo = Elo(rows, len(calendar.games.teams), with_home)
    period_ends = dict(pairwise(calendar.bounds.tolist()))
    day_starts = np.unique(rows["date"].to_numpy(), return_index=True)[1].tolist()
    forecasts = []
    for first, end in pairwise([*day_starts, len(rows)]):
        if first in period_ends:
            forecasts.append(elo.forecast(slice(first, period_ends[first])))
            advance("elo", len(forecasts), len(period_ends))
        elo.learn(slice(first, end))
    return pl.DataFrame(np.concatenate(forecasts), [*CHANCES, "margin"], orient="row")


def _games_that_day(rows: pl.DataFrame) -> Floats:
    """For each game, the most games that either of its teams has on its date."""
    sides = pl.concat(rows.select("date", team=side) for side in ("home", "away"))
    counts = sides.select(pl.len().over("date", "team")).to_series().to_numpy()
    return np.asarray(counts.reshape(2, -1).max(axis=0), np.float64)
