"""Tables as files. In every format, users' text stays text."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import polars as pl
import polars.selectors as cs

from levelrank.errors import InputError, TooLargeError
from levelrank.runtime.files import replacing

EXCEL_ROWS = 1_048_575  # below the header
FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"
MARKDOWN_SPECIAL = r"([\\`*_\[\]<>|~&$])"


def export(table: pl.DataFrame, path: str | Path) -> None:
    """Write a table, whole or not at all, in the format that the extension names."""
    if not isinstance(table, pl.DataFrame):
        raise InputError(f"export takes a Polars frame such as fit.table, not {type(table)}.")
    path = Path(path)
    write = writer_for(path)
    nested = table.select(cs.nested()).columns
    if nested and path.suffix.lower() not in (".parquet", ".json"):
        raise InputError(f'{path}: a cell cannot hold the lists in "{nested[0]}". Write .parquet.')
    # Libraries wrap a full disk in errors of their own, so only our own code touches the disk.
    content = io.BytesIO()
    write(table, content)
    with replacing(path) as stream:
        stream.write(content.getbuffer())


def writer_for(path: Path) -> Callable[[pl.DataFrame, BinaryIO], object]:
    try:
        return WRITERS[path.suffix.lower().removeprefix(".")]
    except KeyError:
        endings = ", ".join(f".{name}" for name in WRITERS)
        raise InputError(f"{path}: the name must end in one of {endings}.") from None


def write_csv(table: pl.DataFrame, stream: BinaryIO) -> None:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""
    _with_text(table, lambda text: text.str.replace(FORMULA_START, "'$1")).write_csv(stream)


def _write_markdown(table: pl.DataFrame, stream: BinaryIO) -> None:
    def escape(text: pl.Expr) -> pl.Expr:
        # An underscore inside a word is no emphasis, and column names read better without a mark.
        escaped = text.str.replace_all(MARKDOWN_SPECIAL, r"\$1").str.replace_all(r"[\r\n]+", " ")
        return escaped.str.replace_all(r"([[:alnum:]])\\_([[:alnum:]])", "${1}_${2}")

    table = _with_text(table, escape)
    rule = ["---:" if kind.is_numeric() else "---" for kind in table.dtypes]
    cells = [pl.nth(index).cast(pl.String).fill_null("") for index in range(table.width)]
    rows = table.select(pl.concat_str(cells, separator=" | ")).to_series().to_list()
    lines = [" | ".join(table.columns), " | ".join(rule), *rows]
    stream.write("".join(f"| {line} |\n" for line in lines).encode())


def _write_xlsx(table: pl.DataFrame, stream: BinaryIO) -> None:
    import xlsxwriter

    if len(table) > EXCEL_ROWS:
        raise TooLargeError(
            f"A worksheet holds {EXCEL_ROWS:,} rows, and this table has {len(table):,}. "
            "Write .parquet or .csv instead."
        )
    settings = {"in_memory": True, "nan_inf_to_errors": True, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(stream, settings) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table), table.width - 1)
        bold = book.add_format({"bold": True})
        for index, column in enumerate(table):
            # Excel has no dates before 1900. write() alone would take text for formulas and links.
            if column.dtype == pl.Date and (column.dt.year() < 1900).any():
                column = column.cast(pl.String)
            is_text = column.dtype == pl.String
            write = sheet.write_string if is_text else sheet.write
            sheet.set_column(index, index, 26 if is_text else max(len(column.name) + 3, 11))
            sheet.write_string(0, index, column.name, bold)
            for row, value in enumerate(column.to_list(), 1):
                if value is not None:
                    write(row, index, value)


def _with_text(table: pl.DataFrame, change: Callable[[pl.Expr], pl.Expr]) -> pl.DataFrame:
    """Apply a change to all text, the column names included."""
    changed = table.with_columns(change(cs.string()))
    changed.columns = pl.select(change(pl.lit(pl.Series(table.columns)))).to_series().to_list()
    return changed


WRITERS: dict[str, Callable[[pl.DataFrame, BinaryIO], object]] = {
    "csv": write_csv,
    "parquet": pl.DataFrame.write_parquet,
    "json": lambda table, stream: stream.write(table.write_json().encode()),
    "xlsx": _write_xlsx,
    "md": _write_markdown,
}
