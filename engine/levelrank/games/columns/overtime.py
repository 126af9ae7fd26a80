"""Games that went to overtime or a shoot-out, from a column of their own or a mark in another."""

import re

import numpy as np
import polars as pl

from levelrank.arrays import Ints
from levelrank.games.columns.game_columns import GameColumns
from levelrank.games.columns.layouts import OVERTIME_MARK, SHOOTOUT_MARK
from levelrank.games.formats.cells import FLAGS, translate
from levelrank.games.table import OVERTIME, REGULATION, SHOOTOUT


def read_overtime(columns: GameColumns) -> Ints | None:
    """REGULATION, OVERTIME or SHOOTOUT for each row, or None if the sheet does not say."""
    own = {"overtime": OVERTIME, "shootout": SHOOTOUT}
    found = [_flagged(columns[role], ending) for role, ending in own.items() if role in columns]
    for role in ("score", "result", "status", "notes"):  # "3-2 OT", "SOL", "Final/OT"
        if role in columns and (endings := translate(columns[role], _marked)).any():
            found.append(endings.astype(np.int8))
    return np.max(found, axis=0) if found else None


def _flagged(column: pl.Series, ending: int) -> Ints:
    """Cells are true or false, a count of extra periods, or a mark."""
    if column.dtype.is_numeric():
        return (column.fill_nan(0) > 0).fill_null(False).to_numpy().astype(np.int8) * ending

    def meaning(text: str) -> int:
        return _marked(text) or ending * bool(FLAGS.get(text) or re.match(r"[1-9]", text))

    return translate(column, meaning).astype(np.int8)


def _marked(text: str) -> int:
    if re.search(SHOOTOUT_MARK, text):
        return SHOOTOUT
    return OVERTIME if re.search(OVERTIME_MARK, text) else REGULATION
