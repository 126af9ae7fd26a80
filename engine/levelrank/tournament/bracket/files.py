"""A bracket from a plain list, whose lines are teams, byes, or places such as "East 1"."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import polars as pl

from levelrank.errors import InputError, counted, examples
from levelrank.games.cleaning.names import UNKNOWN, match_teams, no_such_team
from levelrank.games.side_tables.reader import TEAM_HEADINGS, SideTable, read_table
from levelrank.games.table import Games
from levelrank.notes import Note
from levelrank.tournament.bracket.tree import (
    Bracket,
    Entrant,
    Place,
    Slot,
    byes_needed,
    require_within_limit,
)

BYES = ("bye", "(bye)", "-", "--")
ROLES = {"team": (*TEAM_HEADINGS, "place"), "seed": ("rank",), "play_in": ()}
GROUP_HEADING = re.compile(r"group|pool", re.IGNORECASE)
RANK = r"#?(?P<rank>[1-9]\d{0,5})(?:st|nd|rd|th)?"
PLACE_FORMS = (rf"(?P<group>.*?)[ -]*{RANK}", rf"{RANK}[ -]*(?:in )?(?P<group>.*)")


def read_bracket_list(
    source: Any, games: Games, groups: Collection[str] | None = None
) -> tuple[Bracket, list[Note]]:
    """Teams from the top of the bracket down. Neighbours meet, and "bye" fills an empty line.

    With `groups`, which may be empty, a line may be a place in one of them or in the whole league.
    """
    if isinstance(source, list | tuple):
        source = pl.DataFrame({"team": ["bye" if team is None else str(team) for team in source]})
    table = read_table(source, ROLES, ("team",), "the bracket", bare=("team",))
    notes = _ignored_columns(table)
    names = table.text("team")
    filled = ~names.str.to_lowercase().is_in(BYES).to_numpy()
    filled |= match_teams(games, names) != UNKNOWN
    if "play_in" in table:
        stranded = ~filled & table.text("play_in", allow_empty=True).is_not_null().to_numpy()
        table.refuse(stranded, "play_in", ", on the line of a bye. Put that team in its place.")
    require_within_limit(int(filled.sum()), table.name)
    if filled.sum() < 2:
        raise InputError(f"{table.name}: a bracket needs at least two teams, one a line.")
    if spare := byes_needed(len(table)):
        raise InputError(
            f"{table.name}: {len(table)} lines do not fill a bracket, which has 2, 4, 8, 16, ... "
            f'Add {counted(spare, "line")} of "bye", each beside a team that skips round 1.'
            + "".join(f" {note.advice}" for note in notes)
        )
    nodes: list[Slot | Entrant | None] = [None] * len(table)
    lines = _lines(table.keep(filled), games, groups)
    for line, node in zip(np.flatnonzero(filled), lines, strict=True):
        nodes[line] = node
    return Bracket.of_lines(nodes), notes


def _ignored_columns(table: SideTable) -> list[Note]:
    if not (ignored := table.others):
        return []
    columns = "columns" if len(ignored) > 1 else "column"
    finding = (
        f"Ignored the bracket's {columns} {examples(ignored, 20)}. "
        "Its lines are played as a knockout, in which neighbours meet."
    )
    advice = "A bracket's columns are team, seed and play_in."
    if any(map(GROUP_HEADING.search, ignored)):
        advice += " For a group stage, use `levelrank project` with --playoffs."
    return [Note("ignored columns", finding, len(ignored), advice=advice)]


def _lines(table: SideTable, games: Games, groups: Collection[str] | None) -> list[Slot | Entrant]:
    """What stands on each line of a list: an entrant, or its play-in game."""
    seeds = (
        table.numbers("seed", allow_empty=True) if "seed" in table else np.full(len(table), np.nan)
    )
    table.refuse((seeds < 1) | (seeds % 1 > 0) | (seeds > 1e6), "seed", ", not one of 1, 2, 3, ...")
    seen: dict[int | Place, int] = {}

    def entrant(row: int, text: str, position: int) -> Entrant:
        place = _place(text, groups) if position == UNKNOWN else None
        if position == UNKNOWN and place is None:
            raise table.error(row, no_such_team(games, text) + _place_hint(groups))
        name = text if place else games.teams[position]
        if (identity := place or position) in seen:
            raise table.error(
                row, f"{name} already has the slot of line {seen[identity]}. List each team once."
            )
        seen[identity] = table.lines[row]
        seed = (place.rank if place else None) if np.isnan(seeds[row]) else int(seeds[row])
        return Entrant(name, name, seed, position, place)

    def entrants(role: str) -> dict[int, Entrant]:
        texts = table.text(role, allow_empty=True)
        rows, named = texts.is_not_null().arg_true(), texts.drop_nulls()
        found = zip(rows, named, match_teams(games, named).tolist(), strict=True)
        return {row: entrant(row, text, position) for row, text, position in found}

    nodes: list[Slot | Entrant] = [*entrants("team").values()]
    if "play_in" in table:
        for game, (row, rival) in enumerate(entrants("play_in").items(), 1):
            nodes[row] = Slot(f"R0G{game}", 0, nodes[row], rival)
    return nodes


def _place(text: str, groups: Collection[str] | None) -> Place | None:
    """Read "East 1", "A2", "1st East", or a bare "3" for the whole league."""
    if groups is None:
        return None
    known = {"": None} | {_group_key(group): group for group in groups}
    for form in PLACE_FORMS:
        found = re.fullmatch(form, text, re.IGNORECASE)
        if found and (key := _group_key(found["group"])) in known:
            return Place(known[key], int(found["rank"]))
    return None


def _group_key(name: str) -> str:
    """Equal for "Group A" and "a"."""
    return " ".join(name.casefold().split()).removeprefix("group ")


def _place_hint(groups: Collection[str] | None) -> str:
    if groups is None:
        return ""
    if not groups:
        return ' A place in the table is written as "1", "2" and so on.'
    return f' A place is written as "{min(groups)} 1", in one of {examples(sorted(groups))}.'
