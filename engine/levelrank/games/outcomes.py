"""Scores and results, and the games that have none: unplayed, forfeited or mistyped."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats
from levelrank.games.cells import BLANKS, as_text, flags, numbers, translate
from levelrank.games.names import name_keys
from levelrank.games.omissions import Omissions, Sieve
from levelrank.games.roles import BOTH_SCORES, Columns

_CALLED_OFF = r"postponed|ppd|pstp?|cancell?ed|canc?|abandoned|abd|suspended|no[ _]contest|void"
_TO_COME = r"scheduled|not[ _](started|played)|unplayed|upcoming|preview|in[ _]progress|live"
UNPLAYED = rf"(?i)^\W*((status|game|match)[ _])?({_CALLED_OFF}|{_TO_COME})\W*(\(.*)?$"
UNPLAYED_SCORE = UNPLAYED + r"|^\W*(p|p-p|pp|v|vs)\W*$"
FORFEIT = r"(?i)^\W*(status_)?(forfeit|walk ?over|awarded\W*$|w/o\W*$|w\.o\.|ff?t\.|ff\W*$)"
RESULTS = {
    **dict.fromkeys(["w", "win", "won", "1", "1.0", "1-0"], 1.0),
    **dict.fromkeys(["d", "t", "x", "draw", "drawn", "tie", "tied", "0.5", "1/2-1/2"], 0.5),
    **dict.fromkeys(["l", "loss", "lost", "0", "0.0", "2", "0-1"], 0.0),
}
HOME_RESULTS = {"h": 1.0, "home": 1.0, "home win": 1.0, "a": 0.0, "away": 0.0, "away win": 0.0}

LOW_SCORING_TOTAL = 20
GAMES_TO_RULE_OUT_DRAWS = 100


@dataclass(frozen=True)
class Outcomes:
    """NaN where there is no score or result."""

    scores: tuple[Floats, Floats] | None
    result: Floats  # for the first side


def read_outcomes(columns: Columns, sieve: Sieve, schedule: bool) -> Outcomes:
    count = len(sieve.kept)
    unplayed, forfeit = _flagged(columns, sieve)
    scores, faults = None, []
    if columns.has_scores:
        roles, (first, first_wrong), (second, second_wrong) = _scores(columns)
        scores = first, second
        result = ((first > second).view(np.int8) + (first >= second)) * 0.5
        if (missing := np.isnan(first) | np.isnan(second)).any():
            result[missing] = np.nan
            for role, wrong in zip(roles, (first_wrong, second_wrong), strict=True):
                unplayed |= _matches(columns[role], UNPLAYED_SCORE, wrong)
                forfeit |= _matches(columns[role], FORFEIT, wrong)
                faults.append((wrong, role, _score_complaint(role)))
            unplayed |= np.isnan(first) & np.isnan(second) & ~(first_wrong | second_wrong)
            for role, score in zip(roles, scores, strict=True):
                lone = missing & np.isnan(score)
                faults.append((lone, role, ", but the other side has a score. Give both or none."))
        if "status" in columns:  # a remark alone does not overrule a real score
            one_nil = (first == 0) | (second == 0) | missing
            forfeit |= _matches(columns["status"], "(?i)forfeit", one_nil)
            no_score = ((first == 0) & (second == 0)) | missing
            unplayed |= _matches(columns["status"], rf"(?i)\b({_CALLED_OFF})ed\b", no_score)
        if columns.layout.first_won:
            faults.append((result == 0, roles[0], ", less than the loser's. Swap scores or teams."))
    elif "result" in columns:
        result = _results(columns)
        unplayed |= np.isnan(result) | _matches(columns["result"], UNPLAYED, np.isinf(result))
        forfeit |= _matches(columns["result"], FORFEIT, np.isinf(result))
        faults.append((np.isinf(result), "result", ", not a result. Use W, D or L, or the winner."))
    else:
        result = np.full(count, 1.0 if columns.layout.first_won else np.nan)

    sieve.drop(forfeit, "forfeit", "a forfeit")
    if not schedule:
        sieve.drop(unplayed, "unplayed", "not played, or no score yet")
    for which, role, complaint in faults:
        sieve.reject(which & ~unplayed, role, complaint)
    if schedule and unplayed.any():
        result = np.where(unplayed, np.nan, result)
        if scores:
            scores = np.where(unplayed, np.nan, scores[0]), np.where(unplayed, np.nan, scores[1])
    return Outcomes(scores, result)


def _score_complaint(role: str) -> str:
    if role == "score":
        return ", not a score such as 3-1. Give the two numbers alone."
    return ", not a finite number. Put each side's score, and nothing else, in its own column."


def _scores(columns: Columns) -> tuple[list[str], tuple[Floats, Bools], tuple[Floats, Bools]]:
    if "score" not in columns:
        roles = [f"{side}_score" for side in columns.layout.sides]
        return roles, numbers(columns[roles[0]]), numbers(columns[roles[1]])
    text = as_text(columns["score"])
    first, second = (numbers(text.str.extract(BOTH_SCORES, group))[0] for group in (1, 2))
    wrong = np.isnan(first + second) & (translate(text, BLANKS.__contains__) == 0)
    return ["score", "score"], (first, wrong), (second, wrong)


def _flagged(columns: Columns, sieve: Sieve) -> tuple[Bools, Bools]:
    """Games that a column of their own marks as unplayed, and as forfeits."""
    unplayed, forfeit = np.zeros((2, len(sieve.kept)), dtype=bool)
    if "status" in columns:
        unplayed |= _matches(columns["status"], UNPLAYED, sieve.kept)
        forfeit |= _matches(columns["status"], FORFEIT, sieve.kept)
    if "played" in columns:
        played, unclear = flags(columns["played"], blank=True)
        unplayed |= ~played & ~unclear
    if "forfeit" in columns:
        marked, named = flags(columns["forfeit"])  # the cell may name the side that gave up
        forfeit |= marked | named
    return unplayed, forfeit


def _matches(column: pl.Series, pattern: str, among: Bools) -> Bools:
    found = np.zeros(len(among), dtype=bool)
    if among.any():
        found[among] = as_text(column.filter(among)).str.contains(pattern).fill_null(False)
    return found


def _results(columns: Columns) -> Floats:
    """From a code or the winner's name: NaN for a blank, and infinity for anything else."""
    meanings = RESULTS | (HOME_RESULTS if columns.layout.home_by == "column" else {})
    words = set(as_text(columns["result"]).unique().drop_nulls().to_list())
    if words & {"2", "-1"}:  # coded 1, 0, 2 or 1, 0, -1
        meanings |= {"0": 0.5, "-1": 0.0}
    meanings |= dict.fromkeys([*BLANKS, "no result"], np.nan)
    result = translate(columns["result"], lambda text: meanings.get(text, np.inf))
    winner = name_keys(as_text(columns["result"]))
    first, second = (
        (winner == name_keys(as_text(columns[side if side in columns else f"{side}_id"])))
        .fill_null(False)
        .to_numpy()
        for side in columns.layout.sides
    )
    # A column of codes may name a team by chance, as "A" does.
    if (first | second).sum() >= np.isfinite(result).sum():
        return np.select(
            [first, second, (result == 0.5) | np.isnan(result)], [1, 0, result], np.inf
        )
    return result


