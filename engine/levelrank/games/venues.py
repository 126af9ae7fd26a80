"""Where the first side of each row played."""

import numpy as np
import polars as pl

from levelrank.arrays import Floats
from levelrank.games.cells import BLANKS, distinct, plain, translate

HOME, NEUTRAL, AWAY = 1, 0, -1
SITES = {
    **dict.fromkeys(["h", "home", "vs", "vs.", "1", "true", "yes"], HOME),
    **dict.fromkeys(
        ["a", "away", "@", "at", "road", "r", "v", "visitor", "-1", "false", "no"], AWAY
    ),
    **dict.fromkeys(["n", "neutral", "neutral site", "0"], NEUTRAL),
}


def read_sites(column: pl.Series, unnamed: bool) -> Floats:
    """HOME, NEUTRAL or AWAY for each cell, or NaN if it is none of them."""
    words = {plain(value) for value in distinct(column)[0].to_list()}
    meanings = dict(SITES)
    if "-1" not in words:
        meanings["0"] = AWAY  # a column such as is_home
    # Sports-Reference marks the road with "@" and leaves home blank. Else a blank is unknown.
    marks_home = any(SITES.get(word) == HOME for word in words)
    blank_is_home = not marks_home and (unnamed or "@" in words)
    meanings |= dict.fromkeys(BLANKS, HOME if blank_is_home else NEUTRAL)
    return translate(column, lambda text: meanings.get(text, np.nan))
