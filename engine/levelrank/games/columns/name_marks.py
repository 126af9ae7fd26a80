"""What people write after a name that is no part of it: (n) for a neutral site, (12) for a rank."""

import numpy as np
import polars as pl

from levelrank.arrays import Bools, Ints
from levelrank.errors import counted
from levelrank.games.columns.game_columns import DATE_ROLES
from levelrank.games.columns.sieve import Sieve
from levelrank.games.formats.cells import distinct
from levelrank.games.formats.spelling import fold

NEUTRAL_MARK = r"(?i) ?[(\[](n|neutral)[)\]]$"
RANK_MARK = r" \((?:#|No\. ?)?([1-9]\d?)\)$"
ANY_MARK = f"{RANK_MARK}|{NEUTRAL_MARK}"
LEAST_RANKS = 3  # different numbers; "Union (2)" alone is more likely a second team


def without_marks(
    sieve: Sieve, names: pl.Series, first: Ints, second: Ints
) -> tuple[pl.Series, Bools | None]:
    """The spellings without their marks, and the rows marked as neutral."""
    neutral = None
    bare = names.str.replace(NEUTRAL_MARK, "")
    marked = (bare != names).to_numpy()
    # Where "Chicago (N)" is always so written, that is its name.
    if marked.any() and (_also_bare(bare, marked) or not names.str.contains(r"N[)\]]$").any()):
        names, neutral = bare, marked[first] | marked[second]
        rows = neutral & sieve.kept
        sieve.note(
            "neutral mark", f"Took {counted(int(rows.sum()), 'game')} marked (n) as neutral.", rows
        )
    bare = names.str.replace(RANK_MARK, "")
    marked = (bare != names).to_numpy()
    if marked.any() and _are_ranks(sieve, names, bare, np.stack([first, second])):
        finding = f'Took the numbers in names such as "{names.filter(marked).min()!s}" for ranks.'
        sieve.note("ranks in names", finding, (marked[first] | marked[second]) & sieve.kept)
        names = bare
    return names, neutral


def _also_bare(bare: pl.Series, marked: Bools) -> bool:
    """Whether most of the marked names also stand without their mark."""
    keys = fold(bare)
    return bool(keys.filter(marked).is_in(keys.filter(~marked).implode()).to_numpy().mean() >= 0.5)


def _are_ranks(sieve: Sieve, names: pl.Series, bare: pl.Series, sides: Ints) -> bool:
    """A club's numbered sides, unlike one team under two ranks, may meet or play on one day."""
    columns, sides = sieve.columns, sides[:, sieve.kept]
    marked, team = (bare != names).to_numpy(), distinct(fold(bare))[1]
    if (team[sides[0]] == team[sides[1]]).any():
        return False
    if columns.layout.listed_twice and not marked[sides[0]].any():
        sides = sides[1:]  # a log ranks only its opponents
    else:
        ranks = names.str.extract(RANK_MARK).drop_nulls()
        if ranks.n_unique() < LEAST_RANKS or not _also_bare(bare, marked):
            return False
    date_role = next((role for role in DATE_ROLES if role in columns), None)
    if date_role is None:
        return True
    days = np.tile(distinct(columns[date_role])[1][sieve.kept], len(sides))
    seen = pl.DataFrame({"day": days, "team": team[sides.ravel()], "spelling": sides.ravel()})
    return seen.n_unique() == seen.n_unique(["day", "team"])
