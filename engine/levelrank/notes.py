"""What was assumed, left out or flagged, as records that each interface words for its readers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple, SupportsInt

from levelrank.errors import examples
from levelrank.spelling import as_keywords, for_caller

MOST_PLACES = 6  # five are shown, and the sixth tells that there are more


class Place(NamedTuple):
    """A line of the input. `file` is empty if there is only one."""

    file: str
    line: int


@dataclass(frozen=True)
class Note:
    """One thing that a user should know about a result."""

    kind: str  # a short, fixed name, such as "unplayed"
    finding: str  # whole sentences, for any reader
    count: int | None = None  # of the rows, games or teams that it is about
    places: tuple[Place, ...] = ()  # of the first few of them
    advice: str = ""  # for whoever runs levelrank; it may name options and commands
    subject: str = ""  # the seasons, model or file that it is about, if not all

    def __str__(self) -> str:
        return for_caller(self.for_command())

    def for_command(self) -> str:
        finding = self.for_page()
        if self.places:
            finding = f"{finding.removesuffix('.')} ({listed(self.places)})."
        return f"{finding} {self.advice}".rstrip()

    def for_python(self) -> str:
        return as_keywords(self.for_command())

    def for_page(self) -> str:
        """Without lines and advice, which mean nothing to those who only read the ratings."""
        return f"{self.subject}: {self.finding}" if self.subject else self.finding

    def about(self, subject: str) -> "Note":
        return replace(self, subject=", ".join(filter(None, [subject, self.subject])))

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Note":
        """The inverse of `dataclasses.asdict`, after a trip through JSON."""
        return replace(cls(**stored), places=tuple(Place(*place) for place in stored["places"]))


def on_lines(lines: Iterable[SupportsInt]) -> tuple[Place, ...]:
    """The places of the first few of some lines of one file."""
    return tuple(Place("", int(line)) for line in islice(lines, MOST_PLACES))


def listed(places: Sequence[Place]) -> str:
    """Give "lines 3, 8", or with the files' names if there are several."""
    if any(place.file for place in places):
        return examples(f"{file} line {line}" for file, line in places)
    return f"line{'s' * (len(places) > 1)} {examples(line for _, line in places)}"


def texts(notes: Iterable[Note]) -> list[str]:
    """Notes in the words of whoever is running the library."""
    return [str(note) for note in notes]
