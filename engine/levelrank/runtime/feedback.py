"""Notes and progress. The library never prints; whoever runs it may listen."""

import logging
from collections.abc import Callable, Iterable
from contextvars import ContextVar

from levelrank.notes import Note

logger = logging.getLogger("levelrank")
logger.addHandler(logging.NullHandler())

# Called with what is being done, how many parts are finished, and how many there are.
progress: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("progress", default=None)


def tell(notes: Iterable[Note]) -> None:
    for note in notes:
        logger.warning("%s", note, extra={"note": note})


def advance(label: str, done: int, total: int) -> None:
    if listener := progress.get():
        listener(label, done, total)
