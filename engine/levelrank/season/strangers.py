"""Names that stand in only a few of a season's games: slips, or one-off opponents."""

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process, utils

from levelrank.arrays import Bools
from levelrank.errors import InputError, counted, examples
from levelrank.games.table import appearances
from levelrank.notes import Note
from levelrank.season.so_far import SeasonSoFar

FEW_GAMES = 0.25  # of the usual number, played and to come
GUESTS_SHOW_FROM = 8  # games a team; before that, a member may only be late to start
ALIKE = 80  # of 100, for a name to be a slip for another


def strangers_of(so_far: SeasonSoFar) -> Bools:
    """By team: whether it has played no game this season or last, and has few to come."""
    played = appearances(*so_far.sides(so_far.played), len(so_far.teams))
    left = appearances(*so_far.sides(so_far.left), len(so_far.teams))
    is_new = ~np.isin(so_far.positions, so_far.before["home", "away"].to_numpy())
    return np.asarray(is_new & (played == 0) & (left < FEW_GAMES * np.median(played + left)))


def guests_of(so_far: SeasonSoFar) -> Bools:
    """By team: whether it has far fewer games, played and to come, than its opponents have."""
    home, away = so_far.all_sides
    games = appearances(home, away, len(so_far.teams))
    of_opponents = np.bincount(np.append(home, away), games[np.append(away, home)]) / games
    return np.asarray((of_opponents >= GUESTS_SHOW_FROM) & (games < FEW_GAMES * of_opponents))


def guest_notes(so_far: SeasonSoFar, guests: Bools) -> list[Note]:
    if (names := so_far.teams.filter(guests)).is_empty():
        return []
    finding = (
        "Listed last and not ranked, with under a quarter as many games as their opponents: "
        f"{counted(len(names), 'team')} ({examples(names)})."
    )
    return [Note("guests", finding, len(names), advice="To say who is ranked, use --rank-only.")]


def stranger_notes(so_far: SeasonSoFar, strangers: Bools) -> list[Note]:
    if not strangers.any():
        return []
    names, rows = so_far.teams.filter(strangers), _games_of(so_far, strangers)
    finding = (
        f"Left out of the table, with no game played and few to come: "
        f"{counted(len(names), 'team')} ({examples(names)}). Games against them count."
    )
    places = so_far.games.places(rows) if "file" in rows.columns else ()
    return [Note("strangers", finding, len(names), places, "Correct any that is misspelt.")]


def refuse_slips(so_far: SeasonSoFar) -> None:
    """In a league that plays no outsiders, a stranger much like one of its teams is that team."""
    strangers, games = strangers_of(so_far), appearances(*so_far.all_sides, len(so_far.teams))
    if (games[~strangers] < np.median(games) / 2).any():
        return
    known = so_far.teams.filter(~strangers).to_list()
    for team in np.flatnonzero(strangers).tolist():
        name = so_far.teams[team]
        near = process.extractOne(
            name, known, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=ALIKE
        )
        if near:
            file, line = _games_of(so_far, np.arange(len(games)) == team)["file", "line"].row(0)
            raise InputError(
                f'{so_far.games.files[file]}, line {line}: "{name}" has played no game. Did you '
                f'mean "{near[0]}"? Correct it, or use --rank-only to list the league\'s teams.'
            )


def _games_of(so_far: SeasonSoFar, teams: Bools) -> pl.DataFrame:
    home, away = so_far.sides(so_far.left)
    return so_far.left.filter(teams[home] | teams[away]).sort("line")
