"""CSV and its kin: find the separator and the header, and keep every cell as text."""

import csv
import io
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import polars as pl

from levelrank.arrays import Ints
from levelrank.errors import InputError
from levelrank.games.sheet import HEADER_WITHIN, Sheet, find_header, refuse_large

SEPARATORS = ",;\t| "
SAMPLE_BYTES = 2**16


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
        # Spaces part the words of a title or a name too, so they need more evidence.
        if separator != " " or (hits >= 2 and hits * 2 > len(header) and _even(records[at:])):
            dialects.append(Dialect(separator, header, first, last, hits))
        if hits >= 4:
            break
    return max(dialects, key=lambda dialect: (dialect.hits, len(dialect.header)))


def _even(records: list[tuple[int, int, list[str]]]) -> bool:
    return not any(mark in cell for mark in SEPARATORS[:-1] for cell in records[0][2])


def read_delimited(name: str, text: bytes, dialect: Dialect, bare: int) -> Sheet:
    if bare and not dialect.hits:
        separator = dialect.separator if bare > 1 else "\x1f"  # a lone name may hold a comma
        dialect = Dialect(separator, [""] * bare, 0, 0, 0)
    width = len(dialect.header)
    refuse_large(name, columns=width)
    # One spare column catches rows that are longer than the header.
    schema = {str(at): pl.String for at in range(width + 1)}
    cells, lines = _read_regular(text, dialect, schema) or _read_loose(name, text, dialect, schema)
    refuse_large(name, rows=cells.height)
    spare = cells.drop_in_place(str(width))
    unreadable = {}
    if spare.null_count() < len(spare):
        too_long = lines[(spare.str.strip_chars() != "").fill_null(False).to_numpy()]
        unreadable = dict.fromkeys(
            too_long.tolist(),
            f"the row has more than the {width} cells expected. Put quotes around a value that "
            f'holds "{dialect.separator}", or give the extra column a heading.',
        )
    header_line = dialect.header_line or None
    return Sheet(name, dialect.header, cells, lines, header_line, unreadable=unreadable)


def _read_regular(
    text: bytes, dialect: Dialect, schema: dict[str, type[pl.String]]
) -> tuple[pl.DataFrame, Ints] | None:
    """Polars reads well-formed CSV. It cannot read quotes that are padded or stray."""
    quoted = b'"' in text
    padded_quote = re.escape(dialect.separator.encode()) + rb' +"'
    if dialect.separator == " " or (quoted and b' "' in text and re.search(padded_quote, text)):
        return None
    try:
        cells = pl.read_csv(
            text,
            has_header=False,
            separator=dialect.separator,
            skip_lines=dialect.last_header_line,
            schema=schema,
            missing_columns="insert",
            extra_columns="ignore",
            truncate_ragged_lines=True,
            raise_if_empty=False,
        )
    except pl.exceptions.PolarsError:
        return None
    first = dialect.last_header_line + 1
    end = first + cells.height
    if quoted and text.count(b"\n") + (not text.endswith(b"\n")) != end - 1:
        return None  # a cell holds a line break, or a quote was left open
    return cells, np.arange(first, end)


def _read_loose(
    name: str, text: bytes, dialect: Dialect, schema: dict[str, type[pl.String]]
) -> tuple[pl.DataFrame, Ints]:
    blanks = [""] * len(schema)
    lines, rows = [], []
    for first, _, cells in _records(name, text.decode(), dialect.separator, strict=True):
        if first > dialect.last_header_line:
            lines.append(first)
            rows.append((cells + blanks)[: len(schema)])
    return pl.DataFrame(rows, schema, orient="row"), np.array(lines, dtype=np.int64)


def _records(
    name: str, text: str, separator: str, strict: bool
) -> Iterator[tuple[int, int, list[str]]]:
    """Each record's first line, last line and cells."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    first = 1
    try:
        for cells in reader:
            if strict and reader.line_num > first and _swallows_rows(cells, separator):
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
