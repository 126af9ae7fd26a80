"""The command that reports on a file of games."""

from pathlib import Path
from typing import Any

import click

import levelrank
from levelrank.options.functions import CHECK
from levelrank_jobs.cli.declare import games_argument, options_of, output_option


@click.command()
@games_argument
@output_option
@options_of(CHECK)
def check(games: tuple[str, ...], output: Path | None, **given: Any) -> None:
    """Report what was read, skipped or suspicious."""
    from levelrank_jobs.cli.output import emit, prepare_outputs

    prepare_outputs(output, None, games, given)
    emit(levelrank.check(games, **given), output)
