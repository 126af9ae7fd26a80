"""Keeping the library's notes, for a page or the manifest."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from levelrank.runtime.feedback import logger


@contextmanager
def collected_notes(quietly: bool = False) -> Iterator[list[str]]:
    """A list that gains each note told meanwhile. If `quietly`, no one else hears them."""
    notes: list[str] = []

    def keep(record: logging.LogRecord) -> bool:
        notes.append(record.getMessage())
        return not quietly

    logger.addFilter(keep)
    try:
        yield notes
    finally:
        logger.removeFilter(keep)
