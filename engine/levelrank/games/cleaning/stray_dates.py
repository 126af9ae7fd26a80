"""Games whose year looks mistyped. One such date can move a whole season's ratings in time."""

import polars as pl

from levelrank.errors import counted
from levelrank.games.table import Games
from levelrank.notes import Note

MOST_STRAYS = 3  # at either end of a season
LEAST_GAMES = 20  # of a season, among which a date can stand out
APART_IN_SEASON = 200  # days
APART_IN_FILE = 1500  # days, where no seasons are named and a gap may be an off-season


def stray_date_notes(games: Games) -> list[Note]:
    """Name the few games that lie long before or after all others of their season."""
    rows = games.rows.select("season", "date", "file", "line").drop_nulls("date")
    has_seasons = not rows["season"].has_nulls()
    apart = pl.duration(days=APART_IN_SEASON if has_seasons else APART_IN_FILE)
    date = pl.col("date")
    first = date.bottom_k(MOST_STRAYS + 1).max()
    last = date.top_k(MOST_STRAYS + 1).min()
    is_stray = (pl.len() >= LEAST_GAMES) & ((date < first - apart) | (date > last + apart))
    strays = rows.filter(is_stray.over("season"))
    if strays.is_empty():
        return []
    finding = (
        f"Kept {counted(len(strays), 'game')} dated far from the rest"
        f"{' of the season' if has_seasons else ''}, such as on {strays['date'][0]}."
    )
    advice = "Check the year, since the ratings depend on the dates."
    return [Note("stray dates", finding, len(strays), games.places(strays), advice=advice)]
