"""CSV and its kin: find the separator and the header, and keep every cell as text."""

import csv
import io
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from levelrank.arrays import Ints
from levelrank.errors import InputError
from levelrank.games.formats.sheet import HEADER_WITHIN, Sheet, find_header, key, refuse_large

SEPARATORS = ",;\t| "
SAMPLE_BYTES = 2**16
CELL_SHAPES = {
    pl.Int32: r"(-?\d+\n)+",
    pl.Float64: r"([-\d.e]+\n)+",
    pl.Boolean: r"(?i)((true|false)\n)+",
}


@dataclass(frozen=True)
class Dialect:
    separator: str
    header: list[str]
    header_line: int
    last_header_line: int  # a quoted heading may hold a line break
    hits: int


def sniff(name: str, text: bytes, known: Container[str]) -> Dialect:
    """Choose the separator that shows the most known headings, or else the most columns."""
    sample = text[:SAMPLE_BYTES].decode(errors="ignore")
    dialects = []
    for separator in SEPARATORS:
        records = list(islice(_records(name, sample, separator, strict=False), HEADER_WITHIN))
        hits, at = find_header([cells for _, _, cells in records], known)
        first, last, header = records[at]
        # Spaces also part the words of a title or a name, so they need more evidence.
        mostly_known = hits >= 2 and 2 * hits > len(header)
        if separator != " " or (mostly_known and not set(SEPARATORS[:-1]) & set("".join(header))):
            dialects.append(Dialect(separator, header, first, last, hits))
        if hits >= 4:
            break
    best = max(dialects, key=lambda dialect: (dialect.hits, len(dialect.header)))
    refuse_large(name, columns=len(best.header))
    return best


def read_delimited(name: str, text: bytes, dialect: Dialect, bare: int) -> Sheet:
    if bare and not dialect.hits:
        separator = dialect.separator if bare > 1 else "\x1f"  # a lone name may hold a comma
        dialect = Dialect(separator, [""] * bare, 0, 0, 0)
    schema = {str(at): pl.String for at in range(len(dialect.header))}
    unreadable: dict[int, str] = {}
    read = _read_regular(text, b'"' in text, dialect, schema)
    cells, lines = read or _read_loose(name, text, dialect, unreadable)
    return Sheet(name, dialect.header, cells, lines, dialect.header_line, unreadable=unreadable)


def read_in_place(
    name: str, path: Path, top: bytes, dialect: Dialect, numeric: Container[str]
) -> Sheet | None:
    """Read a large, regular file with no copy, parsing numbers on the way. None if it is not so."""
    records = _records(name, top.decode(), dialect.separator, strict=False)
    sample = [cells for first, _, cells in islice(records, 200) if first > dialect.last_header_line]
    schema: dict[str, Any] = {}
    for at, heading in enumerate(dialect.header):
        cells = "\n".join(row[at] for row in sample if at < len(row) and row[at]) + "\n"
        kinds = (kind for kind, shape in CELL_SHAPES.items() if re.fullmatch(shape, cells))
        schema[str(at)] = next(kinds, pl.String) if key(heading) in numeric else pl.String
    with path.open("rb") as file:
        quoted = any(b'"' in block for block in iter(lambda: file.read(SAMPLE_BYTES), b""))
    if not (read := _read_regular(path.resolve(), quoted, dialect, schema)):
        return None
    return Sheet(name, dialect.header, *read, dialect.header_line)


def _read_regular(
    text: bytes | Path, quoted: bool, dialect: Dialect, schema: dict[str, Any]
) -> tuple[pl.DataFrame, Ints] | None:
    """Polars reads well-formed CSV. It cannot read quotes that are padded or stray."""
    if dialect.separator == " ":
        return None
    try:
        cells = pl.read_csv(
            text,
            has_header=False,
            separator=dialect.separator,
            skip_lines=dialect.last_header_line,
            schema=schema,
            missing_columns="insert",
            raise_if_empty=False,
            glob=False,
        )
    except pl.exceptions.PolarsError:
        return None
    # After a line break in a cell, rows would no longer be lines.
    irregular = pl.col(pl.String).str.contains(r'\n|^ +"').any()
    if quoted and any(cells.select(irregular).row(0)):
        return None
    first = dialect.last_header_line + 1
    return cells, np.arange(first, first + cells.height)


def _read_loose(
    name: str, text: bytes, dialect: Dialect, unreadable: dict[int, str]
) -> tuple[pl.DataFrame, Ints]:
    """Read record by record, and add those that are too long to `unreadable`."""
    width = len(dialect.header)
    too_long = (
        f"the row has more than the {width} cells expected. Put quotes around a value that "
        f'holds "{dialect.separator}", or give the extra column a heading.'
    )
    lines, rows = [], []
    for first, _, cells in _records(name, text.decode(), dialect.separator, strict=True):
        if first > dialect.last_header_line:
            lines.append(first)
            rows.append([cell or None for cell in cells[:width]] + [None] * (width - len(cells)))
            if "".join(cells[width:]).strip():
                unreadable[first] = too_long
    schema = {str(at): pl.String for at in range(width)}
    return pl.DataFrame(rows, schema, orient="row"), np.array(lines, dtype=np.int64)


def _records(
    name: str, text: str, separator: str, strict: bool
) -> Iterator[tuple[int, int, list[str]]]:
    """Each record's first line, last line and cells."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    first = 1
    try:
        for cells in reader:
            open_ended = reader.line_num > first or (cells and cells[-1].endswith("\n"))
            if strict and open_ended and _swallows_rows(cells, separator):
                raise csv.Error
            yield first, reader.line_num, cells
            first = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f'{name}, line {first}: a quote (") opens a cell and is not closed on that line. '
            "Close it or remove it."
        ) from None


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """A cell may hold a line break, but not what looks like a whole further row."""
    least = max(len(cells) - 1, 1)
    return any(
        part.count(separator) >= least
        for cell in cells
        if "\n" in cell
        for part in cell.split("\n")
    )
