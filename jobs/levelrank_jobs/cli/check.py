"""The command that reports on a file of games."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import click

import levelrank
from levelrank.options import Options
from levelrank_jobs.cli.declare import games_argument, options_of, output_option

READING = ("aliases", "column", "pool_outside", "skip_bad_rows")
CHOOSING = ("season", "season_starts", "all_together", "since", "until", "half_life")
FITTING = ("model", "no_home", "solver")
UNUSED = {field.name for field in fields(Options)} - {*READING, *CHOOSING, *FITTING}


@click.command()
@games_argument
@output_option
@options_of(Options, without=UNUSED)
def check(games: tuple[str, ...], output: Path | None, **given: Any) -> None:
    """Report what was read, skipped or suspicious."""
    from levelrank_jobs.cli.output import emit, prepare_outputs

    prepare_outputs(output, None, games, given)
    emit(levelrank.check(games, **given), output)
