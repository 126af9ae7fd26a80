"""Users' own facts about teams, matched to the teams of the games."""

from typing import Any

import numpy as np
import polars as pl

from levelrank.errors import InputError, counted, examples
from levelrank.games.cleaning.names import UNKNOWN, match_teams, no_such_team
from levelrank.games.columns.timing import season_names
from levelrank.games.formats.cells import numbers
from levelrank.games.formats.spelling import one_spelling
from levelrank.games.side_tables.reader import TEAM_HEADINGS, SideTable, read_table
from levelrank.games.side_tables.team_lists import OUTSIDERS, without_games_notes
from levelrank.games.table import Games
from levelrank.notes import Note
from levelrank.options import Options


def read_team_info(source: Any, games: Games, options: Options) -> tuple[pl.DataFrame, list[Note]]:
    """A row for each team, or for each team and season, named as in the games; and notes."""
    table = read_table(source, {"team": TEAM_HEADINGS, "season": ()}, name="the team info")
    if "team" not in table and not table.others:
        raise InputError(f"{table.name}: there is no column for team. Add one.")
    # Under any other heading, such as "country", the teams come first.
    team, *others = ("team", *table.others) if "team" in table else table.others
    names = table.text(team)
    if "team" not in table and match_teams(games, [team])[0] != UNKNOWN:
        raise InputError(
            f'{table.name}: the first row is of the team "{team}". Add a header above it.'
        )
    positions = match_teams(games, names)
    found = positions != UNKNOWN
    if not found.any():
        problem = no_such_team(games, names[0]) if len(names) else "it has no rows."
        raise InputError(f"{table.name} matches none of the teams: {problem}")
    notes = [*table.sheet.notes, *without_games_notes(table.name, names.filter(~found))]
    if len(lacking := np.setdiff1d(np.arange(len(games.teams)), positions)):
        listed = examples(games.teams.gather(lacking))
        finding = f"{table.name} has no row for {counted(len(lacking), 'team')} ({listed})."
        notes.append(Note("not listed", finding, len(lacking)))

    if options.pool_outside is not None:  # what is true of one outsider is not true of the pool
        pooled = games.teams.gather(positions.clip(0)) == OUTSIDERS
        found &= ~(pooled & (names != OUTSIDERS)).to_numpy()
    table = table.keep(found)
    keys = [games.teams.gather(positions[found]).rename("team")]
    if "season" in table:
        seasons = season_names(table.text("season"))
        whole = seasons.cast(pl.Int64, strict=False)
        keys.append(seasons if whole.has_nulls() else whole)
    info = pl.DataFrame([*keys, *(_typed(table, heading) for heading in others)])
    distinct = info.select(pl.struct(pl.all()).is_first_distinct()).to_series().to_numpy()
    table, info = table.keep(distinct), info.filter(distinct)
    repeated = ~info.select(pl.struct(info.columns[: len(keys)]).is_first_distinct()).to_series()
    table.refuse(repeated.to_numpy(), team, ", which has other values above. Keep one row.")
    return info, notes


def _typed(table: SideTable, heading: str) -> pl.Series:
    """Numbers if every cell is one. A code such as 007 stays text, and "north" is "North"."""
    if (column := table.raw(heading)).dtype not in (pl.String, pl.Categorical):
        return column
    text = table.text(heading, allow_empty=True)
    values, wrong = numbers(text)
    if wrong.any() or np.isnan(values).all() or text.str.contains(r"^(0\d|\+)").any():
        return one_spelling(text)
    pointed = text.filter(text.str.contains("[.,]"))
    if len(pointed) and pointed.str.contains(r"^[1-9]\d{0,2}\.\d{3}$").all():
        return text  # nothing shows whether 15.000 is 15
    parsed = pl.Series(heading, values, nan_to_null=True)
    return parsed.cast(pl.Int64) if (parsed == parsed.floor()).all() else parsed
