"""Command-line parameters, made from the engine's own declarations of its options."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from levelrank.options.functions import Keywords
from levelrank.spelling import flag

Command = TypeVar("Command", bound=Callable[..., Any])

PAGE_TITLE, PAGE_UNIT = "levelrank.title", "levelrank.unit"  # keys in a command's context

games_argument = click.argument("games", nargs=-1, required=True)
summary_option = click.option(
    "--summary", metavar="FILE.json", type=Path, help="Write each fit's figures, and the notes."
)


def data_argument(metavar: str | None = None) -> Callable[[Command], Command]:
    """Games files, or one folder. A single path is passed on alone, since it may be a folder."""

    def unwrap(_context: click.Context, _parameter: click.Parameter, paths: tuple[str, ...]) -> Any:
        return paths[0] if len(paths) == 1 else paths

    return click.argument("data", nargs=-1, required=True, metavar=metavar, callback=unwrap)


def _page_option(name: str, key: str, text: str) -> Callable[[Command], Command]:
    """An option that only cli/output.py reads, so that no command has to pass it on."""

    def keep(context: click.Context, _: click.Parameter, value: str | None) -> None:
        context.meta[key] = value

    return click.option(name, metavar="TEXT", expose_value=False, callback=keep, help=text)


def output_option(command: Command) -> Command:
    text = "Write the table as .csv, .parquet, .json, .xlsx, .md or .html."
    command = _page_option("--title", PAGE_TITLE, "The title of an .html page.")(command)
    return click.option("-o", "--output", metavar="FILE", type=Path, help=text)(command)


def unit_option(command: Command) -> Command:
    text = "What the scores count, such as runs, for an .html page."
    return _page_option("--unit", PAGE_UNIT, text)(command)


def options_of(keywords: Keywords[Any]) -> Callable[[Command], Command]:
    """Give a command its function's options. It receives them as typed, or as None."""

    def decorate(command: Command) -> Command:
        for field in reversed(keywords.declared):
            about = field.metadata
            if field.default is False:
                settings: dict[str, Any] = {"is_flag": True}
            else:
                settings = {"metavar": about["metavar"], "multiple": about["repeats"]}
            text = about["help"] + (f"  [default: {field.default}]" if field.default else "")
            command = click.option(flag(field.name), help=text, **settings)(command)
        return command

    return decorate
