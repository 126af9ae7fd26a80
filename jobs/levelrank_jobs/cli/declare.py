"""Command-line parameters, made from the engine's own declarations of its options."""

from collections.abc import Callable, Collection
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import click

from levelrank.options import OptionSet, flag

Command = TypeVar("Command", bound=Callable[..., Any])

games_argument = click.argument("games", nargs=-1, required=True)
output_option = click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=Path,
    help="Write the table as .csv, .parquet, .json, .xlsx, .md or .html.",
)
summary_option = click.option(
    "--summary", metavar="FILE.json", type=Path, help="Write each fit's figures, and the notes."
)


def options_of(
    declared: type[OptionSet], without: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Give a command every option of a set. It receives them as typed, or as None."""

    def decorate(command: Command) -> Command:
        for field in reversed(fields(declared)):
            about = field.metadata
            if field.name in without:
                continue
            if field.default is False:
                settings: dict[str, Any] = {"is_flag": True}
            else:
                settings = {"metavar": about["metavar"], "multiple": about["repeats"]}
            text = about["help"] + (f"  [default: {field.default}]" if field.default else "")
            command = click.option(flag(field.name), help=text, **settings)(command)
        return command

    return decorate
