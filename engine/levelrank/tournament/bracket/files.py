"""A bracket from a plain list of teams, and the games that were played in a bracket."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from levelrank.arrays import Floats, Ints
from levelrank.errors import InputError, counted, examples
from levelrank.games.cleaning.names import UNKNOWN, match_teams
from levelrank.games.side_tables.reader import TEAM_HEADINGS, Table, read_table
from levelrank.games.table import Games
from levelrank.tournament.bracket.tree import Bracket, Entrant, Slot, require_modest

BYES = ("bye", "(bye)", "-", "--")


class Played(NamedTuple):
    """Tournament games. `margin` (NaN without scores) and `at_home` are from the winner's side."""

    winner: Ints
    loser: Ints
    round: Ints
    margin: Floats
    at_home: Floats

    def from_round(self, first: int) -> "Played":
        return Played._make(column[self.round >= first] for column in self)


def played_in(bracket: Bracket, games: Games) -> Played:
    """Place games in a bracket. Any two teams can meet in only one slot."""
    rows, source = games.rows, examples(games.files)
    places = [f"{source}, line {line}" for line in rows["line"]]
    # These games may name a team that the bracket knows only by its id.
    positions = match_teams(games, bracket.keys)
    found = positions != UNKNOWN
    labels = games.teams.clone().scatter(positions[found], pl.Series(bracket.keys).filter(found))
    home, away = (
        bracket.find(labels.gather(rows[side]).to_list(), places) for side in ("home", "away")
    )
    sign = 2 * rows["result"].to_numpy() - 1
    for row in np.flatnonzero(sign == 0):
        raise InputError(f"{places[row]}: a knockout game needs a winner. Enter who went through.")
    return Played(
        np.where(sign > 0, home, away),
        np.where(sign > 0, away, home),
        bracket.meeting[home, away],
        sign * (rows["home_score"] - rows["away_score"]).to_numpy(),
        sign * rows["at_home"].to_numpy(),
    )


def read_bracket_list(source: Any, games: Games) -> Bracket:
    """Teams from the top of the bracket down. Neighbours meet, and "bye" fills an empty line."""
    if isinstance(source, list | tuple):
        source = pl.DataFrame({"team": ["bye" if team is None else str(team) for team in source]})
    roles = {"team": TEAM_HEADINGS, "seed": ("rank",), "play_in": ()}
    table = read_table(source, roles, ("team",), "the bracket", bare=("team",))
    names = table.text("team")
    filled = ~names.str.to_lowercase().is_in(BYES).to_numpy()
    filled |= match_teams(games, names) != UNKNOWN
    if "play_in" in table:
        stranded = ~filled & table.text("play_in", allow_empty=True).is_not_null().to_numpy()
        table.refuse(stranded, "play_in", ", on the line of a bye. Put that team in its place.")
    require_modest(int(filled.sum()), table.name)
    if filled.sum() < 2:
        raise InputError(f"{table.name}: a bracket needs at least two teams, one a line.")
    if spare := (1 << (len(table) - 1).bit_length()) - len(table):
        raise InputError(
            f"{table.name}: {len(table)} lines do not fill a bracket, which has 2, 4, 8, 16, ... "
            f'Add {counted(spare, "line")} of "bye", each beside a team that skips round 1.'
        )
    nodes: list[Slot | Entrant | None] = [None] * len(table)
    for line, node in zip(np.flatnonzero(filled), _lines(table.keep(filled), games), strict=True):
        nodes[line] = node
    round_ = 1
    while len(nodes) > 1:
        pairs = list(zip(nodes[::2], nodes[1::2], strict=True))
        nodes = [
            Slot(f"R{round_}G{game}", round_, first, second)
            if first and second
            else first or second
            for game, (first, second) in enumerate(pairs, 1)
        ]
        round_ += any(all(pair) for pair in pairs)
    assert isinstance(nodes[0], Slot)
    return Bracket.under(nodes[0])


def _lines(table: Table, games: Games) -> list[Slot | Entrant]:
    """What stands on each line of a list: a team, or its play-in game."""
    seeds = table.numbers("seed", True) if "seed" in table else np.full(len(table), np.nan)
    table.refuse((seeds < 1) | (seeds % 1 > 0) | (seeds > 1e6), "seed", ", not one of 1, 2, 3, ...")
    seen: dict[int, int] = {}

    def entrant(row: int, position: int) -> Entrant:
        name = games.teams[position]
        if position in seen:
            raise table.error(
                row, f"{name} already has the slot of line {seen[position]}. List each team once."
            )
        seen[position] = table.lines[row]
        return Entrant(name, name, None if np.isnan(seeds[row]) else int(seeds[row]), position)

    teams = table.teams("team", games).tolist()
    nodes: list[Slot | Entrant] = [entrant(row, team) for row, team in enumerate(teams)]
    if "play_in" in table:
        named = table.text("play_in", allow_empty=True).is_not_null().to_numpy()
        rivals = table.keep(named).teams("play_in", games).tolist()
        for game, (row, rival) in enumerate(zip(np.flatnonzero(named), rivals, strict=True), 1):
            nodes[row] = Slot(f"R0G{game}", 0, nodes[row], entrant(int(row), rival))
    return nodes
