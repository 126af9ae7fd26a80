"""Of the columns that could be the scores or the result, those that agree with the rest of a sheet.

All is judged on the first rows.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import polars as pl

from levelrank.arrays import Floats
from levelrank.errors import InputError
from levelrank.games.columns import hints
from levelrank.games.columns.game_columns import DATE_ROLES, GameColumns
from levelrank.games.columns.layouts import MEASURES, SCORE_WORDS, SHARED
from levelrank.games.columns.results import read_results, read_scores
from levelrank.games.formats.cells import as_text, numbers, vocabulary
from levelrank.games.formats.sheet import key

MOST_CONTRADICTED = 0.2  # typing slips and overturned results are fewer, and chance gives half


@dataclass(frozen=True)
class ScorePair:
    """Two columns that could be the sides' scores, and their first values."""

    positions: tuple[int, int]
    headings: tuple[str, str]  # as keys
    first: Floats
    second: Floats

    @property
    def measure(self) -> str:
        return measure(self.headings[0])


@dataclass(frozen=True)
class Result:
    """A column that could say who won, and its first values as `read_results` gives them."""

    position: int
    values: Floats

    @property
    def understood(self) -> float:
        """The share of the filled cells that are results. An empty column is barely a candidate."""
        filled = self.values[~np.isnan(self.values)]
        return float(np.isfinite(filled).mean()) if len(filled) else 0.01


def measure(heading: str) -> str:
    """What a score's heading counts, such as "goals" for gf and for homegoals."""
    return next((name for name, words in MEASURES.items() if re.search(words, heading)), "")


def best_result(columns: GameColumns, candidates: Iterable[int]) -> Result | None:
    """The column that most reads as a result. In cricket, "result" holds runs or wickets."""
    top = columns.top()
    found = [Result(at, read_results(top, top.sheet.column(at))) for at in candidates]
    return max(
        (one for one in found if one.understood), key=lambda one: one.understood, default=None
    )


def with_scores(
    columns: GameColumns, firsts: Sequence[int], seconds: Sequence[int], result: Result | None
) -> GameColumns:
    """Choose among each side's candidates. `result` is a column to check them by."""
    header = [key(heading) for heading in columns.sheet.header]
    pairs = list(product(firsts, seconds))
    pairs = [(a, b) for a, b in pairs if measure(header[a]) == measure(header[b])] or pairs
    if len(pairs) > 1:
        top = columns.top()
        values = {at: numbers(top.sheet.column(at))[0] for at in (*firsts, *seconds)}
        rivals = [ScorePair((a, b), (header[a], header[b]), values[a], values[b]) for a, b in pairs]
        pairs = [pair.positions for pair in _likeliest(columns, rivals, result)]
    if len(pairs) > 1:
        raise hints.several_scores(columns, pairs)
    roles = (f"{side}_score" for side in columns.layout.sides)
    return replace(
        columns, positions={**columns.positions, **dict(zip(roles, pairs[0], strict=True))}
    )


def _likeliest(
    columns: GameColumns, pairs: list[ScorePair], result: Result | None
) -> list[ScorePair]:
    """Each test in turn keeps the pairs that do best by it."""
    results = _evidence(columns.top(), result)
    own_heading = key(f"{columns.layout.sides[0]}_score")

    def contradicted(pair: ScorePair) -> float:
        wrong, checked = _contradictions(pair.first, pair.second, results)
        return wrong / max(checked, 1)

    tests: list[Callable[[ScorePair], float]] = [
        lambda pair: not _are_league_points(pair),
        lambda pair: contradicted(pair) <= MOST_CONTRADICTED,
        lambda pair: columns.listed_twice and _mirrored(columns, pair) > 0.5,
        lambda pair: pair.headings[0] == own_heading,
        lambda pair: -contradicted(pair),
        lambda pair: any(all(word in h for h in pair.headings) for word in SCORE_WORDS[:-1]),
        lambda pair: not any(_make_up(pair, other) for other in pairs),
    ]
    for test in tests:
        marks = [test(pair) for pair in pairs]
        pairs = [pair for pair, mark in zip(pairs, marks, strict=True) if mark == max(marks)]
    return list({(p.first.tobytes(), p.second.tobytes()): p for p in reversed(pairs)}.values())[
        ::-1
    ]


