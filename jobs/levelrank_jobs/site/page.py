"""A page for any table. Users' text reaches it only as JSON, or escaped."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl
from markupsafe import Markup

from levelrank.errors import TooLargeError
from levelrank.runtime.export.digits import rounded_text
from levelrank_jobs.site.columns import telling_columns
from levelrank_jobs.site.glossary import COMMON, described, words_for
from levelrank_jobs.site.layouts import layout_of
from levelrank_jobs.site.packing import Packed, as_json
from levelrank_jobs.site.templating import fill

MOST_ROWS = 500_000
ROWS_WITHOUT_SCRIPT = 25


def table_page(
    title: str,
    table: pl.DataFrame,
    remark: str = "",
    notes: Sequence[str] = (),
    in_site: bool = False,
) -> bytes:
    """A table to search and sort, with a chart if it is that of `history` or of `backtest`.

    `notes` are for the operator. A page `in_site` links to the front page.
    """
    if len(table) > MOST_ROWS:
        raise TooLargeError(
            f"A page holds {MOST_ROWS:,} rows, and this table has {len(table):,}. "
            "Write .parquet or .csv instead."
        )
    layout = layout_of(table)
    data = {
        "table": described(layout.table, layout.glossary),
        "more": [{"title": name, "columns": described(part)} for name, part in layout.more.items()],
        **layout.chart,
    }
    remark = layout.remark or remark
    return render("table", title, data, layout.table, remark=remark, notes=notes, in_site=in_site)


def render(template: str, title: str, data: Any, table: pl.DataFrame, **context: Any) -> bytes:
    """`data` is for the page's script, and the first rows of `table` stand in where none runs."""
    columns = telling_columns(table.head(ROWS_WITHOUT_SCRIPT))
    first = {
        "headings": [words_for(column.name)[0] for column in columns],
        "rows": list(zip(*map(_cells, columns), strict=True)),
    }
    return fill(template, title=title, data=Markup(as_json(data)), first=first, **context)


def _cells(column: pl.Series) -> list[Any]:
    values = rounded_text(column) if column.dtype.is_float() else column
    return ["" if value is None else value for value in values]


def as_columns(table: pl.DataFrame, labels: Mapping[str, str] = {}) -> Packed:
    """A table as the scripts take it. `labels` head some columns in place of the glossary."""
    glossary = COMMON | {name: (label, "") for name, label in labels.items()}
    return described(telling_columns(table), glossary)


def without_folders(texts: Iterable[str], inputs: Collection[str | Path]) -> list[str]:
    """A page gets published, so it should not say where on a machine its inputs lie."""
    folders = set()
    for is_absolute in (True, False):
        paths = {Path(path) for path in inputs if _is_outside(Path(path), is_absolute)}
        if len({path.name for path in paths}) < len(paths):
            folders.add(Path(os.path.commonpath(paths)))  # keep what tells the files apart
        else:
            folders |= {path.parent for path in paths}
    hidden = sorted((f"{folder}{os.sep}" for folder in folders), key=len, reverse=True)
    pattern = re.compile("|".join(map(re.escape, hidden)))
    return [pattern.sub("", text) for text in texts]


def _is_outside(path: Path, is_absolute: bool) -> bool:
    return path.is_absolute() if is_absolute else path.parts[:1] == ("..",)
