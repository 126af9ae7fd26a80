"""Scores that stand for no game: 0-0 for one not played, 1-0 for a forfeit, -1 for a side put out.

A season's other scores tell whether play could have ended so.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats, Ints
from levelrank.games.cleaning.omissions import Omissions
from levelrank.games.formats.cells import distinct
from levelrank.games.table import appearances

UNLIKELY_RUN = 6  # goalless draws; about one in a million in soccer


@dataclass(frozen=True)
class Scoring:
    """The scores that are evidence, and what they show. Each answer has an entry a season."""

    high: Floats
    low: Floats
    counted: Bools
    season: Ints | None  # None if there is one

    def count(self, games: Bools) -> Ints:
        if self.season is None:
            return np.array([np.count_nonzero(games & self.counted)])
        return np.bincount(self.season[games & self.counted], minlength=self.season.max() + 1)

    def share(self, games: Bools) -> Floats:
        return self.count(games) / np.maximum(self.games, 1)

    @cached_property
    def games(self) -> Ints:
        return self.count(self.counted)

    @cached_property
    def is_low(self) -> Bools:
        return self.share(np.abs(self.high + self.low) < 20) > 0.5

    def allows_nil_nil(self) -> Bools:
        draws, shutouts = self.share(self.high == self.low), self.share(self.low == 0)
        # Baseball and today's ice hockey score low, but play on until someone wins.
        has_draws = (draws > 0) | (self.games < 100)
        # Early gridiron scored high, but shutouts and draws were common.
        defensive = (shutouts > 0.1) & (draws > 0.01) | (shutouts > 0.4) & (self.games > 30)
        return self.is_low & has_draws | defensive

    def allows_shutouts(self) -> Bools:
        # A night of gridiron may be high-scoring, but not as basketball is.
        low = np.where(self.games < 30, self.share(self.low < 45), self.share(self.low < 30))
        if (low_losers := low > 0.5).all():
            return low_losers
        return low_losers | (self.share((self.low == 0) & ~np.isin(self.high, (1, 2, 20))) >= 0.02)

    def allows_negatives(self) -> Bools:
        """Among whole scores with none lower, -1 is a mark and no score."""
        return self.count((self.low < -1) | (self.high % 1 + self.low % 1 > 0)) > 0


# Each score, higher first, and what shows that a season's games can end in it. Basketball enters
# a forfeit as 2-0 or 20-0, which gridiron can reach in play.
POSSIBLE: dict[tuple[int | None, int], Callable[[Scoring], Bools]] = {
    (0, 0): Scoring.allows_nil_nil,
    (1, 0): lambda scoring: scoring.is_low,
    (2, 0): Scoring.allows_shutouts,
    (20, 0): Scoring.allows_shutouts,
    (None, -1): Scoring.allows_negatives,  # whatever the other side has
}


def without_nominal_scores(
    rows: pl.DataFrame, omissions: Omissions, until: date | None
) -> pl.DataFrame:
    """Leave out such games. A schedule, which has a forfeit column, keeps and marks them.

    Scores after `until` were not known then, and are no evidence.
    """
    ruled_out = _ruled_out(rows, until)
    if ruled_out is None:
        return rows
    level = ruled_out & (rows["home_score"] == rows["away_score"])
    if "forfeit" in rows.columns:
        outcome = pl.col("home_score", "away_score", "result")
        marked = rows.with_columns(pl.when(~level | pl.col("forfeit")).then(outcome))
        return marked.with_columns(forfeit=pl.col("forfeit") | (ruled_out & ~level))
    score = pl.concat_str(pl.col("home_score", "away_score").cast(pl.Int64), separator="-")
    omissions.add(rows.filter(level), "nil-nil", score + ", taken as not played")
    omissions.add(rows.filter(ruled_out & ~level), "nominal", score + ", taken as a forfeit")
    return rows.filter(~ruled_out)


def _ruled_out(rows: pl.DataFrame, until: date | None) -> pl.Series | None:
    if rows["home_score"].null_count() == len(rows):
        return None
    home, away = rows["home_score"].to_numpy(), rows["away_score"].to_numpy()
    if not ((home <= 0).any() or (away <= 0).any()):
        return None
    high, low = np.maximum(home, away), np.minimum(home, away)
    counted = ((high != 0) | (low != 0)) & ~np.isnan(low)
    if until:
        counted &= (rows["date"] <= until).fill_null(True).to_numpy()
    seasons = rows["season"]
    season = None if seasons.min() == seasons.max() else distinct(seasons)[1]
    scoring, marks = Scoring(high, low, counted, season), np.zeros(len(rows), dtype=bool)
    for (higher, lower), allows in POSSIBLE.items():
        if (suspects := (low == lower) & (higher is None or high == higher)).any():
            possible, begun = allows(scoring), scoring.games > 0
            # A season of nothing but 0-0 has not begun, if the other seasons rule that score out.
            possible = np.where(begun, possible, possible[begun].all())
            if not possible.all():
                marks |= suspects & ~(possible if season is None else possible[season])
    if (narrow := marks & (low == 0) & (high > 0) & (high <= 2)).any():
        marks &= ~(narrow & _of_low_scorers(rows, scoring))
    marks |= _still_to_come(rows["date"], (high == 0) & (low == 0), ~np.isnan(low))
    return pl.Series(marks) if marks.any() else None


def _still_to_come(dates: pl.Series, is_nil_nil: Bools, has_scores: Bools) -> Bools:
    """Even where 0-0 is a real score, a run of them after the last other score is a schedule."""
    last = dates.filter(has_scores & ~is_nil_nil).max()
    if last is None:
        return np.zeros_like(is_nil_nil)
    later: Bools = is_nil_nil & (dates > last).fill_null(False).to_numpy()
    return later if later.sum() >= UNLIKELY_RUN else np.zeros_like(later)


def _of_low_scorers(rows: pl.DataFrame, scoring: Scoring) -> Bools:
    """The games whose teams often finish 2-1 or 3-0, as a soccer side among basketball's does."""
    home, away = rows["home"].to_numpy(), rows["away"].to_numpy()
    teams = max(home.max(), away.max()) + 1
    others = scoring.counted & ((scoring.low > 0) | (scoring.high > 2))
    played, low = (
        appearances(home[games], away[games], teams)
        for games in (others, others & (scoring.high < 6))
    )
    often: Bools = 4 * (low[home] + low[away]) > played[home] + played[away]
    return often
