"""The command line. Commands import the engine only when they run, so that help is quick."""

import atexit
import gc
import os
import sys

import click

from levelrank import LevelrankError, __version__
from levelrank.runtime.allocator import keep_freed_pages
from levelrank_jobs.cli import backtest, batch, check, ratings, season, tournaments
from levelrank_jobs.cli.feedback import listening, say


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="levelrank")
def levelrank() -> None:
    """Rate sports teams, and say how sure each rating is.

    Tables go to standard output, or to -o FILE. Notes go to standard error.
    """


for command in [
    *ratings.COMMANDS,
    check.check,
    *season.COMMANDS,
    *tournaments.COMMANDS,
    backtest.backtest,
    batch.run,
]:
    levelrank.add_command(command)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Exit status: 0 done, 1 some units of a batch failed, 2 bad input or usage."""
    # BLAS threads that spin while they wait would take the cores from everything else.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    # Imports make many objects and no garbage. Searching them takes a fifth of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    keep_freed_pages()
    try:
        with listening():
            levelrank.main(arguments, prog_name="levelrank")
    except LevelrankError as error:
        say(f"Error: {error.message}")
        sys.exit(2)
    except MemoryError:
        say("Error: out of memory. Use fewer --jobs, fewer games at once, or --no-se.")
        sys.exit(2)
