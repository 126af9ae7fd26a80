"""A page for any table. Users' text reaches it only as JSON, or escaped."""

from collections.abc import Sequence
from typing import Any

import polars as pl
from markupsafe import Markup

from levelrank.errors import TooLargeError
from levelrank.runtime.export.digits import rounded_text
from levelrank_jobs.site.columns import telling_columns
from levelrank_jobs.site.glossary import described, words_for
from levelrank_jobs.site.layouts import layout_of
from levelrank_jobs.site.packing import as_json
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
