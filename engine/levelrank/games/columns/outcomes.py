"""Scores and results, and the games that have none: unplayed, forfeited or mistyped."""

from typing import NamedTuple

import numpy as np

from levelrank.arrays import Bools, Floats
from levelrank.games.columns.game_columns import GameColumns
from levelrank.games.columns.remarks import (
    DRAWN,
    FORFEIT,
    FORFEIT_SCORE,
    UNPLAYED_SCORE,
    cancelled_games,
    marked_games,
    matches,
    remarks,
)
from levelrank.games.columns.results import named_side, read_results, read_scores
from levelrank.games.columns.sieve import Sieve

NOT_A_SCORE = ", not a finite number. Put each side's score, and nothing else, in its own column."
NOT_BOTH_SCORES = ", not a score such as 3-1. Give the two numbers alone."

Fault = tuple[Bools, str, str]  # the rows, the role of the cell at fault, and the complaint


class Outcomes(NamedTuple):
    """NaN where there is no score or result."""

    scores: tuple[Floats, ...] | None
    result: Floats  # for the first side
    forfeit: Bools

    def swapped(self, rows: Bools) -> "Outcomes":
        """With the sides of some rows exchanged."""
        scores = self.scores and tuple(np.where(rows, self.scores[::-1], self.scores))
        return Outcomes(scores, np.where(rows, 1 - self.result, self.result), self.forfeit)


def read_outcomes(columns: GameColumns, sieve: Sieve, schedule: bool) -> Outcomes:
    """Only played games are kept. A schedule also keeps forfeits, and the games to come."""
    unplayed, forfeit = marked_games(columns, sieve.kept)
    faults: list[Fault] = []
    scores = None
    if columns.has_scores:
        scores, result = _from_scores(columns, unplayed, forfeit, faults)
    elif "result" in columns:
        result = _from_results(columns, unplayed, forfeit, faults)
    else:
        result = np.full(len(unplayed), 1.0 if columns.has_results else np.nan)
        if columns.has_results and "status" in columns:
            result[matches(columns["status"], DRAWN, sieve.kept)] = 0.5

    unplayed &= ~forfeit
    if schedule:
        result = _with_winners_of_forfeits(columns, result, forfeit)
        sieve.drop(forfeit & np.isnan(result), "forfeit", "a forfeit with no winner")
        sieve.drop(cancelled_games(columns, unplayed), "cancelled", "cancelled")
        scores = scores and tuple(np.where(unplayed | np.isnan(sum(scores)), np.nan, scores))
        result = np.where(unplayed, np.nan, result)
    else:
        sieve.drop(forfeit, "forfeit", "a forfeit")
        sieve.drop(unplayed, "unplayed", "not played, or no score yet")
    for which, role, complaint in faults:
        sieve.reject(which & ~(unplayed | forfeit), role, complaint)
    return Outcomes(scores, result, forfeit)


def _with_winners_of_forfeits(columns: GameColumns, result: Floats, forfeit: Bools) -> Floats:
    """Each forfeit gets 1 or 0 from the surest sign of who won it, or else NaN."""
    if not forfeit.any():
        return result
    signs: list[Floats] = [np.ones(len(result))] if columns.layout.first_won else []
    if "forfeit" in columns:
        signs.append(1 - named_side(columns, columns["forfeit"]))
    if "result" in columns:
        signs.append(read_results(columns, columns["result"]))
    signs.append(result)
    if len(set(columns.score_roles)) == 2:  # "Forfeit" stands for the score of the side that lost
        first, second = (matches(columns[role], FORFEIT, forfeit) for role in columns.score_roles)
        signs.append(np.where(first == second, np.nan, second))
    decided = np.select([np.isin(sign, (0, 1)) for sign in signs], signs, np.nan)
    return np.where(forfeit, decided, result)


def _from_results(
    columns: GameColumns, unplayed: Bools, forfeit: Bools, faults: list[Fault]
) -> Floats:
    """Adds to `unplayed`, `forfeit` and `faults`."""
    result = read_results(columns, columns["result"])
    if "status" in columns:  # with no winner, another column may say "tie"
        result[matches(columns["status"], DRAWN, np.isnan(result))] = 0.5
    unclear = np.isinf(result)
    unplayed |= np.isnan(result) | matches(columns["result"], UNPLAYED_SCORE, unclear)
    forfeit |= matches(columns["result"], FORFEIT_SCORE, unclear)
    faults.append((unclear, "result", ", not a result. Use W, D or L, or the winner's name."))
    return result


def _from_scores(
    columns: GameColumns, unplayed: Bools, forfeit: Bools, faults: list[Fault]
) -> tuple[tuple[Floats, ...], Floats]:
    """The scores and the result. Adds to `unplayed`, `forfeit` and `faults`."""
    roles = columns.score_roles
    (first, first_wrong), (second, second_wrong) = read_scores(columns)
    # 1, 0.5 or 0, summed in bytes so as to make only one array of floats.
    result = ((first > second).view(np.int8) + (first >= second)) * 0.5
    if (missing := np.isnan(first) | np.isnan(second)).any():
        result[missing] = np.nan
        for role, wrong in zip(roles, (first_wrong, second_wrong), strict=True):
            unplayed |= matches(columns[role], UNPLAYED_SCORE, wrong)
            forfeit |= matches(columns[role], FORFEIT_SCORE, wrong)
            faults.append((wrong, role, NOT_BOTH_SCORES if role == "score" else NOT_A_SCORE))
        unplayed |= np.isnan(first) & np.isnan(second) & ~(first_wrong | second_wrong)
        for role, score in zip(roles, (first, second), strict=True):
            faults.append((np.isnan(score), role, ", but the other side has a score. Give both."))
    # "Postponed from Tuesday" or "later forfeited" does not overrule a real score.
    for column in remarks(columns):
        mentioned = matches(column, "(?i)forfeit", (first == 0) | (second == 0) | missing)
        forfeit |= mentioned & ~matches(column, "(?i)time", mentioned)  # in chess, a loss on time
        unplayed |= matches(column, "(?i)postponed|cancel", (first == 0) & (second == 0))
    if columns.layout.first_won:
        faults.append((result == 0, roles[0], ", less than the loser's. Swap the scores or teams."))
    return (first, second), result
