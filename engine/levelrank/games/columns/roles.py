"""Which column plays which role, and so which layout a sheet has. A side is never guessed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from levelrank.errors import InputError, examples, suggestion
from levelrank.games.columns.layouts import (
    FALSE_SCORES,
    KNOWN_HEADINGS,
    LAYOUTS,
    NAME_OR_SCORE,
    NUMERIC_HEADINGS,
    OVERTIME_MARK,
    SCORE_WORDS,
    SHARED,
    SIDE_ROLES,
    SITES,
    TEAM1_SITE,
    Layout,
)
from levelrank.games.formats.cells import BLANKS, as_text, plain
from levelrank.games.formats.sheet import Expected, Sheet, key

SAMPLE_ROWS = 2_000
DATE_ROLES = ("date", "day_first_date", "month_first_date")
UNNAMED = re.compile(r"|unnamed\d+|duplicated\d+|column\d+")
# pandas reads a second PTS as PTS.1, and Polars as PTS_duplicated_0.
PLAIN_SCORE = re.compile(rf"({'|'.join(SCORE_WORDS)})(1|duplicated0)?")
_NUMBER = r"(\d+(?:\.\d+)?)"
_ASIDES = r"(?:[^\d(]*\([^)]*\))+\D*"
# Other numbers may stand in brackets only, so that the sets of "7-6(5) 6-4" are no score.
BOTH_SCORES = rf"^\s*(?:\(\d+\)\s*)?{_NUMBER}\s*[-–—:]\s*{_NUMBER}(?:[\s(]\D*|{_ASIDES})?$"
# Headings that always mean the first side's site, whatever their cells hold.
SURE_LOCATIONS = ("winnerlocation", "wloc", "winnerloc")
ROLES = (*SIDE_ROLES, *SHARED)
ROLE_KEYS = {key(role): role for role in ROLES} | dict.fromkeys(SURE_LOCATIONS, "location")


class NoResultsError(InputError):
    """There are teams but no results, which will do only for a schedule."""


@dataclass(frozen=True)
class GameColumns:
    """A sheet whose columns are known by role."""

    sheet: Sheet
    layout: Layout
    positions: Mapping[str, int]

    def __contains__(self, role: str) -> bool:
        return role in self.positions

    def __getitem__(self, role: str) -> pl.Series:
        return self.sheet.column(self.positions[role])

    def label(self, role: str) -> str:
        return self.sheet.label(self.positions[role])

    def without(self, *roles: str) -> "GameColumns":
        kept = {role: at for role, at in self.positions.items() if role not in roles}
        return GameColumns(self.sheet, self.layout, kept)

    def with_role(self, role: str, cells: pl.Series, label: str) -> "GameColumns":
        """Give a role a column that is worked out from others."""
        sheet = self.sheet.with_columns([(label, cells)])
        return GameColumns(sheet, self.layout, {**self.positions, role: len(self.sheet.header)})

    @property
    def listed_twice(self) -> bool:
        by_site = "location" in self and key(self.label("location")) == TEAM1_SITE
        return self.layout.listed_twice or by_site

    @property
    def team_roles(self) -> list[str]:
        return [side if side in self else f"{side}_id" for side in self.layout.sides]

    @property
    def score_roles(self) -> list[str]:
        """For each side, or none at all."""
        roles = ["score" if "score" in self else f"{side}_score" for side in self.layout.sides]
        return roles if all(role in self for role in roles) else []

    @property
    def has_scores(self) -> bool:
        return bool(self.score_roles)

    @property
    def lacks_names(self) -> bool:
        return not any(side in self for side in self.layout.sides)

    @property
    def counts_days(self) -> bool:
        dated = any(role in self for role in DATE_ROLES)
        return "day_number" in self and "season" in self and not dated

    @property
    def has_results(self) -> bool:
        return self.has_scores or self.layout.first_won or "result" in self


def chosen_columns(column: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """Check the roles of --column."""
    for role, _ in column:
        if key(role) not in ROLE_KEYS:
            raise InputError(
                f'--column: there is no role "{role}".{suggestion(role, ROLES)} '
                f"The roles are {', '.join(ROLES)}."
            )
    return {ROLE_KEYS[key(role)]: name.strip() for role, name in column}


def expected_games(chosen: Mapping[str, str]) -> Expected:
    """What a sheet of games looks like, given the roles of --column."""
    named = {key(name) for name in chosen.values() if name and not name.isdecimal()}
    return Expected(KNOWN_HEADINGS | named if named else KNOWN_HEADINGS, NUMERIC_HEADINGS)


def find_columns(sheet: Sheet, chosen: Mapping[str, str], need_results: bool) -> GameColumns:
    """Take the first layout that has teams and scores, or else results, or else teams alone."""
    fixed = {role: sheet.position(name, role) for role, name in chosen.items() if name}
    free = {at: key(text) for at, text in enumerate(sheet.header) if at not in fixed.values()}
    false = {heading for mark in free.values() for heading in FALSE_SCORES.get(mark, ())}
    free = {at: heading for at, heading in free.items() if heading not in false}
    asked = [layout for layout in LAYOUTS if any(role in layout.headings for role in fixed)]
    if len(asked) > 1:
        mixed = " and ".join("/".join(layout.sides) for layout in asked)
        raise InputError(f"--column mixes the roles of {mixed}. Use those of one layout.")
    found: list[GameColumns] = []
    for layout in asked or LAYOUTS:
        candidates: dict[str, list[int]] = {}
        for at, heading in free.items():
            role = layout.role_of.get(heading)
            if layout.listed_twice and heading in NAME_OR_SCORE:
                role = _name_or_score(sheet, at, layout)
            if role and role not in chosen:
                candidates.setdefault(role, []).append(at)
        present = candidates.keys() | fixed.keys()
        if all({side, f"{side}_id"} & present for side in layout.sides):
            positions = {role: _only(sheet, role, ats) for role, ats in candidates.items()} | fixed
            positions |= _scores_by_order(layout, positions, free, chosen)
            positions |= _shared_roles(sheet, layout, positions, free, chosen)
            found.append(GameColumns(sheet, layout, positions))
            if found[-1].has_scores:
                return found[-1]
    if not found:
        raise _no_teams(sheet, free, fixed)
    best = max(found, key=lambda columns: columns.has_results)
    scores = [f"{side}_score" for side in best.layout.sides]
    if need_results and (not best.has_results or any(role in best for role in scores)):
        raise NoResultsError(_missing(sheet, [role for role in scores if role not in best]))
    return best


def _name_or_score(sheet: Sheet, at: int, layout: Layout) -> str:
    """Numbers are scores, unless all the teams are numbered."""
    side = NAME_OR_SCORE[key(sheet.header[at])]
    roles = [layout.role_of.get(key(text)) for text in sheet.header if key(text) != "opp"]
    is_score = "opponent" in roles and _share(sheet, at, r"^\d+$") > 0.5
    return f"{side}_score" if is_score else side


def _only(sheet: Sheet, role: str, candidates: list[int]) -> int:
    exact = [at for at in candidates if key(sheet.header[at]) == key(role)]
    if len(exact or candidates) == 1:
        return (exact or candidates)[0]
    labels = [sheet.label(at) for at in candidates]
    listed = examples(f'"{sheet.label(at)}" (column {at + 1})' for at in candidates)
    choice = labels[0] if labels.count(labels[0]) == 1 else candidates[0] + 1
    raise InputError(
        f"{sheet.name}: more than one column could be {role}: {listed}. "
        f'Choose one, as in --column "{role}={choice}".'
    )


def _scores_by_order(
    layout: Layout, positions: dict[str, int], free: dict[int, str], chosen: Mapping[str, str]
) -> dict[str, int]:
    """Two columns called PTS are in the order of their teams. One is the listed team's."""
    roles = [f"{side}_score" for side in layout.sides]
    for word in SCORE_WORDS:
        alike = [
            at for at, text in free.items() if (m := PLAIN_SCORE.fullmatch(text)) and m[1] == word
        ]
        if not alike or free[alike[0]] != word or roles[0] in positions or roles[0] in chosen:
            continue
        if len(alike) == 1 and layout.listed_twice and roles[1] in positions:
            return {roles[0]: alike[0]}
        if len(alike) == 2 and roles[1] not in positions:
            order = sorted(layout.sides, key=lambda side: _team_position(positions, side))
            return {f"{side}_score": at for side, at in zip(order, alike, strict=True)}
    return {}


