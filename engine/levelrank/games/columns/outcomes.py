"""Scores and results, and the games that have none: unplayed, forfeited or mistyped."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats
from levelrank.games.cleaning.names import name_keys
from levelrank.games.cleaning.omissions import Sieve
from levelrank.games.columns.roles import BOTH_SCORES, Columns
from levelrank.games.formats.cells import (
    BLANKS,
    FLAGS,
    as_text,
    flags,
    numbers,
    translate,
    vocabulary,
)

_CALLED_OFF = r"cancell?ed|canc?|abandoned|abd|no[ _]contest|void"
_TO_COME = r"scheduled|not[ _](started|played)|unplayed|upcoming|preview|in[ _]progress|live"
_TO_COME += "|timed|incomplete|ns|postponed|ppd|pstp?|suspended"
_STATUS = r"(?i)^\W*((status|game|match)[ _])?"
CANCELLED = rf"{_STATUS}({_CALLED_OFF})\b"
UNPLAYED = rf"{_STATUS}({_CALLED_OFF}|{_TO_COME})\W*(\(.*)?$"
UNPLAYED_SCORE = UNPLAYED + r"|^\W*(p|p-p|pp|v|vs)\W*$"
_GIVEN_UP = r"forfeit|walk ?over|awarded to\b|w\.o\.|(awarded|w/o|fft?)\W*$"
FORFEIT = rf"{_STATUS}({_GIVEN_UP})"
DRAWN = r"(?i)^\W*(drawn?|tied?)\W*$"
RESULTS = {
    **dict.fromkeys(["w", "win", "won", "1", "1.0", "1-0"], 1.0),
    **dict.fromkeys(["d", "t", "x", "draw", "drawn", "tie", "tied", "0.5", "1/2-1/2"], 0.5),
    **dict.fromkeys(["l", "loss", "lost", "0", "0.0", "2", "0-1"], 0.0),
}
HOME_RESULTS = {"h": 1.0, "home": 1.0, "home win": 1.0, "a": 0.0, "away": 0.0, "away win": 0.0}

NOT_A_SCORE = ", not a finite number. Put each side's score, and nothing else, in its own column."
NOT_BOTH_SCORES = ", not a score such as 3-1. Give the two numbers alone."

Fault = tuple[Bools, str, str]  # the rows, the role of the cell at fault, and the complaint


@dataclass(frozen=True)
class Outcomes:
    """NaN where there is no score or result."""

    scores: tuple[Floats, ...] | None
    result: Floats  # for the first side


def read_outcomes(columns: Columns, sieve: Sieve, schedule: bool) -> Outcomes:
    """Unplayed games are left out, but a schedule keeps those to come, with no outcome."""
    unplayed, forfeit = _flagged(columns, sieve)
    faults: list[Fault] = []
    if columns.has_scores:
        outcomes = _from_scores(columns, unplayed, forfeit, faults)
    elif "result" in columns:
        outcomes = Outcomes(None, result := _results(columns))
        unclear = np.isinf(result)
        unplayed |= np.isnan(result) | _matches(columns["result"], UNPLAYED, unclear)
        forfeit |= _matches(columns["result"], FORFEIT, unclear)
        faults.append((unclear, "result", ", not a result. Use W, D or L, or the winner's name."))
    else:
        outcomes = Outcomes(None, np.full(len(unplayed), 1.0 if columns.has_results else np.nan))
        if columns.has_results and "status" in columns:
            outcomes.result[_matches(columns["status"], DRAWN, sieve.kept)] = 0.5

    sieve.drop(forfeit, "forfeit", "a forfeit")
    if schedule:
        for role in ("status", "notes", "result", *columns.score_roles):
            if role in columns:
                sieve.drop(_matches(columns[role], CANCELLED, unplayed), "cancelled", "cancelled")
    else:
        sieve.drop(unplayed, "unplayed", "not played, or no score yet")
    for which, role, complaint in faults:
        sieve.reject(which & ~unplayed, role, complaint)
    if schedule and unplayed.any():
        scores = outcomes.scores and tuple(np.where(unplayed, np.nan, outcomes.scores))
        return Outcomes(scores, np.where(unplayed, np.nan, outcomes.result))
    return outcomes


def _flagged(columns: Columns, sieve: Sieve) -> tuple[Bools, Bools]:
    """Games that a column of their own marks as unplayed, and as forfeits."""
    unplayed, forfeit = np.zeros((2, len(sieve.kept)), dtype=bool)
    for remarks in _remarks(columns):
        unplayed |= _matches(remarks, UNPLAYED, sieve.kept)
        forfeit |= _matches(remarks, FORFEIT, sieve.kept)
    if "played" in columns:
        unplayed |= translate(columns["played"], lambda text: FLAGS.get(text, True)) == 0
    if "forfeit" in columns:
        marked, named = flags(columns["forfeit"], {})  # the cell may name the side that gave up
        forfeit |= marked | named
    return unplayed, forfeit


def _remarks(columns: Columns) -> list[pl.Series]:
    return [columns[role] for role in ("status", "notes") if role in columns]


def _from_scores(
    columns: Columns, unplayed: Bools, forfeit: Bools, faults: list[Fault]
) -> Outcomes:
    """Adds to `unplayed`, `forfeit` and `faults`."""
    roles = columns.score_roles
    (first, first_wrong), (second, second_wrong) = _scores(columns)
    result = ((first > second).view(np.int8) + (first >= second)) * 0.5
    if (missing := np.isnan(first) | np.isnan(second)).any():
        result[missing] = np.nan
        for role, wrong in zip(roles, (first_wrong, second_wrong), strict=True):
            unplayed |= _matches(columns[role], UNPLAYED_SCORE, wrong)
            forfeit |= _matches(columns[role], FORFEIT, wrong)
            faults.append((wrong, role, NOT_BOTH_SCORES if role == "score" else NOT_A_SCORE))
        unplayed |= np.isnan(first) & np.isnan(second) & ~(first_wrong | second_wrong)
        for role, score in zip(roles, (first, second), strict=True):
            faults.append((np.isnan(score), role, ", but the other side has a score. Give both."))
    # "Postponed from Tuesday" or "later forfeited" does not overrule a real score.
    for remarks in _remarks(columns):
        forfeit |= _matches(remarks, "(?i)forfeit", (first == 0) | (second == 0) | missing)
        unplayed |= _matches(remarks, "(?i)postponed|cancel", (first == 0) & (second == 0))
    if columns.layout.first_won:
        faults.append((result == 0, roles[0], ", less than the loser's. Swap the scores or teams."))
    return Outcomes((first, second), result)


def _scores(columns: Columns) -> list[tuple[Floats, Bools]]:
    if "score" not in columns:
        return [numbers(columns[role]) for role in columns.score_roles]
    text = as_text(columns["score"])
    first, second = (numbers(text.str.extract(BOTH_SCORES, group))[0] for group in (1, 2))
    wrong = np.isnan(first + second) & (translate(text, BLANKS.__contains__) == 0)
    return [(first, wrong), (second, wrong)]


def _matches(column: pl.Series, pattern: str, among: Bools) -> Bools:
    found = np.zeros(len(among), dtype=bool)
    if among.any():
        found[among] = as_text(column.filter(among)).str.contains(pattern).fill_null(False)
    return found


def _results(columns: Columns) -> Floats:
    """From a code or the winner's name: NaN for a blank, and infinity for anything else."""
    meanings = RESULTS | (HOME_RESULTS if columns.layout.home_by == "column" else {})
    if vocabulary(columns["result"]) & {"2", "-1"}:  # coded 1, 0, 2 or 1, 0, -1
        meanings |= {"0": 0.5, "-1": 0.0}
    meanings |= dict.fromkeys([*BLANKS, "no result"], np.nan)
    result = translate(columns["result"], lambda text: meanings.get(text, np.inf))
    winner = name_keys(as_text(columns["result"]))
    first, second = (
        winner.eq_missing(name_keys(as_text(columns[role]))).to_numpy()
        for role in columns.team_roles
    )
    # A column of codes may name a team by chance, as "A" does.
    if (first | second).sum() >= np.isfinite(result).sum():
        return np.select(
            [first, second, (result == 0.5) | np.isnan(result)], [1, 0, result], np.inf
        )
    return result
