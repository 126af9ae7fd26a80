"""Where the first side of each row played."""

import numpy as np
import polars as pl

from levelrank.arrays import Floats, Ints
from levelrank.games.columns.game_columns import GameColumns
from levelrank.games.columns.layouts import AWAY, HOME, NEUTRAL, SITES, UNNAMED
from levelrank.games.columns.sieve import Sieve
from levelrank.games.formats.cells import BLANKS, as_whole_numbers, flags, translate, vocabulary
from levelrank.games.formats.sheet import key


def read_sites(columns: GameColumns, sieve: Sieve) -> Ints:
    """HOME, NEUTRAL or AWAY for each row."""
    home_by = columns.layout.home_by
    at_home = home_by == "column" or (home_by == "neutral" and "neutral" in columns)
    sites = np.full(len(sieve.kept), HOME if at_home else NEUTRAL, dtype=np.int8)
    if "location" in columns and home_by == "column":
        # The teams' own columns say who is at home, if anyone is.
        words = {word for word, site in SITES.items() if site == NEUTRAL and word != "0"}
        neutral = translate(columns["location"], words.__contains__)
        sites[neutral == 1] = NEUTRAL
    elif "location" in columns:
        unnamed = UNNAMED.fullmatch(key(columns.label("location")))
        located = _locations(columns["location"], bool(unnamed))
        sieve.reject(np.isnan(located), "location", ", not a site. Use H, A or N.")
        sites = np.nan_to_num(located).astype(np.int8)
    if "neutral" in columns:
        cells = as_whole_numbers(columns["neutral"])
        marked, unclear = flags(cells, _neutral_marks(cells))
        sieve.reject(unclear, "neutral", ", neither true nor false. Use 1 or 0.")
        sites *= ~marked
    return sites


def _locations(column: pl.Series, unnamed: bool) -> Floats:
    """NaN for a cell that names no site."""
    words = vocabulary(column)
    meanings = SITES | {"0": NEUTRAL if "-1" in words else AWAY}  # as in Massey's, or in is_home
    # Sports-Reference marks the road with "@" and leaves home blank. Else a blank is unknown.
    marks_home = any(SITES.get(word) == HOME for word in words)
    blank_is_home = not marks_home and (unnamed or "@" in words)
    meanings |= dict.fromkeys(BLANKS, HOME if blank_is_home else NEUTRAL)
    return translate(column, lambda text: meanings.get(text, np.nan))


def _neutral_marks(column: pl.Series) -> dict[str, bool]:
    """Among blanks or beside "H", an "N" marks a neutral site. Beside "Y", or alone, it is no."""
    words = vocabulary(column) if column.dtype == pl.String else set()
    return {"neutral": True, "home": False, "h": False, "n": words == {"n", ""} or "h" in words}
