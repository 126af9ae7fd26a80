"""The formats that are plain text: CSV, JSON and Markdown."""

from typing import BinaryIO

import polars as pl
import polars.selectors as cs

from levelrank.runtime.export.digits import percentages, rounded_text

TEXT = cs.string() | cs.categorical() | cs.enum()
FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"
MARKDOWN_SPECIAL = r"([\\`*_\[\]<>|~&$])"


def with_plain_types(table: pl.DataFrame) -> pl.DataFrame:
    """Make strings of categories, and ISO 8601 text of zoned times and durations."""
    return table.with_columns(
        TEXT.cast(pl.String),
        cs.datetime(time_zone="*").dt.to_string("%Y-%m-%dT%H:%M:%S%.f%:z"),
        cs.duration().dt.to_string("iso"),
    )


def write_csv(table: pl.DataFrame, stream: BinaryIO) -> None:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""
    header = pl.DataFrame([table.columns or [None]], orient="row")
    for part in header, with_plain_types(table):
        defused = part.with_columns(cs.string().str.replace(FORMULA_START, "'$1"))
        defused.write_csv(stream, include_header=False)


def write_json(table: pl.DataFrame, stream: BinaryIO) -> None:
    stream.write(table.write_json().encode())


def write_markdown(table: pl.DataFrame, stream: BinaryIO) -> None:
    """Markdown is for reading, so its numbers are rounded as on a terminal."""
    header = _escaped(pl.Series(table.columns, dtype=pl.String))
    rule = ["---:" if kind.is_numeric() else "---" for kind in table.dtypes]
    # A projection's summary names its chances, which must not be rounded to 0 or 1.
    chances = getattr(table, "summary", {}).get("chances", ())
    table = table.with_columns(percentages(table[name]) for name in chances)
    cells = [
        (_escaped(column) if column.dtype == pl.String else rounded_text(column)).fill_null("")
        for column in with_plain_types(table)
    ]
    rows = pl.select(pl.concat_str(cells, separator=" | ")).to_series().to_list() if cells else []
    lines = [" | ".join(header), " | ".join(rule), *rows]
    stream.write("".join(f"| {line} |\n" for line in lines).encode())


def _escaped(text: pl.Series) -> pl.Series:
    escaped = text.str.replace_all(MARKDOWN_SPECIAL, r"\$1").str.replace_all(r"[\r\n]+", " ")
    # An underscore inside a word is no emphasis, and column names read better without a mark.
    return escaped.str.replace_all(r"([[:alnum:]])\\_([[:alnum:]])", "${1}_${2}")
