"""The batch's report as a plain table, until it publishes `league_files`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl

from levelrank.notes import Note
from levelrank_jobs.site.page import table_page, without_folders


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


def ratings_page(
    title: str,
    views: Sequence[ModelView],
    notes: Sequence[str],
    inputs: Sequence[str],
    confidence: float,
) -> bytes:
    return table_page(title, views[0].table, "", without_folders(notes, inputs))
