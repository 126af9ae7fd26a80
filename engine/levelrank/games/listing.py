"""One sheet's rows become games, with each team still known only by its spelling."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats, Ints
from levelrank.games import companions
from levelrank.games.cells import BLANKS, as_text, distinct, flags, numbers, plain
from levelrank.games.dates import Dates, date_series, read_dates
from levelrank.games.names import tidy, tidy_ids
from levelrank.games.omissions import Omissions, Sieve
from levelrank.games.outcomes import read_outcomes
from levelrank.games.roles import DATE_ROLES, UNNAMED, Columns
from levelrank.games.sheet import key
from levelrank.games.text_formats import MASSEY_MATLAB
from levelrank.games.venues import AWAY, HOME, NEUTRAL, read_sites


@dataclass
class Listing:
    """`rows` is as in Games, but home and away are positions in `spellings`.

    It may also have game_id, rival_date (the other reading of an ambiguous date) and, in a layout
    that lists games from each side, `listed_home` (whether the row is the home side's).
    """

    rows: pl.DataFrame
    spellings: pl.DataFrame  # name, and id if the sheet has any
    date_doubt: str | None = None
    sources: list[str] = field(default_factory=list)  # phrases about side files


def list_games(
    columns: Columns, path: Path | None, omissions: Omissions, schedule: bool, results: bool = True
) -> Listing:
    """With `schedule`, unplayed games are kept. Without `results`, only teams, sites and dates."""
    sieve = Sieve(columns, omissions)
    listing = Listing(pl.DataFrame(), pl.DataFrame())
    first, second = _read_teams(columns, path, sieve, listing)
    count = len(first)
    outcomes = read_outcomes(columns, sieve, schedule) if results else None
    site = _read_site(columns, sieve)
    swapped = site == AWAY
    swap = bool(swapped.any())

    def by_venue(one: Floats | Ints, other: Floats | Ints) -> tuple[np.ndarray, np.ndarray]:
        return (
            (np.where(swapped, other, one), np.where(swapped, one, other)) if swap else (one, other)
        )

    def constant(value: object, dtype: type[pl.DataType]) -> pl.Series:
        return pl.Series([value], dtype=dtype).new_from_index(0, count)

    home, away = by_venue(first, second)
    rows: dict[str, np.ndarray | pl.Series] = {"home": home, "away": away}
    rows["home_score"] = rows["away_score"] = rows["result"] = constant(None, pl.Float64)
    if outcomes:
        if outcomes.scores:
            rows["home_score"], rows["away_score"] = by_venue(*outcomes.scores)
        result = outcomes.result
        rows["result"] = np.where(swapped, 1 - result, result) if swap else result
    rows["at_home"] = site != NEUTRAL
    has_weights = results and "weight" in columns
    rows["weight"] = _read_weights(columns, sieve) if has_weights else constant(1.0, pl.Float64)
    dates = _read_dates(columns, path, sieve, listing)
    rows["date"] = dates.days if dates else constant(None, pl.Date)
    has_seasons = results and "season" in columns
    rows["season"] = _read_seasons(columns, sieve) if has_seasons else constant(None, pl.Int64)
    rows["file"] = constant(sieve.file, pl.Int32)
    rows["line"] = columns.sheet.lines
    if dates and dates.rival is not None:
        rows["rival_date"] = dates.rival
    if results and "game_id" in columns:
        ids = columns["game_id"]
        rows["game_id"] = (
            ids if ids.dtype.is_integer() else tidy_ids(as_text(ids)).replace("", None)
        )
    if columns.layout.listed_twice:
        rows["listed_home"] = ~swapped
    frame = pl.DataFrame(rows, nan_to_null=schedule)
    listing.rows = frame if sieve.kept.all() else frame.filter(sieve.kept)
    return listing


def _read_teams(
    columns: Columns, path: Path | None, sieve: Sieve, listing: Listing
) -> tuple[Ints, Ints]:
    sides = columns.layout.sides
    names, codes = _both_sides(columns, sides)
    spellings = tidy(names).to_frame("name")
    if any(f"{side}_id" in columns for side in sides):
        ids, id_codes = _both_sides(columns, [f"{side}_id" for side in sides])
        if len(names) == 1:
            pairs, codes = np.arange(len(ids)), id_codes
        else:
            pairs, codes = np.unique(
                codes.astype(np.int64) * len(ids) + id_codes, return_inverse=True
            )
        spellings = spellings[pairs // len(ids)].with_columns(
            id=tidy_ids(ids).gather(pairs % len(ids))
        )
        if not any(side in columns for side in sides):
            spellings = spellings.with_columns(name=_names_of_ids(spellings["id"], path, listing))
        spellings = spellings.with_columns(
            name=pl.when(pl.col("name") == "").then("id").otherwise("name")
        )
    elif columns.sheet.format_name == MASSEY_MATLAB:
        # Massey numbers the teams anew in every file, so the numbers are no identity.
        spellings = _names_of_ids(spellings["name"], path, listing).to_frame("name")
    listing.spellings = spellings
    first, second = np.split(codes.astype(np.int32, copy=False), 2)
    _drop_other_rows(columns, sieve, spellings["name"], first, second)
    return first, second


def _both_sides(columns: Columns, roles: list[str] | tuple[str, str]) -> tuple[pl.Series, Ints]:
    count = len(columns.sheet.lines)
    if not any(role in columns for role in roles):
        return pl.Series([""]), np.zeros(2 * count, dtype=np.int32)
    first, second = (
        columns[role] if role in columns else pl.repeat("", count, eager=True) for role in roles
    )
    if first.dtype != second.dtype or not first.dtype.is_integer():
        first, second = as_text(first), as_text(second)
    return distinct(first.clone().append(second))


def _names_of_ids(ids: pl.Series, path: Path | None, listing: Listing) -> pl.Series:
    file = companions.teams_file(path) if path else None
    if file is None:
        listing.sources.append("teams known by id, since no teams file lies beside it")
        return ids
    listing.sources.append(f"names from {file.name}")
    known = companions.read_team_names(file)
    return ids.replace(known["id"], known["name"])


def _drop_other_rows(
    columns: Columns, sieve: Sieve, names: pl.Series, first: Ints, second: Ints
) -> None:
    """Leave out rows that are no games: empty ones, headings, totals and those short of a team."""
    sheet = columns.sheet
    for why in set(sheet.unreadable.values()):
        lines = [line for line, reason in sheet.unreadable.items() if reason == why]
        sieve.drop(np.isin(sheet.lines, lines), "bad", why)
    roles = [side if side in columns else f"{side}_id" for side in columns.layout.sides]
    nameless = (names == "").to_numpy()
    label = columns.label(roles[0])
    odd = nameless | names.is_in([label, label.lower(), label.upper(), label.title()]).to_numpy()
    if not odd.any():
        return
    rows = np.flatnonzero(odd[first] | odd[second])

    def spread(marks: Bools) -> Bools:
        everywhere = np.zeros(len(first), dtype=bool)
        everywhere[rows] = marks
        return everywhere

    empty, repeats = sheet.filler(rows)
    sieve.kept &= ~spread(empty)
    sieve.drop(spread(repeats), "heading", "repeats the header")
    no_first, no_second = nameless[first], nameless[second]
    text = sheet.text(rows)
    total = np.any([cells.str.contains(r"^(grand )?(totals?|sum)\b") for cells in text], axis=0)
    scores = [at for role, at in columns.positions.items() if role.endswith("score")]
    scored = np.any([text[at].str.contains(r"\d") for at in scores], axis=0) if scores else ~empty
    remark = spread(total | ~scored) & (no_first | no_second)
    if not scores:
        remark |= no_first & no_second
    sieve.drop(remark, "heading", "names no two teams")
    for role, missing in zip(roles, (no_first, no_second), strict=True):
        sieve.reject(missing, role, ". Name both teams.")


def _read_site(columns: Columns, sieve: Sieve) -> np.ndarray:
    """HOME, NEUTRAL or AWAY for the first side."""
    home_by = columns.layout.home_by
    at_home = home_by == "column" or (home_by == "neutral" and "neutral" in columns)
    site = np.full(len(sieve.kept), HOME if at_home else NEUTRAL, dtype=np.int8)
    if "location" in columns:
        unnamed = UNNAMED.fullmatch(key(columns.sheet.header[columns.positions["location"]]))
        sites = read_sites(columns["location"], bool(unnamed))
        if home_by == "column":  # the teams' columns say who is at home, if anyone is
            site[_says_neutral(columns["location"])] = NEUTRAL
        else:
            sieve.reject(np.isnan(sites), "location", ", not a site. Use H, A or N.")
            site = np.nan_to_num(sites).astype(np.int8)
    if "neutral" in columns:
        neutral, unclear = flags(columns["neutral"])
        sieve.reject(unclear, "neutral", ", neither true nor false. Use 1 or 0.")
        site *= ~neutral
    return site


def _says_neutral(column: pl.Series) -> Bools:
    return as_text(column).str.contains(r"(?i)^\s*n(eutral.*)?\s*$").fill_null(False).to_numpy()


def _read_weights(columns: Columns, sieve: Sieve) -> Floats:
    weights, _ = numbers(columns["weight"])
    sieve.reject(np.isnan(weights), "weight", ", not a finite number. An ordinary game has 1.")
    sieve.reject(weights < 0, "weight", ", but a weight cannot be negative. Use 0 to drop a game.")
    sieve.drop(weights == 0, "zero weight", "weight 0")
    return weights


def _read_seasons(columns: Columns, sieve: Sieve) -> pl.Series:
    column = columns["season"]
    if column.dtype.is_integer() and not column.has_nulls():
        return column.cast(pl.Int64)
    values, codes = distinct(column)
    values = tidy_ids(tidy(values))
    blank = np.array([plain(value) in BLANKS for value in values.to_list()], dtype=bool)
    sieve.reject(blank[codes], "season", ". Give every game a season, or use --column season=.")
    whole = values.cast(pl.Int64, strict=False)
    if whole.has_nulls() and (whole.is_null().to_numpy()[codes] & sieve.kept).any():
        return values.gather(codes)
    return whole.gather(codes)


def _read_dates(
    columns: Columns, path: Path | None, sieve: Sieve, listing: Listing
) -> Dates | None:
    role = next((role for role in (*DATE_ROLES[::-1], "day") if role in columns), None)
    if role is None:
        return _kaggle_dates(columns, path, listing)
    column = columns[role]
    if role == "day":
        column = as_text(columns["year"]) + "/" + as_text(columns["month"]) + "/" + as_text(column)
    # football-data.co.uk puts the day first.
    usual = "day" if "FTHG" in columns.sheet.header else None
    first = role.partition("_")[0] if role.endswith("first_date") else None
    dates = read_dates(column, first)
    if dates.rival is not None and usual:
        dates = read_dates(column, usual)

    def quote(rows: Bools) -> str:
        row = int(rows.argmax())
        where = f"{columns.sheet.name}, line {columns.sheet.lines[row]}"
        return f'{where}: {columns.label(role)} is "{as_text(column)[row].strip()[:60]}"'

    if (unreadable := dates.unreadable & sieve.kept).any():
        if dates.days.null_count() == len(column):
            listing.date_doubt = f"{quote(unreadable)}, not a date. Write dates like 2019-03-17."
            return None
        complaint = ", not a date like the others in its column. Write it like 2019-03-17."
        sieve.reject(unreadable, role, complaint)
    if dates.rival is not None:
        if not (unsure := dates.days.ne_missing(dates.rival).to_numpy() & sieve.kept).any():
            return Dates(dates.days, dates.unreadable)
        label = columns.label(role)
        listing.date_doubt = (
            f"{quote(unsure)}, and no date in the column shows whether the day or the month comes "
            f'first. Use --column "day_first_date={label}" or --column "month_first_date={label}".'
        )
    return dates


def _kaggle_dates(columns: Columns, path: Path | None, listing: Listing) -> Dates | None:
    file = (
        path and "day_number" in columns and "season" in columns and companions.seasons_file(path)
    )
    if not file:
        return None
    listing.sources.append(f"dates from {file.name}")
    seasons, codes = distinct(columns["season"])
    day_zero = companions.read_day_zero(file, numbers(seasons)[0])[codes]
    days = day_zero + np.clip(numbers(columns["day_number"])[0], -1000, 1000)
    return Dates(date_series(days), np.zeros(len(days), dtype=bool))


def describe(columns: Columns, listing: Listing) -> str:
    """How a sheet was read, in a few words."""
    if columns.sheet.format_name:
        return "; ".join([columns.sheet.format_name, *listing.sources])
    first, second = (
        columns.label(side if side in columns else f"{side}_id") for side in columns.layout.sides
    )
    phrases = [f"{first} v {second}"]
    scores = [
        role for role in (*(f"{s}_score" for s in columns.layout.sides), "score") if role in columns
    ]
    if scores and columns.has_scores:
        phrases.append(f"scores from {' and '.join(map(columns.label, scores))}")
    else:
        phrases.append("no scores")
    for role in ("result", "location", "neutral", "weight", *DATE_ROLES, "season"):
        if role in columns and key(columns.label(role)) != key(role):
            phrases.append(f"{role.replace('_', ' ')} from {columns.label(role)}")
    if not listing.rows["at_home"].any():
        phrases.append("no side at home")
    elif columns.layout.home_by == "neutral":
        phrases.append(
            f"{first} at home unless {columns.label('neutral')}" if "neutral" in columns else ""
        )
    return "; ".join(filter(None, phrases + listing.sources))
