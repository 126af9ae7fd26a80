"""What is known of the unknowns before any result: rows of the design whose value is zero."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from levelrank.arrays import Bools, Floats
from levelrank.linalg.sparse_rows import sparse_rows, weighted_product
from levelrank.models.dynamic.nodes import SIDES, Nodes, level_parts
from levelrank.models.dynamic.record import Careers
from levelrank.models.dynamic.settings import Variances

# A team is drawn towards the opponents of its first games. Founders spread that pull thinly, since
# their first games are often those between the layers of a league.
FOUNDERS_GAMES = 25
NEWCOMERS_GAMES = 2

# Variances that the games say too little about to be worth estimating, as multiples of a game's.
HOME_VARIANCE = 0.25
HOME_DRIFT = 0.02**2  # in a year
NEWCOMER_VARIANCE = 1.0  # of their mean level, and of the effect of inexperience
COVARIATE_VARIANCE = 4.0  # of the effect of a covariate of the usual size


class Term(NamedTuple):
    """Rows that are zero but for noise, and that noise's variance by what it is proportional to."""

    rows: sparse.csr_array
    parts: dict[str, Floats]

    @property
    def variance(self) -> Floats:
        return np.asarray(sum(self.parts.values()))

    def force(self, values: Floats, chosen: Bools | bool = True) -> Floats:
        """How hard some of the rows pull on each node."""
        return np.asarray(-self.rows.T @ (chosen * (self.rows @ values) / self.variance))


def opponent_weights(careers: Careers) -> tuple[Floats, Floats]:
    """How much of a founder's, and of a newcomer's, pull towards its opponents each game has."""
    first_games = np.where(careers.is_late, NEWCOMERS_GAMES, FOUNDERS_GAMES)
    share = (careers.earlier < first_games) / (careers.that_day * first_games)
    return (share * ~careers.is_late).sum(axis=1), (share * careers.is_late).sum(axis=1)


def opponent_precision(careers: Careers, variances: Variances) -> Floats:
    """How strongly each game draws its teams together."""
    founders, newcomers = opponent_weights(careers)
    return founders / variances.opponents + newcomers / variances.newcomer_opponents


def debut_precision(is_late: Bools, variances: Variances) -> Floats:
    """How strongly a team is drawn towards its very first opponent."""
    newcomer, founder = variances.newcomer_opponents, variances.opponents
    return 1 / np.where(is_late, NEWCOMERS_GAMES * newcomer, FOUNDERS_GAMES * founder)


class Prior:
    """Its precision matrix P is the sum of its terms' normal matrices."""

    def __init__(self, nodes: Nodes, covariate_units: Floats) -> None:
        self._links = nodes.links()
        self._ratings = sparse_rows(nodes.size, (nodes.ratings, 1))
        teams = nodes.team[nodes.is_first]
        self._is_late = nodes.record.is_late(nodes.first_day[teams])
        self._levels = sparse_rows(
            nodes.size, (nodes.levels, 1), (nodes.newcomers_level, -1.0 * self._is_late)
        )
        self._opponents = [
            (sparse_rows(nodes.size, (nodes.of_sides[weights > 0], SIDES)), weights[weights > 0])
            for weights in opponent_weights(nodes.record.careers)
        ]
        self._divisions = sparse_rows(nodes.size, (nodes.divisions, 1))
        self._coefficients = _coefficients(nodes, covariate_units)

    def links(self, variances: Variances) -> Term:
        """Each rating is near what its team's last one leads to."""
        rows = self._ratings - self._links.mean(variances)
        return Term(rows, self._links.variance_parts(variances))

    def opponents(self, variances: Variances) -> list[Term]:
        """A team starts near those it first plays, which keeps layered leagues apart."""
        names = "opponents", "newcomer_opponents"
        return [
            Term(rows, {name: getattr(variances, name) / weights})
            for name, (rows, weights) in zip(names, self._opponents, strict=True)
        ]

    def whole(self, variances: Variances) -> Term:
        """All the terms as one, the links first."""
        terms = [
            self.links(variances),
            *self.opponents(variances),
            Term(self._levels, level_parts(variances, ~self._is_late, self._is_late)),
            Term(
                self._divisions, {"division": np.full(self._divisions.shape[0], variances.division)}
            ),
            self._coefficients,
        ]
        parts = {
            name: np.concatenate([t.parts.get(name, np.zeros(t.rows.shape[0])) for t in terms])
            for name in (*Variances._fields[:-1], "fixed")
        }
        return Term(sparse.vstack([term.rows for term in terms], format="csr"), parts)

    def precision(self, variances: Variances) -> sparse.csr_array:
        whole = self.whole(variances)
        return weighted_product(whole.rows, 1 / whole.variance)

    def derivatives(self, variances: Variances) -> Iterator[sparse.csr_array]:
        """How P changes with each of `variances.unbounded()`."""
        whole = self.whole(variances)
        for name in Variances._fields[:-1]:
            yield weighted_product(whole.rows, -whole.parts[name] / whole.variance**2)
        # The carry-over is in the links' rows as well as in their variances.
        steps, links = self._links, self.links(variances)
        kept = steps.kept(variances)
        more_kept = steps.breaks * kept * (1 - variances.carry_over)
        less_variance = 2 * variances.form * kept * more_kept
        moved = weighted_product(
            links.rows, more_kept / links.variance, steps.usual - steps.previous
        )
        yield moved + moved.T + weighted_product(links.rows, less_variance / links.variance**2)


def _coefficients(nodes: Nodes, covariate_units: Floats) -> Term:
    """Home advantage drifts slowly, and every coefficient is of a modest size."""
    homes = nodes.homes
    alone = np.array([homes[0], nodes.newcomers_level, nodes.inexperience, *nodes.covariates])
    rows = [
        sparse_rows(nodes.size, (homes[1:], 1), (homes[:-1], -1)),
        sparse_rows(nodes.size, (alone, 1)),
    ]
    variances = [
        np.full(len(homes) - 1, HOME_DRIFT),
        np.array([HOME_VARIANCE, NEWCOMER_VARIANCE, NEWCOMER_VARIANCE]),
        COVARIATE_VARIANCE / covariate_units**2,
    ]
    return Term(sparse.vstack(rows, format="csr"), {"fixed": np.concatenate(variances)})