def _are_league_points(pair: ScorePair) -> bool:
    """A table's 3-0, 1-1, 2-0 or 2-1 for every game."""
    totals = pair.first + pair.second
    return pair.measure == "points" and bool(np.isin(totals[totals > 0], (2, 3)).all())


def _make_up(goals: ScorePair, points: ScorePair) -> bool:
    """Where each goal is worth several points, as in Australian football, the points decide."""
    if (goals.measure, points.measure) != ("goals", "points"):
        return False
    return not ((points.first < 2 * goals.first) | (points.second < 2 * goals.second)).any()


def _mirrored(columns: GameColumns, pair: ScorePair) -> float:
    """In teams' logs, the share of rows whose day also has their score the other way round."""
    first, second = (pl.Series(numbers(columns.sheet.column(at))[0]) for at in pair.positions)
    when = next((role for role in ("game_id", *DATE_ROLES) if role in columns), None)
    day = as_text(columns[when]) if when else ""
    rows = pl.DataFrame({"first": first, "second": second, "day": day}).drop_nans()
    mirrors = rows.rename({"first": "second", "second": "first"})
    return len(rows.join(mirrors, rows.columns, "semi")) / max(len(rows), 1)


def refuse_contradiction(columns: GameColumns, result: Result | None) -> None:
    """Scores that often name another winner than the result does are not the scores."""
    if result is None:
        return
    top = columns.top()
    (first, _), (second, _) = read_scores(top)
    wrong, checked = _contradictions(first, second, _evidence(top, result))
    if wrong > max(MOST_CONTRADICTED * checked, 1):
        scores = " and ".join(map(columns.label, dict.fromkeys(columns.score_roles)))
        sentences = [
            f"{columns.sheet.name}: the scores in {scores} contradict "
            f"{columns.sheet.label(result.position)} in {wrong:,} of the {checked:,} games tried.",
            hints.other_scores(columns),
            f"To go by the result alone, use {hints.ignoring(columns.score_roles)}",
            "and to go by these scores, --column result=.",
        ]
        raise InputError(" ".join(filter(None, sentences)))


def _contradictions(first: Floats, second: Floats, results: Floats) -> tuple[int, int]:
    """How many games disagree, and of how many. Level scores may have gone to a shoot-out."""
    checked = np.isfinite(results) & (np.abs(first - second) > 0)
    return int((checked & (results != (first > second))).sum()), int(checked.sum())


def _evidence(top: GameColumns, result: Result | None) -> Floats:
    """The first side's results, or NaN where the sheet does not surely give them."""
    rows = len(top.sheet.lines)
    if result is None or result.understood < 0.9 or _is_one_teams_view(top, result.position):
        return np.full(rows, 1.0 if top.layout.first_won else np.nan)
    return result.values


def _is_one_teams_view(top: GameColumns, result: int) -> bool:
    """Beside home and away, W and L may be those of the team whose games are listed."""
    words = vocabulary(top.sheet.column(result))
    if top.layout.listed_twice or not words & {"w", "l", "win", "loss", "won", "lost", "0", "1"}:
        return False
    names = pl.concat(as_text(top[role]) for role in top.team_roles).drop_nulls()
    in_every_game = len(names) and 2 * names.unique_counts().to_numpy().max() >= 0.9 * len(names)
    return bool(in_every_game) or "team" in map(key, top.sheet.header)


def result_candidates(free: dict[int, str]) -> list[int]:
    return [at for heading in SHARED["result"] for at in free if free[at] == heading]
