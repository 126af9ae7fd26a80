"""Where a command's results go: the terminal, a pipe or files."""

import io
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import polars as pl

from levelrank.api.export import export
from levelrank.errors import InputError
from levelrank.runtime.export import writer_for
from levelrank.runtime.export.text import write_csv
from levelrank.runtime.files import replacing
from levelrank_jobs.cli.declare import PAGE_TITLE, PAGE_UNIT
from levelrank_jobs.cli.feedback import printable
from levelrank_jobs.cli.table_view import laid_out
from levelrank_jobs.notes import collected_notes

if TYPE_CHECKING:
    from levelrank import Fit

OUTPUT_OPTIONS = ("output", "truth")  # any other option that takes a FILE names an input
PAGE_ENDINGS = (".html", ".htm")
FOR_PAGE = "levelrank.page"  # a command's notes and inputs, in its context
TITLES = {
    "compare": "Two teams compared",
    "predict": "Coming games",
    "explain": "The games behind the rating of",
    "residuals": "Each game against the ratings",
    "history": "Ratings through time",
    "project": "Projection",
    "backtest": "How good the forecasts were",
}


def prepare_outputs(
    output: Path | None, second: Path | None, games: Any, given: Mapping[str, Any]
) -> None:
    """Call before any work, with the command's outputs, its games and its options."""
    from levelrank.api.publishing.inputs import source_paths

    command = click.get_current_context()
    side_files = [
        given[option.name]
        for option in command.command.params
        if option.metavar == "FILE" and option.name not in OUTPUT_OPTIONS
    ]
    inputs = filter(None, [games, *side_files])
    sources = [path for source in inputs for path in source_paths(source)]
    _check_outputs(output, second, sources)
    if output and _is_page(output):  # which shows the command's notes
        command.meta[FOR_PAGE] = command.with_resource(collected_notes()), [*map(str, sources)]


def _check_outputs(output: Path | None, second: Path | None, sources: list[Path]) -> None:
    """Refuse a file that cannot be written, or that is an input."""
    if output and not _is_page(output):
        try:
            writer_for(output)
        except InputError as error:
            raise InputError(f"{error.message} For a page, use .html.") from None
    taken = {path.resolve() for path in sources}
    for path in filter(None, [output, second]):
        if path.resolve() in taken:
            raise InputError(
                f"{path} is in use by this command, and would be lost. Choose another."
            )
        if not path.resolve().parent.is_dir():
            raise InputError(
                f"Cannot write {path}: there is no folder {path.parent}. Make it first."
            )
        taken.add(path.resolve())


def emit(
    table: pl.DataFrame,
    output: Path | None,
    closing: str = "",
    *,
    fit: "Fit | None" = None,
    tree: pl.DataFrame | None = None,
    subject: object = None,
) -> None:
    """Send a table to a file, to a pipe as CSV, or to a terminal with a closing sentence.

    A page is the full report if the table is a `fit`'s, and has a bracket if there is a `tree`.
    Its title ends with the `subject`, a season or a team.
    """
    if output and _is_page(output):
        page = _page(table, closing, fit, tree, subject)
        with replacing(output) as stream:
            stream.write(page)
    elif output:
        export(table, output)
    elif sys.stdout.isatty():
        click.echo(laid_out(table))
        if closing:
            click.echo("\n" + printable(closing))
    else:
        content = io.BytesIO()
        write_csv(table, content)
        click.echo(content.getvalue(), nl=False)


def _is_page(path: Path) -> bool:
    return path.suffix.lower() in PAGE_ENDINGS


def _page(
    table: pl.DataFrame, closing: str, fit: "Fit | None", tree: pl.DataFrame | None, subject: object
) -> bytes:
    from levelrank_jobs.site.privacy import with_public_files, without_folders
    from levelrank_jobs.site.single import fit_page, frame_page

    command = click.get_current_context()
    notes, inputs = command.meta[FOR_PAGE]
    title = command.meta.get(PAGE_TITLE)
    if fit:
        return fit_page(fit, title, command.meta.get(PAGE_UNIT), inputs)
    name = str(command.info_name)
    title = title or f"{TITLES.get(name, name.capitalize())} {subject or ''}".strip()
    public_notes = without_folders(map(str, notes), inputs)
    return frame_page(with_public_files(table, inputs), title, closing, public_notes, tree)


def write_summary(summary: dict[str, Any], path: Path | None) -> None:
    if path:
        with replacing(path) as stream:
            stream.write(json.dumps(summary, indent=2, ensure_ascii=False).encode() + b"\n")
