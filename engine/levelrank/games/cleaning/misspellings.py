"""Rare names that are close to common ones. They are only reported: nothing here merges teams."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from levelrank.errors import TooLargeError
from levelrank.games.table import Games, appearances

MOST_COMPARISONS = 500_000_000
SHORT_FORMS = {"state": "st", "saint": "st", "and": "", "the": "", "fc": "", "university": ""}


@dataclass(frozen=True)
class Misspelling:
    rare: int  # positions in Games.teams
    common: int
    rare_games: int
    common_games: int


def likely_misspellings(games: Games) -> list[Misspelling]:
    """Names within a slip or two of one with twice the games, where the two never met."""
    home, away = games.rows["home"].to_numpy(), games.rows["away"].to_numpy()
    played = appearances(home, away, len(games.teams))
    is_rare = 2 * played <= np.median(played[np.concatenate([home, away])])
    if not is_rare.any():
        return []
    involved = is_rare[home] | is_rare[away]
    met = set(map(frozenset, zip(home[involved].tolist(), away[involved].tolist(), strict=True)))
    words = [_words(name) for name in games.teams.to_list()]
    found = []
    for rare, near in _near_names(words, is_rare.tolist()):
        for common in sorted(near, key=lambda team: -played[team]):
            strangers = frozenset((rare, common)) not in met
            alike = not _namesakes(words[rare], words[common])
            if played[common] >= 2 * played[rare] and strangers and alike:
                found.append(Misspelling(rare, common, int(played[rare]), int(played[common])))
                break
    return sorted(found, key=lambda slip: slip.rare)


def _words(name: str) -> list[str]:
    bare = re.sub(r"[\u0300-\u036f'’.]", "", unicodedata.normalize("NFKD", name).casefold())
    return [
        short for word in re.findall(r"[^\W_]+", bare) if (short := SHORT_FORMS.get(word, word))
    ]


def _near_names(words: list[list[str]], is_rare: list[bool]) -> Iterator[tuple[int, list[int]]]:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    # Names with different numbers in them are different teams, so need no comparing.
    by_number: dict[str, tuple[dict[int, str], dict[int, str]]] = defaultdict(lambda: ({}, {}))
    for team, name in enumerate(map("".join, words)):
        by_number[re.sub(r"\D", "", name)][is_rare[team]][team] = name
    if sum(len(common) * len(rare) for common, rare in by_number.values()) > MOST_COMPARISONS:
        raise TooLargeError("There are too many teams to compare their names for misspellings.")
    for common, rare in by_number.values():
        teams, names = list(common), list(common.values())
        for team, name in rare.items():
            slips = (len(name) >= 4) + (len(name) >= 12)
            near = process.extract(name, names, scorer=OSA.distance, score_cutoff=slips, limit=9)
            yield team, [teams[at] for _, _, at in near]


def _namesakes(one: list[str], other: list[str]) -> bool:
    """Miami FL and Miami OH, or Ajax and Ajax B, differ in a short word, which is no slip."""
    differing = set(one) ^ set(other)
    return "".join(one) != "".join(other) and all(len(word) <= 2 for word in differing)
