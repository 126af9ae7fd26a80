"""The commands about knockout tournaments."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

import levelrank
from levelrank.options.functions import BRACKET, ODDS, POOL, Keywords
from levelrank_jobs.cli.declare import (
    Command,
    data_argument,
    options_of,
    output_option,
    summary_option,
)

if TYPE_CHECKING:
    from levelrank import TournamentTable


def _parameters(keywords: Keywords[Any]) -> Callable[[Command], Command]:
    """DATA, the outputs, a command's own options, and the rating options that bear on it."""

    def decorate(command: Command) -> Command:
        command = options_of(keywords)(command)
        return data_argument()(output_option(summary_option(command)))

    return decorate


@click.command()
@_parameters(ODDS)
def odds(**given: Any) -> None:
    """Give each team's chance to win each round.

    DATA is a folder in Kaggle's layout, or games files together with --bracket.
    """
    _run(levelrank.odds, given)


@click.command()
@_parameters(BRACKET)
def bracket(**given: Any) -> None:
    """Pick the bracket with the most expected points.

    DATA is a folder in Kaggle's layout, or games files together with --bracket.
    """
    _run(levelrank.bracket, given)


@click.command()
@_parameters(POOL)
def pool(**given: Any) -> None:
    """Pick the bracket most likely to win a pool.

    DATA is a folder in Kaggle's layout, or games files together with --bracket.
    """
    _run(levelrank.pool, given)


COMMANDS = [odds, bracket, pool]


def _run(function: Callable[..., "TournamentTable"], given: dict[str, Any]) -> None:
    from levelrank.api.tournaments import input_files
    from levelrank_jobs.cli.bracket_drawing import drawn
    from levelrank_jobs.cli.output import emit, prepare_outputs, write_summary

    data, output, summary = given.pop("data"), given.pop("output"), given.pop("summary")
    prepare_outputs(output, summary, input_files(data, given), given)
    table = function(data, **given)
    write_summary(table.summary, summary)
    closing = f"{table.summary.get('series', '')} {_closing(table.summary)}".strip()
    if "slot" in table.columns and table.tree is not None and not output and sys.stdout.isatty():
        click.echo(f"{drawn(table.tree, table)}\n{closing}")
    else:
        season = None if table.tree is None else table.summary["fits"][0]["season"]
        emit(table, output, closing, tree=table.tree, subject=season)


def _closing(summary: dict[str, Any]) -> str:
    if "pool" in summary:
        best, plain = (summary["pool"][name] for name in ("best", "expected_points"))
        return (
            f"The picks' share of first place is {best['share']:.2%} ± {best['share_se']:.2%}; the "
            f"expected-points bracket's is {plain['share']:.2%} ± {plain['share_se']:.2%}."
        )
    points = summary.get("expected_points")
    return "" if points is None else f"The picks expect {points:,.1f} points."
