"""Files and frames become one validated Games table."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, cast

import numpy as np
import polars as pl

from levelrank.arrays import Ints
from levelrank.errors import InputError, LevelrankError, counted, examples
from levelrank.games.cleaning.duplicates import count_once
from levelrank.games.cleaning.names import identify, shared_id_notes
from levelrank.games.cleaning.nil_nil import without_false_draws
from levelrank.games.cleaning.omissions import Omissions
from levelrank.games.columns.implied import with_implied_columns
from levelrank.games.columns.layouts import KNOWN_HEADINGS
from levelrank.games.columns.listing import Listing, describe, list_games
from levelrank.games.columns.roles import (
    NoResultsError,
    chosen_columns,
    find_columns,
    known_headings,
)
from levelrank.games.formats.containers import open_sheet
from levelrank.games.formats.sheet import Sheet, refuse_large
from levelrank.games.formats.sources import STDIN, expand, split_worksheet
from levelrank.games.side_tables import companions
from levelrank.games.side_tables.team_lists import pool_outsiders, read_aliases
from levelrank.games.table import SCHEMA, DateDoubt, Games, appearances
from levelrank.notes import Note
from levelrank.options import Options


class NoGamesError(NoResultsError):
    """The table is sound, but no game in it has been played."""


def read_games(source: Any, options: Options, schedule: bool = False) -> Games:
    """Read a path, a glob, "-" for standard input, a frame, or a list of those.

    With `schedule`, games need no scores, and unplayed ones are kept with a null result.
    """
    if isinstance(source, Games):
        return source
    return _read(_open_all(source, options), options, schedule)


def read_any_games(source: Any, options: Options) -> Games:
    """Read games that were played, or failing that a schedule."""
    if isinstance(source, Games):
        return source
    opened = list(_open_all(source, options))
    try:
        return _read(opened, options, schedule=False)
    except NoResultsError as error:
        games = _read(opened, options, schedule=True)
        return replace(games, notes=(*games.notes, Note("schedule", error.message)))


def source_paths(source: Any) -> list[Path]:
    """The files that a source reads, side files included."""
    paths = [item for item in expand(source) if isinstance(item, Path) and item != STDIN]
    files = [split_worksheet(path)[0] for path in paths]
    return list(dict.fromkeys([*files, *(side for path in paths for side in _side_files(path))]))


def _side_files(path: Path) -> list[Path]:
    beside = [companions.teams_file(path), companions.seasons_file(path)]
    if any(beside) and path.is_file():
        # If the columns cannot be told without options, any of these may be needed.
        with suppress(LevelrankError):
            columns = find_columns(open_sheet(path, KNOWN_HEADINGS, ""), {}, need_results=False)
            beside = list(companions.in_use(columns).values())
    return [side for side in beside if side]


def _read(sheets: Iterable[Sheet], options: Options, schedule: bool) -> Games:
    omissions = Omissions()
    listings, manner, notes = _list_all(sheets, options, omissions, schedule)
    rows, spellings = _combine(listings, options, omissions.files)
    doubt = next((listing.date_doubt for listing in listings if listing.date_doubt), None)
    del listings
    if len(omissions.files) > 1:
        notes += shared_id_notes(spellings)
    games = _with_teams(rows, spellings, options, omissions)
    rows = without_false_draws(games.rows, omissions, schedule)
    rows = count_once(rows, omissions, notes, doubt)
    if not options.skip_bad_rows or rows.is_empty():
        omissions.refuse_bad_rows(can_skip=not rows.is_empty())
    games = replace(games, rows=rows, notes=tuple(notes))
    if options.pool_outside is not None and len(rows):
        games = pool_outsiders(games, options.pool_outside, omissions)
    if games.rows.is_empty():
        why = omissions.account() or "Add a row for each game below the header."
        raise NoGamesError(f"{examples(games.files)}: there are no games to rate. {why}")
    if len(negative := _with_negative_scores(games.rows)):
        told = f"Kept {counted(len(negative), 'game')} with a negative score."
        note = Note("negative score", told, len(negative), games.places(negative))
        games = replace(games, notes=(*games.notes, note))
    if doubt:
        games = _with_doubtful_dates(games, doubt)
    if omissions.parts:
        games = _without_idle_teams(games)
    read = f"Read {counted(len(games.rows), 'game')} of {counted(len(games.teams), 'team')}"
    return replace(
        games,
        rows=games.rows if games.rows.width == len(SCHEMA) else games.rows.select(*SCHEMA),
        notes=(
            Note("read", f"{read} from {manner}.", len(games.rows)),
            *omissions.notes(),
            *games.notes,
        ),
        skipped=omissions.record(),
    )


def _open_all(source: Any, options: Options) -> Iterator[Sheet]:
    """One at a time, so that only one file's raw cells are in memory."""
    inputs = expand(source)
    # A glob may take in the side files of the games that it matches.
    paths = [item for item in inputs if isinstance(item, Path)]
    side_files = set()
    if len(paths) > 1 and any(companions.SIDE_FILE.search(path.name) for path in paths):
        side_files = {side for path in paths for side in _side_files(path)}
    known = known_headings(chosen_columns(options.column))
    for number, item in enumerate(inputs, 1):
        if not (isinstance(item, Path) and item in side_files):
            yield open_sheet(item, known, f"frame {number}" if len(inputs) > 1 else "the frame")


