"""Covariates: numbers such as rest days, which enter the edge beside home advantage."""

from collections.abc import Sequence

import numpy as np

from levelrank.arrays import Floats
from levelrank.linalg.iterative import IterativeSolver
from levelrank.linalg.network import Network
from levelrank.models.estimate import covariate_name
from levelrank.models.league import League
from levelrank.models.pairings import Pairings
from levelrank.models.terms.base import ColumnTerm
from levelrank.models.terms.home import home_terms
from levelrank.notes import Note

LEAST_OWN_SHARE = 1e-5  # of a covariate's size, that other terms must leave unexplained


class Covariate(ColumnTerm):
    def __init__(self, label: str, played: Pairings) -> None:
        self.label = label
        self.name = covariate_name(label)
        self.unit = float(np.abs(played.covariates[label]).max()) or 1.0

    def column(self, pairings: Pairings) -> Floats:
        return pairings.covariates.get(self.label, np.zeros(len(pairings)))


def column_terms(league: League, with_home: bool) -> tuple[list[ColumnTerm], list[Note]]:
    """Home advantage and the covariates, with a note for each that the games cannot determine."""
    terms, notes = home_terms(league) if with_home else ([], [])
    for label in league.played.covariates:
        covariate = Covariate(label, league.played)
        if reason := _why_undetermined(covariate, league, terms):
            finding = f'The covariate "{label}" {reason}, so it is left out.'
            notes.append(Note("idle covariate", finding))
        else:
            terms.append(covariate)
    return terms, notes


def _why_undetermined(covariate: Covariate, league: League, others: Sequence[ColumnTerm]) -> str:
    games = league.played.take(league.unfaded)
    column = covariate.column(games) / covariate.unit
    if np.ptp(column) == 0:
        return f"is {column[0] * covariate.unit:g} in every game"
    if not _follows_from(column, league, [term.column(games) / term.unit for term in others]):
        return ""
    if _follows_from(column, league, []):
        return "follows from which teams are playing, and cannot be told from their strength"
    return "cannot be told from home advantage, team strength and the covariates before it"


def _follows_from(column: Floats, league: League, others: Sequence[Floats]) -> bool:
    """Whether some ratings, and some multiples of the other columns, add up to this column."""
    design = league.unfaded_graph.with_columns(np.reshape(others, (-1, len(column))).T)
    part = design.components()
    network = Network(design.pattern, part, "auto", np.ones(part.max() + 1, dtype=bool))
    normal, solver = design.normal(np.ones(len(column))), IterativeSolver(network)
    best = solver.solve(normal, design.transposed_times(column), 1e-10)
    return bool(np.linalg.norm(column - design @ best) <= LEAST_OWN_SHARE * np.linalg.norm(column))
