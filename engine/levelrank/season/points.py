"""What each result is worth, and the rule that a league's games suggest when none is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import gcd

import numpy as np

from levelrank.arrays import Floats
from levelrank.games.table import REGULATION, SHOOTOUT
from levelrank.season import measures
from levelrank.season.results import Measure, Results, Seasons

# Mean scores of one side. Soccer is near 1.4, hockey 3, baseball 4.5 and football 22.
SOCCER_SCORES_BELOW = 2.2
GOAL_SCORES_BELOW = 4
SHOOTOUT_SCORES_BELOW = 7
# Shares of all games. A quarter of soccer's are tied; a fifth of hockey's go to overtime, and a
# tenth of baseball's.
COMMON_TIES = 0.08
COMMON_OVERTIME = 0.15
FEWEST_TELLING = 2  # ties or overtimes; one may befall any sport
SOCCER_TIES_WITHIN = 20  # games
SAME_SCORE_WINS = 6  # so many winners with one score have played for sets, or for a single point


@dataclass(frozen=True)
class PointsRule:
    win: float
    overtime_win: float
    tie: float
    overtime_loss: float
    loss: float
    is_percentage: bool = False  # teams are ranked by their points a game
    adjustments: Floats | float = 0.0  # to each team's total, as (teams, 1)

    @classmethod
    def of(cls, values: Sequence[float]) -> "PointsRule":
        """From the three, four or five numbers of --points; none at all is win percentage."""
        match values:
            case [win, tie, loss]:
                return cls(win, win, tie, tie, loss)
            case [win, overtime_win, overtime_loss, loss]:
                return cls(
                    win, overtime_win, (overtime_win + overtime_loss) / 2, overtime_loss, loss
                )
            case [win, overtime_win, tie, overtime_loss, loss]:
                return cls(win, overtime_win, tie, overtime_loss, loss)
        return PERCENTAGE

    @property
    def heeds_overtime(self) -> bool:
        return self.overtime_win != self.win or self.overtime_loss != self.loss

    @property
    def step(self) -> float:
        """The least by which two totals can differ, to a hundredth of a point."""
        better = self.win, self.overtime_win, self.tie, self.overtime_loss
        return max(gcd(*(round(100 * (points - self.loss)) for points in better)), 1) / 100

    def without_overtime(self) -> "PointsRule":
        """The same rule, for a league whose games never go to overtime."""
        return PointsRule(self.win, self.win, self.tie, self.loss, self.loss, self.is_percentage)

    def earned(self, results: Results) -> tuple[Floats, Floats]:
        """The points of each side of each game."""
        home, away = self._points(lambda measure: np.array(measure(results)), 1.0)
        return home, away

    def total(self, seasons: Seasons, scope: str = "overall") -> Floats:
        """Each team's points."""
        earned = self._points(lambda measure: seasons.total(measure, scope), seasons.games(scope))
        return earned + self.adjustments if scope == "overall" else earned

    def standing(self, seasons: Seasons, scope: str = "overall") -> Floats:
        """What the table is ordered by: points, or win percentage."""
        if self.is_percentage:
            return measures.win_percentage(seasons, scope)
        return self.total(seasons, scope)

    def in_words(self) -> str:
        if self.is_percentage:
            return "win percentage, a tie counting half"
        worth = {"a win": self.win}
        if self.overtime_win != self.win:
            worth["an overtime win"] = self.overtime_win
        worth["a tie"] = self.tie
        if self.overtime_loss != self.loss:
            worth["an overtime loss"] = self.overtime_loss
        listed = ", ".join(f"{points:g} for {result}" for result, points in worth.items())
        return f"points: {listed} and {self.loss:g} for a loss"

    def _points(self, count: Callable[[Measure], Floats], games: Floats | float) -> Floats:
        """Every game earns a loss's points, and each better result adds to them."""
        extras: dict[Measure, float] = {
            measures.ties: self.tie - self.loss,
            measures.overtime_wins: self.overtime_win - self.win,
            measures.overtime_losses: self.overtime_loss - self.loss,
        }
        points = self.loss * games + (self.win - self.loss) * count(measures.wins)
        for measure, extra in extras.items():
            if extra:
                points = points + extra * count(measure)
        return points


PERCENTAGE = PointsRule(1, 1, 0.5, 0, 0, is_percentage=True)
SOCCER = PointsRule.of([3, 1, 0])
HOCKEY = PointsRule.of([2, 1, 0])


def usual_rule(results: Results) -> PointsRule:
    """The custom of the sport that these games look like: soccer, hockey or any other."""
    if not _are_goals(results):
        return PERCENTAGE
    games, mean_score = len(results.outcome), np.mean(measures.scored(results))
    ties, overtimes = np.sum(results.outcome == 0), np.sum(results.overtime != REGULATION)
    if mean_score < SOCCER_SCORES_BELOW and overtimes <= ties:
        return SOCCER if ties or games < SOCCER_TIES_WITHIN else PERCENTAGE
    if overtimes > ties and (results.overtime == SHOOTOUT).any():
        return HOCKEY if mean_score < SHOOTOUT_SCORES_BELOW else PERCENTAGE
    if mean_score >= GOAL_SCORES_BELOW:
        return PERCENTAGE
    if overtimes > ties and overtimes >= max(COMMON_OVERTIME * games, FEWEST_TELLING):
        return HOCKEY
    return SOCCER if ties >= max(COMMON_TIES * games, FEWEST_TELLING) else PERCENTAGE


def _are_goals(results: Results) -> bool:
    """Whether there are scores, and they are not sets won, or the 1, ½ and 0 of chess."""
    scores = np.array(measures.scored(results))
    winning = scores.max(axis=0)[results.outcome != 0]
    is_fixed = len(winning) >= SAME_SCORE_WINS and np.ptp(winning) == 0
    return bool(scores.any() and not is_fixed and (scores == scores.round()).all())
