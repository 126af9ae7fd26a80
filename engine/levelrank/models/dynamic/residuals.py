"""Games against the fit, and the pulls on a rating that come from no game."""

import numpy as np
from scipy import special

from levelrank.arrays import Bools, Floats, Ints, ratio
from levelrank.models.dynamic.likelihoods import degrees_of_freedom
from levelrank.models.dynamic.posterior import Posterior
from levelrank.models.estimate import CARRIED_OVER, NamedArrays
from levelrank.models.families.snooping import FALSE_ALARM

NEAR_WORST = 0.85  # a team's games this near its worst one's test statistic are flagged with it


def columns(posterior: Posterior, games: Ints, critical_t: float) -> NamedArrays:
    """The columns of `residuals` for some games of the record."""
    settings, record = posterior.settings, posterior.nodes.record
    edge = posterior.fitted[games]
    se = np.sqrt(settings.noise * posterior.fitted_variance[games])
    if settings.uses_margins:
        steps = (0, -1, 1, -critical_t, critical_t)
        adjusted, below, above, low, high = (
            settings.softening.in_points(edge + n * se) for n in steps
        )
        own = {"adjusted": adjusted, "se": (above - below) / 2, "low": low, "high": high}
        observed = record.margin[games]
    else:
        observed, se = (
            record.result[games],
            (special.expit(edge + se) - special.expit(edge - se)) / 2,
        )
        own = {"result": observed, "adjusted": special.expit(edge), "se": se}
    return own | {
        "residual": observed - own["adjusted"],
        "studentized": _studentized(posterior, games),
        "redundancy": _redundancy(posterior, games),
        "untestable": np.zeros(len(games), dtype=bool),  # the prior checks every game
    }


def blunders(posterior: Posterior, games: Ints) -> Bools:
    """The games that are too far off for chance, with Bonferroni's allowance for their number."""
    record, level = posterior.nodes.record, FALSE_ALARM / len(games)
    if not posterior.settings.uses_margins:
        winners_edge = np.sign(record.result[games] - 0.5) * posterior.fitted[games]
        return np.asarray(special.expit(winners_edge) < level)
    size, teams = np.abs(_studentized(posterior, games)), record.teams[games]
    # A blunder smears into the other games of its teams.
    worst = np.zeros(posterior.nodes.coding.teams)
    np.maximum.at(worst, teams.ravel(), size.repeat(2))
    limit = -special.stdtrit(degrees_of_freedom(posterior.settings), level / 2)
    return np.asarray(size > np.maximum(limit, NEAR_WORST * worst[teams].max(axis=1)))


def prior_forces(posterior: Posterior, first_day: int, last_day: int) -> dict[str, Floats]:
    """By source and team, what balances the pulls of the games between two days."""
    nodes, prior, variances = (
        posterior.nodes,
        posterior.equations.prior,
        posterior.settings.variances,
    )
    opening = nodes.timeline.starts[nodes.timeline.season(np.array([first_day]))]
    is_later = nodes.day > last_day
    is_within = (nodes.day >= opening) & ~is_later
    links, mean = prior.links(variances), posterior.mean
    forces = {
        CARRIED_OVER: links.force(mean, ~nodes.is_first & ~is_later),
        "starting point": links.force(mean, nodes.is_first)
        + sum(term.force(mean) for term in prior.opponents(variances)),
        "later seasons": links.force(mean, ~nodes.is_first & is_later),
    }
    team, size = nodes.team[is_within], nodes.coding.teams
    sums = {
        name: np.bincount(team, f[nodes.ratings][is_within], size) for name, f in forces.items()
    }
    # The links within a season cancel, but for rounding.
    return {name: np.where(np.abs(total) > 1e-11, total, 0) for name, total in sums.items()}


def _redundancy(posterior: Posterior, games: Ints) -> Floats:
    return np.asarray(1 - posterior.loss.curvature[games] * posterior.fitted_variance[games])


def _studentized(posterior: Posterior, games: Ints) -> Floats:
    loss = posterior.loss
    variance = posterior.settings.noise * loss.curvature[games] * _redundancy(posterior, games)
    slope = loss.slope[games] + loss.curvature[games] * _cut_off(posterior, games)
    return ratio(slope, np.sqrt(variance))


def _cut_off(posterior: Posterior, games: Ints) -> Floats:
    """The part of each softened margin that the fit ignores as too large. It is still tested."""
    if not posterior.settings.uses_margins:
        return np.zeros(len(games))
    whole = posterior.settings.softening.soften(posterior.nodes.record.margin[games])
    return np.nan_to_num(whole - posterior.likelihood.observed[games])
