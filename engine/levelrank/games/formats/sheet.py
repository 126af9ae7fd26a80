"""A table as it was saved: a header, raw cells and the line that each row came from."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Ints
from levelrank.errors import InputError, TooLargeError, examples, suggestion
from levelrank.games.formats.cells import BLANKS, as_text, plain, trimmed
from levelrank.notes import Note

MOST_ROWS = 50_000_000
MOST_COLUMNS = 2_000
SAMPLE_ROWS = 2_000  # by which a column is judged
# What only wraps a nested field: teams.home.name, fixture.date, home_team.home_team_name.
WRAPPER = re.compile(r"^(teams[._](?=home|away)|players\.|fixture\.|(\w+)\.(?=\2_))")


@dataclass(frozen=True)
class Expected:
    """What the caller looks for, by which a format finds its header, worksheet or table."""

    known: Container[str]  # headings, as keys
    numeric: Container[str] = ()  # those that usually head numbers
    bare: int = 0  # if given, a file with no known heading has no header, and this many columns
    no_header: bool = False
    positions: tuple[int, ...] = ()  # from 0, if all columns are given by number
    query: str | None = None  # for a database
    judge: Callable[[Sequence[str]], int] | None = None  # of a table, by its header; more is better

    def hits(self, header: Iterable[str]) -> int:
        """How many different known headings a row has."""
        return len({key(cell) for cell in header if len(cell) < 100 and key(cell) in self.known})

    def fit(self, header: Sequence[str]) -> int:
        return (self.judge or self.hits)(header)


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
    unterminated: bool = False  # no line break follows the last row, which may have been cut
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

    def find(self, *headings: str) -> int | None:
        """The column under the first of some headings, given as keys, that the sheet has."""
        keys = {key(heading): at for at, heading in reversed(list(enumerate(self.header)))}
        return next((keys[heading] for heading in headings if heading in keys), None)

    def share(self, position: int, pattern: str) -> float:
        """Of the first filled cells of a column, in their plain form, the share that match."""
        sample = as_text(self.column(position).drop_nulls().head(SAMPLE_ROWS)).drop_nulls()
        counts = [(plain(text), n) for text, n in sample.rename("text").value_counts().rows()]
        filled = sum(n for text, n in counts if text not in BLANKS)
        return float(sum(n for text, n in counts if re.match(pattern, text)) / max(filled, 1))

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
        return f"The columns are: {self.shown(range(len(self.own_header)))}."

    def shown(self, positions: Iterable[int]) -> str:
        """Some columns, each with its first cells, for a user to choose from."""

        def show(at: int) -> str:
            cells = trimmed(self.column(at).head(100))
            first = cells.drop_nulls().unique(maintain_order=True).head(2).str.slice(0, 16)
            quoted = ", ".join(f'"{cell}"' for cell in first)
            return self.label(at)[:40] + (f" ({quoted})" if quoted else "")

        return examples(map(show, positions), 20)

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
    return re.sub(r"[\W_]", "", WRAPPER.sub("", unicodedata.normalize("NFKC", heading).casefold()))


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
