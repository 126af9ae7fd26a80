"""Result tables from arrays."""

from typing import Any

import polars as pl


def frame(columns: dict[str, Any]) -> pl.DataFrame:
    """A table in which NaN, which the numerics use for "unknown", is empty."""
    return pl.DataFrame(columns, nan_to_null=True)
