"""CSV and its kin: find the separator and the header, and keep every cell as text."""

import csv
import io
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from levelrank.arrays import Ints
from levelrank.errors import InputError, counted
from levelrank.games.formats.header import NO_HEADER, find_header, rows_needed
from levelrank.games.formats.ragged import CUT_SHORT, is_cut_short, lines_up, usual_shapes
from levelrank.games.formats.sheet import SAMPLE_ROWS, Expected, Sheet, key, refuse_large
from levelrank.notes import Note, on_lines

MARKS = ",;\t|"
SEPARATORS = MARKS + " "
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
    header_line: int  # 0 if there is none
    last_header_line: int  # a quoted heading may hold a line break
    hits: int
    usual_width: int  # with no header, that of the median row


def sniff(name: str, text: bytes, expected: Expected) -> Dialect:
    """Choose the separator that shows the most known headings, or else the most columns."""
    sample = text[:SAMPLE_BYTES].decode(errors="ignore")
    dialects: list[Dialect] = []
    for separator in SEPARATORS:
        records = list(islice(_records(name, sample, separator, False), rows_needed(expected)))
        rows = [cells for _, _, cells in records]
        hits, at = find_header(rows, expected)
        no_header = (0, 0, [""] * (expected.bare or max(map(len, rows), default=0)))
        first, last, header = no_header if at == NO_HEADER else records[at]
        # Spaces also part the words of a title or a name, so they need more evidence.
        mostly_known = hits >= 2 and 2 * hits > len(header)
        by_number = expected.positions and all(
            len(d.header) <= max(expected.positions) for d in dialects
        )
        spaced = by_number or (mostly_known and set(MARKS).isdisjoint("".join(header)))
        if separator != " " or spaced:
            width = len(header)
            if at == NO_HEADER and rows:
                width = sorted(map(len, rows))[len(rows) // 2]
            dialects.append(Dialect(separator, header, first, last, hits, width))
        if hits >= 4:
            break
    best = max(dialects, key=lambda dialect: (dialect.hits, dialect.usual_width))
    refuse_large(name, columns=len(best.header))
    if expected.bare == 1 and not best.header_line:
        return replace(best, separator="\x1f")  # a lone name may hold a comma
    return best


def read_delimited(name: str, text: bytes, dialect: Dialect, expected: Expected) -> Sheet:
    schema = {str(at): pl.String for at in range(len(dialect.header))}
    if read := _read_regular(text, b'"' in text, dialect, schema):
        sheet = Sheet(name, dialect.header, *read, dialect.header_line)
    else:
        sheet = _read_loose(name, text, dialect, expected)
    return _with_ending(sheet, text[-SAMPLE_BYTES:], dialect)


def _with_ending(sheet: Sheet, tail: bytes, dialect: Dialect) -> Sheet:
    """Mark a last row that seems to have been cut in the middle."""
    if tail.endswith((b"\n", b"\r")) or not len(sheet.lines):
        return sheet
    lines = tail.decode(errors="ignore").split("\n")[1:][-min(len(sheet.lines), 50) :]
    rows = [
        cells
        for line in lines
        for *_, cells in _records(sheet.name, line.strip("\r"), dialect.separator, False)
    ]
    if not is_cut_short(rows, len(sheet.header)):
        return replace(sheet, unterminated=True)
    return replace(sheet, unreadable={**sheet.unreadable, int(sheet.lines[-1]): CUT_SHORT})


def read_in_place(
    name: str, path: Path, top: bytes, dialect: Dialect, numeric: Container[str]
) -> Sheet | None:
    """Read a large, regular file with no copy, parsing numbers on the way. None if it is not so."""
    records = _records(name, top.decode(), dialect.separator, strict=False)
    sample = [cells for first, _, cells in islice(records, 200) if first > dialect.last_header_line]
    schema: dict[str, Any] = {str(at): pl.String for at in range(len(dialect.header))}
    for at in (at for at, heading in enumerate(dialect.header) if key(heading) in numeric):
        cells = "\n".join([row[at] for row in sample if at < len(row) and row[at]]) + "\n"
        kinds = (kind for kind, shape in CELL_SHAPES.items() if re.fullmatch(shape, cells))
        schema[str(at)] = next(kinds, pl.String)
    with path.open("rb") as file:
        quoted, block = False, bytearray(4 * SAMPLE_BYTES)
        while not quoted and file.readinto(block):
            quoted = b'"' in block
        file.seek(-SAMPLE_BYTES, io.SEEK_END)
        tail = file.read()
    if not (read := _read_regular(path.resolve(), quoted, dialect, schema)):
        return None
    return _with_ending(Sheet(name, dialect.header, *read, dialect.header_line), tail, dialect)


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


def _read_loose(name: str, text: bytes, dialect: Dialect, expected: Expected) -> Sheet:
    """Read record by record."""
    width = len(dialect.header)
    lines, rows, overlong = [], [], {}
    for first, _, cells in _records(name, text.decode(), dialect.separator, strict=True):
        if first > dialect.last_header_line:
            lines.append(first)
            rows.append([cell or None for cell in cells[:width]] + [None] * (width - len(cells)))
            if "".join(cells[width:]).strip():
                overlong[first] = cells
    frame = pl.DataFrame(rows, {str(at): pl.String for at in range(width)}, orient="row")
    sheet = Sheet(name, dialect.header, frame, np.array(lines, np.int64), dialect.header_line)
    if not overlong:
        return sheet
    regular = [row for line, row in zip(lines, rows, strict=True) if line not in overlong]
    usual = usual_shapes(regular[:SAMPLE_ROWS], width)
    used = [at for at, heading in enumerate(dialect.header) if key(heading) in expected.known]
    last_used = max([*used, *expected.positions]) if expected.numeric and used else width
    aligned = {
        line for line, cells in overlong.items() if regular and lines_up(cells, usual, last_used)
    }
    too_long = (
        f"the row has more than the {width} cells expected. Put quotes around a value that "
        f'holds "{dialect.separator}", or give the extra column a heading.'
    )
    ignored = f"{name}: ignored the cells past the last heading in {counted(len(aligned), 'row')}."
    where = on_lines(sorted(aligned))
    return replace(
        sheet,
        unreadable=dict.fromkeys(sorted(overlong.keys() - aligned), too_long),
        notes=(Note("extra cells", ignored, len(aligned), where),) if aligned else (),
    )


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
