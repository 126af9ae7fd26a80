"""The output folder: its lock, the names in it, and writing to it without loss."""

import hashlib
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from levelrank.errors import InputError
from levelrank.runtime.files import real_path, remove_partials, replace_together
from levelrank_jobs.batch.cache import Cache
from levelrank_jobs.batch.job import Entry, Job
from levelrank_jobs.batch.manifest import file_hash
from levelrank_jobs.batch.plan import Record
from levelrank_jobs.site.file_names import FRONT_PAGE, PIECES, REPORT

if TYPE_CHECKING:
    import polars as pl

OWN_FOLDER = ".levelrank"
TALLIES = f"{OWN_FOLDER}/published"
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


def targets(job: Job) -> set[Path]:
    """The tables and reports that a job may write."""
    return {
        real_path(job.output / entry.folder / name)
        for entry in job.entries
        for name in _file_names(entry)
    } | {real_path(job.output / FRONT_PAGE)}


def is_intact(folder: Path, record: Record) -> bool:
    """Do an entry's files still have the hashes that they were published with?"""
    pieces = {f"{PIECES}/{name}": digest for name, digest in record.get("pieces", {}).items()}
    files = record["files"] | pieces
    return REPORT in files and all(file_hash(folder / name) == files[name] for name in files)


def in_formats(table: "pl.DataFrame", stem: Path, formats: list[str]) -> dict[Path, bytes]:
    from levelrank.runtime.export import table_bytes

    paths = (stem.with_name(f"{stem.name}.{ending}") for ending in formats)
    return {path: table_bytes(table, path) for path in paths}


def write_together(contents: dict[Path, bytes]) -> dict[Path, str]:
    """Replace the files that differ, all or none and in the order given. Give the hashes of all."""
    hashes = {path: hashlib.sha256(content).hexdigest() for path, content in contents.items()}
    changed = {path: contents[path] for path in contents if file_hash(path) != hashes[path]}
    for folder in dict.fromkeys(path.parent for path in changed):
        _make(folder)
    replace_together(changed)
    return hashes


def sweep(output: Path, entries: list[Entry]) -> None:
    """Remove the half-written files that a killed run left."""
    folders = [output, output / TALLIES]
    for entry in entries:
        folder = output / entry.folder
        folders += [folder, folder / PIECES, *folder.glob(f"{SNAPSHOTS}/*/")]
    for folder in folders:
        remove_partials(folder)


def sweep_pieces(folder: Path, keep: Collection[str]) -> None:
    """Remove the data of a league's earlier pages."""
    with suppress(OSError):
        for path in (folder / PIECES).iterdir():
            if path.name not in keep and re.fullmatch(r"[0-9a-f]{20}\.js", path.name):
                path.unlink()


def _file_names(entry: Entry) -> list[str]:
    tables = [*entry.models, *entry.outlook] if entry.kind == "league" else [BACKTEST]
    return [f"{table}.{ending}" for table in tables for ending in entry.formats] + [REPORT]


def _make(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the folder {folder}: {error.strerror}. Check the job's output."
        ) from None
