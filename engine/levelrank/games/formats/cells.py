"""Columns of raw cells become codes, numbers and flags. Each distinct value is read once."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats, Ints

Rows = TypeVar("Rows", pl.Series, pl.DataFrame)

LARGEST_NUMBER = 1e15  # squares and sums of these stay finite
BLOCK = 2**15  # rows at a time, so that working arrays stay in the cache
MIXER = 0x9E3779B97F4A7C15  # 2⁶⁴ over the golden ratio
BLANKS = frozenset(
    ["", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none"]
) | {"\\n", "tbd", "tba"}
POINTED_CODES = {f"{code}.0": str(code) for code in (-1, 0, 1, 2)}  # as pandas writes them
FLAGS = {
    **dict.fromkeys(["1", "true", "t", "yes", "y", "x", "wahr", "vrai"], True),
    **dict.fromkeys(["0", "false", "f", "no", "n", "falsch", "faux"], False),
}


def as_text(column: pl.Series) -> pl.Series:
    """Whole numbers lose their ".0", which a gap in a column of ids would give them."""
    if column.dtype == pl.String:
        return column
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        texts = [None if cell is None else str(cell) for cell in column.to_list()]
        return pl.Series(column.name, texts, pl.String)
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String)


def trimmed(column: pl.Series) -> pl.Series:
    """Text without the spaces around it, and null for an empty cell."""
    return as_text(column).str.strip_chars().replace("", None)


def as_whole_numbers(column: pl.Series) -> pl.Series:
    """A column of text as integers, if every cell is one, which is quicker to read."""
    if column.dtype == pl.String and len(column) and (column[0] or "").isdecimal():
        whole = column.cast(pl.Int64, strict=False)
        return column if whole.has_nulls() else whole
    return column


def gathered(rows: Rows, positions: Ints) -> Rows:
    """Polars' `gather`, without the query that takes ten times as long on a small league."""
    return rows[pl.Series(positions.astype(np.uint32))]


