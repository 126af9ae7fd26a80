"""A table as it was saved: a header, raw cells and the line that each row came from."""

import re
import unicodedata
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Ints
from levelrank.errors import InputError, TooLargeError, examples, suggestion
from levelrank.games.formats.cells import as_text
from levelrank.notes import Note

MOST_ROWS = 50_000_000
MOST_COLUMNS = 2_000
HEADER_WITHIN = 50  # rows from the top


@dataclass(frozen=True)
class Expected:
    """What the caller looks for, by which a format finds its header, worksheet or table."""

    known: Container[str]  # headings, as keys
    numeric: Container[str] = ()  # those that usually head numbers
    bare: int = 0  # if given, a file with no known heading has no header, and this many columns


@dataclass(frozen=True)
class Sheet:
    """`cells` has a column for each entry of `header`, which may repeat or be blank."""

    name: str
    header: Sequence[str]
    cells: pl.DataFrame
    lines: Ints
    header_line: int = 0  # if there is one
    format_name: str | None = None  # of a format that has no header of its own
    unreadable: Mapping[int, str] = field(default_factory=dict)  # why, by line
    notes: tuple[Note, ...] = ()
    path: Path | None = None  # beside which other files may lie
    added: int = 0  # how many of the last columns are not the file's own

    def __post_init__(self) -> None:
        refuse_large(self.name, *self.cells.shape)

    def column(self, position: int) -> pl.Series:
        return self.cells.to_series(position)

    def label(self, position: int) -> str:
        """What to call a column in a message."""
        return self.header[position].strip() or f"column {position + 1}"

    def keep(self, rows: Bools) -> "Sheet":
        return replace(self, cells=self.cells.filter(rows), lines=self.lines[rows])

    def with_columns(self, columns: Sequence[tuple[str, pl.Series]]) -> "Sheet":
        """Add columns, each with its heading, that are worked out from the file's own."""
        first = len(self.header)
        added = [cells.alias(f"added {at}") for at, (_, cells) in enumerate(columns, first)]
        header = [*self.header, *(heading for heading, _ in columns)]
        return replace(
            self, header=header, cells=self.cells.hstack(added), added=self.added + len(added)
        )

    @property
    def own_header(self) -> Sequence[str]:
        """The headings that stand in the file."""
        return self.header[: len(self.header) - self.added]

    def position(self, name: str, role: str) -> int:
        """The column that --column ROLE=NAME means: NAME is a heading or a number from 1."""
        exact = [at for at, heading in enumerate(self.header) if heading.strip() == name]
        found = exact or [at for at, heading in enumerate(self.header) if key(heading) == key(name)]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(
                f'{self.name}: columns {examples(at + 1 for at in found)} are all called "{name}". '
                f"Give the number instead, as in --column {role}={found[0] + 1}."
            )
        if name.isdecimal() and 1 <= int(name) <= len(self.header):
            return int(name) - 1
        raise InputError(
            f'{self.name}: there is no column "{name}" for --column {role}.'
            f"{suggestion(name, self.header)} {self.listing()}"
        )

    def listing(self) -> str:
        labels = (self.label(at)[:40] for at in range(len(self.own_header)))
        return f"The columns are: {examples(labels, 20)}."

    def text(self, rows: Ints) -> list[pl.Series]:
        """The columns of some rows, as trimmed text in lower case."""
        columns = self.cells[rows].get_columns()
        return [as_text(c).fill_null("").str.strip_chars().str.to_lowercase() for c in columns]

    def filler(self, rows: Ints) -> tuple[Bools, Bools]:
        """Which of some rows are empty, and which repeat the header."""
        empty = np.ones(len(rows), dtype=bool)
        repeated = np.zeros(len(rows), dtype=np.int32)
        for heading, column in zip(self.own_header, self.text(rows), strict=False):
            blank = (column == "").to_numpy()
            empty &= blank
            repeated += (
                column.str.strip_prefix("\ufeff") == heading.strip().lower()
            ).to_numpy() & ~blank
        return empty, 2 * repeated > sum(bool(heading.strip()) for heading in self.own_header)


@lru_cache(maxsize=4096)
def key(heading: str) -> str:
    """A heading without case, spaces or punctuation: "Home Score" is home_score."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def find_header(rows: Sequence[Sequence[str | None]], known: Container[str]) -> tuple[int, int]:
    """Pick the header among the top rows: how many known headings it has, and its position."""
    best = (0, 0, 0)
    for at, row in enumerate(rows):
        filled = [cell for cell in row if cell and not cell.isspace()]
        hits = len({key(cell) for cell in filled if len(cell) < 100 and key(cell) in known})
        best = max(best, (hits, len(filled), -at))
        if hits >= 4:  # no title has so many
            break
    return best[0], -best[2]


def sheet_of_frame(name: str, frame: pl.DataFrame, header: Sequence[str] | None = None) -> Sheet:
    """Rows are numbered from 1."""
    return Sheet(name, header or frame.columns, frame, np.arange(1, frame.height + 1))


def refuse_large(name: str, rows: int = 0, columns: int = 0) -> None:
    for count, most, noun in [(rows, MOST_ROWS, "rows"), (columns, MOST_COLUMNS, "columns")]:
        if count > most:
            raise TooLargeError(
                f"{name} has {count:,} {noun}, and the limit is {most:,}. "
                f"Keep only the {noun} that are needed."
            )
