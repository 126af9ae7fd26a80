"""Which column plays which role, and so which layout a sheet has. A side is never guessed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from levelrank.errors import InputError, suggestion
from levelrank.games.columns import agreement, completing, hints
from levelrank.games.columns.game_columns import GameColumns
from levelrank.games.columns.layouts import (
    FULL_NAMES,
    KNOWN_HEADINGS,
    LAYOUTS,
    NAME_OR_SCORE,
    NUMERIC_HEADINGS,
    SCORE_WORDS,
    SHARED,
    SHORT_NAMES,
    SIDE_ROLES,
    SURE_LOCATIONS,
    Layout,
)
from levelrank.games.columns.shared_roles import shared_roles
from levelrank.games.formats.sheet import Expected, Sheet, key
from levelrank.options import Options

# pandas reads a second PTS as PTS.1, and Polars as PTS_duplicated_0.
PLAIN_SCORE = re.compile(rf"({'|'.join(SCORE_WORDS)})(1|duplicated0)?")
LIST_ITEM = re.compile(r".*\[\d\]")  # score[1], in JSON, is not team 1's
ROLES = (*SIDE_ROLES, *SHARED)
ROLE_KEYS = {key(role): role for role in ROLES} | dict.fromkeys(SURE_LOCATIONS, "location")

Headings = dict[int, str]  # as keys, by position


def chosen_columns(column: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """Check the roles of --column."""
    for role, _ in column:
        if key(role) not in ROLE_KEYS:
            raise InputError(
                f'--column: there is no role "{role}".{suggestion(role, ROLES)} '
                f"The roles are {', '.join(ROLES)}."
            )
    return {ROLE_KEYS[key(role)]: name.strip() for role, name in column}


def expected_games(options: Options) -> Expected:
    """What a sheet of games looks like, given the options."""
    chosen = {role: name for role, name in chosen_columns(options.column).items() if name}
    named = {key(name) for name in chosen.values() if not name.isdecimal()}
    numbered = not named and any(role in SIDE_ROLES and "score" not in role for role in chosen)
    return Expected(
        KNOWN_HEADINGS | named if named else KNOWN_HEADINGS,
        NUMERIC_HEADINGS,
        no_header=options.no_header,
        positions=tuple(max(int(name) - 1, 0) for name in chosen.values()) if numbered else (),
        query=options.query,
        judge=lambda header: _fit_for_games(header, named),
    )


def _fit_for_games(header: Sequence[str], named: set[str]) -> int:
    """A table scores for the columns that --column names, for two sides, and for an outcome."""
    keys = set(map(key, header))
    fits = [0]
    for layout in LAYOUTS:
        roles = {layout.role_of.get(heading) for heading in keys}
        if not layout.missing_sides(roles):
            scored = layout.side_scores[1] in roles or keys & {*SHARED["result"], "score"}
            fits.append(2 if scored or layout.first_won else 1)
    return len(named & keys) + max(fits)


def find_columns(sheet: Sheet, chosen: Mapping[str, str], need_results: bool) -> GameColumns:
    """Take the first layout that has teams and scores, or else results, or else teams alone."""
    fixed = {role: sheet.position(name, role) for role, name in chosen.items() if name}
    sheet, published = completing.with_publishers_roles(sheet, chosen)
    fixed |= published
    best = _best_reading(sheet, fixed, chosen)
    if best is None and fixed.keys().isdisjoint(SIDE_ROLES):
        sides = completing.sides_of_winner(sheet)
        best = _best_reading(sheet, sides | fixed, chosen) if sides else None
    if best is None:
        best = _best_reading(completing.with_other_sides(sheet), fixed, chosen)
    if best is None:
        raise hints.no_teams(sheet, fixed)
    scores = [role for role in best.layout.side_scores if role in best]
    if len(scores) == 1 and best.listed_twice and "result" in best:  # a log may have only its own
        return best.without(*scores)
    if need_results and not best.has_scores and (scores or not best.has_results):
        raise hints.no_results(best)
    if "result" in best and "result" not in chosen and not best.has_scores:
        agreement.refuse_unclear_codes(best)
    return best


def _best_reading(
    sheet: Sheet, fixed: dict[str, int], chosen: Mapping[str, str]
) -> GameColumns | None:
    found = []
    for columns in _readings(sheet, fixed, chosen):
        if columns.has_scores:
            return columns
        found.append(columns)
    return max(found, key=lambda columns: columns.has_results, default=None)


def _readings(
    sheet: Sheet, fixed: dict[str, int], chosen: Mapping[str, str]
) -> Iterator[GameColumns]:
    """The sheet under each layout whose two sides it has."""
    false = hints.false_scores(sheet)
    free = {
        at: key(text)
        for at, text in enumerate(sheet.header)
        if not (at in fixed.values() or at in false or LIST_ITEM.fullmatch(text))
    }
    asked = [layout for layout in LAYOUTS if any(role in layout.headings for role in fixed)]
    if len(asked) > 1:
        mixed = " and ".join("/".join(layout.sides) for layout in asked)
        raise InputError(f"--column mixes the roles of {mixed}. Use those of one layout.")
    settled = {*chosen, *fixed}
    for layout in asked or LAYOUTS:
        candidates = {role: [at] for role, at in fixed.items()}
        for at, heading in free.items():
            role = layout.role_of.get(heading)
            if layout.listed_twice and heading in NAME_OR_SCORE:
                role = _name_or_score(sheet, at, layout)
            if role and role not in settled and not ("score" in fixed and "score" in role):
                candidates.setdefault(role, []).append(at)
        if not layout.missing_sides(candidates):
            yield _reading(sheet, layout, candidates, free, settled)


def _reading(
    sheet: Sheet,
    layout: Layout,
    candidates: dict[str, list[int]],
    free: Headings,
    settled: set[str],
) -> GameColumns:
    roles = layout.side_scores
    firsts, seconds = (candidates.pop(role, []) for role in roles)
    columns = GameColumns(
        sheet, layout, {role: _only(sheet, role, ats) for role, ats in candidates.items()}
    )
    has_totals = layout.first_in_score and "result" in free.values()  # as chess pairings do
    if not (settled & {roles[0], "score"} or has_totals):
        firsts, seconds = _with_plain_scores(columns, free, firsts, seconds)
    free = {
        at: free[at] for at in free if at not in (*firsts, *seconds, *columns.positions.values())
    }
    shared = shared_roles(columns, free, settled, has_scores=bool(firsts or seconds))
    columns = replace(columns, positions={**shared, **columns.positions})
    results = [columns.positions["result"]] if "result" in columns else []
    if "result" not in settled and not layout.first_won:
        unscored = {at: free[at] for at in free if at != shared.get("score")}
        results = agreement.result_candidates(unscored)
    result = agreement.best_result(columns, results) if results else None
    if firsts and seconds:
        columns = agreement.with_scores(columns, firsts, seconds, result)
    if columns.has_scores:
        if settled.isdisjoint(columns.score_roles):
            agreement.refuse_league_points(columns)
        return agreement.checked_by_result(columns, result)
    found = {role: ats[0] for role, ats in zip(roles, (firsts, seconds), strict=True) if ats}
    if result is not None:
        found["result"] = result.position
    columns = replace(columns, positions={**columns.positions, **found})
    if not (columns.has_results or "result" in settled):
        flagged = completing.result_of_flags(sheet, layout)
        return columns if flagged is None else columns.with_role("result", flagged, "result")
    return columns


def _name_or_score(sheet: Sheet, at: int, layout: Layout) -> str:
    """Numbers are scores, unless all the teams are numbered."""
    side = NAME_OR_SCORE[key(sheet.header[at])]
    is_score = sheet.share(at, r"^\d+$") > 0.5 and any(
        layout.role_of.get(key(text)) == "opponent"
        and (key(text) != "opp" or sheet.share(other, r"^\d+$") <= 0.5)
        for other, text in enumerate(sheet.header)
    )
    return f"{side}_score" if is_score else side


def _only(sheet: Sheet, role: str, candidates: list[int]) -> int:
    """The role's own heading is best, and then a full name: ESPN's home_name is only a mascot."""
    keys = {at: key(sheet.header[at]) for at in candidates}
    best = (
        [at for at in candidates if keys[at] == key(role)]
        or [at for at in candidates if keys[at].endswith(FULL_NAMES)]
        or [at for at in candidates if not keys[at].endswith(SHORT_NAMES)]
        or candidates
    )
    if not all(sheet.column(at).equals(sheet.column(best[0])) for at in best[1:]):
        raise hints.several_columns(sheet, role, candidates)
    return best[0]


def _with_plain_scores(
    columns: GameColumns, free: Headings, firsts: list[int], seconds: list[int]
) -> tuple[list[int], list[int]]:
    """Two columns called PTS are in the order of their teams. One is the listed team's."""
    for word in SCORE_WORDS:
        alike = [
            at for at, text in free.items() if (m := PLAIN_SCORE.fullmatch(text)) and m[1] == word
        ]
        if not alike or free[alike[0]] != word:
            continue
        counts_games = word == "g" and firsts
        if len(alike) == 1 and columns.layout.listed_twice and seconds and not counts_games:
            return [*firsts, *alike], seconds
        if len(alike) == 2 and not (firsts or seconds):
            first, second = alike if columns.sides_in_order else alike[::-1]
            return [first], [second]
    return firsts, seconds
