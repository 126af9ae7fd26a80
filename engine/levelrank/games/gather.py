"""Sources are opened and listed one at a time, and their rows put together."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from levelrank.errors import InputError, LevelrankError, counted, examples
from levelrank.games.cleaning.omissions import Omissions
from levelrank.games.columns.extras import Extras
from levelrank.games.columns.implied import with_implied_columns
from levelrank.games.columns.listing import Listing, describe, list_games
from levelrank.games.columns.roles import chosen_columns, expected_games, find_columns
from levelrank.games.formats.containers import open_sheet
from levelrank.games.formats.sheet import Sheet, refuse_large
from levelrank.games.formats.sources import expand
from levelrank.games.side_tables import companions
from levelrank.games.table import REGULATION
from levelrank.notes import Note
from levelrank.options import Options


@dataclass(frozen=True)
class Gathered:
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
    if len(paths) > 1 and any(companions.SIDE_FILE.search(path.name) for path in paths):
        left_out = {side for path in paths for side in side_files(path)}
    expected = expected_games(chosen_columns(options.column))
    for number, item in enumerate(inputs, 1):
        if not (isinstance(item, Path) and item in left_out):
            yield open_sheet(item, expected, f"frame {number}" if len(inputs) > 1 else "the frame")


def side_files(path: Path) -> list[Path]:
    """The files beside a file of games that give its teams' names or its dates."""
    beside = [companions.teams_file(path), companions.seasons_file(path)]
    if any(beside) and path.is_file():
        # If the columns cannot be told without options, any of these may be needed.
        with suppress(LevelrankError):
            columns = find_columns(open_sheet(path, expected_games({}), ""), {}, need_results=False)
            beside = list(companions.in_use(columns).values())
    return [side for side in beside if side]


def gather(
    sheets: Iterable[Sheet], options: Options, schedule: bool, benchmark: str | None
) -> Gathered:
    chosen = chosen_columns(options.column)
    extras = Extras(options.covariate, options.division, benchmark, conferences=schedule)
    omissions, listings = Omissions(), []
    notes: list[Note] = []
    manners: dict[str, list[str]] = {}
    for file, sheet in enumerate(sheets):
        if not sheet.header:
            raise InputError(f"{sheet.name} is empty. It needs at least one game.")
        columns = find_columns(sheet, chosen, need_results=not schedule)
        columns = with_implied_columns(columns, chosen)
        listing = list_games(companions.with_dates(columns), options, extras, schedule, file)
        listings.append(companions.with_names(listing, columns))
        omissions.add_file(sheet.name, listing.left_out)
        notes += [*sheet.notes, *listing.notes]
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
    return Gathered(rows, spellings, omissions, examples(told, 3), notes, doubt)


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
