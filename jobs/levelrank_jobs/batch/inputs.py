"""The files that an entry reads."""

from collections.abc import Collection
from pathlib import Path

from levelrank.errors import InputError
from levelrank.games.formats.sources import STDIN, read_bytes
from levelrank.games.read import source_paths
from levelrank_jobs.batch.job import Entry
from levelrank_jobs.batch.manifest import file_hash


def input_hashes(entry: Entry, published: Collection[Path]) -> tuple[dict[str, str], int]:
    """Each input's SHA-256, and their size in all. None may be among the `published` files."""
    hashes, size = {}, 0
    for path in _league_files(entry) if entry.kind == "league" else _backtest_files(entry):
        if path.resolve() in published:
            raise InputError(
                f"{path} is both read and written by this job. Choose another output folder, or "
                "a narrower pattern."
            )
        if (digest := file_hash(path)) is None:
            if not (path.is_fifo() or path.is_char_device()):
                read_bytes(path)  # for its account of what is wrong
            raise InputError(f"{path} is not a plain file, so a job cannot tell if it changed.")
        hashes[path.as_posix()] = digest
        size += path.stat().st_size
    return hashes, size


def _league_files(entry: Entry) -> list[Path]:
    sources = entry.source + entry.side_files
    if str(STDIN) in sources:
        raise InputError("A job cannot read standard input. Name a file.")
    return source_paths(sources)


def _backtest_files(entry: Entry) -> list[Path]:
    from levelrank.api.tournaments import input_files

    return source_paths(input_files(entry.source[0], entry.options | {"model": entry.models}))