def _list_all(
    sheets: Iterable[Sheet], options: Options, omissions: Omissions, schedule: bool
) -> tuple[list[Listing], str, list[Note]]:
    """Each sheet's games, a phrase on how they were read, and notes."""
    chosen = chosen_columns(options.column)
    listings = []
    notes: list[Note] = []
    manners: dict[str, list[str]] = {}
    for sheet in sheets:
        if not sheet.header:
            raise InputError(f"{sheet.name} is empty. It needs at least one game.")
        columns = find_columns(sheet, chosen, need_results=not schedule)
        columns = with_implied_columns(columns, chosen)
        listings.append(list_games(columns, omissions, schedule))
        manners.setdefault(describe(columns, listings[-1]), []).append(sheet.name)
        notes += sheet.notes
    told = (
        f"{names[0] if len(names) == 1 else counted(len(names), 'file')} ({manner})"
        for manner, names in manners.items()
    )
    return listings, examples(told, 3), notes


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


def _with_teams(
    rows: pl.DataFrame, spellings: pl.DataFrame, options: Options, omissions: Omissions
) -> Games:
    home, away = rows["home"].to_numpy(), rows["away"].to_numpy()
    uses = appearances(home, away, len(spellings))
    used = uses > 0
    spellings = spellings.hstack([pl.Series("count", uses)])
    aliases = None if options.aliases is None else read_aliases(options.aliases)
    roster = identify(spellings if used.all() else spellings.filter(used), aliases)
    numbers = np.zeros(len(used), dtype=np.int32)
    numbers[used] = roster.numbers
    rows = omissions.drop_self_play(_renumbered(rows, numbers[home], numbers[away]), roster.teams)
    return Games(rows, roster.teams, tuple(omissions.files), spellings=roster.spellings)


def _renumbered(rows: pl.DataFrame, home: Ints, away: Ints) -> pl.DataFrame:
    return pl.DataFrame([pl.Series("home", home), pl.Series("away", away), *rows.get_columns()[2:]])


def _without_idle_teams(games: Games) -> Games:
    home, away = games.rows["home"].to_numpy(), games.rows["away"].to_numpy()
    playing = appearances(home, away, len(games.teams)) > 0
    if playing.all():
        return games
    numbers = np.cumsum(playing, dtype=np.int32) - 1
    rows = _renumbered(games.rows, numbers[home], numbers[away])
    return replace(games, rows=rows, teams=games.teams.filter(playing))


def _with_negative_scores(rows: pl.DataFrame) -> pl.DataFrame:
    """Some sports have them, but more often they are slips, or stand for a missing score."""
    negative = (rows["home_score"] < 0) | (rows["away_score"] < 0)
    return rows.filter(negative) if negative.any() else rows.clear()


def _with_doubtful_dates(games: Games, doubt: str) -> Games:
    """An ambiguous date is no date, but the span of the games is known under either reading."""
    rows, spans = games.rows, []
    if "rival_date" in rows.columns:
        for days in (rows["date"], rows["rival_date"].fill_null(rows["date"])):
            if days.null_count() < len(days):
                spans.append(cast("tuple[date, date]", (days.min(), days.max())))
        rows = rows.with_columns(date=pl.when(pl.col("rival_date").is_null()).then("date"))
    notes = (*games.notes, Note("dates unused", "Dates were not used.", advice=doubt))
    return replace(games, rows=rows, notes=notes, date_doubt=DateDoubt(doubt, tuple(spans)))
