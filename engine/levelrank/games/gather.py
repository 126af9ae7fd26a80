"""Sources are opened and listed one at a time, and their rows put together."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from levelrank.errors import InputError, LevelrankError, counted, examples
from levelrank.games.cleaning.omissions import Omissions
from levelrank.games.columns.extras import Extras
from levelrank.games.columns.game_columns import GameColumns
from levelrank.games.columns.implied import with_implied_columns
from levelrank.games.columns.listing import Listing, describe, list_games
from levelrank.games.columns.roles import chosen_columns, expected_games, find_columns
from levelrank.games.formats.containers import open_sheet
from levelrank.games.formats.digests import recorded_reads
from levelrank.games.formats.sheet import Sheet, refuse_large
from levelrank.games.formats.sources import (
    SIDE_FILE,
    STDIN,
    expand,
    is_database,
    read_bytes,
    split_worksheet,
)
from levelrank.games.side_tables import companions
from levelrank.games.table import REGULATION
from levelrank.notes import Note, Place
from levelrank.options import Options


class Gathered(NamedTuple):
    """The rows of all sheets, as in a Listing."""

    rows: pl.DataFrame
    spellings: pl.DataFrame
    omissions: Omissions
    manner: str  # how the sheets were read
    notes: list[Note]
    date_doubt: str | None


def open_all(source: Any, options: Options) -> Iterator[Sheet]:
    """One at a time, so that only one file's raw cells are in memory."""
    inputs = expand(source)
    # A glob may take in the side files of the games that it matches.
    paths = [item for item in inputs if isinstance(item, Path)]
    left_out = set()
    if len(paths) > 1 and any(SIDE_FILE.search(path.name) for path in paths):
        left_out = {side for path in paths for side in side_files(path)}
    if options.query and not any(map(is_database, inputs)):
        for path in (path for path in paths if path != STDIN and not path.exists()):
            read_bytes(path)  # for its account of what is wrong
        raise InputError("--query selects from a database. Name an SQLite file or a server's URI.")
    expected = expected_games(options)
    for number, item in enumerate(inputs, 1):
        if not (isinstance(item, Path) and item in left_out):
            yield open_sheet(item, expected, f"frame {number}" if len(inputs) > 1 else "the frame")


def source_paths(source: Any) -> list[Path]:
    """The files that a source reads, side files included."""
    paths = [item for item in expand(source) if isinstance(item, Path) and item != STDIN]
    files = [split_worksheet(path)[0] for path in paths]
    return list(dict.fromkeys([*files, *(side for path in paths for side in side_files(path))]))


def source_digests(source: Any, options: Options | None = None) -> dict[str, str]:
    """What `recorded_reads` would collect from a source now. A side table takes no options."""
    databases = list(filter(is_database, expand(source)))
    with recorded_reads() as digests:
        for database in databases:
            open_sheet(database, expected_games(options or Options()), "")
        for path in (path for path in source_paths(source) if path not in databases):
            try:
                with path.open("rb") as file:
                    digests[path.as_posix()] = hashlib.file_digest(file, "sha256").hexdigest()
            except OSError:
                read_bytes(path)  # for its account of what is wrong
    return digests


def side_files(path: Path) -> list[Path]:
    """The files beside a file of games that give its teams' names or its dates."""
    beside = [companions.teams_file(path), companions.seasons_file(path)]
    if any(beside) and path.is_file() and not is_database(path):
        # If the columns cannot be told without options, any of these may be needed.
        with suppress(LevelrankError):
            columns = find_columns(
                open_sheet(path, expected_games(Options()), ""), {}, need_results=False
            )
            beside = list(companions.in_use(columns).values())
    return [side for side in beside if side]


def gather(
    sheets: Iterable[Sheet], options: Options, schedule: bool, benchmark: str | None
) -> Gathered:
    chosen = chosen_columns(options.column)
    extras = Extras(options.covariate, options.division, benchmark, conferences=schedule)
    omissions, listings = Omissions(), []
    notes: dict[str, list[Note]] = defaultdict(list)
    manners: dict[str, list[str]] = {}
    for file, sheet in enumerate(sheets):
        if not sheet.header:
            raise InputError(f"{sheet.name} is empty. It needs at least one game.")
        columns = find_columns(sheet, chosen, need_results=not schedule)
        columns = with_implied_columns(columns, chosen)
        listing = list_games(companions.with_dates(columns), options, extras, schedule, file)
        listings.append(companions.with_names(listing, columns))
        omissions.add_file(sheet.name, listing)
        notes[sheet.name] += [
            *columns.sheet.notes,
            *listing.notes,
            *_header_doubt(columns, options),
        ]
        phrases = describe(columns, listing) + [
            f"{purpose} from {path.name}" if path else f"no file of {purpose} beside it"
            for purpose, path in companions.in_use(columns).items()
        ]
        manners.setdefault("; ".join(phrases), []).append(sheet.name)
    told = (
        f"{names[0] if len(names) == 1 else counted(len(names), 'file')} ({manner})"
        for manner, names in manners.items()
    )
    doubt = next((listing.date_doubt for listing in listings if listing.date_doubt), None)
    rows, spellings = _combine(listings, options, omissions.files)
    return Gathered(rows, spellings, omissions, examples(told, 3), _with_files(notes), doubt)


def _with_files(notes: dict[str, list[Note]]) -> list[Note]:
    """The notes of each file, whose places name it if there are several."""
    return [
        replace(note, places=tuple(Place(file, line) for _, line in note.places))
        if len(notes) > 1
        else note
        for file, listed in notes.items()
        for note in listed
    ]


def _header_doubt(columns: GameColumns, options: Options) -> list[Note]:
    """Among columns of names that are given by number, a header may look like any other row."""
    sheet, expected = columns.sheet, expected_games(options)
    if (
        not (expected.positions and sheet.header_line)
        or columns.has_scores
        or expected.hits(sheet.own_header)
    ):
        return []
    teams = " and ".join(f'"{columns.label(role)}"' for role in columns.team_roles)
    finding = f"{sheet.name}: took line {sheet.header_line}, with {teams}, for the header."
    return [Note("header", finding, advice="If it is a game, use --no-header.")]


def _combine(
    listings: list[Listing], options: Options, files: list[str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows of all files, and the spellings that they point into."""
    if len(listings) == 1:
        return listings[0].rows, listings[0].spellings
    refuse_large(examples(files), sum(len(listing.rows) for listing in listings))
    starts = np.cumsum([0] + [len(listing.spellings) for listing in listings]).tolist()
    rows = pl.concat(
        (
            listing.rows.with_columns(pl.col("home", "away") + start)
            for listing, start in zip(listings, starts, strict=False)
        ),
        how="diagonal_relaxed",
        rechunk=True,
    )
    if "overtime" in rows.columns:
        rows = rows.with_columns(pl.col("overtime").fill_null(REGULATION))
    if 0 < rows["season"].null_count() < len(rows):
        if not (options.all_together or options.season_starts):
            without, having = (
                files[rows.filter(pl.col("season").is_null() == lacks)["file"][0]]
                for lacks in (True, False)
            )
            raise InputError(
                f"{having} has a season column and {without} has none. Add one, "
                "or use --season-starts MM-DD or --all-together."
            )
        rows = rows.with_columns(season=pl.lit(None, pl.Int64))
    return rows, pl.concat((listing.spellings for listing in listings), how="diagonal")
