"""One HTML file from a template and data. Users' text reaches it only as JSON, or escaped."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import polars as pl
from markupsafe import Markup

from levelrank import __version__
from levelrank.errors import TooLargeError
from levelrank_jobs.site.columns import decimals, telling_columns

MOST_ROWS = 500_000
ROWS_WITHOUT_SCRIPT = 25
EXACT_IN_JAVASCRIPT = 2**53


def table_page(
    title: str, table: pl.DataFrame, remark: str = "", notes: Sequence[str] = ()
) -> bytes:
    """Any table, to search and sort."""
    if len(table) > MOST_ROWS:
        raise TooLargeError(
            f"A page holds {MOST_ROWS:,} rows, and this table has {len(table):,}. "
            "Write .parquet or .csv instead."
        )
    return render("table", title, {"table": as_columns(table)}, table, remark=remark, notes=notes)


def render(template: str, title: str, data: Any, table: pl.DataFrame, **context: Any) -> bytes:
    """`data` is for the page's script, and the first rows of `table` stand in where none runs."""
    # With no "<" in it, no text can close the element that holds the data.
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")
    first = as_columns(table.head(ROWS_WITHOUT_SCRIPT))
    page = _templates().get_template(f"{template}.html")
    filled = page.render(
        title=title, data=Markup(text), first=first, version=__version__, **context
    )
    return filled.encode(errors="replace")


def without_folders(texts: Iterable[str], inputs: Iterable[str | Path]) -> list[str]:
    """A page gets published, so it should not say where on a machine its inputs lie."""
    paths = {path for path in map(Path, inputs) if path.is_absolute()}
    folders = {path.parent for path in paths}
    if len({path.name for path in paths}) < len(paths):
        folders = {Path(os.path.commonpath(paths))}  # keep what tells the files apart
    hidden = sorted((f"{folder}{os.sep}" for folder in folders), key=len, reverse=True)
    pattern = re.compile("|".join(map(re.escape, hidden)))
    return [pattern.sub("", text) for text in texts]


def as_columns(table: pl.DataFrame) -> list[dict[str, Any]]:
    """A table as the scripts take it. `digits` is null for what is not a number."""
    return [_column(column) for column in telling_columns(table)]


def _column(column: pl.Series) -> dict[str, Any]:
    digits: int | None = decimals(column)
    if column.dtype.is_float():
        values = column.set(~column.is_finite(), None).round(digits or 0).to_list()
    elif column.dtype.is_integer() and (column.cast(float).abs() < EXACT_IN_JAVASCRIPT).all():
        values = column.to_list()
    elif column.dtype in (pl.String, pl.Boolean):
        values, digits = column.to_list(), None
    else:
        values, digits = [None if value is None else str(value) for value in column], None
    return {"name": column.name, "digits": digits, "values": values}


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
