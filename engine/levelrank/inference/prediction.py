"""Margins and chances for games to come, from the home side's view."""

import numpy as np

from levelrank.inference.comparisons import margin_columns
from levelrank.models.estimate import Estimate, NamedArrays
from levelrank.models.pairings import Pairings


def forecast_columns(estimate: Estimate, fixtures: Pairings, confidence: float) -> NamedArrays:
    """A value for each fixture: NaN if a team is unrated, or if no games link the two."""
    answerable = estimate.can_forecast(fixtures)
    known = fixtures.take(answerable)
    edges, outcomes = estimate.edges(known), estimate.outcomes
    expected, chances = outcomes.expected(edges), outcomes.chances(edges)
    answers = {
        **margin_columns(expected, outcomes.dof, confidence),
        **outcomes.columns(edges, confidence),
        **estimate.game_columns(known, expected.mean),
        "win_probability": chances.win,
        "tie_probability": chances.tie,
        "loss_probability": chances.loss,
    }
    columns = {name: np.full(len(fixtures), np.nan) for name in answers}
    for name, values in answers.items():
        columns[name][answerable] = values
    return columns
