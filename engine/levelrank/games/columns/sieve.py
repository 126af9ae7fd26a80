"""The rows of one sheet that still stand, and why each of the others was left out."""

from collections import Counter

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Ints
from levelrank.games.columns.game_columns import GameColumns
from levelrank.games.formats.cells import as_text
from levelrank.notes import Note, on_lines


class Sieve:
    """A row is left out for the first reason found."""

    def __init__(self, columns: GameColumns) -> None:
        self.columns = columns
        self.kept = np.ones(len(columns.sheet.lines), dtype=bool)
        self.left_out: list[pl.DataFrame] = []  # each has line, kind and reason
        self.faults: Counter[str] = Counter()  # bad rows, by the role of the cell at fault
        self.notes: list[Note] = []

    def drop(self, which: Bools, kind: str, reason: str) -> None:
        if which.any() and len(rows := self._take(which)):
            self._record(rows, kind, reason)

    def reject(self, which: Bools, role: str, complaint: str) -> None:
        """Leave out bad rows, quoting the cell that has a role."""
        if which.any():
            self.faults[role] += int((which & self.kept).sum())
            self.reject_column(which, self.columns.positions[role], complaint)

    def reject_column(self, which: Bools, position: int, complaint: str) -> None:
        if which.any() and len(rows := self._take(which)):
            sheet = self.columns.sheet
            cells = as_text(sheet.column(position).gather(rows)).str.strip_chars().str.slice(0, 60)
            quoted = ('"' + cells.replace("", None) + '"').fill_null("empty")
            self._record(rows, "bad", f"{sheet.label(position)} is " + quoted + complaint)

    def note(self, kind: str, finding: str, about: Bools, advice: str = "") -> None:
        lines = self.columns.sheet.lines[about]
        self.notes.append(Note(kind, finding, len(lines), on_lines(lines), advice))

    def _take(self, which: Bools) -> Ints:
        rows = np.flatnonzero(which & self.kept)
        self.kept[rows] = False
        return rows

    def _record(self, rows: Ints, kind: str, reason: str | pl.Series) -> None:
        lines = pl.DataFrame({"line": self.columns.sheet.lines[rows]})
        self.left_out.append(lines.with_columns(kind=pl.lit(kind), reason=pl.lit(reason)))
