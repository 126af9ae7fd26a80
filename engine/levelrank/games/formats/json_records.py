"""JSON and JSON Lines: records, perhaps wrapped in an object and perhaps nested."""

import json
import re
from dataclasses import replace

import numpy as np
import polars as pl

from levelrank.errors import InputError
from levelrank.games.formats.sheet import Sheet, refuse_large, sheet_of_frame

COMMENT_LINE = re.compile(rb"^[ \t]*//.*", re.MULTILINE)
ONE_RECORD_A_LINE = re.compile(rb"\s*\{.*\}[ \t]*\n\s*\{")


def read_json(name: str, text: bytes) -> Sheet:
    """A record's `line` is its line in JSON Lines, and its number from 1 in JSON."""
    if b"//" in text:
        text = COMMENT_LINE.sub(b"", text)
    if not ONE_RECORD_A_LINE.match(text):
        return _sheet(name, _records(_parse(name, text)))
    numbered = [(at, line) for at, line in enumerate(text.split(b"\n"), 1) if line.strip()]
    sheet = _sheet(name, [_parse(name, line, at) for at, line in numbered])
    return replace(sheet, lines=np.array([at for at, _ in numbered]))


def _parse(name: str, text: bytes, first_line: int = 1) -> object:
    try:
        return _DECODER.decode(text.decode())
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {first_line + error.lineno - 1}: this is not valid JSON "
            f"({error.msg.lower()}, column {error.colno}). Mend it, or export the file again."
        ) from None
    except RecursionError:
        raise InputError(f"{name}: the JSON is nested too deeply to be a table.") from None


def _flatten(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """{"home": {"name": "A"}} becomes {"home.name": "A"}."""
    record = dict(pairs)
    if dict in map(type, record.values()):
        for name, value in pairs:
            if isinstance(value, dict):
                record.pop(name, None)
                record.update({f"{name}.{inner}": cell for inner, cell in value.items()})
    return record


# Numbers stay as written, so that one column may mix 3, 3.5 and "3".
_DECODER = json.JSONDecoder(
    object_pairs_hook=_flatten, parse_float=str, parse_int=str, parse_constant=str
)


def _records(document: object) -> list[object]:
    """Find the list of records in a document."""
    if isinstance(document, list):
        if document and all(isinstance(row, list) for row in document):
            return [dict(zip(map(str, document[0]), row, strict=False)) for row in document[1:]]
        return document
    assert isinstance(document, dict)
    lists = {name: value for name, value in document.items() if isinstance(value, list)}
    if tables := [value for value in lists.values() if value and isinstance(value[0], dict | list)]:
        longest = max(tables, key=len)
        return _records([lists["columns"], *longest] if "columns" in lists else longest)
    if len(lists) > 1 and len({len(value) for value in lists.values()}) == 1:
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    # pandas writes {"home": {"0": "A", "1": "B"}}, which has been flattened.
    by_index: dict[str, dict[str, object]] = {}
    for path, value in document.items():
        column, _, index = path.rpartition(".")
        if not (column and index.isdecimal()):
            return [document]
        by_index.setdefault(index, {})[column] = value
    return list(by_index.values())


def _sheet(name: str, records: list[object]) -> Sheet:
    rows = [record if isinstance(record, dict) else {"name": record} for record in records]
    header = list(dict.fromkeys(heading for row in rows for heading in row))
    refuse_large(name, len(rows), len(header))
    columns = {
        str(at): [_text(row.get(heading)) for row in rows] for at, heading in enumerate(header)
    }
    return sheet_of_frame(name, pl.DataFrame(columns, dict.fromkeys(columns, pl.String)), header)


def _text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value)
