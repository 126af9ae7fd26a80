"""Which inputs a result follows from, and whether they have changed.

Plain files are dealt with here, so that finding nothing changed need not load the reader.
"""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from levelrank.games.formats.digests import recorded_reads as recorded_reads
from levelrank.games.formats.servers import without_password as without_password
from levelrank.games.formats.sources import SIDE_FILE, SQLITE_MAGIC, STDIN, expand
from levelrank.options import Options


def source_paths(source: Any) -> list[Path]:
    """The files that a source reads, side files included."""
    if paths := _plain_files(source):
        return paths
    from levelrank.games import gather

    return gather.source_paths(source)


def source_digests(source: Any, query: str | None = None) -> dict[str, str]:
    """What `recorded_reads` would collect from a source now: a hash of each file or query."""
    if paths := _plain_files(source):
        with suppress(OSError):  # the reader will say what is wrong
            return {path.as_posix(): _digest(path) for path in paths}
    from levelrank.games import gather

    return gather.source_digests(source, Options(query=query))


def _plain_files(source: Any) -> list[Path] | None:
    """The source's files, unless one may be a database, a worksheet, or completed by another."""
    paths = expand(source)
    with suppress(OSError):
        if all(isinstance(path, Path) and path != STDIN and path.is_file() for path in paths):
            folders = {path.parent for path in paths}
            beside = (other.name for folder in folders for other in folder.iterdir())
            if not any(map(SIDE_FILE.search, beside)) and not any(map(_is_sqlite, paths)):
                return paths
    return None


def _is_sqlite(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
