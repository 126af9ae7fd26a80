"""A single page gets published, so it should not say where on a machine its inputs lie."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path

import polars as pl

from levelrank.notes import Note
from levelrank_jobs.notes import reworded


def without_folders(texts: Iterable[str], inputs: Collection[str]) -> list[str]:
    """The texts without the folders of those inputs that are absolute, or start with ".."."""
    pattern = _folders_pattern(inputs)
    return [pattern.sub("", text) for text in texts]


def public_note(note: Note, inputs: Collection[str]) -> Note:
    pattern = _folders_pattern(inputs)
    return reworded(note, lambda text: pattern.sub("", text))


def with_public_files(table: pl.DataFrame, inputs: Collection[str]) -> pl.DataFrame:
    """The table with no folder in the columns that can name a file."""
    for name in ("file", "detail"):
        if table.schema.get(name) != pl.String:
            continue
        texts = table[name].drop_nulls().unique().to_list()
        if (public := without_folders(texts, inputs)) != texts:
            table = table.with_columns(pl.col(name).replace(texts, public))
    return table


def _folders_pattern(inputs: Collection[str]) -> re.Pattern[str]:
    given = set(map(Path, inputs))
    absolute = {path for path in given if path.is_absolute()}
    above = {path for path in given if path.parts[:1] == ("..",)}
    folders = set()
    for paths in (absolute, above):
        if len({path.name for path in paths}) < len(paths):
            folders.add(Path(os.path.commonpath(paths)))  # keep what tells the files apart
        else:
            folders |= {path.parent for path in paths}
    longest_first = sorted((f"{folder}{os.sep}" for folder in folders), key=len, reverse=True)
    return re.compile("|".join(map(re.escape, longest_first)))
