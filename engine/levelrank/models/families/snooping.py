"""Data snooping: the search for margins too far off for chance, given how many were tested."""

import numpy as np
from scipy import special

from levelrank.arrays import Bools, Floats
from levelrank.models.decay import OLDEST_LINK
from levelrank.models.families.adjustment import Adjustment

FALSE_ALARM = 0.01  # the chance that a clean season has any flag
MOST_ROUNDS = 30
NEAR_WORST = 0.85  # games this near the worst one's test statistic are flagged with it


def find_blunders(adjustment: Adjustment, residuals: Floats, false_alarm: float) -> Bools:
    """Test each game against an S₀ that leaves it out, with Bonferroni's allowance.

    A blunder smears into its neighbours' residuals and swells S₀. So only the worst games are
    flagged at first; the fit is then freed of them, and the rest are tested again.
    """
    league = adjustment.league
    flagged = np.zeros(len(residuals), dtype=bool)
    if not adjustment.effective_dof > 1:
        return flagged
    cofactors = adjustment.residual_cofactors()
    level = false_alarm / np.count_nonzero(cofactors)
    cofactors = np.where(cofactors > 0, cofactors, np.inf)
    # Teams have changed since a faded game, so it may be further off: more with each half-life.
    drift = 1 - np.log2(league.decay).clip(min=-OLDEST_LINK) / 2 if league.decays else 1.0
    residual_dof, dof = adjustment.residual_dof, adjustment.effective_dof
    for _ in range(MOST_ROUNDS):
        squares = np.where(flagged, 0, residuals**2 / cofactors)
        scores = squares / drift
        worst = int(scores.argmax())
        others = float(league.weight @ residuals**2) - league.decay[worst] * squares[worst]
        left = residual_dof - league.decay[worst]
        if left <= 0 or dof <= 1:
            break
        limit = special.stdtrit(dof - 1, level / 2) ** 2 * max(others / left, league.least_variance)
        if scores[worst] <= limit:
            break
        found = scores > max(limit, NEAR_WORST**2 * scores[worst])
        flagged |= found
        residual_dof -= league.decay @ found
        dof -= found.sum()
        residuals = _without(adjustment, residuals, flagged)
    return flagged


def _without(adjustment: Adjustment, residuals: Floats, flagged: Bools) -> Floats:
    """The residuals once the flagged games are moved to where the others put them."""
    weight = adjustment.league.weight
    shift = np.divide(residuals, adjustment.redundancy, out=np.zeros(len(weight)), where=flagged)
    design = adjustment.design
    change = shift - design @ adjustment.system.solve(design.transposed_times(weight * shift))
    # Games that check only each other would each take the whole error, so scale the move.
    return np.asarray(residuals - change * (weight @ (residuals * change)) / (weight @ change**2))
