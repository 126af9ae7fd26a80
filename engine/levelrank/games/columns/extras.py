"""Columns that options name: covariates, divisions and a benchmark's chances.

Each is given for the side that ends up as `home`, whichever side the row names first.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from levelrank.arrays import Floats, Ints
from levelrank.errors import InputError, counted, suggestion
from levelrank.games.columns.game_columns import GameColumns
from levelrank.games.columns.layouts import AWAY, HOME_AND_AWAY, NEUTRAL, Layout
from levelrank.games.columns.sieve import Sieve
from levelrank.games.formats.cells import as_text, flags, numbers
from levelrank.games.formats.sheet import Sheet, key
from levelrank.games.table import BENCHMARK, CONFERENCES, DIVISIONS, covariate_column
from levelrank.notes import Note


class Extras(NamedTuple):
    covariates: tuple[str, ...] = ()
    division: str | None = None
    benchmark: str | None = None
    conferences: bool = False  # also keep home_conference and away_conference, if they are there
    required: bool = True  # fixtures may lack a covariate


def read_extras(
    columns: GameColumns, sieve: Sieve, extras: Extras, sites: Ints
) -> dict[str, pl.Series]:
    """The columns to add to the games. `sites` are those of each row's first side."""
    found = {
        covariate_column(name): pl.Series(_covariate(columns, sieve, name, sites, extras.required))
        for name in extras.covariates
    }
    if extras.division:
        found |= _divisions(columns, extras.division, sites)
    if extras.conferences and _pair(columns.sheet, columns.layout, "conference"):
        sides = _divisions(columns, "conference", sites).values()
        found |= dict(zip(CONFERENCES, sides, strict=True))
    if extras.benchmark:
        found |= _benchmark(columns, sieve, extras.benchmark, sites)
    return found


def _pair(sheet: Sheet, layout: Layout, name: str) -> tuple[int, int] | None:
    """The two sides' columns, such as home_rest and away_rest, or rest and opp_rest in a log."""
    own = layout.first.compounds(key(name))
    if layout.listed_twice:
        own.append(key(name))
    first, second = sheet.find(*own), sheet.find(*layout.second.compounds(key(name)))
    return None if first is None or second is None else (first, second)


def _covariate(
    columns: GameColumns, sieve: Sieve, name: str, sites: Ints, required: bool
) -> Floats:
    sheet, layout = columns.sheet, columns.layout
    from_first = np.where(sites == AWAY, -1, 1)
    from_host = np.where(sites == NEUTRAL, int(layout.home_by != "location"), 1)
    values: Floats
    lone, pair = sheet.find(key(name)), _pair(sheet, layout, name)
    if pair and (lone is None or layout.listed_twice):
        values = from_first * (_amounts(sieve, pair[0]) - _amounts(sieve, pair[1]))
    elif lone is not None:
        values = _amounts(sieve, lone)
        # A difference between the sides has both signs. Anything else, such as altitude, is the
        # host's: to credit it to a winner named first would give the result away.
        values = values * (from_first if (values < 0).any() else from_host)
    elif pair := _pair(sheet, HOME_AND_AWAY, name):
        values = from_host * (_amounts(sieve, pair[0]) - _amounts(sieve, pair[1]))
    elif required:
        raise _no_column(sheet, "--covariate", f"{name}, nor home_{name} and away_{name}", name)
    else:
        values = np.full(len(sites), np.nan)
    if blank := int((np.isnan(values) & sieve.kept).sum()):
        finding = f"Took {name} as 0 in {counted(blank, 'game')} with no value for it."
        sieve.notes.append(Note("blank covariate", finding, blank))
    return np.nan_to_num(values) + 0.0  # which turns -0.0 into 0.0


def _amounts(sieve: Sieve, position: int) -> Floats:
    """Numbers, or true and false as 1 and 0. NaN for a blank."""
    column = sieve.columns.sheet.column(position)
    values, wrong = numbers(column)
    if wrong.any():
        marked, unclear = flags(column, {})
        values = np.where(wrong & ~unclear, marked, values)
        sieve.reject_column(wrong & unclear, position, ", not a finite number.")
    return values


def _divisions(columns: GameColumns, name: str, sites: Ints) -> dict[str, pl.Series]:
    """Nothing if the sheet has no such column, since the team info may."""
    sheet = columns.sheet
    if pair := _pair(sheet, columns.layout, name):
        first, second = (as_text(sheet.column(at)) for at in pair)
    elif pair := _pair(sheet, HOME_AND_AWAY, name):
        hosts = (as_text(sheet.column(at)) for at in pair)
        known = pl.Series((sites != NEUTRAL) | (columns.layout.home_by != "location"))
        return {n: cells.set(~known, None) for n, cells in zip(DIVISIONS, hosts, strict=True)}
    elif (at := sheet.find(key(name))) is not None:
        first = as_text(sheet.column(at))
        second = first.clear(len(first)) if columns.listed_twice else first  # a log's is its team's
    else:
        return {}
    swapped = pl.Series(sites == AWAY)
    sides = second.zip_with(swapped, first), first.zip_with(swapped, second)
    return dict(zip(DIVISIONS, sides, strict=True))


def _benchmark(columns: GameColumns, sieve: Sieve, name: str, sites: Ints) -> dict[str, pl.Series]:
    win_at, tie_at = (columns.sheet.find(key(name) + outcome) for outcome in ("win", "tie"))
    if win_at is None:
        raise _no_column(columns.sheet, "--benchmark", f"{name}_win", f"{name}_win")
    win = _chances(sieve, win_at)
    tie = np.full(len(win), np.nan) if tie_at is None else _chances(sieve, tie_at)
    loss = 1 - win - np.nan_to_num(tie)
    sieve.reject_column(loss < -0.001, win_at, ", which with the chance of a tie is more than 1.")
    win = np.where(sites == AWAY, loss.clip(0), win)
    chances = (pl.Series(values, nan_to_null=True) for values in (win, tie))
    return dict(zip(BENCHMARK, chances, strict=True))


def _chances(sieve: Sieve, position: int) -> Floats:
    values, wrong = numbers(sieve.columns.sheet.column(position))
    sieve.reject_column(
        wrong | (values < 0) | (values > 1), position, ", not a chance from 0 to 1."
    )
    return values


def _no_column(sheet: Sheet, option: str, wanted: str, name: str) -> InputError:
    return InputError(
        f"{sheet.name}: for {option}, there is no column {wanted}."
        f"{suggestion(name, sheet.header)} {sheet.listing()}"
    )
