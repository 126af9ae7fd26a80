"""Notes and progress on standard error."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from levelrank.runtime.feedback import logger, progress
from levelrank.spelling import on_command_line

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

# A terminal would obey these, were they in a team's name.
CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"


def printable(text: str) -> str:
    return re.sub(CONTROL, " ", text)


def say(text: str) -> None:
    click.echo(printable(text), file=sys.stderr)


@contextmanager
def listening() -> Iterator[None]:
    """Show the library's notes, and on a terminal its progress too."""
    notes, bar = _Notes(), _Bar()
    logger.addHandler(notes)
    token = progress.set(bar.show if sys.stderr.isatty() else None)
    spelling = on_command_line.set(True)
    try:
        yield
    finally:
        bar.close()
        on_command_line.reset(spelling)
        progress.reset(token)
        logger.removeHandler(notes)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


class _Bar:
    def __init__(self) -> None:
        self._shown: tuple[Progress, TaskID] | None = None

    def show(self, label: str, done: int, total: int) -> None:
        if self._shown is None:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            bar.start()
            self._shown = bar, bar.add_task(label)
        bar, task = self._shown
        bar.update(task, description=label, completed=done, total=total)
        if done == total:
            self.close()

    def close(self) -> None:
        if self._shown:
            self._shown[0].stop()
            self._shown = None
