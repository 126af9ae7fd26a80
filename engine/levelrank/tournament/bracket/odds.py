"""From the chances in single games to the chances in a whole tournament.

`chances[i, j]` is the probability that team i beats team j. It may be NaN for a team that is out.
"""

import numpy as np

from levelrank.arrays import Floats, Ints
from levelrank.tournament.bracket.tree import Bracket


def as_square(size: int, upper: Floats) -> Floats:
    """The chances of all pairs, from those of each i < j in the order of `np.triu_indices`."""
    first, second = np.triu_indices(size, 1)
    chances = np.full((size, size), 0.5)
    chances[first, second], chances[second, first] = upper, 1 - upper
    return chances


def with_known_results(bracket: Bracket, chances: Floats, through: Ints) -> Floats:
    """The chances, with the games that are already decided made certain."""
    decided = bracket.meeting <= through[:, None]
    return np.where(decided, 1.0, np.where(decided.T, 0.0, np.nan_to_num(chances)))


def round_odds(bracket: Bracket, chances: Floats) -> Floats:
    """By round: the exact chance of getting through it. A bye is got through for certain.

    A team wins a round if it won the last, and beats whoever came out of the other side.
    """
    odds = np.empty(bracket.slot_of.shape)
    alive = np.ones(bracket.size)
    for round_, slots in enumerate(bracket.slot_of):
        wins = (chances * (bracket.meeting == round_)) @ alive
        odds[round_] = alive = alive * np.where(slots < 0, 1, wins)
    return odds


def play_out(bracket: Bracket, chances: Floats, count: int, random: np.random.Generator) -> Ints:
    """(count, slots): the winners in simulated tournaments."""
    size = bracket.size
    # Indexing by the transposes follows the order in which the teams lie in memory.
    return bracket.play(lambda _, one, other: chances.take(one.T * size + other.T).T, count, random)
