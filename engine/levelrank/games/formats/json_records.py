"""JSON and JSON Lines: records, perhaps wrapped in an object and perhaps nested.

A nested field is headed by its path, as in home.name or score.ft[0].
"""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from levelrank.arrays import Ints
from levelrank.errors import InputError
from levelrank.games.formats.cells import as_text
from levelrank.games.formats.header import sheet_of_grid
from levelrank.games.formats.sheet import Expected, Sheet, refuse_large, sheet_of_frame

COMMENT_LINE = re.compile(rb"^[ \t]*//.*", re.MULTILINE)
ONE_RECORD_A_LINE = re.compile(rb"\s*\{.*\}[ \t]*\n\s*\{")
LIST_OF_RECORDS = re.compile(rb"\[\s*\{")
GROUPED_UNDER = ("games", "matches", "fixtures")  # where records are rounds or days
MOST_DEPTH = 32
SIDES = 2  # a list's items past this many get no columns


def read_json(name: str, text: bytes, expected: Expected) -> Sheet:
    """A record's `line` is its line in JSON Lines, and its number from 1 in JSON."""
    if b"//" in text:
        text = COMMENT_LINE.sub(b"", text)
    by_line = bool(ONE_RECORD_A_LINE.match(text))
    records = _read_uniform(text, by_line)
    if records is None and not by_line:
        found = _find_records(_parse(name, text))
        if found and all(isinstance(row, list) for row in found):  # a header, and then rows
            sheet = sheet_of_grid(name, _frame(name, [dict(enumerate(r)) for r in found]), expected)
            return replace(sheet, lines=np.arange(1, len(sheet.lines) + 1), header_line=0)
        records = _frame(name, found)
    elif records is None:
        lines = enumerate(text.split(b"\n"), 1)
        records = _frame(name, [_parse(name, line, at) for at, line in lines if line.strip()])
    sheet = sheet_of_frame(name, records)
    return replace(sheet, lines=_filled_lines(text, records.height)) if by_line else sheet


def _filled_lines(text: bytes, count: int) -> Ints:
    if text.rstrip().count(b"\n") + 1 == count:
        return np.arange(1, count + 1)
    return np.flatnonzero(list(map(len, map(bytes.strip, text.split(b"\n"))))) + 1


def _read_uniform(text: bytes, by_line: bool) -> pl.DataFrame | None:
    """Polars reads records whose fields each keep one shape. None for anything else."""
    if not (by_line or LIST_OF_RECORDS.search(text, 0, 2**16)) or _depth(text) > MOST_DEPTH:
        return None
    if b'"rowSet"' in text[: 2**16]:  # the NBA's rows are lists, under a list of headings
        return None
    try:
        read = pl.read_ndjson if by_line else pl.read_json
        records = read(text, infer_schema_length=None).to_struct("")
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None
    if not by_line:
        if text.lstrip().startswith(b"{"):
            if not (lists := [cells.explode() for cells in _lists_of_records(records)]):
                return None
            records = max(lists, key=len)
        for cells in _lists_of_records(records):
            if cells.name in GROUPED_UNDER:
                records = cells.explode().drop_nulls()
    columns = dict(_flat_columns("", records))
    # Where a field is an object in one record and text in another, Polars makes it all text.
    is_mixed = (
        c.dtype == pl.String and c.str.contains(r'^[\[{]["\d]').any() for c in columns.values()
    )
    return None if any(is_mixed) else pl.DataFrame(columns)


def _depth(text: bytes) -> int:
    """Polars follows nesting by recursion, with no limit."""
    brackets = np.frombuffer(text.translate(None, bytes(set(range(256)) - set(b"[]{}"))), np.uint8)
    return int(np.where((brackets == ord("[")) | (brackets == ord("{")), 1, -1).cumsum().max())


def _lists_of_records(records: pl.Series) -> Iterator[pl.Series]:
    for cells in records.struct.unnest().get_columns():
        if isinstance(cells.dtype, pl.Struct):
            yield from _lists_of_records(cells)
        elif isinstance(cells.dtype, pl.List) and cells.dtype.inner == pl.Struct:
            yield cells


