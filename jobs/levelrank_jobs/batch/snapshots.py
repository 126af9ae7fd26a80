"""Dated copies of a rating table, and the changes since an earlier one."""

import io
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl
import polars.selectors as cs

from levelrank.notes import Note
from levelrank_jobs.batch.manifest import FORMAT, refuse_newer

NAME_FORMAT = "%Y-%m-%dT%H%M%SZ.parquet"
FORMAT_KEY = "levelrank_format"
SAME_NUMBER = 1e-9  # a new library may change the last digits, and that is no news


@dataclass
class Snapshots:
    """The snapshots of one table. What they yield depends on them alone, never on today's date."""

    folder: Path
    notes: list[Note] = field(default_factory=list)

    def current(self, table: pl.DataFrame, now: datetime) -> tuple[datetime, bytes | None]:
        """The time of the snapshot that holds this table, and its bytes if it is yet to write."""
        times = self._times()
        taken, latest = self._newest(times)
        if taken and latest is not None and _same(table, latest):
            return taken, None
        content = io.BytesIO()
        table.write_parquet(content, metadata={FORMAT_KEY: str(FORMAT)})
        # A name is never used twice, even if the clock is put back.
        after = [time + timedelta(seconds=1) for time in times[:1]]
        return max([now.replace(microsecond=0), *after]), content.getvalue()

    def baseline(
        self, current: datetime, span: timedelta | None
    ) -> tuple[datetime | None, pl.DataFrame | None]:
        """The snapshot before the current one, or the newest that is `span` older by its date."""
        earlier = [time for time in self._times() if time < current]
        if span is None:
            return self._newest(earlier)
        found = self._newest([time for time in earlier if time.date() <= (current - span).date()])
        if found[0] is None:
            self.notes.append(
                Note(
                    "no baseline",
                    f"No snapshot is {span.days} days older than this table, so its change columns "
                    "are empty.",
                )
            )
        return found

    def path(self, taken: datetime) -> Path:
        return self.folder / taken.strftime(NAME_FORMAT)

    def _times(self) -> list[datetime]:
        """The newest first. Other files in the folder are not ours."""
        times = []
        for path in self.folder.glob("*.parquet"):
            try:
                times.append(datetime.strptime(path.name, NAME_FORMAT).replace(tzinfo=UTC))
            except ValueError:
                continue
        return sorted(times, reverse=True)

    def _newest(self, times: list[datetime]) -> tuple[datetime | None, pl.DataFrame | None]:
        for taken in times:
            path = self.path(taken)
            try:
                content = path.read_bytes()
                refuse_newer(path, int(pl.read_parquet_metadata(io.BytesIO(content))[FORMAT_KEY]))
                return taken, pl.read_parquet(content)
            except (KeyError, ValueError, OSError, *_POLARS_ERRORS):
                finding = f"The snapshot {path.name} cannot be read, and was passed over."
                self.notes.append(Note("damaged", finding))
        return None, None


_POLARS_ERRORS = pl.exceptions.PolarsError, pl.exceptions.PanicException


def with_changes(table: pl.DataFrame, earlier: pl.DataFrame | None) -> pl.DataFrame:
    """Add rank_change (places gained) and rating_change, empty for a team that is new."""
    earlier = table.clear() if earlier is None else earlier
    keys = [pl.col("season").cast(pl.String), pl.col("team")]
    before = table.select(keys).join(
        earlier.select(*keys, "rank", "rating"),
        on=["season", "team"],
        how="left",
        nulls_equal=True,
        maintain_order="left",
    )
    return table.with_columns(
        rank_change=before["rank"] - table["rank"], rating_change=table["rating"] - before["rating"]
    )


def _same(table: pl.DataFrame, other: pl.DataFrame) -> bool:
    if table.schema != other.schema or len(table) != len(other):
        return False
    return table.select(~cs.float()).equals(other.select(~cs.float())) and all(
        column.is_null().equals(other[column.name].is_null())
        and column.is_close(other[column.name], abs_tol=SAME_NUMBER).all()
        for column in table.select(cs.float())
    )
