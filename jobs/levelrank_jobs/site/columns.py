"""How a column is shown to people, on a terminal and on a page alike."""

import polars as pl

FINE_COLUMNS = ("probability", "p_value", "variance", "pull", "round_", "log_loss", "brier", "Pred")


def telling_columns(table: pl.DataFrame) -> list[pl.Series]:
    """All but the empty columns, and the group where there is only one."""

    def is_idle(column: pl.Series) -> bool:
        return column.null_count() == len(table) or (column.name == "group" and column.max() == 1)

    return [column for column in table if table.is_empty() or not is_idle(column)]


def decimals(column: pl.Series) -> int:
    if not column.dtype.is_float() or (column == column.round()).all():
        return 0
    return 4 if any(part in column.name for part in FINE_COLUMNS) else 2
