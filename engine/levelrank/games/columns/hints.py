"""Errors about columns. A remedy is offered only if the sheet has a column that it could use."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from levelrank.errors import InputError, examples
from levelrank.games.columns.game_columns import DATE_ROLES, GameColumns
from levelrank.games.columns.layouts import BOTH_SCORES, LAYOUTS
from levelrank.games.columns.results import named_side, read_results
from levelrank.games.formats.cells import numbers
from levelrank.games.formats.header import FIGURES
from levelrank.games.formats.sheet import SAMPLE_ROWS, Sheet, key

NO_SCORE = re.compile(r"^$|elo|rating|rank|seed|odds|prob|id$|week|round|year|attend|^unnamed")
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
    sheet, (first, second) = columns.sheet, columns.layout.sides
    choices = [
        f"  {sheet.shown(pair)}: {choosing(sheet, f'{first}_score', pair[0])} "
        f"{choosing(sheet, f'{second}_score', pair[1])}"
        for pair in pairs[:6]
    ]
    told = f"{sheet.name}: more than one pair of columns could be the scores. Choose one:"
    return InputError("\n".join([told, *choices]))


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
        missing = [side for side in layout.sides if not {side, f"{side}_id"} & present]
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
    return not any(sheet.share(at, r"(tie|draw|[ab012]$|left$|right$)") for at in winners)


def no_results(columns: GameColumns) -> NoResultsError:
    sheet, top = columns.sheet, columns.top()
    missing = [f"{side}_score" for side in columns.layout.sides if f"{side}_score" not in columns]
    remedies = [other_scores(columns, missing)]
    for at in columns.unused():
        cells = top.sheet.column(at)
        if sheet.share(at, BOTH_SCORES) > 0.5:
            first = columns.label(columns.team_roles[0])
            remedies.append(
                f"If {first}'s is first in {sheet.label(at)}, use {choosing(sheet, 'score', at)}."
            )
        elif (len(cells) and np.isfinite(named_side(top, cells)).mean() > 0.8) or _is_coded(
            top, at
        ):
            remedies.append(
                f"If {sheet.label(at)} says who won, use {choosing(sheet, 'result', at)}."
            )
    return NoResultsError(
        f"{_where(sheet)}: there is no column for {' or '.join(missing)}. {sheet.listing()} "
        + (" ".join(filter(None, remedies)) or "Add the scores, or a column that names the winner.")
    )


def _is_coded(top: GameColumns, at: int) -> bool:
    results = read_results(top, top.sheet.column(at))
    is_words = np.isnan(numbers(top.sheet.column(at))[0]).all()
    return bool(is_words and {0, 1} <= set(results) and not np.isinf(results).any())


def other_scores(columns: GameColumns, roles: Sequence[str] = ()) -> str:
    """The unused columns of numbers, if there are enough of them for some roles."""
    roles = roles or [f"{side}_score" for side in columns.layout.sides]
    cells = columns.sheet.cells.head(SAMPLE_ROWS)
    readings = {
        at: numbers(cells.to_series(at))
        for at in columns.unused()
        if not NO_SCORE.search(key(columns.sheet.header[at]))
    }
    numeric = [
        at for at, (values, wrong) in readings.items() if np.isfinite(values).sum() > wrong.sum()
    ]
    if len(numeric) < len(roles):
        return ""
    options = " ".join(f"--column {role}=NAME" for role in roles)
    return (
        f"If the scores are among {examples(map(columns.sheet.label, numeric), 20)}, use {options}."
    )


def wrong_column(columns: GameColumns, role: str) -> str:
    """What to do when most cells of a column cannot be read."""
    sheet, label = columns.sheet, columns.label(role)
    if role in OPTIONAL_ROLES:
        return f"To go on without the column {label}, use {ignoring([role])}."
    return f"If {label} is the wrong column, use --column {role}=NAME. {sheet.listing()}"


def _where(sheet: Sheet) -> str:
    return f"{sheet.name}, line {sheet.header_line}" if sheet.header_line else sheet.name
