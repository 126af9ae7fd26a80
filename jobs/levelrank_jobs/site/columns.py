"""Which columns are shown to people and how, on a terminal and on a page alike."""

import polars as pl


def telling_columns(table: pl.DataFrame) -> pl.DataFrame:
    """All but the empty columns, and the group where there is only one."""

    def is_idle(column: pl.Series) -> bool:
        return column.null_count() == len(table) or (column.name == "group" and column.max() == 1)

    return table.drop(column.name for column in table if len(table) and is_idle(column))


def with_decimals(column: pl.Series, digits: int) -> pl.Series:
    """Numbers as text, each with just this many decimals."""
    rounded = column.cast(pl.Float64).round(digits).cast(pl.Decimal(38, digits), strict=False)
    return rounded.cast(pl.String)
