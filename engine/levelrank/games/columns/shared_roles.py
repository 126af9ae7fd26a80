"""The roles that any layout may have, such as the date and the site."""

import re

import polars as pl

from levelrank.games.columns.game_columns import DATE_ROLES, GameColumns
from levelrank.games.columns.layouts import (
    BOTH_SCORES,
    HALF,
    OVERTIME_MARK,
    SHARED,
    SITES,
    SURE_LOCATIONS,
    TEAM1_SITE,
    UNNAMED,
)
from levelrank.games.formats.cells import as_text
from levelrank.games.formats.sheet import key

# What marks a column with no heading, as Sports-Reference has them.
UNNAMED_MARKS = {"location": r"^(@|at|n|vs.?)$", "overtime": r"^(\d?ot|so)$"}


def shared_roles(
    columns: GameColumns, free: dict[int, str], settled: set[str], has_scores: bool
) -> dict[str, int]:
    """`free` are the headings that no side has taken, and `settled` the roles of --column."""
    layout = columns.layout
    unused = {heading: at for at, heading in reversed(free.items())}
    skipped = {*settled, "result"}
    if not settled.isdisjoint(DATE_ROLES):
        skipped.update(DATE_ROLES)
    # In "3-1" the first number is surely the first side's only if that side is written first.
    if has_scores or layout.listed_twice or not (layout.first_in_score or columns.sides_in_order):
        skipped.add("score")
    if layout.listed_twice:  # where a bare "id" may number the rows, not the games
        unused.pop("id", None)
    taken = {}
    if {"year", "month", "day"} <= unused.keys() and "date" not in unused:
        taken = {part: unused.pop(part) for part in ("year", "month", "day")}
    shared = SHARED | ({"location": (TEAM1_SITE,)} if layout.home_by == "neutral" else {})
    for role, headings in shared.items():
        if role in skipped:
            continue
        for heading in headings:
            if heading in unused and _suits(columns, role, unused[heading]):
                taken[role] = unused.pop(heading)
                break
    if layout.home_by != "location":
        skipped.add("location")
    for role in UNNAMED_MARKS.keys() - taken.keys() - skipped:
        for at, heading in free.items():
            if UNNAMED.fullmatch(heading) and columns.sheet.share(at, UNNAMED_MARKS[role]) > 0.5:
                taken[role] = at
    return taken


def _suits(columns: GameColumns, role: str, at: int) -> bool:
    """Some headings are loose: "Venue" may hold H and A, or the names of grounds."""
    sheet, heading = columns.sheet, key(columns.sheet.header[at])
    if sheet.column(at).null_count() == sheet.cells.height:
        return False
    if role == "location" and heading not in SURE_LOCATIONS:
        return sheet.share(at, f"^({'|'.join(map(re.escape, SITES))})$") > 0.5
    if role == "score":
        return sheet.share(at, f"{BOTH_SCORES}|({HALF}|1⁄2) ?-") > 0.5
    if role == "sets":
        return not sheet.column(at).dtype.is_numeric()
    if heading == "state":  # where "IN" may be Indiana
        return sheet.share(at, "post$|final|finished|complete") > 0
    if heading == "gamelength":  # "1 OT", or else minutes
        return sheet.share(at, f".*{OVERTIME_MARK}") > 0.5
    return heading != "id" or _numbers_games(columns, at)


def _numbers_games(columns: GameColumns, at: int) -> bool:
    """A bare "id" that often stands on different rows numbers something else."""
    top = columns.top().sheet
    if top.column(at).dtype.is_nested() or as_text(top.column(at)).is_unique().all():
        return True
    rows = pl.DataFrame([as_text(cells) for cells in top.cells.get_columns()]).unique()
    ids = rows.to_series(at).drop_nulls()
    return ids.n_unique() >= 0.9 * len(ids)
