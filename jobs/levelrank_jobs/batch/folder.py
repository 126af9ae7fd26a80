"""The output folder: its lock, the names in it, and writing to it without loss."""

import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from levelrank.errors import InputError
from levelrank.runtime.files import PARTIAL_SUFFIX, replacing
from levelrank_jobs.batch.cache import Cache
from levelrank_jobs.batch.job import Entry
from levelrank_jobs.batch.manifest import file_hash

if TYPE_CHECKING:
    import polars as pl

OWN_FOLDER = ".levelrank"
REPORT = "report.html"
SNAPSHOTS = "snapshots"
BACKTEST = "backtest"


@contextmanager
def locked(output: Path) -> Iterator[Cache]:
    """Hold an output folder and its cache. The system frees the lock however a run ends."""
    cache = Cache(output / OWN_FOLDER / "cache")
    _make(cache.folder)
    lock = FileLock(output / OWN_FOLDER / "lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another run is still writing to {output}. Wait for it to end, or stop it."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot lock {output}: {error.strerror}. Is it writable?") from None
    try:
        yield cache
    finally:
        lock.release()


def file_names(entry: Entry) -> list[str]:
    """What an entry publishes in its folder, snapshots aside."""
    tables = entry.models if entry.kind == "league" else [BACKTEST]
    return [f"{table}.{ending}" for table in tables for ending in entry.formats] + [REPORT]


def in_formats(table: "pl.DataFrame", stem: Path, formats: list[str]) -> dict[Path, bytes]:
    from levelrank.runtime.export import WRITERS

    contents = {}
    for ending in formats:
        WRITERS[ending](table, stream := io.BytesIO())
        contents[stem.with_suffix(f".{ending}")] = stream.getvalue()
    return contents


def write_together(contents: dict[Path, bytes]) -> dict[Path, str]:
    """Write the files that differ, and give the hashes of all.

    None is replaced until all are on disk, so a full disk changes nothing. They are then put in
    place in the order given.
    """
    hashes = {path: hashlib.sha256(content).hexdigest() for path, content in contents.items()}
    with ExitStack() as staged:
        for path, content in reversed(contents.items()):
            if file_hash(path) != hashes[path]:
                _make(path.parent)
                stream = staged.enter_context(replacing(path))
                stream.write(content)
                stream.flush()
    return hashes


def sweep(output: Path, entries: list[Entry]) -> None:
    """Remove the half-written files that a killed run left."""
    folders = [output]
    for entry in entries:
        folders += [output / entry.folder, *(output / entry.folder).glob(f"{SNAPSHOTS}/*/")]
    for folder in folders:
        for path in folder.glob(f".*{PARTIAL_SUFFIX}"):
            if re.fullmatch(r"\.[0-9a-f]{12}", path.stem):
                path.unlink()


def _make(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the folder {folder}: {error.strerror}. Check the job's output."
        ) from None
