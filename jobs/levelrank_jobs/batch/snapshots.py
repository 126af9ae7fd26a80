"""Dated copies of a rating table, from which its change columns count."""

import hashlib
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import NamedTuple

import polars as pl
import polars.selectors as cs

from levelrank.errors import counted
from levelrank.notes import Note
from levelrank_jobs.batch.manifest import FORMAT, refuse_newer

NAME_FORMAT = "%Y-%m-%dT%H%M%SZ.parquet"
SAME_NUMBER = 1e-9  # a new library may change the last digits, and that is no news
CLOCK_ERROR = timedelta(minutes=10)  # a snapshot that is further ahead is misdated
REPLAY_TIME = time(23, tzinfo=UTC)  # after that day's games

# Keys of the Parquet metadata.
FORMAT_KEY = "levelrank_format"
SCALE_KEY = "levelrank_scale"
NEWEST_KEY = "levelrank_newest"
SEAL_KEY = "levelrank_seal"
BLANK_SEAL = b"sha256:" + b"0" * 64


class Snapshot(NamedTuple):
    taken: datetime
    table: pl.DataFrame
    scale: str | None  # a key for the options that shaped its ratings; 0.1.0 stored none
    newest: str = ""  # if it was put in among later snapshots, the name of the last of them
    content: bytes | None = None  # if it is yet to be written


@dataclass
class Snapshots:
    """The snapshots of one table, as they stand at the time `now`."""

    folder: Path
    now: datetime
    notes: list[Note] = field(default_factory=list)

    def current(self, table: pl.DataFrame, scale: str, replayed: date | None) -> Snapshot:
        """The snapshot that holds this table: the last one if it does, or else a new one."""
        known = self._times()
        taken, earlier = self.now.replace(microsecond=0), known
        if replayed:
            taken = min(taken, datetime.combine(replayed, REPLAY_TIME))
            earlier = [each for each in known if each.date() <= replayed]
        last = next(self._readable(earlier), None)
        if last and last.scale in (None, scale) and _same(table, last.table):
            return last
        if earlier:  # a name is never used twice, even if the clock is put back
            taken = max(taken, earlier[0] + timedelta(seconds=1))
        while self.path(taken).exists():
            taken += timedelta(seconds=1)
        newest = self.path(known[0]).name if known and known[0] > taken else ""
        metadata = {FORMAT_KEY: str(FORMAT), SCALE_KEY: scale, NEWEST_KEY: newest}
        return Snapshot(taken, table, scale, newest, _sealed(table, metadata))

    def baseline(self, current: Snapshot, span: timedelta | None) -> Snapshot | None:
        """The snapshot before the current one, or the newest that is `span` older by its date."""
        earlier = [taken for taken in self._times() if taken < current.taken]
        if span is None:
            # A replayed night does not come between a table and the one published before it.
            name = self.path(current.taken).name
            found = (s for s in self._readable(earlier) if current.newest or s.newest < name)
            return next(found, None)
        last_day = (current.taken - span).date()
        for snapshot in self._readable(taken for taken in earlier if taken.date() <= last_day):
            return snapshot
        finding = f"No snapshot is {counted(span.days, 'day')} older than this table"
        self._note("no baseline", f"{finding}, so its change columns are empty.")
        return None

    def path(self, taken: datetime) -> Path:
        return self.folder / taken.strftime(NAME_FORMAT)

    def _times(self) -> list[datetime]:
        """The newest first. Other files in the folder are not ours."""
        times = []
        for path in sorted(self.folder.glob("*.parquet"), reverse=True):
            with suppress(ValueError):
                times.append(datetime.strptime(path.name, NAME_FORMAT).replace(tzinfo=UTC))
        while times and times[0] > self.now + CLOCK_ERROR:
            finding = f"The snapshot {self.path(times.pop(0)).name} is dated in the future, and"
            self._note("snapshot", f"{finding} was passed over.", "Rename it, or delete it.")
        return times

    def _readable(self, times: Iterable[datetime]) -> Iterator[Snapshot]:
        for taken in times:
            path = self.path(taken)
            try:
                yield _read(path, taken)
            except (KeyError, ValueError, OSError, *_POLARS_ERRORS):
                finding = f"The snapshot {path.name} cannot be read, and was passed over."
                self._note("snapshot", finding)

    def _note(self, kind: str, finding: str, advice: str = "") -> None:
        if (note := Note(kind, finding, advice=advice)) not in self.notes:
            self.notes.append(note)


_POLARS_ERRORS = pl.exceptions.PolarsError, pl.exceptions.PanicException


def _sealed(table: pl.DataFrame, metadata: dict[str, str]) -> bytes:
    """Parquet whose metadata holds the hash of the whole file, taken while that hash was zeros."""
    stream = io.BytesIO()
    table.write_parquet(stream, metadata=metadata | {SEAL_KEY: BLANK_SEAL.decode()})
    before, _, after = stream.getvalue().rpartition(BLANK_SEAL)
    return before + _seal(before, after) + after


def _seal(before: bytes, after: bytes) -> bytes:
    return b"sha256:" + hashlib.sha256(before + BLANK_SEAL + after).hexdigest().encode()


def _read(path: Path, taken: datetime) -> Snapshot:
    content = path.read_bytes()
    if SEAL_KEY.encode() in content:
        start = content.rfind(b"sha256:")
        end = start + len(BLANK_SEAL)
        if content[start:end] != _seal(content[:start], content[end:]):
            raise ValueError("damaged")
    metadata = pl.read_parquet_metadata(io.BytesIO(content))
    refuse_newer(path, int(metadata[FORMAT_KEY]))
    table = pl.read_parquet(content)
    table.select("season", "team", "group", "rank", "rating", "games")  # or it is not ours
    return Snapshot(taken, table, metadata.get(SCALE_KEY), metadata.get(NEWEST_KEY, ""))


def _same(table: pl.DataFrame, other: pl.DataFrame) -> bool:
    if table.schema != other.schema or len(table) != len(other):
        return False
    return table.select(~cs.float()).equals(other.select(~cs.float())) and all(
        column.is_null().equals(other[column.name].is_null())
        and column.is_close(other[column.name], abs_tol=SAME_NUMBER, nans_equal=True).all()
        for column in table.select(cs.float())
    )
