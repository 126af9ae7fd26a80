"""Any table as text for a terminal."""

import click
import polars as pl

from levelrank.runtime.export.digits import rounded_text
from levelrank_jobs.cli.feedback import CONTROL
from levelrank_jobs.site.columns import telling_columns


def laid_out(table: pl.DataFrame) -> str:
    """Aligned and rounded, without the columns that say nothing."""
    columns = []
    for column in telling_columns(table):
        cells = pl.concat([pl.Series(column.name, [column.name]), _as_text(column)])
        cells = cells.fill_null("").str.replace_all(CONTROL + r"|\s", " ")
        width = cells.str.len_chars().max()
        pad = cells.str.pad_start if column.dtype.is_numeric() else cells.str.pad_end
        columns.append(pad(width))  # type: ignore[arg-type]
    joined = pl.select(pl.concat_str(columns, separator="  ").str.strip_chars_end())
    header, *rows = joined.to_series()
    return "\n".join([click.style(header, bold=True), *rows])


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Boolean:
        return column.replace_strict({True: "yes", False: ""}, return_dtype=pl.String)
    return rounded_text(column)
