"""The command that scores forecasts on the past."""

from pathlib import Path
from typing import Any

import click

import levelrank
from levelrank.options.functions import BACKTEST
from levelrank_jobs.cli.declare import data_argument, options_of, output_option, summary_option


@click.command()
@data_argument("GAMES... | DATA")
@output_option
@summary_option
@options_of(BACKTEST)
def backtest(data: Any, output: Path | None, summary: Path | None, **given: Any) -> None:
    """Score forecasts on past games or tournaments.

    With GAMES and --test-from DATE, each day is forecast from the days before it. DATA is a folder
    of tournaments in Kaggle's layout. Name several models to compare them.
    """
    from levelrank.api.tournaments import input_files
    from levelrank_jobs.cli.output import emit, prepare_outputs, write_summary

    prepare_outputs(output, summary, input_files(data, given), given)
    table = levelrank.backtest(data, **given)
    write_summary(table.summary, summary)
    emit(table, output)