def distinct(column: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct values as text, with an empty cell as "", and each cell's position there."""
    if not column.dtype.is_integer():
        column = as_text(column)
    if column.has_nulls():
        column = as_text(column).fill_null("")
    # Grouping 64-bit hashes is over twice as quick as a cast to Categorical. Among a million
    # names, the chance that two share a hash is one in thirty million.
    rows, codes = _group(column.hash().to_numpy())
    return as_text(gathered(column, rows)), codes


def _group(hashes: Ints, attempt: int = 0) -> tuple[Ints, Ints]:
    """A row for each distinct hash, and each row's position among those.

    This fills a hash table in bulk. Each slot keeps one of the hashes that land on it, and the
    few that lose go round again.
    """
    size = len(hashes).bit_length()
    bits = min(max(size - 1, min(size + 4, 16)), 22)  # a larger table falls out of the cache
    mixer, shift = np.uint64(pow(MIXER, attempt + 1, 2**64)), np.uint64(64 - bits)
    blocks = [slice(start, start + BLOCK) for start in range(0, len(hashes), BLOCK)]
    table = np.zeros(1 << bits, dtype=np.int32)
    codes = np.arange(1, len(hashes) + 1, dtype=np.int32)
    for block in blocks:
        table[(hashes[block] * mixer >> shift).view(np.int64)] = codes[block]
    filled = np.flatnonzero(table > 0)
    rows = table[filled] - 1
    table[filled] = np.arange(len(filled))
    kept, differs = hashes[rows], np.empty(len(hashes), dtype=bool)
    for block in blocks:
        codes[block] = table.take((hashes[block] * mixer >> shift).view(np.int64))
        differs[block] = kept.take(codes[block]) != hashes[block]
    if len(lost := np.flatnonzero(differs)):
        more_rows, more_codes = _group(hashes[lost], attempt + 1)
        codes[lost] = more_codes + len(rows)
        rows = np.concatenate([rows, lost[more_rows]])
    return rows, codes


def plain(text: str) -> str:
    """A cell without case, stray spaces or the apostrophe that marks text in a spreadsheet."""
    text = unicodedata.normalize("NFKC", text).strip().lstrip("'").casefold()
    return POINTED_CODES.get(text, text)


def vocabulary(column: pl.Series) -> set[str]:
    """The plain forms of a column's cells."""
    return {plain(text or "") for text in as_text(column).unique().to_list()}


def translate(column: pl.Series, meaning: Callable[[str], float]) -> Floats:
    """Apply `meaning` to the plain form of each distinct cell."""
    values, codes = distinct(column)
    return np.array([meaning(plain(value)) for value in values.to_list()], dtype=float)[codes]


def numbers(column: pl.Series) -> tuple[Floats, Bools]:
    """Each cell's number, or NaN, and whether it holds something other than a number or a blank."""
    if column.dtype.is_numeric():
        values = column.cast(pl.Float64).to_numpy()
        if column.dtype == pl.Int32 or not len(values) or _is_moderate(values):
            return values, np.zeros(len(values), dtype=bool)
    else:
        column = as_text(column)
        parsed = column.cast(pl.Float64, strict=False)
        values = parsed.to_numpy()
        if parsed.null_count() > column.null_count():
            values, odd = values.copy(), np.isnan(values)
            mark = _decimal_mark(column.filter(odd), column)
            if mark == ",":  # 15.000 is not what it seemed
                odd |= column.str.contains(".", literal=True).fill_null(False).to_numpy()
            values[odd] = translate(column.filter(odd), lambda text: _number(text, mark))
    wrong = (values > LARGEST_NUMBER) | (values < -LARGEST_NUMBER)
    return (np.where(wrong, np.nan, values) if wrong.any() else values), wrong


def _is_moderate(values: Floats) -> bool:
    return bool(values.min() >= -LARGEST_NUMBER and values.max() <= LARGEST_NUMBER)


def _decimal_mark(odd: pl.Series, column: pl.Series) -> str | None:
    """The comma or the point, if a cell shows which. `odd` are those that are no plain number."""
    if not odd.str.contains(r"\d[.,]\d").any():
        return None
    if odd.str.contains(r"\d,(\d\d?|\d{4,})\s*$|\.\d{3}[.,]\d|^\W*0,\d|\d{4},\d").any():
        return ","
    return "." if column.str.contains(r"\.(\d\d?|\d{4,})\s*$|,\d{3}[.,]\d").any() else None


def _number(text: str, mark: str | None) -> float:
    """NaN for a blank, and infinity for what is no number. `mark` is the column's decimal mark."""
    if text in BLANKS:
        return np.nan
    text = re.sub(r"(?<=\d)[ '’](?=\d{3}\b)", "", text.replace("−", "-"))
    if grouped := re.fullmatch(
        r"[-+]?[1-9]\d{0,2}([.,])\d{3}((?:\1\d{3})*(?:(?!\1)[.,]\d+)?)", text
    ):
        separator, more = grouped.groups()
        if more or mark not in (None, separator):
            text = text.replace(separator, "")
        elif separator == "," and mark is None:
            return np.inf  # 1,234 could be either
    try:
        return np.inf if "_" in text else float(text.replace(",", "."))
    except ValueError:
        return np.inf


def flags(column: pl.Series, words: Mapping[str, bool]) -> tuple[Bools, Bools]:
    """Whether each cell says yes, and whether it is neither yes, no nor blank.

    `words` adds to the usual spellings.
    """
    if column.dtype == pl.Boolean:
        filled = column.fill_null(False) if column.has_nulls() else column
        return filled.to_numpy(), np.zeros(len(column), dtype=bool)
    if column.dtype.is_numeric():
        is_whole = column.dtype in (pl.Int8, pl.Int32, pl.Int64) and not column.has_nulls()
        values = column.to_numpy() if is_whole else np.nan_to_num(column.cast(pl.Float32))
    else:
        meanings = dict.fromkeys(BLANKS, False) | FLAGS | dict(words)
        values = translate(column, lambda text: meanings.get(text, np.inf))
    yes = values == 1
    return yes, ~yes & (values != 0)
