"""Scoring forecasts against what happened, and comparing them game by game."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from levelrank.arrays import Floats
from levelrank.options.tournaments import RuleOptions
from levelrank.tournament.bracket.odds import round_odds, with_known_results
from levelrank.tournament.bracket.picks import merits, pick_values, unpack
from levelrank.tournament.forecasts.fold import Fold, Forecast

LEAST_CHANCE = 1e-15  # keeps one wrong certainty from making a whole score infinite


@dataclass(frozen=True)
class Score:
    """One model in one tournament."""

    chances: Floats  # that it gave the winner of each game
    points: float

    @property
    def losses(self) -> Floats:
        return -np.log(np.maximum(self.chances, LEAST_CHANCE))


Scores = Mapping[int, Score]  # by season


def score(fold: Fold, forecast: Forecast, options: RuleOptions) -> Score:
    """The chance given to each winner, and the points of the bracket that the model picks.

    Points are averaged over picks that the model cannot choose between (Appendix C).
    """
    event, bracket = fold.event, fold.event.bracket
    odds = forecast.by_round
    if odds is None:
        odds = round_odds(bracket, with_known_results(bracket, forecast.chances, fold.known))
    values = pick_values(bracket, options)
    merit = merits(bracket, odds, values, bracket.possible(fold.known), options.rule)
    won = (bracket.round[:, None] <= event.through) & (bracket.round[:, None] > 0)
    points = unpack(bracket, merit, share_ties=True) * won * values[bracket.round]
    return Score(forecast.chances[event.games.winner, event.games.loser], float(points.sum()))


def measures(scores: Scores) -> dict[str, Any]:
    """Scores over some seasons. `points` is a tournament's mean; an even call is half right."""
    chances = np.concatenate([each.chances for each in scores.values()])
    losses = np.concatenate([each.losses for each in scores.values()])
    return {
        "games": len(chances),
        "log_likelihood": -float(losses.sum()),
        "log_loss": float(losses.mean()),
        "brier": float(np.mean((1 - chances) ** 2)),
        "accuracy": float(np.mean(np.sign(chances - 0.5)) + 1) / 2,
        "points": float(np.mean([each.points for each in scores.values()])),
    }


def favourites(models: Mapping[str, Scores]) -> pl.DataFrame:
    """For each model and each game that had a favourite: its chance, and whether it won."""
    games = pl.concat(
        pl.DataFrame({"model": model, "winner": each.chances})
        for model, scores in models.items()
        for each in scores.values()
    )
    winner = pl.col("winner")
    return games.filter(winner != 0.5).select(
        "model",
        favourite_probability=pl.max_horizontal(winner, 1 - winner),
        favourite_won=winner > 0.5,
    )


def paired_differences(models: Mapping[str, Scores]) -> list[dict[str, Any]]:
    """Each model less each one before it, over the seasons that both have.

    Log loss is paired by game, and points by tournament.
    """
    rows = []
    for (baseline, theirs), (model, ours) in combinations(models.items(), 2):
        if shared := [season for season in ours if season in theirs]:
            losses = np.concatenate([ours[s].losses - theirs[s].losses for s in shared])
            points = np.array([ours[s].points - theirs[s].points for s in shared])
            rows.append(
                {
                    "model": model,
                    "baseline": baseline,
                    "seasons": len(shared),
                    "games": len(losses),
                    "log_loss_difference": float(losses.mean()),
                    "log_loss_se": standard_error(losses),
                    "points_difference": float(points.mean()),
                    "points_se": standard_error(points),
                }
            )
    return rows


def standard_error(sample: Floats) -> float | None:
    """The standard error of the mean; None if there is only one value."""
    return float(sample.std(ddof=1) / np.sqrt(len(sample))) if len(sample) > 1 else None
