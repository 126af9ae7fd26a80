"""Any pairing, played or not: its expected margin, the t-test, and the chances in one game."""

import numpy as np
import polars as pl
from scipy import special

from levelrank.arrays import Floats, Ints, ratio
from levelrank.errors import InputError
from levelrank.inference.frames import frame
from levelrank.linalg.design import Design
from levelrank.models.estimate import Columns, Estimate


def comparison(estimate: Estimate, team: Ints, opponent: Ints, confidence: float) -> pl.DataFrame:
    """Each team against its opponent at a neutral site (Stevens, 4-8 and 4-10)."""
    rows = _rows(estimate, team, opponent, np.zeros(len(team)))
    variance = estimate.variance(rows)
    edge = _edge_columns(estimate, rows, variance, confidence)
    t, p_value = t_test(edge["margin"], edge["se"], estimate.dof)
    teams = estimate.league.teams
    return frame(
        {
            "team": teams.gather(team),
            "opponent": teams.gather(opponent),
            **edge,
            "t": t,
            "p_value": p_value,
            "win_probability": estimate.chance(edge["margin"], variance),
        }
    )


def prediction(
    estimate: Estimate, home: Ints, away: Ints, at_home: Floats, confidence: float
) -> pl.DataFrame:
    """Margins and chances for games to come, from the home side's view."""
    rows = _rows(estimate, home, away, at_home)
    variance = estimate.variance(rows)
    edge = _edge_columns(estimate, rows, variance, confidence)
    chance = estimate.chance(edge["margin"], variance)
    chances = {"win_probability": chance, "loss_probability": 1 - chance}
    if tie_rate := _tie_rate(estimate):
        tie = tie_rate * 2 * chance * (1 - chance)
        chances = {
            "win_probability": chance - tie / 2,
            "tie_probability": tie,
            "loss_probability": 1 - chance - tie / 2,
        }
    teams = estimate.league.teams
    return frame(
        {
            "home": teams.gather(home),
            "away": teams.gather(away),
            "neutral": at_home == 0,
            **edge,
            **estimate.game_columns(rows, variance, confidence),
            **chances,
        }
    )


def win_chances(estimate: Estimate, team: Ints, opponent: Ints) -> Floats:
    """Each team's chance against its opponent in a neutral game that must have a winner."""
    rows = _rows(estimate, team, opponent, np.zeros(len(team)))
    return estimate.chance(rows @ estimate.parameters, estimate.variance(rows))


def t_test(margin: Floats, se: Floats, dof: float) -> tuple[Floats, Floats]:
    """t and the two-sided p-value for the claim that two teams are equal."""
    t = ratio(margin, se)
    return t, 2 * special.stdtr(dof, -np.abs(t))


def _rows(estimate: Estimate, home: Ints, away: Ints, at_home: Floats) -> Design:
    league = estimate.league
    apart = np.flatnonzero(league.group[home] != league.group[away])
    if len(apart):
        one, other = int(home[apart[0]]), int(away[apart[0]])
        raise InputError(
            f"{league.teams[one]} (group {league.group[one] + 1}) and {league.teams[other]} "
            f"(group {league.group[other] + 1}) cannot be compared: no chain of games links them. "
            "Add a game between the two groups."
        )
    return estimate.pairings(home, away, at_home)


def _edge_columns(estimate: Estimate, rows: Design, variance: Floats, confidence: float) -> Columns:
    margin, se = rows @ estimate.parameters, np.sqrt(variance)
    reach = estimate.critical_t(confidence) * se
    return {"margin": margin, "se": se, "low": margin - reach, "high": margin + reach}


def _tie_rate(estimate: Estimate) -> float:
    """κ, where a game is tied with probability κ·2p(1 − p), set to match the league's ties."""
    league = estimate.league
    ties = float(league.weight @ (league.result == 0.5))
    if not ties:
        return 0.0
    chance = estimate.chance(estimate.design @ estimate.parameters, estimate.fitted_variance)
    return float(ties / np.maximum(league.weight @ (2 * chance * (1 - chance)), ties))
