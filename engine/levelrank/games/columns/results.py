"""What a column of scores or of results says, as numbers for each row's first side."""

import re

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Floats
from levelrank.games.columns.game_columns import GameColumns
from levelrank.games.columns.layouts import BOTH_SCORES, HALF, SIDE_NOUNS
from levelrank.games.formats.cells import BLANKS, as_text, distinct, numbers, plain, translate
from levelrank.games.formats.sheet import key
from levelrank.games.formats.spelling import name_keys

RESULTS = {
    **dict.fromkeys(["w", "win", "won", "otw", "sow", "1", "1-0", "true"], 1.0),
    **dict.fromkeys(["d", "t", "x", "0.5", "0,5", "1.5", "1/2-1/2", "1⁄2-1⁄2", "0.5-0.5"], 0.5),
    **dict.fromkeys(["l", "loss", "lost", "otl", "sol", "0", "2", "0-1", "false"], 0.0),
    **dict.fromkeys(BLANKS, np.nan),
}
TIE = re.compile(r"(match |game )?(drawn?|tied?)(\b|_|vote)|both[ _]?(bad|good)")
SHOOTOUT_GOALS = r"^\s*(\d+)\s*\(\d+\)\s*$"  # FBref's "1 (4)"


def read_scores(columns: GameColumns) -> list[tuple[Floats, Bools]]:
    """For each side, its score or NaN, and whether the cell is neither a score nor blank."""
    if "score" not in columns:
        sides = [columns[role] for role in columns.score_roles]
        scores = [numbers(cells) for cells in sides]
        if all(wrong.any() for _, wrong in scores):
            goals = [as_text(cells).str.extract(SHOOTOUT_GOALS) for cells in sides]
            level = (goals[0] == goals[1]).fill_null(False)
            scores = [numbers(goals[0].zip_with(level, as_text(cells))) for cells in sides]
        return scores
    values, codes = distinct(columns["score"])
    text = values.str.replace_all(rf"(\d)\s*(?:{HALF})", "${1}.5").str.replace_all(HALF, "0.5")
    first, second = (numbers(text.str.extract(BOTH_SCORES, group))[0] for group in (1, 2))
    wrong = np.isnan(first + second) & (translate(values, BLANKS.__contains__) == 0)
    return [(first[codes], wrong[codes]), (second[codes], wrong[codes])]


def read_results(columns: GameColumns, column: pl.Series) -> Floats:
    """1, 0.5 or 0 from a code or the winner's name. NaN for a blank, and infinity for the rest."""
    values, codes = distinct(column)
    words = [plain(value).replace(" - ", "-") for value in values.to_list()]
    meanings = RESULTS | ({"0": 0.5, "-1": 0.0} if {"2", "-1"} & set(words) else {})  # 1, 0, 2
    sides = _words_for_sides(columns)

    def meaning(word: str) -> float:
        if word in meanings:
            return meanings[word]
        side = re.sub("(win|wins|won|vote)$", "", key(word))
        return sides.get(side, 0.5 if TIE.match(word) else np.inf)

    result = np.array([meaning(word) for word in words], dtype=float)[codes]
    if not np.isinf(result).any() and columns[columns.team_roles[0]].n_unique() > 2 * len(words):
        return result  # too few words to be the winners' names
    named = named_side(columns, column)
    # A column of codes may name a team by chance, as "A" does.
    if np.isfinite(named).sum() < np.isin(result, (0, 1)).sum():
        return result
    undecided = (result == 0.5) | np.isnan(result)
    return np.select([np.isfinite(named), undecided], [named, result], np.inf)


def named_side(columns: GameColumns, column: pl.Series) -> Floats:
    """1 where a cell names the first side, by its name or its id, 0 the second, and else NaN."""
    cells = _keys(column).str.replace(r" WON (BY|ON)\b.*", "")
    named = np.full(len(column), np.nan)
    for side, value in zip(columns.layout.sides, (1, 0), strict=True):
        for role in {side, f"{side}_id"} & columns.positions.keys():
            named[((cells == _keys(columns[role])) & (cells != "")).to_numpy()] = value
    return named


def _keys(column: pl.Series) -> pl.Series:
    values, codes = distinct(as_text(column))
    return name_keys(values).gather(codes)


def _words_for_sides(columns: GameColumns) -> dict[str, float]:
    """A result may name the side that won, as H, white and model_b do."""
    words: dict[str, float] = {}
    sides = (columns.layout.first, columns.layout.second)
    for side, role, value in zip(sides, columns.team_roles, (1.0, 0.0), strict=True):
        label = key(columns.label(role))
        own = [
            label,
            re.sub(SIDE_NOUNS, "", label) or label,
            *side.headings[side.role],
            *side.stems.split(),
        ]
        words |= dict.fromkeys(own, value)
    return words
