"""What an entry reads, and the hashes by which a run knows that it has changed."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from levelrank.api.inputs import source_digests, source_paths
from levelrank.errors import InputError
from levelrank.options import Options
from levelrank.runtime.files import real_path
from levelrank_jobs.batch.job import Entry, Job
from levelrank_jobs.batch.privacy import PublicNames

STANDARD_INPUT = "-"


def input_hashes(entry: Entry, published: Collection[Path]) -> tuple[dict[str, str], int]:
    """Each input's SHA-256, and their size in all. None may be among the `published` files."""
    if STANDARD_INPUT in entry.source + entry.side_files:
        raise InputError("A job cannot read standard input. Name a file.")
    if entry.kind == "league":
        games, options, others = entry.source, Options.parse(entry.options), entry.side_files
    else:
        games, options, others = [], Options(), _backtest_files(entry)
    size = sum(_checked_size(path, published) for path in source_paths(games + others))
    hashes = source_digests(games, options) if games else {}
    return hashes | (source_digests(others, Options()) if others else {}), size


def public_names(job: Job, entry: Entry, inputs: Iterable[str] = ()) -> PublicNames:
    """For every path that an entry's notes and errors may name."""
    named = [*entry.models, *_texts(entry.options.get("predictors"))]
    tables = [part for text in named for part in text.split(",") if os.sep in part or "/" in part]
    return PublicNames(job.home, job.output, [*inputs, *entry.source, *entry.side_files, *tables])


def _texts(value: object) -> list[str]:
    return [str(item) for item in value] if isinstance(value, list) else [str(value or "")]


def _checked_size(path: Path, published: Collection[Path]) -> int:
    if real_path(path) in published:
        raise InputError(
            f"{path} is both read and written by this job. Choose another output folder, or a "
            "narrower pattern."
        )
    try:
        if path.is_fifo() or path.is_char_device():
            raise InputError(f"{path} is not a plain file, so a job cannot tell if it changed.")
        return path.stat().st_size
    except OSError:
        return 0  # reading it will say what is wrong


def _backtest_files(entry: Entry) -> list[str]:
    from levelrank.api.tournaments import input_files

    return [*map(str, input_files(entry.source[0], entry.options | {"model": entry.models}))]
