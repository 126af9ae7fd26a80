"""Of the columns that could be the scores or the result, those that agree with the rest of a sheet.

All is judged on the first rows.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats
from levelrank.errors import InputError, counted
from levelrank.games.columns import hints
from levelrank.games.columns.game_columns import DATE_ROLES, GameColumns
from levelrank.games.columns.layouts import MEASURES, OPINIONS, SCORE_WORDS, SHARED
from levelrank.games.columns.results import read_results, read_scores
from levelrank.games.formats.cells import BLANKS, as_text, numbers, vocabulary
from levelrank.games.formats.sheet import SAMPLE_ROWS, key
from levelrank.notes import Note, on_lines

MOST_CONTRADICTED = 0.2  # typing slips and overturned results are fewer, and chance gives half
MOST_PAIRED = 40  # columns
LEAST_TELLING = 8  # games; fewer may all end 3-0 or 1-1 by chance


class ScorePair(NamedTuple):
    """Two columns that could be the sides' scores, and their first values."""

    positions: tuple[int, int]
    headings: tuple[str, str]  # as keys
    first: Floats
    second: Floats

    @property
    def measure(self) -> str:
        return measure(self.headings[0])


class Result(NamedTuple):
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
    if not columns.listed_twice:  # a log's other rows are better evidence than its headings
        pairs = [(a, b) for a, b in pairs if measure(header[a]) == measure(header[b])] or pairs
    if len(pairs) > 1:
        top = columns.top()
        values = {at: numbers(top.sheet.column(at))[0] for at in (*firsts, *seconds)}
        rivals = [ScorePair((a, b), (header[a], header[b]), values[a], values[b]) for a, b in pairs]
        pairs = [pair.positions for pair in _likeliest(columns, rivals, result)]
    if len(pairs) > 1:
        raise hints.several_scores(columns, pairs)
    chosen = dict(zip(columns.layout.side_scores, pairs[0], strict=True))
    return replace(columns, positions={**columns.positions, **chosen})


def _likeliest(
    columns: GameColumns, pairs: list[ScorePair], result: Result | None
) -> list[ScorePair]:
    """Each test in turn keeps the pairs that do best by it."""
    results = _evidence(columns.top(), result)
    own_heading = key(columns.layout.side_scores[0])

    def contradicted(pair: ScorePair) -> float:
        wrong, checked = _contradictions(pair.first, pair.second, results)
        return float(wrong.sum() / max(checked, 1))

    tests: list[Callable[[ScorePair], float]] = [
        lambda pair: not (pair.measure == "points" and _are_league_points(pair.first, pair.second)),
        lambda pair: contradicted(pair) <= MOST_CONTRADICTED,
        lambda pair: columns.listed_twice and _mirrored(columns, pair) > 0.5,
        lambda pair: pair.measure == measure(pair.headings[1]),
        lambda pair: pair.headings[0] == own_heading,
        lambda pair: -contradicted(pair),
        _share_a_score_word,
        lambda pair: not any(_make_up(pair, other) for other in pairs),
    ]
    for test in tests:
        marks = [test(pair) for pair in pairs]
        pairs = [pair for pair, mark in zip(pairs, marks, strict=True) if mark == max(marks)]
    different: dict[bytes, ScorePair] = {}
    for pair in pairs:
        different.setdefault(pair.first.tobytes() + pair.second.tobytes(), pair)
    return list(different.values())


def _share_a_score_word(pair: ScorePair) -> bool:
    words = (word for word in SCORE_WORDS if len(word) > 1)  # a "g" may be in any heading
    return any(all(word in heading for heading in pair.headings) for word in words)


def _are_league_points(first: Floats, second: Floats) -> bool:
    """A table's 3-0, 1-1, 2-0 or 2-1 for every game."""
    totals = first + second
    return bool(np.isin(totals[totals > 0], (2, 3)).all())


def _make_up(goals: ScorePair, points: ScorePair) -> bool:
    """Where each goal is worth several points, as in Australian football, the points decide."""
    if goals.measure != "goals" or points.measure not in ("points", "score"):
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


def refuse_league_points(columns: GameColumns) -> None:
    """A table's points are not the scores, if columns with unknown headings decide the games."""
    if measure(key(columns.label(columns.score_roles[0]))) != "points":
        return
    (first, _), (second, _) = read_scores(columns.top())
    if np.isfinite(first).sum() >= LEAST_TELLING and _are_league_points(first, second):
        results = (np.sign(first - second) + 1) / 2
        if pairs := _agreeing_pairs(columns, results):
            own = [columns.positions[role] for role in columns.score_roles]
            raise hints.several_scores(columns, [*pairs[:5], (own[0], own[1])])


