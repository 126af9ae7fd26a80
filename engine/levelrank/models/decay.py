"""How games fade under --half-life."""

from typing import NamedTuple

import numpy as np
import polars as pl

from levelrank.arrays import Floats
from levelrank.linalg.design import Design
from levelrank.options import Options

# Ages in half-lives, past which a game stops fading. If it is all that links some teams to the
# rest, rounding would otherwise swamp the link.
OLDEST_LINK = 16
OLDEST_GAME = 60


class Decay(NamedTuple):
    """Only `by_game` enters a fit: days without games make old results no more like the prior."""

    by_game: Floats  # up to the day of the last game
    since_last_game: float  # from then to --until


def decay_of(rows: pl.DataFrame, graph: Design, options: Options) -> Decay:
    if options.half_life is None:
        return Decay(np.ones(len(rows)), 1.0)
    days = rows["date"].to_numpy()
    age = (days.max() - days).astype(np.float64) / options.half_life
    idle = (np.datetime64(options.until or days.max()) - days.max()).astype(np.float64)
    if age.max() > OLDEST_LINK:
        part = graph.take(age <= OLDEST_LINK).components()
        is_link = part[graph.first] != part[graph.second]
        age = np.minimum(age, np.where(is_link, OLDEST_LINK, OLDEST_GAME))
    return Decay(0.5**age, 0.5 ** min(idle / options.half_life, OLDEST_GAME))
