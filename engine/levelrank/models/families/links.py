"""Links: the distribution F by which a team with the edge z wins with probability F(z)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from levelrank.arrays import Floats


class LogLikelihood(NamedTuple):
    """The sum of won·ln F(z) + lost·ln F(−z), with each game's slope and negated curvature in z."""

    value: float
    slope: Floats
    curvature: Floats


class Link(NamedTuple):
    distribution: Callable[[Floats], Floats]
    quantile: Callable[[Floats], Floats]  # the inverse of F
    loss: Callable[[Floats, Floats, Floats], LogLikelihood]  # from z, won and lost


def logistic_loss(edge: Floats, won: Floats, lost: Floats) -> LogLikelihood:
    distance = np.abs(edge)
    odds = np.exp(-distance)
    total = won + lost
    sign, upsets = _favourites(edge, won, lost)
    chance = 1 / (1 + odds)
    expected_upsets = total * odds * chance
    return LogLikelihood(
        -float(total @ np.log1p(odds) + upsets @ distance),
        sign * (expected_upsets - upsets),
        expected_upsets * chance,
    )


def _favourites(edge: Floats, won: Floats, lost: Floats) -> tuple[Floats, Floats]:
    """+1 where the home side is favoured and else −1, and the weight of the favourite's loss."""
    # On signs that follow no pattern, these products take a quarter of the time of np.where.
    behind = (edge < 0).astype(np.float64)
    ahead = 1 - behind
    return ahead - behind, behind * won + ahead * lost


def laplace(edge: Floats) -> Floats:
    """The Laplace distribution function (Gupta, Eqn 3)."""
    tail = np.exp(-np.abs(edge)) / 2
    return np.where(edge < 0, tail, 1 - tail)


def laplace_quantile(chance: Floats) -> Floats:
    """The edge that wins with this chance (Gupta, Eqn 11)."""
    return np.asarray(np.sign(0.5 - chance) * np.log(2 * np.minimum(chance, 1 - chance)))


def laplace_loss(edge: Floats, won: Floats, lost: Floats) -> LogLikelihood:
    distance = np.abs(edge)
    tail = np.exp(-distance) / 2
    body = 1 - tail
    sign, upsets = _favourites(edge, won, lost)
    expected = won + lost - upsets
    pull = expected * tail / body
    return LogLikelihood(
        float(expected @ np.log(body) - upsets @ (distance + np.log(2))),
        sign * (pull - upsets),
        pull / body,
    )


LOGISTIC = Link(special.expit, special.logit, logistic_loss)
LAPLACE = Link(laplace, laplace_quantile, laplace_loss)
