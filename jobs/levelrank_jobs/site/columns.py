"""Which columns are shown to people, on a terminal and on a page alike."""

import polars as pl


def telling_columns(table: pl.DataFrame) -> pl.DataFrame:
    """All but the empty columns, and the group where there is only one."""

    def is_idle(column: pl.Series) -> bool:
        return column.null_count() == len(table) or (column.name == "group" and column.max() == 1)

    return table.drop(column.name for column in table if len(table) and is_idle(column))