def _team_position(positions: Mapping[str, int], side: str) -> int:
    return positions[side if side in positions else f"{side}_id"]


def _shared_roles(
    sheet: Sheet,
    layout: Layout,
    taken: dict[str, int],
    free: dict[int, str],
    chosen: Mapping[str, str],
) -> dict[str, int]:
    unused: dict[str, int] = {}
    for at, heading in free.items():
        if at not in taken.values():
            unused.setdefault(heading, at)
    skipped = set(chosen) | (set(DATE_ROLES) if chosen.keys() & DATE_ROLES else set())
    first, second = (_team_position(taken, side) for side in layout.sides)
    has_scores = any(f"{side}_score" in taken for side in layout.sides)
    # In "3-1" the first number is surely the first side's only if that side is written first.
    if has_scores or layout.listed_twice or first > second:
        skipped.add("score")
    if layout.first_won:
        skipped.add("result")
    shared = SHARED | ({"location": (TEAM1_SITE,)} if layout.home_by == "neutral" else {})
    if layout.listed_twice:  # where a bare "id" may number the rows, not the games
        unused.pop("id", None)
    if "month" in unused and "day" in unused and "year" in unused and "date" not in unused:
        taken = {part: unused.pop(part) for part in ("year", "month", "day")}
    else:
        taken = {}
    for role, headings in shared.items():
        if role in skipped or (role == "result" and (has_scores or "score" in taken)):
            continue
        for heading in headings:
            if heading in unused and _suits(sheet, role, unused[heading]):
                taken[role] = unused.pop(heading)
                break
    if "location" not in taken and "location" not in skipped and layout.home_by == "location":
        for at, heading in free.items():
            if UNNAMED.fullmatch(heading) and _share(sheet, at, "^(@|at|n|vs.?)$") > 0.5:
                taken["location"] = at
    if "overtime" not in taken and "overtime" not in skipped:
        for at, heading in free.items():
            if UNNAMED.fullmatch(heading) and _share(sheet, at, r"^(\d?ot|so)$") > 0.5:
                taken["overtime"] = at
    return taken


