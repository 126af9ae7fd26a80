"""Result tables from arrays."""

from typing import Any

import polars as pl


def frame(columns: dict[str, Any]) -> pl.DataFrame:
    """A table in which NaN, which the numerics use for "unknown", is empty."""
    # Given nan_to_null itself, DataFrame would start a pool of threads.
    return pl.DataFrame(
        [pl.Series(name, values, nan_to_null=True) for name, values in columns.items()]
    )
