"""What an entry reads, and the hashes by which a run knows that it has changed."""

import glob
import os
import re
from collections.abc import Collection, Iterable
from contextlib import chdir
from pathlib import Path

from levelrank.api.publishing.inputs import source_digests, source_paths
from levelrank.errors import InputError
from levelrank.runtime.files import real_path
from levelrank_jobs.batch.job import Entry, Job
from levelrank_jobs.batch.privacy import PublicNames

STANDARD_INPUT = "-"
VARIABLE = re.compile(r"\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)\}")


def sources(entry: Entry) -> list[str]:
    """The entry's games or data, with the value of each one that is written "$NAME"."""
    return [_value_of(source) for source in entry.source]


def input_hashes(entry: Entry, published: Collection[Path]) -> tuple[dict[str, str], int]:
    """Each input's SHA-256, and their size in all. None may be among the `published` files."""
    games, others = sources(entry), entry.side_files
    if STANDARD_INPUT in games + others:
        raise InputError("A job cannot read standard input. Name a file.")
    if _reads_a_folder(entry):
        games, others = [], _files_of_folder(entry)
    size = sum(_checked_size(path, published) for path in source_paths(games + others))
    hashes = source_digests(games, entry.options.get("query")) if games else {}
    return hashes | (source_digests(others) if others else {}), size


def _reads_a_folder(entry: Entry) -> bool:
    """Is it a backtest of tournaments, and not of games?"""
    return entry.kind == "backtest" and os.path.isdir(sources(entry)[0])  # noqa: PTH112


def public_names(job: Job, entry: Entry, inputs: Iterable[str] | None = None) -> PublicNames:
    """What to call, in public, every path that an entry's notes and errors may name."""
    if inputs is None:  # they could not be read, and a pattern may have matched in any folder
        with chdir(job.home):
            inputs = [match for source in entry.source for match in _matches(source)]
    named = [*entry.models, *_texts(entry.options.get("predictors"))]
    tables = [part for text in named for part in text.split(",") if os.sep in part or "/" in part]
    paths = [*inputs, *map(os.path.expandvars, entry.source), *entry.side_files, *tables]
    return PublicNames(job.home, job.output, paths)


def _matches(source: str) -> list[str]:
    pattern = os.path.expanduser(os.path.expandvars(source))  # noqa: PTH111
    return sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207


def _value_of(source: str) -> str:
    if not (found := VARIABLE.fullmatch(source)):
        return source
    name = found[1] or found[2]
    if not (value := os.environ.get(name, "").strip()):
        raise InputError(
            f"The environment variable {name} is not set. Set it to the database's address, where "
            "the job is started: cron does not read your profile."
        )
    return value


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


def _files_of_folder(entry: Entry) -> list[str]:
    from levelrank.api.tournaments import input_files

    return [*map(str, input_files(sources(entry)[0], entry.options | {"model": entry.models}))]