def _suits(sheet: Sheet, role: str, at: int) -> bool:
    """Some headings are loose: "Venue" may hold H and A, or the names of grounds."""
    if sheet.column(at).null_count() == sheet.cells.height:
        return False
    if role == "location" and key(sheet.header[at]) not in SURE_LOCATIONS:
        return _share(sheet, at, f"^({'|'.join(map(re.escape, SITES))})$") > 0.5
    if role == "score":
        return _share(sheet, at, BOTH_SCORES) > 0.5
    if role == "overtime" and key(sheet.header[at]) == "gamelength":  # "1 OT", or else minutes
        return _share(sheet, at, f".*{OVERTIME_MARK}") > 0.5
    if role == "sets":
        return not sheet.column(at).dtype.is_numeric()
    return True


def _share(sheet: Sheet, at: int, pattern: str) -> float:
    """Of the first filled cells of a column, those that match."""
    sample = as_text(sheet.column(at).drop_nulls().head(SAMPLE_ROWS)).drop_nulls()
    counts = [(plain(text), count) for text, count in sample.rename("text").value_counts().rows()]
    filled = sum(count for text, count in counts if text not in BLANKS)
    return float(sum(count for text, count in counts if re.match(pattern, text)) / max(filled, 1))


def _no_teams(sheet: Sheet, free: dict[int, str], fixed: dict[str, int]) -> InputError:
    for layout in LAYOUTS:
        present = {layout.role_of.get(heading) for heading in free.values()} | fixed.keys()
        missing = [side for side in layout.sides if not {side, f"{side}_id"} & present]
        if len(missing) == 1:
            return InputError(_missing(sheet, missing))
    return InputError(
        f"{sheet.name}: no columns of teams were found. {sheet.listing()} The header should name "
        "home and away, winner and loser, team and opponent, or team1 and team2. Rename the "
        "columns, or say which they are, as in --column home=NAME --column away=NAME."
    )


def _missing(sheet: Sheet, roles: list[str]) -> str:
    where = f", line {sheet.header_line}" if sheet.header_line else ""
    return (
        f"{sheet.name}{where}: there is no column for {' or '.join(roles)}. {sheet.listing()} "
        f"Add it, or say which it is with {' '.join(f'--column {role}=NAME' for role in roles)}."
    )