def checked_by_result(columns: GameColumns, result: Result | None) -> GameColumns:
    """Scores that often name another winner than the result does are refused. A few are noted."""
    if result is None:
        return columns
    top, sheet = columns.top(), columns.sheet
    (first, _), (second, _) = read_scores(top)
    results = _evidence(top, result)
    wrong, checked = _contradictions(first, second, results)
    if not len(lines := top.sheet.lines[wrong]):
        return columns
    told = (
        f"{sheet.name}: the scores in {columns.score_labels} contradict "
        f"{sheet.label(result.position)} in {len(lines):,} of the {counted(checked, 'game')} tried."
    )
    by_result = f"To go by the result alone, use {hints.ignoring(columns.score_roles)}"
    if len(lines) <= max(MOST_CONTRADICTED * checked, 1):
        advice = f"The scores count. {by_result}."
        note = Note("contradicted", told, len(lines), on_lines(lines), advice)
        return replace(columns, sheet=replace(sheet, notes=(*sheet.notes, note)))
    others = hints.pairs_to_choose(columns, _agreeing_pairs(columns, results))
    raise InputError(
        f"{told} {by_result} and to go by these scores, --column result=."
        + (f" These columns agree with the result:{others}" if others else "")
    )


def _agreeing_pairs(columns: GameColumns, results: Floats) -> list[tuple[int, int]]:
    """The pairs of unused columns that, as scores, would give nearly all of some results."""
    spare = dict(list(hints.spare_numbers(columns).items())[:MOST_PAIRED])
    known = np.isfinite(results)
    return [
        (a, b)
        for a, b in permutations(spare, 2)
        if (np.sign(spare[a] - spare[b]) == 2 * results - 1)[known].mean() >= 0.95
    ]


def refuse_unclear_codes(columns: GameColumns) -> None:
    """A winner of 1 or 0 may say whether the first side won, or count the sides from 0."""
    sheet, at = columns.sheet, columns.positions["result"]
    words = vocabulary(columns["result"].head(SAMPLE_ROWS)) - BLANKS - {"0.5"}
    if key(sheet.header[at]) == "winner" and words == {"0", "1"} and not columns.listed_twice:
        roles = columns.team_roles
        swapped = [
            hints.choosing(sheet, role, columns.positions[other])
            for role, other in zip(roles, roles[::-1], strict=True)
        ]
        first, second = map(columns.label, roles)
        result = hints.choosing(sheet, "result", at)
        other_way = f" If it means {second}, add {' '.join(swapped)}."
        raise InputError(
            f"{sheet.name}: {sheet.label(at)} is 1 or 0, which does not say which side won. If 1 "
            f"means {first}, use {result}.{'' if columns.layout.home_by == 'column' else other_way}"
        )


def _contradictions(first: Floats, second: Floats, results: Floats) -> tuple[Bools, int]:
    """The games that disagree, and how many were tried. A tie may have gone to a shoot-out."""
    checked = np.isfinite(results) & (np.abs(first - second) > 0)
    return checked & (results != (first > second)), int(checked.sum())


def _evidence(top: GameColumns, result: Result | None) -> Floats:
    """The first side's results, or NaN where the sheet does not surely give them."""
    rows = len(top.sheet.lines)
    if result is None or result.understood < 0.9 or _names_no_side(top, result.position):
        return np.full(rows, 1.0 if top.layout.first_won else np.nan)
    return result.values


def _names_no_side(top: GameColumns, result: int) -> bool:
    """Beside home and away, W and L may be one club's, and 0, 1 and 2 have no agreed meaning."""
    words = vocabulary(top.sheet.column(result))
    if top.layout.listed_twice:
        return False
    if words - BLANKS <= {"-1", "0", "0.5", "1", "2"} or key(top.sheet.header[result]) in OPINIONS:
        return True
    if not words & {"w", "l", "win", "loss", "won", "lost"}:
        return False
    names = pl.concat(as_text(top[role]) for role in top.team_roles).drop_nulls()
    in_every_game = len(names) and 2 * names.unique_counts().to_numpy().max() >= 0.9 * len(names)
    return bool(in_every_game) or "team" in map(key, top.sheet.header)


def result_candidates(free: dict[int, str]) -> list[int]:
    return [at for heading in SHARED["result"] for at in free if free[at] == heading]
