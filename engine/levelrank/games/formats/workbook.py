"""Excel and OpenDocument workbooks: the sheet and the header row that fit best."""

import io
import re
import zipfile
import zlib
from dataclasses import replace

import polars as pl

from levelrank.errors import InputError, TooLargeError, examples
from levelrank.games.formats.header import find_header, sheet_of_grid, top_rows
from levelrank.games.formats.sheet import Expected, Sheet
from levelrank.games.formats.sources import ZIP_MAGIC, refuse_expansion
from levelrank.notes import Note

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
MOST_CELLS = 50_000_000
STATED_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb'<c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>\s*<[vfi]')


def read_workbook(name: str, data: bytes, worksheet: str | None, expected: Expected) -> Sheet:
    grids, unreadable = _grids(name, data, worksheet)
    hits = {
        title: find_header(top_rows(grid, expected), expected)[0] for title, grid in grids.items()
    }
    title = max(hits, key=hits.__getitem__)
    notes = []
    if alike := [other for other in hits if other != title and hits[other] == hits[title]]:
        notes.append(
            Note(
                "worksheet",
                f'{name}: read the sheet "{title}" and not {examples(alike)}.',
                advice=f'To read another, name it, as in "{name}#{alike[0]}".',
            )
        )
    for other, why in unreadable.items():
        if hits[title] < 2:
            raise why
        notes.append(
            Note("worksheet", f'{name}: read the sheet "{title}". "{other}" cannot be read.')
        )
    return replace(sheet_of_grid(name, grids[title], expected), notes=tuple(notes))


def _grids(
    name: str, data: bytes, worksheet: str | None
) -> tuple[dict[str, pl.DataFrame], dict[str, InputError]]:
    """Every cell as text, from the first row of each sheet that has any; and the other sheets."""
    import fastexcel

    sheets, unreadable = [], {}
    try:
        if data.startswith(ZIP_MAGIC):
            _refuse_vast(name, zipfile.ZipFile(io.BytesIO(data)), len(data))
        book = fastexcel.read_excel(data)
        if worksheet is not None and worksheet not in book.sheet_names:
            raise InputError(f"{name}: no such sheet. The sheets are {examples(book.sheet_names)}.")
        for title in [worksheet] if worksheet else book.sheet_names:
            try:
                sheets.append(book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string"))
            except fastexcel.CalamineError as error:
                why = str(error).partition("\n")[0].removeprefix("calamine error: ")
                unreadable[title] = InputError(
                    f'{name}: the sheet "{title}" cannot be read ({why}). Clear any cell that '
                    "shows an error, or save the sheet as CSV."
                )
        sheets.sort(key=lambda sheet: sheet.visible != "visible")
        grids = {sheet.name: sheet.to_polars() for sheet in sheets if sheet.height}
    except (fastexcel.FastExcelError, *ZIP_ERRORS):
        raise InputError(
            f"{name} is a damaged or locked workbook, or an archive. "
            "Save it again as XLSX or CSV, or unpack it."
        ) from None
    if not grids:
        empty = InputError(f"{name} is empty. It needs a header and at least one row.")
        raise next(iter(unreadable.values()), empty)
    return grids, unreadable


def _refuse_vast(name: str, archive: zipfile.ZipFile, size: int) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away could fill the memory."""
    refuse_expansion(name, sum(part.file_size for part in archive.infolist()), size)
    for part in archive.namelist():
        with archive.open(part) as xml:
            stated = STATED_CORNER.findall(xml.read(4096))
        # The stated corner takes in cells that are only formatted, which are not loaded.
        if _area(stated) > MOST_CELLS:
            filled = FILLED_CELL.findall(archive.read(part))
            if _area(filled) > MOST_CELLS:
                column, row = _corner(filled)
                raise TooLargeError(
                    f"{name} has a sheet that reaches cell {column.decode()}{row}, past the limit "
                    f"of {MOST_CELLS:,} cells. Delete stray cells, or save as CSV."
                )


def _corner(cells: list[tuple[bytes, bytes]]) -> tuple[bytes, int]:
    """The last column and the last row of some cells, such as (b"AB", b"12")."""
    column = max((column for column, _ in cells), key=lambda c: (len(c), c), default=b"")
    return column, max((int(row) for _, row in cells), default=0)


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    column, row = _corner(cells)
    return row * int(sum((letter - 64) * 26**at for at, letter in enumerate(column[::-1])))
