"""Rows of a delimited file that are longer or shorter than its header."""

import re
from collections import Counter
from collections.abc import Sequence

CUT_SHORT = (
    "the file ends in the middle of this row, so it may have been cut short. Export it again, or "
    "if the row is whole, end it with a line break."
)
_NUMBER = re.compile(r"\s*[-+]?\d+([.,]\d+)?\s*")


def usual_shapes(rows: Sequence[Sequence[str | None]], width: int) -> list[str]:
    """Whether each column mostly holds numbers or text, or is blank."""
    counts = [Counter(filter(None, (_shape(row[at]) for row in rows))) for at in range(width)]
    return [count.most_common(1)[0][0] if count else "" for count in counts]


def lines_up(cells: Sequence[str], usual: Sequence[str], last_used: int) -> bool:
    """Whether a row that is too long still has its cells under their headings.

    A stray separator shifts all that follows it. So the cells must look like their columns, and
    at or after the last column in use, the look must change in a way that a shift would move.
    """
    shapes = [_shape(cell) for cell in cells]
    if any(
        shape and column and shape != column for shape, column in zip(shapes, usual, strict=False)
    ):
        return False
    return any(
        shapes[at] != shapes[at - 1] and (at == len(usual) or shapes[at] == usual[at])
        for at in range(max(last_used, 1), len(usual) + 1)
    )


def is_cut_short(last_rows: Sequence[Sequence[str]], width: int) -> bool:
    """Whether a file with no final line break ends in a row shorter than all those before it."""
    *before, last = [row for row in last_rows if any(row)] or [[]]
    return bool(before) and len(last) < min(width, *map(len, before))


def _shape(cell: str | None) -> str:
    if not cell or cell.isspace():
        return ""
    return "number" if _NUMBER.fullmatch(cell) else "text"
