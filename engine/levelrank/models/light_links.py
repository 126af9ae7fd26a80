"""Refusing a league whose parts are linked only by games too light for double precision."""

import numpy as np

from levelrank.arrays import Floats
from levelrank.errors import FitError
from levelrank.linalg.weak_links import weakest_link
from levelrank.models.league import League
from levelrank.notes import listed

# How many times a light link may magnify rounding errors.
MOST_FOR_ITERATIONS = 1e4
MOST_FOR_RATINGS = 1e10
MOST_FOR_VARIANCES = 1e13


def checked_amplification(league: League, weights: Floats, most: float) -> float:
    """How many times the weakest link magnifies rounding errors. Past `most`, an error."""
    if league.precision.min() == league.precision.max():  # decay alone never makes a link too light
        return 1.0
    link = weakest_link(league.graph, weights, league.group)
    if link.amplification > most:
        rows = league.games.rows[np.sort(league.order[link.rows])]
        raise FitError(
            "Some teams are linked to the rest only by games that weigh next to nothing beside "
            f"their others ({listed(league.games.places(rows))}), so rounding would decide the "
            "gap. Raise those weights, or leave the games out to rank the teams apart."
        )
    return link.amplification