def without_false_draws(rows: pl.DataFrame, omissions: Omissions, schedule: bool) -> pl.DataFrame:
    """Many sites list an unplayed game as 0-0. Each season's other scores tell which it is."""
    home, away = rows["home_score"], rows["away_score"]
    if home.null_count() == len(rows) or not (nil_nil := (home == 0) & (away == 0)).any():
        return rows
    total = (pl.col("home_score") + pl.col("away_score")).abs()
    draws = (pl.col("home_score") == pl.col("away_score")).mean()
    shutouts = ((pl.col("home_score") == 0) | (pl.col("away_score") == 0)).mean()
    low_scoring = (total.median() < LOW_SCORING_TOTAL) & (
        (draws > 0) | (pl.len() < GAMES_TO_RULE_OUT_DRAWS)
    )
    # Early gridiron had high scores, but shutouts and draws were common.
    possible = (
        low_scoring | ((shutouts > 0.1) & (draws > 0.01)) | (shutouts > 0.4) & (pl.len() > 30)
    )
    seasons = rows.filter(~nil_nil).group_by("season").agg(possible=possible)
    verdict = rows.select("season").join(
        seasons, "season", "left", nulls_equal=True, maintain_order="left"
    )["possible"]
    # A season of nothing but 0-0 has not begun, if the other seasons rule that score out.
    false = nil_nil.fill_null(False) & ~verdict.fill_null(seasons["possible"].all())
    if schedule:
        outcome = pl.col("home_score", "away_score", "result")
        return rows.with_columns(pl.when(~false).then(outcome))
    return omissions.drop(rows, false, "nil-nil", "0-0, taken as not played")
