"""Any file or frame becomes a Sheet. A file's contents tell its format, never its extension.

The readers of the rarer formats are imported when one is met, so that CSV does not wait for them.
"""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from levelrank.errors import InputError
from levelrank.games.formats.delimited import SAMPLE_BYTES, read_delimited, read_in_place, sniff
from levelrank.games.formats.digests import is_recording
from levelrank.games.formats.sheet import Expected, Sheet, refuse_large, sheet_of_frame
from levelrank.games.formats.sources import (
    STDIN,
    WORKBOOK_MAGIC,
    is_database,
    locate,
    name_of,
    read_bytes,
    refuse_expansion,
    split_worksheet,
)
from levelrank.notes import Note

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

LIBRARY_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException)
# A list of names is no prose, so guesses among more code pages go wrong.
ENCODINGS = ["ascii", "utf_8", "utf_32", "utf_16", "cp1252"]
JSON_START = re.compile(rb'(\s*//.*\n)*\s*(\{\s*["}]|\[\s*[\[\]{"])')
PGN_START = re.compile(rb'(\s*[;%].*\n)*\s*\[[A-Z]\w* +"')
CODE_FENCE = re.compile(rb"^```.*", re.MULTILINE)


def open_sheet(source: Any, expected: Expected, name: str) -> Sheet:
    """Read a path or a frame. `name` is what to call a frame."""
    try:
        if isinstance(source, str | os.PathLike):
            source = locate(source)
        if is_database(source):
            from levelrank.games.formats.database import read_database

            return read_database(source, expected)
        if isinstance(source, Path):
            name = name_of(source)
            sheet = _open_file(source, expected, name)
            return sheet if source == STDIN else replace(sheet, path=source)
        return _open_frame(source, name)
    except LIBRARY_ERRORS as error:
        why = str(error).partition("\n")[0][:200]
        raise InputError(f"{name} cannot be read as a table: {why}. Save it again.") from None


def _open_file(path: Path, expected: Expected, name: str) -> Sheet:
    path, worksheet = split_worksheet(path)
    top = b"" if is_recording() else _top_of_large_file(path)
    if top.startswith(b"PAR1"):
        return _open_frame(pl.scan_parquet(path.resolve(), glob=False), name)
    if top and not expected.bare and (sheet := _open_large_csv(name, path, top, expected)):
        return sheet
    data = read_bytes(path)
    if data.startswith(b"PAR1"):
        return _open_frame(pl.scan_parquet(data), name)
    if data.startswith(WORKBOOK_MAGIC):
        from levelrank.games.formats.workbook import read_workbook

        return read_workbook(name, data, worksheet, expected)
    text, notes = _plain_text(name, data)
    sheet = _open_text(name, text, expected)
    return replace(sheet, notes=(*notes, *sheet.notes))


def _open_text(name: str, text: bytes, expected: Expected) -> Sheet:
    if PGN_START.match(text):
        from levelrank.games.formats.pgn import read_pgn

        return read_pgn(name, text)
    if JSON_START.match(text):
        from levelrank.games.formats.json_records import read_json

        sheet = read_json(name, text, expected)
        if expected.bare == 2 and len(sheet.lines) == 1 and not expected.hits(sheet.header):
            pairs = {"key": sheet.header, "value": sheet.cells.row(0)}  # {"Oilers": "Titans"}
            return sheet_of_frame(name, pl.DataFrame(pairs))
        return sheet
    dialect = sniff(name, text, expected)
    if dialect.hits < 2 and not (expected.bare or expected.positions):
        from levelrank.games.formats.text_formats import read_text_format

        if sheet_of_scores := read_text_format(name, text):
            return sheet_of_scores
    return read_delimited(name, text, dialect, expected)


def _top_of_large_file(path: Path) -> bytes:
    """A large file is best read where it lies: a copy in memory costs more than the parsing."""
    try:
        if path.is_file() and path.stat().st_size > SAMPLE_BYTES:
            with path.open("rb") as file:
                return file.read(SAMPLE_BYTES)
    except OSError:
        pass  # read_bytes says what is wrong
    return b""


def _open_large_csv(name: str, path: Path, top: bytes, expected: Expected) -> Sheet | None:
    """None unless the file is regular CSV in UTF-8, as Polars reads it."""
    decoded = _decode(top.rpartition(b"\n")[0].removesuffix(b"\r").replace(b"\r\n", b"\n"))
    if decoded is None or decoded.encoding not in ("ascii", "utf_8"):
        return None
    top = str(decoded).encode()
    if not top or b"\r" in top or JSON_START.match(top) or PGN_START.match(top):
        return None
    refuse_expansion(name, size := path.stat().st_size, size)
    dialect = sniff(name, top, expected)
    if dialect.hits < 2:
        return None
    return read_in_place(name, path, top, dialect, expected.numeric)


def _decode(data: bytes) -> "CharsetMatch | None":
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf)
    # Text in another code page is almost never valid UTF-8 by chance.
    return next((match for match in matches if match.encoding == "utf_8"), matches.best())


def _plain_text(name: str, data: bytes) -> tuple[bytes, tuple[Note, ...]]:
    """UTF-8 with Unix line ends, and any note on the encoding."""
    decoded = _decode(data)
    if decoded is None:
        raise InputError(
            f"{name} is not text in a known encoding, nor a workbook or Parquet. "
            "Save it as CSV in UTF-8."
        )
    text = str(decoded).encode()
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if text.startswith(b"```"):
        text = CODE_FENCE.sub(b"", text)
    if not text or text.isspace():
        raise InputError(f"{name} is empty. It needs a header and at least one row.")
    if decoded.encoding != "cp1252":
        return text, ()
    advice = "If names look wrong, save it as UTF-8."
    return text, (Note("encoding", f"{name} was read as Windows-1252.", advice=advice),)


def _open_frame(frame: Any, name: str) -> Sheet:
    if isinstance(frame, pl.LazyFrame):
        refuse_large(name, frame.select(pl.len()).collect().item())
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        return sheet_of_frame(name, frame)
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        if any(frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
        columns = [_from_pandas(str(at), values) for at, (_, values) in enumerate(frame.items())]
        return sheet_of_frame(name, pl.DataFrame(columns), [str(label) for label in frame.columns])
    if isinstance(frame, Mapping | list | tuple):
        try:
            return sheet_of_frame(name, pl.DataFrame(frame, strict=False, infer_schema_length=None))
        except (TypeError, ValueError):
            pass
    raise InputError(
        f"Cannot read a table from a {type(frame).__name__}. "
        "Pass a path, or a Polars or pandas frame."
    )


def _from_pandas(name: str, values: Any) -> pl.Series:
    """Polars' own conversion needs pyarrow, and stops at a column of mixed types."""
    if values.dtype.kind == "M" and values.dt.tz is None:  # zoned times go as text, with offsets
        return pl.Series(name, values.to_numpy().astype("datetime64[us]"))
    if values.dtype.kind in "biuf" and (array := values.to_numpy()).dtype.kind != "O":
        return pl.Series(name, array, nan_to_null=True)
    try:
        codes, distinct = values.factorize()
    except TypeError:  # cells that hold lists
        codes, distinct = values.astype(str).factorize()
    # A missing value has code -1, and so takes the last entry.
    return pl.Series(name, [*map(str, distinct.tolist()), None], pl.String).gather(codes)
