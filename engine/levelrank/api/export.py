"""Writing a table to a file."""

from pathlib import Path

import polars as pl

from levelrank.errors import InputError
from levelrank.runtime.export import table_bytes
from levelrank.runtime.files import replacing


def export(table: pl.DataFrame, path: str | Path) -> None:
    """Write a table, whole or not at all. In every format, text stays text.

    Parameters
    ----------
    table : polars.DataFrame
        Any table, such as `fit.table`.
    path : str or Path
        Its extension names the format: .csv, .parquet, .json, .xlsx or .md. Markdown is rounded
        for reading, and the others are not.

    Returns
    -------
    None

    Examples
    --------
    >>> import pathlib, tempfile, polars
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "ratings.md")
    ...     levelrank.export(polars.DataFrame({"team": ["A"], "rating": [232 / 7]}), path)
    ...     print(path.read_text(), end="")
    | team | rating |
    | --- | ---: |
    | A | 33.14 |
    """
    if not isinstance(table, pl.DataFrame):
        raise InputError(f"export takes a Polars frame such as fit.table, not {type(table)}.")
    if Path(path).suffix.lower() in (".html", ".htm"):
        raise InputError(
            f"{path}: export writes tables. For a page, use levelrank_jobs.site.write_page."
        )
    content = table_bytes(table, Path(path))
    with replacing(Path(path)) as stream:
        stream.write(content)
