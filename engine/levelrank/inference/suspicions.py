"""What a fit shows to be probably wrong in the games."""

import numpy as np

from levelrank.errors import counted
from levelrank.games.formats.cells import gathered
from levelrank.models.estimate import HOME_ADVANTAGE, Estimate
from levelrank.notes import Note

CLEARLY = 0.99  # the confidence behind "clearly negative"


def blunder_notes(estimate: Estimate) -> list[Note]:
    league = estimate.league
    if not (is_flagged := estimate.blunders()).any():
        return []
    flagged = np.sort(league.order[is_flagged])
    finding = f"Flagged {counted(len(flagged), 'game')} as far off what the others imply."
    places = league.games.places(gathered(league.games.rows["file", "line"], flagged))
    advice = "They are still counted; check the scores, or see `levelrank residuals`."
    return [Note("flagged", finding, len(flagged), places, advice)]


def swapped_sides_notes(estimate: Estimate) -> list[Note]:
    """Hosts who do clearly worse than visitors are most likely the visitors."""
    home = estimate.coefficients().get(HOME_ADVANTAGE)
    if (
        home is None
        or home.value >= 0
        or not home.value + estimate.critical_t(CLEARLY) * home.se < -1e-9
    ):
        return []
    finding = (
        f"Home advantage is clearly negative ({home.value:.2f} ± {home.se:.2f}), so the sides or "
        "their scores look swapped."
    )
    advice = "Check the headings, or name the columns with --column."
    return [Note("negative home advantage", finding, advice=advice)]