def _flat_columns(path: str, cells: pl.Series) -> Iterator[tuple[str, pl.Series]]:
    if isinstance(cells.dtype, pl.Struct):
        for inner in cells.struct.unnest().get_columns():
            yield from _flat_columns(f"{path}.{inner.name}" if path else inner.name, inner)
    elif isinstance(cells.dtype, pl.List):
        lengths = cells.list.len()
        items = [
            cells.list.get(at, null_on_oob=True) for at in range(SIDES) if (lengths > at).any()
        ]
        if len(items) == SIDES and _is_whole(items[0]):
            yield path, (as_text(items[0]) + "-" + as_text(items[1])).set(lengths != SIDES, None)
        for at, item in enumerate(items):
            yield from _flat_columns(f"{path}[{at}]", item)
    else:
        yield path, cells


def _is_whole(cells: pl.Series) -> bool:
    """Two whole numbers in a list may be a score."""
    return not cells.dtype.is_nested() and bool(as_text(cells).str.contains(r"^\d+$").all())


def _parse(name: str, text: bytes, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {first_line + error.lineno - 1}: this is not valid JSON "
            f"({error.msg.lower()}, column {error.colno}). Mend it, or export the file again."
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{name}: the JSON is nested too deeply to be a table.") from None


def _find_records(document: Any) -> list[Any]:
    """The records of a document that Polars cannot read as a table."""
    if isinstance(document, list):
        for key in GROUPED_UNDER:
            if all(isinstance(row, dict) and isinstance(row.get(key), list) for row in document):
                return [record for row in document for record in row[key]]
        return document
    lists = dict(_lists(document))
    if tables := [value for value in lists.values() if value and isinstance(value[0], dict | list)]:
        longest = max(tables, key=len)
        header = lists.get("columns", lists.get("headers"))
        if header and header is not longest and isinstance(longest[0], list):
            return [header, *longest]
        wrapped = len(longest) == 1 and isinstance(longest[0], dict) and "headers" in longest[0]
        return _find_records(longest[0] if wrapped else longest)
    if len(lists) > 1 and len({len(value) for value in lists.values()}) == 1:
        return [list(lists), *map(list, zip(*lists.values(), strict=True))]
    # pandas writes {"home": {"0": "A", "1": "B"}}.
    columns = list(document.values())
    if columns and all(isinstance(c, dict) and all(map(str.isdecimal, c)) for c in columns):
        return [list(document), *([cells.get(row) for cells in columns] for row in columns[0])]
    return [document]


def _lists(document: dict[str, Any]) -> Iterator[tuple[str, list[Any]]]:
    for key, value in document.items():
        if isinstance(value, list):
            yield key, value
        elif isinstance(value, dict):
            yield from _lists(value)


def _frame(name: str, records: list[Any]) -> pl.DataFrame:
    """As text, so that one column may mix 3, 3.5 and "3"."""
    rows = [dict(_flat_cells("" if isinstance(r, dict) else "name", r)) for r in records]
    header = list(dict.fromkeys(heading for row in rows for heading in row))
    refuse_large(name, len(rows), len(header))
    columns = {heading: [row.get(heading) for row in rows] for heading in header}
    return pl.DataFrame(columns, dict.fromkeys(header, pl.String))


def _flat_cells(path: str, value: Any, depth: int = 0) -> Iterator[tuple[str, str | None]]:
    """As `_flat_columns`, for one record."""
    if depth > MOST_DEPTH:
        return
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flat_cells(f"{path}.{key}" if path else str(key), inner, depth + 1)
    elif isinstance(value, list):
        if len(value) == SIDES and all(str(item).isdecimal() for item in value):
            yield path, "-".join(map(str, value))
        for at, item in enumerate(value[:SIDES]):
            yield from _flat_cells(f"{path}[{at}]", item, depth + 1)
    elif isinstance(value, str):
        yield path, value.encode(errors="replace").decode()
    else:
        yield path, None if value is None else json.dumps(value).removesuffix(".0")
