"""The commands on a league's table: where it stands, and how it will end."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

import levelrank
from levelrank.options.functions import PROJECT, STANDINGS
from levelrank_jobs.cli.declare import games_argument, options_of, output_option, summary_option

if TYPE_CHECKING:
    from levelrank import SummaryTable


@click.command()
@games_argument
@output_option
@summary_option
@options_of(STANDINGS)
def standings(**given: Any) -> None:
    """Give the league's table, under its own rules."""
    _run(levelrank.standings, given)


@click.command()
@games_argument
@output_option
@summary_option
@options_of(PROJECT)
def project(**given: Any) -> None:
    """Give the chances of how the season will end.

    The games still to play are the rows of GAMES that have no score, or those in --fixtures.
    """
    _run(levelrank.project, given)


COMMANDS = [standings, project]


def _run(function: Callable[..., "SummaryTable"], given: dict[str, Any]) -> None:
    from levelrank_jobs.cli.output import emit, prepare_outputs, write_summary
    from levelrank_jobs.cli.season_view import closing, for_reading

    games, output, summary = given.pop("games"), given.pop("output"), given.pop("summary")
    prepare_outputs(output, summary, games, given)
    table = function(games, **given)
    # Markdown is rounded too, so it must not round an open chance to 0 or 1 either.
    is_rounded = output.suffix.lower() == ".md" if output else sys.stdout.isatty()
    shown = for_reading(table, with_places=bool(given.get("places"))) if is_rounded else table
    emit(shown, output, closing(table.summary), subject=table.summary["season"])
    write_summary(table.summary, summary)
