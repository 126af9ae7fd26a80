"""Which columns are shown to people, on a terminal and on a page alike."""

import polars as pl


def telling_columns(table: pl.DataFrame) -> list[pl.Series]:
    """All but the empty columns, and the group where there is only one."""

    def is_idle(column: pl.Series) -> bool:
        return column.null_count() == len(table) or (column.name == "group" and column.max() == 1)

    return [column for column in table if table.is_empty() or not is_idle(column)]
