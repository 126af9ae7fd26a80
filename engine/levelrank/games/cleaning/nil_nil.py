"""Many sites list an unplayed game as 0-0. A season's other scores tell if it could be a draw."""

import polars as pl

from levelrank.games.cleaning.omissions import Omissions

_home, _away = pl.col("home_score"), pl.col("away_score")
_draws, _shutouts = (_home == _away).mean(), ((_home == 0) | (_away == 0)).mean()
# Baseball and today's ice hockey score low, but play on until someone wins.
_LOW_SCORING = ((_home + _away).abs().median() < 20) & ((_draws > 0) | (pl.len() < 100))
# Early gridiron scored high, but shutouts and draws were common.
_DEFENSIVE = (_shutouts > 0.1) & (_draws > 0.01) | (_shutouts > 0.4) & (pl.len() > 30)


def without_false_draws(rows: pl.DataFrame, omissions: Omissions, schedule: bool) -> pl.DataFrame:
    """Leave out each 0-0 that cannot be a draw, or in a schedule take its score away."""
    home, away = rows["home_score"], rows["away_score"]
    if home.null_count() == len(rows) or not (nil_nil := (home == 0) & (away == 0)).any():
        return rows
    seasons = rows.filter(~nil_nil).group_by("season").agg(possible=_LOW_SCORING | _DEFENSIVE)
    verdict = rows.select("season").join(
        seasons, "season", "left", nulls_equal=True, maintain_order="left"
    )["possible"]
    # A season of nothing but 0-0 has not begun, if the other seasons rule that score out.
    false = nil_nil.fill_null(False) & ~verdict.fill_null(seasons["possible"].all())
    if schedule:
        outcome = pl.col("home_score", "away_score", "result")
        return rows.with_columns(pl.when(~false).then(outcome))
    return omissions.drop(rows, false, "nil-nil", "0-0, taken as not played")
