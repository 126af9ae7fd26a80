"""The tables that change who is who: aliases, and the teams that are not pooled."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from levelrank.arrays import Bools
from levelrank.errors import InputError, counted, examples
from levelrank.games.cleaning.names import UNKNOWN, match_teams
from levelrank.games.cleaning.omissions import Omissions
from levelrank.games.formats.spelling import name_keys, tidy
from levelrank.games.side_tables.reader import TEAM_HEADINGS, read_table
from levelrank.games.table import Games, renumbered
from levelrank.notes import Note

OUTSIDERS = "Other"
ALIAS_ROLES = {
    "alias": ("aliases", "spelling", "team_name_spelling", "from", "old", "old_name", "former"),
    "team": ("canonical", "canonical_name", "to", "new", "new_name", "current", *TEAM_HEADINGS),
}


def read_aliases(source: Any) -> pl.DataFrame:
    """Each alias and the name that it ends at: a team may have been renamed twice."""
    if isinstance(source, Mapping):
        source = pl.DataFrame({"alias": map(str, source), "team": map(str, source.values())})
    roles = tuple(ALIAS_ROLES)
    table = read_table(source, ALIAS_ROLES, required=roles, name="the aliases", bare=roles)
    aliases, teams = tidy(table.text("alias")), tidy(table.text("team"))
    alias_keys, team_keys = name_keys(aliases).to_list(), name_keys(teams).to_list()
    row_of: dict[str, int] = {}
    for row, alias in enumerate(alias_keys):
        if team_keys[earlier := row_of.setdefault(alias, row)] != team_keys[row]:
            raise table.error(
                row,
                f'"{aliases[row]}" means "{teams[row]}" here, but "{teams[earlier]}" on line '
                f"{table.lines[earlier]}. Keep one of the two.",
            )
    ends = []
    for start in range(len(table)):
        row, seen = start, {start}
        while (onward := row_of.get(team_keys[row], row)) != row:
            if onward in seen:
                raise table.error(
                    start, f'the aliases of "{aliases[start]}" go round in a circle. Remove one.'
                )
            row = onward
            seen.add(row)
        ends.append(row)
    return pl.DataFrame({"alias": aliases, "team": teams.gather(pl.Series(ends, dtype=pl.UInt32))})


class TeamList(NamedTuple):
    name: str  # of its file
    holds: Bools  # for each team of the games
    notes: list[Note]


def read_team_list(source: Any, games: Games, purpose: str) -> TeamList:
    """A file or a collection that names some of the teams."""
    if isinstance(source, list | tuple | set | frozenset | pl.Series):
        source = pl.DataFrame({"team": [str(name) for name in source]}, {"team": pl.String})
    table = read_table(source, {"team": TEAM_HEADINGS}, ("team",), purpose, ("team",))
    names = table.text("team")
    positions = match_teams(games, names)
    holds = np.zeros(len(games.teams), dtype=bool)
    holds[positions[positions != UNKNOWN]] = True
    if not holds.any():
        raise InputError(
            f"{table.name}: none of its teams is in the games. List one team a line, "
            f"named as in the games, such as {examples(games.teams, 2)}"
        )
    notes = without_games_notes(table.name, names.filter(positions == UNKNOWN))
    return TeamList(table.name, holds, notes)


def without_games_notes(file: str, names: pl.Series) -> list[Note]:
    """A note, if a file has any `names` that match no team of the games."""
    if names.is_empty():
        return []
    absent = names.unique(maintain_order=True)
    finding = f"{file}: no games for {counted(len(absent), 'team')} ({examples(absent)})."
    return [Note("listed without games", finding, len(absent))]


def pool_outsiders(games: Games, source: Any, omissions: Omissions) -> Games:
    """Make one team of all those that `source` does not list."""
    name, inside, list_notes = read_team_list(source, games, "the --pool-outside list")
    if OUTSIDERS in games.teams.filter(inside) and not inside.all():
        raise InputError(
            f'{name} lists a team called "{OUTSIDERS}", which is the name of the pooled '
            "team. Rename it with --aliases."
        )
    outsiders = int((~inside).sum())
    finding = f'Pooled {counted(outsiders, "team")} not in {name} as "{OUTSIDERS}".'
    notes = [Note("pooled", finding, outsiders), *list_notes]

    pooled = games.teams.clone().scatter(np.flatnonzero(~inside), OUTSIDERS)
    teams = pooled.unique().sort()
    rows = renumbered(games.rows, teams.search_sorted(pooled).cast(pl.Int32).to_numpy())
    rows = omissions.drop(rows, rows["home"] == rows["away"], "outside", "both teams are pooled")
    # An outsider's name now means the pooled team.
    spellings = pl.concat(
        [
            games.spellings.with_columns(pl.col("team").replace(games.teams, pooled)),
            pl.DataFrame({"spelling": games.teams, "team": pooled}).filter(~inside),
        ]
    )
    return replace(games, rows=rows, teams=teams, spellings=spellings, notes=(*games.notes, *notes))
