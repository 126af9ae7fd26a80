"""Excel and OpenDocument workbooks: the sheet and the header row that fit best."""

import io
import re
import zipfile
import zlib
from collections.abc import Container

import numpy as np
import polars as pl

from levelrank.errors import InputError, TooLargeError, examples
from levelrank.games.formats.sheet import HEADER_WITHIN, Sheet, find_header
from levelrank.games.formats.sources import refuse_expansion
from levelrank.notes import Note

WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
MOST_CELLS = 50_000_000


def read_workbook(
    name: str, data: bytes, known: Container[str], worksheet: str | None, bare: int
) -> Sheet:
    grids = _grids(name, data, worksheet)
    headers = {
        title: find_header(grid.head(HEADER_WITHIN).rows(), known) for title, grid in grids.items()
    }
    title = max(headers, key=lambda title: headers[title][0])
    grid, (hits, at) = grids[title], headers[title]
    if bare and not hits:
        return Sheet(name, [""] * grid.width, grid, np.arange(1, grid.height + 1))
    notes: tuple[Note, ...] = ()
    if alike := [other for other in headers if other != title and headers[other][0] == hits]:
        notes = (
            Note(
                "worksheet",
                f'{name}: read the sheet "{title}" and not {examples(alike)}.',
                advice=f'To read another, name it, as in "{name}#{alike[0]}".',
            ),
        )
    header = [heading or "" for heading in grid.row(at)]
    lines = np.arange(at + 2, grid.height + 1)
    return Sheet(name, header, grid.slice(at + 1), lines, at + 1, notes=notes)


def _grids(name: str, data: bytes, worksheet: str | None) -> dict[str, pl.DataFrame]:
    """Every cell as text, from the first row of each sheet that has any."""
    import fastexcel

    try:
        if data.startswith(WORKBOOK_MAGIC[0]):
            _refuse_vast(name, zipfile.ZipFile(io.BytesIO(data)), len(data))
        book = fastexcel.read_excel(data)
        if worksheet is not None and worksheet not in book.sheet_names:
            raise InputError(f"{name}: no such sheet. The sheets are {examples(book.sheet_names)}.")
        sheets = [
            book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
            for title in ([worksheet] if worksheet else book.sheet_names)
        ]
        sheets.sort(key=lambda sheet: sheet.visible != "visible")
        grids = {sheet.name: sheet.to_polars() for sheet in sheets if sheet.height}
    except (fastexcel.FastExcelError, *ZIP_ERRORS):
        raise InputError(
            f"{name} is a damaged or locked workbook, or an archive. "
            "Save it again as XLSX or CSV, or unpack it."
        ) from None
    if not grids:
        raise InputError(f"{name} is empty. It needs a header and at least one row.")
    return grids


def _refuse_vast(name: str, archive: zipfile.ZipFile, size: int) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away could fill the memory."""
    refuse_expansion(name, sum(part.file_size for part in archive.infolist()), size)
    for part in archive.namelist():
        with archive.open(part) as xml:
            corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', xml.read(4096))
        if corner:
            width = sum((letter - 64) * 26**at for at, letter in enumerate(corner[1][::-1]))
            if width * int(corner[2]) > MOST_CELLS:
                raise TooLargeError(
                    f"{name} has a sheet that reaches cell {(corner[1] + corner[2]).decode()}, "
                    f"past the limit of {MOST_CELLS:,} cells. Delete stray cells, or save as CSV."
                )
