"""Keeping the library's notes, for a page or the manifest."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from levelrank.notes import Note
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
