"""Any pairing, played or not: its expected margin, the t-test, and the chances in one game."""

import numpy as np
import polars as pl
from scipy import special

from levelrank.arrays import Floats, Ints, ratio
from levelrank.errors import InputError
from levelrank.inference.frames import frame
from levelrank.models.estimate import Estimate, NamedArrays
from levelrank.models.families.outcomes import Edges
from levelrank.models.pairings import Pairings


def comparison(estimate: Estimate, team: Ints, opponent: Ints, confidence: float) -> pl.DataFrame:
    """Each team against its opponent at a neutral site (Stevens, 4-8 and 4-10)."""
    edges = linked_edges(estimate, Pairings.neutral(team, opponent))
    margin = margin_columns(edges, estimate.dof, confidence)
    t, p_value = t_test(margin["margin"], margin["se"], estimate.dof)
    teams = estimate.league.teams
    return frame(
        {
            "team": teams.gather(team),
            "opponent": teams.gather(opponent),
            **margin,
            "t": t,
            "p_value": p_value,
            "win_probability": estimate.outcomes.win_chance(edges),
        }
    )


def t_test(margin: Floats, se: Floats, dof: float) -> tuple[Floats, Floats]:
    """t and the two-sided p-value for the claim that two teams are equal."""
    t = ratio(margin, se)
    return t, 2 * special.stdtr(dof, -np.abs(t))


def linked_edges(estimate: Estimate, pairings: Pairings) -> Edges:
    """The edges of some pairings, or an error if no games link the teams of one."""
    league = estimate.league
    apart = np.flatnonzero(league.group[pairings.home] != league.group[pairings.away])
    if len(apart):
        one, other = int(pairings.home[apart[0]]), int(pairings.away[apart[0]])
        raise InputError(
            f"{league.teams[one]} (group {league.group[one] + 1}) and {league.teams[other]} "
            f"(group {league.group[other] + 1}) cannot be compared: no chain of games links them. "
            "Add a game between the two groups."
        )
    return estimate.edges(pairings)


def margin_columns(edges: Edges, dof: float, confidence: float) -> NamedArrays:
    """Expected margins, with their standard errors and intervals."""
    margin, se = edges.mean, np.sqrt(edges.variance)
    half_width = special.stdtrit(dof, (1 + confidence) / 2) * se
    return {"margin": margin, "se": se, "low": margin - half_width, "high": margin + half_width}
