"""Command-line parameters, made from the engine's own declarations of its options."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from levelrank.options.functions import Keywords
from levelrank.spelling import flag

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


def options_of(keywords: Keywords[Any]) -> Callable[[Command], Command]:
    """Give a command its function's options. It receives them as typed, or as None."""

    def decorate(command: Command) -> Command:
        for field in reversed(keywords.declared()):
            about = field.metadata
            if field.default is False:
                settings: dict[str, Any] = {"is_flag": True}
            else:
                settings = {"metavar": about["metavar"], "multiple": about["repeats"]}
            text = about["help"] + (f"  [default: {field.default}]" if field.default else "")
            command = click.option(flag(field.name), help=text, **settings)(command)
        return command

    return decorate
