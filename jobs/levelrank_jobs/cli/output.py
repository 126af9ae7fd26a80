"""Where a command's results go: the terminal, a pipe or files."""

import io
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click
import polars as pl

from levelrank.api.export import export, write_csv, writer_for
from levelrank.api.files import replacing
from levelrank.errors import InputError
from levelrank_jobs.cli.feedback import CONTROL

FINE_COLUMNS = ("probability", "p_value", "variance", "pull", "round_", "log_loss", "brier")


def check_outputs(output: Path | None, summary: Path | None, inputs: Iterable[Any]) -> None:
    """Refuse, before any work is done, a file that cannot be written or that is an input."""
    from levelrank.games.read import source_paths

    if output:
        writer_for(output)
    taken = {path.resolve() for source in inputs if source for path in source_paths(source)}
    for path in filter(None, [output, summary]):
        if path.resolve() in taken:
            raise InputError(
                f"{path} is in use by this command, and would be lost. Choose another."
            )
        if not path.resolve().parent.is_dir():
            raise InputError(
                f"Cannot write {path}: there is no folder {path.parent}. Make it first."
            )
        taken.add(path.resolve())


def emit(table: pl.DataFrame, output: Path | None, closing: str = "") -> None:
    """Send a table to a file, to a pipe as CSV, or to a terminal with a closing sentence."""
    if output:
        export(table, output)
    elif sys.stdout.isatty():
        click.echo(laid_out(table))
        if closing:
            click.echo("\n" + pl.Series([closing]).str.replace_all(CONTROL, " ").item())
    else:
        content = io.BytesIO()
        write_csv(table, content)
        click.echo(content.getvalue(), nl=False)


def write_summary(summary: dict[str, Any], path: Path | None) -> None:
    if path:
        with replacing(path) as stream:
            stream.write(json.dumps(summary, indent=2, ensure_ascii=False).encode() + b"\n")


def laid_out(table: pl.DataFrame) -> str:
    """Aligned and rounded, without the columns that say nothing."""
    columns = []
    for column in table:
        only_group = column.name == "group" and column.max() == 1
        if len(table) and (column.null_count() == len(table) or only_group):
            continue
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
    if not column.dtype.is_float():
        return column.cast(pl.String)
    if (column == column.round()).all():
        digits = 0
    else:
        digits = 4 if any(part in column.name for part in FINE_COLUMNS) else 2
    return column.round(digits).cast(pl.Decimal(38, digits), strict=False).cast(pl.String)
