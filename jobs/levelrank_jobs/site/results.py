"""What a league's pages are made from: by the batch from its cache, or from a Fit."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import polars as pl

from levelrank.api.publishing.evidence import Evidence
from levelrank.notes import Note
from levelrank.options import Options


@dataclass
class ModelResults:
    """One model's seasons, the latest last."""

    model: str
    table: pl.DataFrame  # all seasons, with any change columns and team info
    summaries: list[dict[str, Any]]  # one for each season
    evidence: list[Evidence]  # likewise
    history: pl.DataFrame | None = None  # from `latest_history`
    since: datetime | None = None  # what the change columns count from

    def season_tables(self) -> list[pl.DataFrame]:
        """The table's rows for each season."""
        parts = self.table.partition_by("season", as_dict=True)
        return [parts.get((each["season"],), self.table.clear()) for each in self.summaries]

    @property
    def last_day(self) -> date | None:
        day = self.evidence[-1].about["last_day"]
        return date.fromisoformat(day) if day else None


@dataclass
class LeagueResults:
    """A league's models, of which the page opens on the first, and its other tables."""

    name: str
    options: Options
    models: list[ModelResults]
    notes: list[Note]
    updated: datetime | None = None
    unit: str | None = None  # of the scores, such as "goals"; told from them if not given
    standings: pl.DataFrame | None = None
    coming: pl.DataFrame | None = None  # `predict` for the games still to play
    projection: pl.DataFrame | None = None
