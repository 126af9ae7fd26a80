"""Margins and chances for games to come, from the home side's view."""

import numpy as np
import polars as pl

from levelrank.arrays import Bools
from levelrank.errors import counted, examples
from levelrank.games.cleaning.names import UNKNOWN
from levelrank.games.seasons import Season
from levelrank.games.table import places
from levelrank.inference.comparisons import margin_columns
from levelrank.inference.frames import frame
from levelrank.models.estimate import Estimate, NamedArrays
from levelrank.notes import Note


def prediction(
    estimate: Estimate, fixtures: pl.DataFrame, confidence: float
) -> tuple[pl.DataFrame, list[Note]]:
    """A row for each fixture as read, and notes on those that are left empty."""
    columns = forecast_columns(estimate, fixtures, confidence)
    table = fixtures.select("date", home="home_name", away="away_name", neutral=~pl.col("at_home"))
    # The reader has a note of its own for names that it does not know.
    unanswered = fixtures.filter(np.isnan(columns["margin"]) & _are_known(fixtures))
    return table.hstack(frame(columns)), _unanswered_notes(estimate, unanswered)


def forecast_columns(estimate: Estimate, rows: pl.DataFrame, confidence: float) -> NamedArrays:
    """A value for each game or fixture, which is NaN where the model cannot answer."""
    pairings = estimate.league.pairings(rows)
    answerable = estimate.can_forecast(pairings) & _are_known(rows)
    pairings = pairings.take(answerable)
    edges, outcomes = estimate.edges(pairings), estimate.outcomes
    expected, chances = outcomes.expected(edges), outcomes.chances(edges)
    answers = {
        **margin_columns(expected, outcomes.dof, confidence),
        **outcomes.columns(edges, confidence),
        **estimate.game_columns(pairings, expected.mean),
        "win_probability": chances.win,
        "tie_probability": chances.tie,
        "loss_probability": chances.loss,
    }
    columns = {name: np.full(len(rows), np.nan) for name in answers}
    for name, values in answers.items():
        columns[name][answerable] = values
    return columns


def in_season(season: Season) -> str:
    """Where a team was looked for, as in "No games in season 2019 for ..."."""
    return "in the chosen dates" if season is None else f"in season {season}"


def _are_known(rows: pl.DataFrame) -> Bools:
    return ((rows["home"] != UNKNOWN) & (rows["away"] != UNKNOWN)).to_numpy()


def _unanswered_notes(estimate: Estimate, rows: pl.DataFrame) -> list[Note]:
    league, notes = estimate.league, []
    pairings = league.pairings(rows)
    is_unrated = (pairings.home < 0) | (pairings.away < 0)
    if is_unrated.any():
        home, away = rows["home_name"], rows["away_name"]
        absent = pl.concat([home.filter(pairings.home < 0), away.filter(pairings.away < 0)])
        where = in_season(league.games.rows["season"][-1])
        reason = f"there are no games {where} for {examples(absent.unique(maintain_order=True))}"
        advice = "--model dynamic carries ratings over from earlier games."
        notes.append(_no_forecast(rows.filter(is_unrated), reason, advice))
    if not is_unrated.all():
        apart = rows.filter(~is_unrated)
        pairs = examples(apart["home_name"].head(6) + " v " + apart["away_name"].head(6))
        advice = "--model dynamic compares any two teams."
        notes.append(_no_forecast(apart, f"no chain of games links the teams in {pairs}", advice))
    return notes


def _no_forecast(rows: pl.DataFrame, reason: str, advice: str) -> Note:
    finding = f"No forecast for {counted(len(rows), 'fixture')}: {reason}."
    return Note("no forecast", finding, len(rows), places([""], rows.with_columns(file=0)), advice)
