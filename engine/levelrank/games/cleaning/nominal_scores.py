"""Scores that stand for no game: 0-0 for one not played, 1-0 for a forfeit, -1 for a side put out.

A season's other scores tell whether play could have ended so.
"""

from datetime import date

import numpy as np
import polars as pl

from levelrank.games.cleaning.omissions import Omissions

_home, _away = pl.col("home_score"), pl.col("away_score")
_low, _high = pl.min_horizontal(_home, _away), pl.max_horizontal(_home, _away)
_draws, _shutouts = (_home == _away).mean(), (_low == 0).mean()
_LOW_SCORING = (_home + _away).abs().median() < 20
# Baseball and today's ice hockey score low, but play on until someone wins.
_HAS_DRAWS = (_draws > 0) | (pl.len() < 100)
# Early gridiron scored high, but shutouts and draws were common.
_DEFENSIVE = (_shutouts > 0.1) & (_draws > 0.01) | (_shutouts > 0.4) & (pl.len() > 30)
_RARE_SHUTOUTS = (_low.median() >= 30) & (
    ((_low == 0) & ~_high.is_in([1.0, 2.0, 20.0])).mean() < 0.02
)

# Each score, higher first, and what shows that a season's games can end in it. Basketball enters
# a forfeit as 2-0 or 20-0, which gridiron can reach in play.
POSSIBLE = {
    (0, 0): (_LOW_SCORING & _HAS_DRAWS) | _DEFENSIVE,
    (1, 0): _LOW_SCORING,
    (2, 0): ~_RARE_SHUTOUTS,
    (20, 0): ~_RARE_SHUTOUTS,
    (0, -1): _low.min() < -1,
    (-1, -1): _low.min() < -1,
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
    score = pl.format("{}-{}", _home.cast(pl.Int64), _away.cast(pl.Int64))
    omissions.add(rows.filter(level), "nil-nil", score + ", taken as not played")
    omissions.add(rows.filter(ruled_out & ~level), "nominal", score + ", taken as a forfeit")
    return rows.filter(~ruled_out)


def _ruled_out(rows: pl.DataFrame, until: date | None) -> pl.Series | None:
    if rows["home_score"].null_count() == len(rows):
        return None
    home, away = rows["home_score"].to_numpy(), rows["away_score"].to_numpy()
    shutouts = np.flatnonzero((home <= 0) | (away <= 0))
    names = {score: f"{score}" for score in POSSIBLE}
    score = pl.coalesce(
        pl.when(_high == high, _low == low).then(pl.lit(name))
        for (high, low), name in names.items()
    )
    suspects = rows.select("season", _home, _away)[shutouts].with_columns(row=shutouts, score=score)
    if (suspects := suspects.drop_nulls("score")).is_empty():
        return None
    marks = np.zeros(len(rows), dtype=bool)
    known = rows.filter((pl.col("date") <= until).fill_null(True)) if until else rows
    others = known.select("season", _home, _away).filter((_home != 0) | (_away != 0))
    seasons = others.group_by("season").agg(
        possible.alias(names[score]) for score, possible in POSSIBLE.items()
    )
    for (name,), part in suspects.partition_by("score", as_dict=True).items():
        verdict = part.join(seasons, "season", "left", nulls_equal=True)
        # A season of nothing but 0-0 has not begun, if the other seasons rule that score out.
        false = verdict.filter(~pl.col(name).fill_null(seasons[name].all()))
        marks[false["row"].to_numpy()] = True
    return pl.Series(marks) if marks.any() else None
