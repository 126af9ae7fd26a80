"""The two teams of each row, and the rows that turn out to be no games."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Ints
from levelrank.errors import InputError
from levelrank.games.columns.game_columns import GameColumns
from levelrank.games.columns.name_marks import ANY_MARK, without_marks
from levelrank.games.columns.results import read_scores
from levelrank.games.columns.sieve import Sieve
from levelrank.games.formats.cells import as_text, distinct
from levelrank.games.formats.spelling import UNTIDY, tidy, tidy_ids

TOTAL = r"^(grand )?(totals?|sum)\b"
NOBODY = r"(?i)^\W*(bye( week| ?\d+)?|spielfrei|freilos|no opponent|open date|tb[acd])\W*$"


def read_sides(
    columns: GameColumns, sieve: Sieve, schedule: bool
) -> tuple[pl.DataFrame, Ints, Ints, Bools | None]:
    """The distinct spellings (a name, and perhaps an id), and each row's two positions in them.

    Last come the rows in which a name carries the mark of a neutral site, if there are any.
    """
    _drop_unreadable(columns, sieve)
    sides = columns.layout.sides
    id_roles = [f"{side}_id" for side in sides]
    if columns.lacks_names:
        ids, codes = _both(columns, id_roles)
        ids = tidy_ids(ids)
        spellings = pl.DataFrame({"name": ids, "id": ids})
    elif any(role in columns for role in id_roles):
        (names, name_codes), (ids, id_codes) = _both(columns, sides), _both(columns, id_roles)
        texts, codes = distinct(pl.Series(name_codes.astype(np.int64) * len(ids) + id_codes))
        pairs = texts.cast(pl.Int64)
        names, ids = tidy(names).gather(pairs // len(ids)), tidy_ids(ids).gather(pairs % len(ids))
        spellings = pl.DataFrame({"name": names.zip_with(names != "", ids), "id": ids})
    else:
        names, codes = _both(columns, sides)
        if _are_plain(names, columns):
            first, second = codes.reshape(2, -1)
            return names.to_frame("name"), first, second, None
        spellings = tidy(names).to_frame("name")
    first, second = codes.reshape(2, -1)
    _drop_other_rows(columns, sieve, spellings["name"], first, second, schedule)
    if not spellings["name"].str.contains(f"{ANY_MARK}|{NOBODY}").any():
        return spellings, first, second, None
    _drop_byes(columns, sieve, spellings["name"], first, second)
    names, neutral = without_marks(sieve, spellings["name"], first, second)
    return spellings.with_columns(name=names), first, second, neutral


def _drop_unreadable(columns: GameColumns, sieve: Sieve) -> None:
    sheet = columns.sheet
    for why in set(sheet.unreadable.values()):
        lines = [line for line, reason in sheet.unreadable.items() if reason == why]
        sieve.drop(np.isin(sheet.lines, lines), "bad", why)


def _are_plain(names: pl.Series, columns: GameColumns) -> bool:
    """Whether no name needs a closer look. One search finds that out for most sheets."""
    return not names.str.contains(f"{UNTIDY}|{_no_name(columns)}|{ANY_MARK}|{NOBODY}").any()


def _no_name(columns: GameColumns) -> str:
    """The pattern of a cell that is empty, or repeats the heading of the teams."""
    label = columns.label(columns.team_roles[0])
    forms = dict.fromkeys([label, label.lower(), label.upper(), label.title()])
    return f"^({'|'.join(map(pl.escape_regex, forms))})?$"


def _drop_byes(
    columns: GameColumns, sieve: Sieve, names: pl.Series, first: Ints, second: Ints
) -> None:
    for nobody in np.flatnonzero(names.str.contains(NOBODY).to_numpy()).tolist():
        sides = [first == nobody, second == nobody]
        # A player may be called Bye, but a bye never wins, and always gets the same score.
        has_played = columns.layout.first_won and sides[0].any()
        if columns.has_scores:
            (one, _), (two, _) = read_scores(columns)
            own, other = (np.append(a[sides[0]], b[sides[1]]) for a, b in [(one, two), (two, one)])
            has_played |= ((own > 0) & (own >= other)).any() or len(set(own[own > 0])) > 1
        if not has_played:
            sieve.drop(sides[0] | sides[1], "bye", f'"{names[nobody]}" is no team')


def _both(columns: GameColumns, roles: Sequence[str]) -> tuple[pl.Series, Ints]:
    count = len(columns.sheet.lines)
    first, second = (
        columns[role] if role in columns else pl.repeat("", count, eager=True) for role in roles
    )
    if first.dtype != second.dtype or not first.dtype.is_integer():
        first, second = as_text(first), as_text(second)
    return distinct(first.clone().append(second))


def _drop_other_rows(
    columns: GameColumns, sieve: Sieve, names: pl.Series, first: Ints, second: Ints, schedule: bool
) -> None:
    """Leave out empty rows, headings, totals and rows that are short of a team."""
    sheet = columns.sheet
    odd = names.str.contains(_no_name(columns)).to_numpy()
    if not odd.any():
        return
    rows = np.flatnonzero(odd[first] | odd[second])

    def spread(marks: Bools) -> Bools:
        everywhere = np.zeros(len(first), dtype=bool)
        everywhere[rows] = marks
        return everywhere

    empty, repeats = sheet.filler(rows)
    sieve.kept &= ~spread(empty)
    text = sheet.text(rows)
    reordered = np.ones(len(rows), dtype=bool)
    for role, other in zip(columns.team_roles, columns.team_roles[::-1], strict=True):
        reordered &= (text[columns.positions[role]] == columns.label(other).lower()).to_numpy()
    if (reordered := reordered & ~_scored(columns, text)).any():
        raise InputError(
            f"{sheet.name}, line {sheet.lines[rows[reordered.argmax()]]}: a second header has the "
            "teams in another order. Save the rows from there on as a file of their own."
        )
    sieve.drop(spread(repeats), "heading", "repeats the header")

    nameless = (names == "").to_numpy()
    no_first, no_second = nameless[first[rows]], nameless[second[rows]]
    is_total = np.any([cells.str.contains(TOTAL) for cells in text], axis=0)
    # Where games have scores, one name with none is a bye or a heading such as "Week 2".
    may_be_remark = (no_first & no_second) | (columns.has_scores and not schedule)
    remark = (no_first | no_second) & (is_total | (may_be_remark & ~_scored(columns, text)))
    sieve.drop(spread(remark), "heading", "does not name two teams")
    for role, missing in zip(columns.team_roles, (no_first, no_second), strict=True):
        sieve.reject(spread(missing), role, ". Name both teams.")


def _scored(columns: GameColumns, text: list[pl.Series]) -> Bools:
    scored = np.zeros(len(text[0]), dtype=bool)
    for role in columns.score_roles:
        scored |= text[columns.positions[role]].str.contains(r"\d").to_numpy()
    return scored
