"""Gupta's own algorithm (Appendix A), compiled: cycles of six Newton steps a parameter."""

import numpy as np
from numba import njit

CYCLES, STEPS, LIMIT = 500, 6, 6.0


def coordinate_ascent(size, home, away, at_home, margin, big_win, cycles):
    """The log-likelihood at which it ends."""
    side = np.where(margin > 0, 1.0, -1.0)
    winner, loser = np.where(side > 0, home, away), np.where(side > 0, away, home)
    ends = np.r_[winner, loser]
    share = np.bincount(winner, minlength=size) / np.bincount(ends)
    with np.errstate(divide="ignore"):
        start = np.where(share <= 0.5, np.log(2 * share), -np.log(2 * (1 - share)))  # Eqn 11
    offsets = np.r_[0, np.bincount(ends).cumsum()]
    by_team = np.argsort(ends, kind="stable") % len(margin)
    big = np.abs(margin) >= big_win
    strength = start.clip(-LIMIT, LIMIT)
    return _climb(strength, winner, loser, side * at_home, big, offsets, by_team, cycles)


@njit(inline="always", fastmath=True)
def _derivatives(z):
    """Of ln F, the second negated."""
    if z <= 0:
        return 1.0, 0.0
    tail = 0.5 * np.exp(-z)
    slope = tail / (1 - tail)
    return slope, slope * (1 + slope)


@njit(inline="always", fastmath=True)
def _game(z, big, beta):
    slope, bend = _derivatives(z)
    if big:
        big_slope, big_bend = _derivatives(beta * z)
        return slope + 2 * beta * big_slope, bend + 2 * beta * beta * big_bend
    return slope, bend


@njit(inline="always", fastmath=True)
def _newton(value, slope, bend, low, high):
    """Eqn 18. With no curvature, the step runs to a limit."""
    return min(max(value + slope / max(bend, 1e-100), low), high)


@njit(fastmath=True)
def _log_f(z):
    return np.log1p(-0.5 * np.exp(-z)) if z > 0 else z - np.log(2)


@njit(fastmath=True)
def _climb(strength, winner, loser, site, big, offsets, by_team, cycles):
    home, beta = 0.0, 1.0
    for _ in range(cycles):
        for team in range(len(strength)):
            for _ in range(STEPS):
                slope = bend = 0.0
                for game in by_team[offsets[team] : offsets[team + 1]]:
                    z = strength[winner[game]] - strength[loser[game]] + site[game] * home
                    first, second = _game(z, big[game], beta)
                    slope += first if winner[game] == team else -first
                    bend += second
                strength[team] = _newton(strength[team], slope, bend, -LIMIT, LIMIT)
        gap = strength[winner] - strength[loser]
        for _ in range(STEPS):
            slope = bend = 0.0
            for game in range(len(gap)):
                if site[game]:
                    first, second = _game(gap[game] + site[game] * home, big[game], beta)
                    slope += site[game] * first
                    bend += second
            home = _newton(home, slope, bend, -LIMIT, LIMIT)
        big_edges = (gap + site * home)[big]
        for _ in range(STEPS):
            slope = bend = 0.0
            for z in big_edges:
                first, second = _derivatives(beta * z)
                slope += z * first
                bend += z * z * second
            beta = _newton(beta, slope, bend, 1e-3, 1e3)
    total = 0.0
    for game in range(len(winner)):
        z = strength[winner[game]] - strength[loser[game]] + site[game] * home
        total += _log_f(z) + 2 * big[game] * _log_f(beta * z)
    return total
