"""Which of a file's top rows is its header, if any is."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from levelrank.games.formats.sheet import SAMPLE_ROWS, Expected, Sheet

HEADER_WITHIN = 50  # rows from the top
NO_HEADER = -1
FIGURES = re.compile(r"\s*-?\d[\d\W]*")  # a number, a score or a date

Rows = Sequence[Sequence[str | None]]


def find_header(rows: Rows, expected: Expected) -> tuple[int, int]:
    """How many known headings the header has, and its position, or NO_HEADER.

    It is the row with the most known headings, or else the first of the widest.
    """
    if expected.no_header or not rows:
        return 0, NO_HEADER
    best_merit, best_row, best_hits = (0, 0), 0, 0
    for at, row in enumerate(rows[:HEADER_WITHIN]):
        filled = {place: cell for place, cell in enumerate(row) if cell and not cell.isspace()}
        hits = expected.hits(filled.values())
        by_chance = hits == 1 and any(map(FIGURES.fullmatch, filled.values()))  # a cell "Home"
        width = max(filled, default=0) + 1 if 2 * len(filled) > len(row) else len(filled)
        if (merit := (0 if by_chance else hits, width)) > best_merit:
            best_merit, best_row, best_hits = merit, at, hits
        if hits >= 4:  # no title has so many
            break
    if (expected.bare and not best_hits) or _is_data(rows, best_row, best_hits, expected.positions):
        return 0, NO_HEADER
    return best_hits, best_row


def _is_data(rows: Rows, at: int, hits: int, positions: Sequence[int]) -> bool:
    """Where columns are given by number, whether a row is like the others in those columns."""
    if not positions or list(rows[at]) == list(map(str, range(len(rows[at])))):  # pandas' header
        return False
    cells = [[(row[p] or "").strip() if p < len(row) else "" for p in positions] for row in rows]
    others = {cell for row in cells if row != cells[at] for cell in row if cell}
    if any(FIGURES.fullmatch(cell) or cell in others for cell in cells[at]):
        return True
    return hits < 2 and any(map(all, cells[:at]))


def sheet_of_grid(name: str, grid: pl.DataFrame, expected: Expected) -> Sheet:
    """`grid` is all text, and its top rows may hold a title and a header."""
    _, at = find_header(top_rows(grid, expected), expected)
    header = [""] * grid.width if at == NO_HEADER else [heading or "" for heading in grid.row(at)]
    return Sheet(name, header, grid.slice(at + 1), np.arange(at + 2, grid.height + 1), at + 1)


def top_rows(grid: pl.DataFrame, expected: Expected) -> Rows:
    return grid.head(rows_needed(expected)).rows()


def rows_needed(expected: Expected) -> int:
    return SAMPLE_ROWS if expected.positions else HEADER_WITHIN
