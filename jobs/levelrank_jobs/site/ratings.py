"""The rating report, from the batch's cached units or from a Fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
from typing import Any

import polars as pl

from levelrank.api.fit import Fit
from levelrank.notes import Note
from levelrank_jobs.site.evidence import (
    MOST_POINTS,
    has_trend,
    plotted_games,
    precision_trend,
    se_spread,
    thinned,
)
from levelrank_jobs.site.page import as_columns, render, without_folders

# For each model. The latest season is always whole; older ones share what is left.
MOST_ROWS = 50_000
OLDER_POINTS = 6000
FEWEST_POINTS = 100
SPREAD = ("low", "median", "high")


@dataclass
class ModelView:
    """One model's part of a report. The lists have an item for each season, the latest last."""

    model: str
    table: pl.DataFrame
    summaries: list[dict[str, Any]]
    games: list[pl.DataFrame]
    trend: list[dict[str, Any]]  # through the latest season; may be empty
    notes: list[Note]
    updated: datetime | None = None
    since: datetime | None = None  # what the change columns count from


def fit_page(title: str, fit: Fit, inputs: Sequence[str]) -> bytes:
    options, seasons = fit.options, list(fit.seasons.values())
    latest = seasons[-1].estimate.league.games
    trend = (
        precision_trend(seasons[-1].season, latest, options) if has_trend(latest, options) else []
    )
    shown = seasons[-_seasons_shown(fit.summary["fits"]) :]
    games = [plotted_games(season.estimate, options) for season in shown]
    view = ModelView(options.model, fit.table, fit.summary["fits"], games, trend, fit.records)
    return ratings_page(title, [view], fit.notes, inputs, options.confidence)


def ratings_page(
    title: str,
    views: Sequence[ModelView],
    notes: Sequence[str],
    inputs: Sequence[str],
    confidence: float,
) -> bytes:
    summaries, notes = views[0].summaries, without_folders(notes, inputs)
    shown = _seasons_shown(summaries)
    if shown < len(summaries):
        left_out = f"To stay quick, this page holds the latest {shown} of {len(summaries)} seasons."
        notes = [*notes, f"{left_out} A table in any other format has them all."]
    data = {"confidence": confidence, "models": [_model(view, shown, inputs) for view in views]}
    return render("ratings", title, data, views[0].table.tail(summaries[-1]["teams"]), notes=notes)


def _seasons_shown(summaries: list[dict[str, Any]]) -> int:
    rows = accumulate(summary["teams"] for summary in reversed(summaries))
    return max(sum(count <= MOST_ROWS for count in rows), 1)


def _model(view: ModelView, shown: int, inputs: Sequence[str]) -> dict[str, Any]:
    """The tables of all seasons go as one; each season says how many rows of it are its own."""
    summaries, (*older, latest) = view.summaries[-shown:], view.games[-shown:]
    share = min(max(OLDER_POINTS // shown, FEWEST_POINTS), MOST_POINTS)
    games = [*(thinned(season, share) for season in older), latest]
    all_games = pl.concat(games)
    if "file" in all_games.columns:
        files = all_games["file"].unique().to_list()
        names = dict(zip(files, without_folders(files, inputs), strict=True))
        all_games = all_games.with_columns(pl.col("file").replace(names))
    trend = view.trend
    if trend:
        final = se_spread(view.table.tail(summaries[-1]["teams"]))
        trend = [*trend[:-1], trend[-1] | final | {"sigma0": summaries[-1].get("sigma0")}]
    table = view.table.tail(sum(summary["teams"] for summary in summaries)).drop("season")
    return {
        "name": view.model,
        "seasons": [
            _finite(summary) | {"plotted": len(plotted)}
            for summary, plotted in zip(summaries, games, strict=True)
        ],
        "table": as_columns(table),
        "games": as_columns(all_games),
        "trend": [point for point in map(_finite, trend) if None not in map(point.get, SPREAD)],
        "updated": view.updated and view.updated.strftime("%Y-%m-%d %H:%M UTC"),
        "since": view.since and view.since.strftime("%Y-%m-%d %H:%M UTC"),
    }


def _finite(figures: dict[str, Any]) -> dict[str, Any]:
    """JSON has no way to write the others."""
    return {
        name: None if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in figures.items()
    }
