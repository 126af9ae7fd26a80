"""Collecting and rewording the library's notes, for a page or the manifest."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from levelrank.notes import Note, Place
from levelrank.runtime.feedback import logger


@contextmanager
def collected_notes(quietly: bool = False) -> Iterator[list[Note]]:
    """A list that gains each note told meanwhile. If `quietly`, no one else hears them."""
    notes: list[Note] = []

    def keep(record: logging.LogRecord) -> bool:
        if note := getattr(record, "note", None):
            notes.append(note)
        return not quietly

    logger.addFilter(keep)
    try:
        yield notes
    finally:
        logger.removeFilter(keep)


def reworded(note: Note, change: Callable[[str], str]) -> Note:
    """The note with `change` made to each of its texts that can name a file."""
    return replace(
        note,
        finding=change(note.finding),
        advice=change(note.advice),
        subject=change(note.subject),
        places=tuple(Place(change(file), line) for file, line in note.places),
    )
