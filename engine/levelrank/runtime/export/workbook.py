"""A table as one Excel worksheet."""

import math
import tempfile
from typing import BinaryIO

import polars as pl
import polars.selectors as cs

from levelrank.errors import InputError, TooLargeError
from levelrank.runtime.export.text import with_plain_types

MOST_ROWS = 1_048_575  # below the header
MOST_COLUMNS = 16_384
MOST_CHARACTERS = 32_767  # in one cell
TEXT_WIDTH, LEAST_WIDTH, TIME_WIDTH = 26, 11, 19


def write_xlsx(table: pl.DataFrame, stream: BinaryIO) -> None:
    """Rows are streamed through a temporary file, so memory does not grow with them."""
    import xlsxturbo

    table = with_plain_types(table)
    _refuse_too_large(table)
    try:
        xlsxturbo.df_to_xlsx(
            table.with_columns(map(_infinities_as_text, table.select(cs.float()))),
            stream,
            # Only in this mode is text like "<r>A</r>" never taken for the workbook's own markup.
            constant_memory=True,
            freeze_panes=True,
            autofilter=True,
            header_format={"bold": True},
            column_widths={index: _width(column) for index, column in enumerate(table)},
            compression_level=3,
        )
    except BaseException as error:
        # A failed write to that file comes as a Rust panic, whose class cannot be imported.
        if not isinstance(error, OSError) and type(error).__name__ != "PanicException":
            raise
        raise InputError(
            f"Cannot write the workbook's temporary file in {tempfile.gettempdir()}. Check that "
            "the folder has room, or name another in the variable TMPDIR."
        ) from None


def _refuse_too_large(table: pl.DataFrame) -> None:
    sizes = [
        ("A worksheet", MOST_ROWS, "rows", "this table", table.height),
        ("A worksheet", MOST_COLUMNS, "columns", "this table", table.width),
    ]
    for column in [pl.Series("the header", table.columns, pl.String), *table.select(cs.string())]:
        # Excel counts an emoji, or any other character past U+FFFF, as two.
        lengths = column.str.len_chars() + column.str.count_matches(r"[^\x00-\uFFFF]")
        longest = int(lengths.fill_null(0).to_numpy().max(initial=0))
        sizes.append(("A cell", MOST_CHARACTERS, "characters", f'one in "{column.name}"', longest))
    for holder, limit, unit, what, size in sizes:
        if size > limit:
            raise TooLargeError(
                f"{holder} holds {limit:,} {unit}, and {what} has {size:,}. "
                "Write .parquet or .csv instead."
            )


def _infinities_as_text(column: pl.Series) -> pl.Series:
    """Excel has no infinite number, and the cell would otherwise be left empty."""
    if not column.is_infinite().any():
        return column
    cells = [str(value) if value and math.isinf(value) else value for value in column]
    return pl.Series(column.name, cells, pl.Object)


def _width(column: pl.Series) -> int:
    if column.dtype == pl.String:
        return TEXT_WIDTH
    return max(len(column.name) + 3, TIME_WIDTH if column.dtype == pl.Datetime else LEAST_WIDTH)
