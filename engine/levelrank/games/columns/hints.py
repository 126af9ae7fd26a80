"""Errors about columns. A remedy is offered only if the sheet has a column that it could use."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from levelrank.arrays import Floats
from levelrank.errors import InputError, examples
from levelrank.games.columns.game_columns import DATE_ROLES, GameColumns
from levelrank.games.columns.layouts import BOTH_SCORES, FALSE_SCORES, LAYOUTS
from levelrank.games.columns.results import named_side, read_results
from levelrank.games.formats.cells import numbers, vocabulary
from levelrank.games.formats.header import FIGURES
from levelrank.games.formats.sheet import Sheet, key

NO_SCORE = re.compile(r"^$|elo|rating|rank|seed|odd|prob|id$|week|round|year|month|attend|^unnamed")
SIDE_CODES = "[ab012]|left|right|white|black|red|blue|home|away"
OPTIONAL_ROLES = ("location", "neutral", "weight", "season", *DATE_ROLES)


class NoResultsError(InputError):
    """There are teams but no results, which will do only for a schedule."""


def choosing(sheet: Sheet, role: str, at: int) -> str:
    """The option that gives a column a role."""
    label = sheet.header[at].strip()
    is_unique = label and [heading.strip() for heading in sheet.header].count(label) == 1
    choice = f"{role}={label if is_unique else at + 1}"
    return (
        f"--column {choice}" if choice.replace("=", "_").isidentifier() else f'--column "{choice}"'
    )


def ignoring(roles: Iterable[str]) -> str:
    return " ".join(f"--column {role}=" for role in dict.fromkeys(roles))


def several_columns(sheet: Sheet, role: str, candidates: Sequence[int]) -> InputError:
    choices = " or ".join(choosing(sheet, role, at) for at in candidates[:5])
    return InputError(
        f"{sheet.name}: more than one column could be {role}: {sheet.shown(candidates)}. "
        f"Choose one with {choices}."
    )


def several_scores(columns: GameColumns, pairs: Sequence[tuple[int, int]]) -> InputError:
    told = f"{columns.sheet.name}: more than one pair of columns could be the scores. Choose one:"
    return InputError(told + pairs_to_choose(columns, pairs))


def pairs_to_choose(columns: GameColumns, pairs: Sequence[tuple[int, int]]) -> str:
    """A line for each pair of scores, with its first values and its options."""
    sheet, (first, second) = columns.sheet, columns.layout.side_scores
    return "".join(
        f"\n  {sheet.shown(pair)}: {choosing(sheet, first, pair[0])} "
        f"{choosing(sheet, second, pair[1])}"
        for pair in pairs[:6]
    )


def no_teams(sheet: Sheet, taken: Iterable[str]) -> InputError:
    """`taken` are the roles that --column gives."""
    words = sheet.header[0].split() if len(sheet.header) == 1 else sheet.header
    if not any(words) or any(map(FIGURES.fullmatch, words)):
        return InputError(
            f"{sheet.name}: no columns of teams were found. {sheet.listing()} If there is no "
            "header, use --no-header and give each column's number, as in --column home=1 "
            "--column away=2 --column home_score=3 --column away_score=4."
        )
    for layout in LAYOUTS:
        present = {layout.role_of.get(key(heading)) for heading in sheet.header} | set(taken)
        missing = layout.missing_sides(present)
        # A lone "winner" may hold sides or ties, and so be no column of teams.
        if len(missing) == 1 and not (
            layout.first_won and missing == ["loser"] and not _names_all(sheet)
        ):
            return InputError(
                f"{_where(sheet)}: there is no column for {missing[0]}. {sheet.listing()} "
                f"Add it, or say which it is with --column {missing[0]}=NAME."
            )
    return InputError(
        f"{sheet.name}: no columns of teams were found. {sheet.listing()} The header should name "
        "home and away, winner and loser, team and opponent, or team1 and team2. Rename the "
        "columns, or say which they are, as in --column home=NAME --column away=NAME, or with no "
        "side at home, --column team1=NAME --column team2=NAME."
    )


def _names_all(sheet: Sheet) -> bool:
    """Whether the column "winner" could hold a team in every row."""
    winners = [at for at, heading in enumerate(sheet.header) if key(heading) == "winner"]
    return not any(sheet.share(at, rf"(tie|draw)\b|(model.?)?({SIDE_CODES})$") for at in winners)


def no_results(columns: GameColumns) -> NoResultsError:
    sheet = columns.sheet
    missing = [role for role in columns.layout.side_scores if role not in columns]
    remedies = []
    if len(numeric := spare_numbers(columns)) >= len(missing):
        options = " ".join(f"--column {role}=NAME" for role in missing)
        among = examples(map(sheet.label, numeric), 20)
        remedies.append(f"If the scores are among {among}, use {options}.")
    for at in columns.unused():
        if sheet.share(at, BOTH_SCORES) > 0.5:
            first = columns.label(columns.team_roles[0])
            remedies.append(
                f"If {first}'s is first in {sheet.label(at)}, use {choosing(sheet, 'score', at)}."
            )
        elif _says_who_won(columns, at):
            remedies.append(
                f"If {sheet.label(at)} says who won, use {choosing(sheet, 'result', at)}."
            )
    return NoResultsError(
        f"{_where(sheet)}: there is no column for {' or '.join(missing)}. {sheet.listing()} "
        + (" ".join(remedies) or "Add the scores, or a column that names the winner.")
    )


def _says_who_won(columns: GameColumns, at: int) -> bool:
    top, heading = columns.top(), key(columns.sheet.header[at])
    cells = top.sheet.column(at)
    if not len(cells) or "toss" in heading:
        return False
    if np.isfinite(named_side(top, cells)).mean() > 0.8:
        return True
    words, results = vocabulary(cells), read_results(top, cells)
    # Flags and small numbers could mean anything.
    is_telling = "0.5" in words or re.search("win|won", heading) or not words & {"1", "true"}
    return bool(is_telling and {0, 1} <= set(results) and not np.isinf(results).any())


def false_scores(sheet: Sheet) -> set[int]:
    """The columns that only look like scores."""
    keys = list(map(key, sheet.header))
    marked = [
        false for mark, false in FALSE_SCORES.items() if any(re.search(mark, k) for k in keys)
    ]
    return {at for false in marked for at, heading in enumerate(keys) if re.search(false, heading)}


def spare_numbers(columns: GameColumns) -> dict[int, Floats]:
    """The unused columns that could be scores, with their first values."""
    top, false = columns.top().sheet, false_scores(columns.sheet)
    readings = {
        at: numbers(top.column(at))
        for at in columns.unused()
        if not (at in false or NO_SCORE.search(key(top.header[at])))
    }
    return {
        at: values
        for at, (values, wrong) in readings.items()
        if np.isfinite(values).sum() > wrong.sum()
    }


def wrong_column(columns: GameColumns, role: str) -> str:
    """What to do when most cells of a column cannot be read."""
    sheet, label = columns.sheet, columns.label(role)
    if role in columns.score_roles:
        for at in columns.unused():
            if _says_who_won(columns, at):
                options = f"{ignoring(columns.score_roles)} {choosing(sheet, 'result', at)}"
                return f"To go by {sheet.label(at)} alone, use {options}."
    if role in OPTIONAL_ROLES:
        return f"To go on without the column {label}, use {ignoring([role])}."
    return f"If {label} is the wrong column, use --column {role}=NAME. {sheet.listing()}"


def _where(sheet: Sheet) -> str:
    return f"{sheet.name}, line {sheet.header_line}" if sheet.header_line else sheet.name
