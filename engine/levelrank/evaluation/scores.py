"""Scores of forecasts against results: by game, and averaged over any groups of games."""

from itertools import combinations
from typing import Any

import polars as pl

CHANCES = "win_probability", "tie_probability", "loss_probability"
FORECAST_COLUMNS = "margin", "prediction_low", "prediction_high", *CHANCES
LOSSES = "log_loss", "brier", "rps"
LEAST_CHANCE = 1e-6  # or one result that was called impossible would make a log loss infinite
STRONG_FAVOURITE = 0.8
BINS = 10


def game_scores(forecasts: pl.DataFrame, three_way: bool) -> pl.DataFrame:
    """Add each game's scores to its forecast.

    Unless `three_way`, a tied game has no score but its margin's, and the other games' chances
    are taken given that there was a winner. A game with no forecast counts as a coin.
    """
    win, tie, loss = map(pl.col, CHANCES)
    result = pl.col("result")
    if three_way:
        win, tie, loss = (chance.fill_null(1 / 3) for chance in (win, tie, loss))
    else:
        win = (win / (win + loss)).fill_nan(None).fill_null(0.5)
        tie, loss = pl.lit(0.0), 1 - win
    won, tied, lost = ((result == value).cast(pl.Float64) for value in (1, 0.5, 0))
    given = win * won + tie * tied + loss * lost
    likeliest = pl.max_horizontal(win, tie, loss)
    equally_likely = pl.sum_horizontal(chance == likeliest for chance in (win, tie, loss))
    scores = {
        "log_loss": -given.clip(LEAST_CHANCE).log(),
        "brier": ((win - won) ** 2 + (tie - tied) ** 2 + (loss - lost) ** 2) / 2,
        "rps": ((win - won) ** 2 + (loss - lost) ** 2) / 2,
        "accuracy": (given == likeliest) / equally_likely,
        "favourite_probability": pl.when(win != loss).then(pl.max_horizontal(win, loss)),
        "favourite_won": pl.when(win > loss).then(won).otherwise(lost),
    }
    is_scored = (result != 0.5) | three_way
    margin = pl.col("home_score") - pl.col("away_score")
    return forecasts.with_columns(
        **{name: pl.when(is_scored).then(score) for name, score in scores.items()},
        squared_error=(margin - pl.col("margin")) ** 2,
        covered=(margin >= pl.col("prediction_low")) & (margin <= pl.col("prediction_high")),
    )


def averages(scores: pl.DataFrame, *groups: str) -> pl.DataFrame:
    """A row for each model and group, in the order in which they first appear."""
    return scores.group_by("model", *groups, maintain_order=True).agg(
        pl.len().cast(pl.Int64).alias("games"),
        pl.col(*LOSSES, "accuracy").mean(),
        margin_rmse=pl.col("squared_error").mean().sqrt(),
        coverage=pl.col("covered").mean(),
        ties=(pl.col("result") == 0.5).sum().cast(pl.Int64),
        no_forecast=pl.col("win_probability").null_count().cast(pl.Int64),
    )


def by_week(scores: pl.DataFrame) -> pl.DataFrame:
    """Each week of the season, over all seasons."""
    return _sorted_within_models(averages(scores, "week"), "week")


def calibration(scores: pl.DataFrame) -> pl.DataFrame:
    """Favourites in tenths by the chance they were given, with how often they won."""
    tenth = ((pl.col("favourite_probability") * BINS).ceil() - 1).clip(0, BINS - 1)
    binned = scores.drop_nulls("favourite_probability").with_columns(
        low=(tenth / BINS).round(1), high=((tenth + 1) / BINS).round(1)
    )
    return _sorted_within_models(_reliability(binned, "low", "high"), "low")


def strong_favourites(scores: pl.DataFrame) -> pl.DataFrame:
    """As `calibration`, in one bin of all the favourites that were given over 80%."""
    return _reliability(scores.filter(pl.col("favourite_probability") > STRONG_FAVOURITE))


def paired_differences(scores: pl.DataFrame) -> list[dict[str, Any]]:
    """Each model's losses less each earlier model's, game by game. Below zero is better.

    Every model must have the same games in the same order.
    """
    scored = scores.select("model", *LOSSES).drop_nulls()
    models = scored.partition_by("model", as_dict=True, include_key=False)
    rows = []
    for ((baseline,), theirs), ((model,), ours) in combinations(models.items(), 2):
        row = {"model": model, "baseline": baseline, "games": len(ours)}
        figures = (ours - theirs).select(
            pl.all().mean().name.suffix("_difference"),
            (pl.all().std() / pl.len().sqrt()).name.suffix("_se"),
        )
        rows.append(row | figures.row(0, named=True))
    return rows


def _reliability(scores: pl.DataFrame, *groups: str) -> pl.DataFrame:
    """`se` is the standard error of the win rate, if the chances are right."""
    chance = pl.col("favourite_probability")
    return scores.group_by("model", *groups, maintain_order=True).agg(
        games=pl.len().cast(pl.Int64),
        probability=chance.mean(),
        win_rate=pl.col("favourite_won").mean(),
        se=(chance * (1 - chance)).sum().sqrt() / pl.len(),
    )


def _sorted_within_models(table: pl.DataFrame, column: str) -> pl.DataFrame:
    return table.sort(pl.col("model").rle_id(), column)
