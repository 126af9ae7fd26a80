"""Tables as the bytes of a file. In every format, users' text stays text."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import polars as pl
import polars.selectors as cs

from levelrank.errors import InputError
from levelrank.runtime.export.text import write_csv, write_json, write_markdown
from levelrank.runtime.export.workbook import write_xlsx

Writer = Callable[[pl.DataFrame, BinaryIO], object]

WRITERS: dict[str, Writer] = {
    "csv": write_csv,
    "parquet": pl.DataFrame.write_parquet,
    "json": write_json,
    "xlsx": write_xlsx,
    "md": write_markdown,
}


def writer_for(path: Path) -> Writer:
    """The writer of the format that a file's extension names."""
    try:
        return WRITERS[path.suffix.lower().removeprefix(".")]
    except KeyError:
        endings = ", ".join(f".{name}" for name in WRITERS)
        raise InputError(f"{path}: the name must end in one of {endings}.") from None


def table_bytes(table: pl.DataFrame, path: Path) -> bytes:
    """What a file of this name should hold. Nothing is written to it."""
    write = writer_for(path)
    _refuse_unwritable_columns(table, path)
    # Libraries wrap a full disk in errors of their own, so only our own code touches the file.
    content = io.BytesIO()
    write(table, content)
    return content.getvalue()


def _refuse_unwritable_columns(table: pl.DataFrame, path: Path) -> None:
    unwritable = [(cs.object(), "Python objects", "Turn them into text or numbers first.")]
    if path.suffix.lower() != ".parquet":
        unwritable.append((cs.binary(), "bytes", "Write .parquet."))
    if path.suffix.lower() not in (".parquet", ".json"):
        unwritable.append((cs.nested(), "lists", "Write .parquet."))
    for selector, kind, remedy in unwritable:
        if names := table.select(selector).columns:
            raise InputError(f'{path}: a cell cannot hold the {kind} in "{names[0]}". {remedy}')
