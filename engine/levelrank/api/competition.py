"""From games and options to a season under its rules, and from its columns to a result."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import polars as pl

from levelrank.api.season import fit_season, with_season
from levelrank.api.summary_table import SummaryTable
from levelrank.api.team_info import beside
from levelrank.arrays import Bools, Floats
from levelrank.errors import InputError, counted, examples
from levelrank.games.formats.sheet import key
from levelrank.games.read import Schedule
from levelrank.games.side_tables.classes import class_headings, class_names, info_of, last_by_team
from levelrank.games.side_tables.team_info import read_team_info
from levelrank.games.side_tables.team_lists import OUTSIDERS
from levelrank.games.table import CONFERENCES, DIVISIONS, OUTSIDER_MARKS
from levelrank.inference.frames import frame
from levelrank.models.estimate import Estimate
from levelrank.notes import Note, texts
from levelrank.options import Options
from levelrank.options.season import RulesOptions
from levelrank.runtime.feedback import tell
from levelrank.season.columns import Columns
from levelrank.season.competition import Competition
from levelrank.season.so_far import SeasonSoFar
from levelrank.season.strangers import guest_notes, guests_of, stranger_notes, strangers_of
from levelrank.season.tables import Tables


def competition_of(
    schedule: Schedule, so_far: SeasonSoFar, options: Options, rules: RulesOptions
) -> tuple[Competition, pl.DataFrame, list[Note]]:
    """The season in its tables, the team info of its teams, and notes."""
    notes, facts, classes = list(so_far.notes), pl.DataFrame(), None
    if options.team_info is not None:
        info, info_notes = read_team_info(options.team_info, schedule.listed, options)
        seasons = with_season(so_far.teams.to_frame("team"), so_far.season)["season"]
        facts = info_of(so_far.teams, seasons, info)
        named = options.rank_within or [name for name in facts.columns if key(name) == "conference"]
        if named:
            classes = class_names(facts, class_headings(named, info))
        # With tables by class, a missing row gets a note of its own, about this season alone.
        notes += [note for note in info_notes if not (named and note.kind == "not listed")]
    members = _members(so_far, options)
    guests = np.zeros_like(members)
    if classes is None and options.rank_only is None:  # or else the user has named the teams
        strangers = strangers_of(so_far) & members
        if not _class_columns(so_far):
            guests = guests_of(so_far) & members & ~strangers
        members &= ~strangers & ~guests
        notes += stranger_notes(so_far, strangers) + guest_notes(so_far, guests)
    tables, table_notes = _tables(so_far, classes, members)
    ratings = cache(partial(_ratings, schedule, so_far, options))
    competition = Competition(so_far, tables, guests, rules, ratings)
    if not tables.are_named and "conference" in (rules.rank_by, *(rules.tiebreak or ())):
        raise InputError(
            "The rules go by conference games, but the teams have no conferences. "
            "Give --team-info with a column conference, or name another with --rank-within."
        )
    return competition, facts, notes + table_notes + competition.notes()


def season_estimate(schedule: Schedule, so_far: SeasonSoFar, options: Options) -> Estimate | None:
    """The ratings from just the games that count in the table, if there are any."""
    counted_games = so_far.played.select("file", "line")
    rows = schedule.played.rows.join(counted_games, ["file", "line"], "semi", maintain_order="left")
    if rows.is_empty():
        return None
    return fit_season(so_far.season, replace(schedule.played, rows=rows), options).estimate


def by_team(values: Floats, estimate: Estimate, so_far: SeasonSoFar) -> Floats:
    """An estimate's values for the season's teams; NaN for those that it has not rated."""
    numbers = estimate.league.numbers(so_far.positions)
    return np.where(numbers >= 0, values[numbers], np.nan)


def season_table(
    competition: Competition,
    columns: Columns,
    facts: pl.DataFrame,
    by: str,
    summary: dict[str, Any],
    notes: Sequence[Note],
) -> SummaryTable:
    """The teams of each table in the order of the column `by`, and then any guests."""
    so_far, tables, guests = competition.so_far, competition.tables, competition.guests
    table = beside(with_season(frame(columns), so_far.season), facts)
    rows = np.lexsort((table["rank"].to_numpy(), table[by].to_numpy(), tables.number, guests))
    about = {
        "season": so_far.season,
        "rules": competition.in_words(),
        "tiebreaks": competition.tiebreaks,
        "tables": tables.names.drop_nulls().to_list(),
        "games": len(so_far.played),
        "games_left": len(so_far.left),
        "team_info": table.columns[1 + len(columns) :],
    }
    return SummaryTable.of(
        table[rows[(tables.members | guests)[rows]]], about | summary | {"notes": texts(notes)}
    )


def reading_notes(schedule: Schedule) -> list[Note]:
    """Tell and return the reader's notes. Only forfeits that standings cannot count get one."""
    notes = [note for note in schedule.played.notes if note.kind != "forfeit"]
    forfeits = schedule.played.skipped.filter(kind="forfeit")
    if (unsettled := len(forfeits) - len(schedule.listed.rows.filter("forfeit"))) > 0:
        finding = f"Left out {counted(unsettled, 'forfeit')} with no winner."
        advice = "To count one, give it a score, such as 1-0."
        notes.append(Note("forfeit", finding, unsettled, advice=advice))
    tell(notes)
    return notes


def _members(so_far: SeasonSoFar, options: Options) -> Bools:
    """By team: whether it is one of the league's own."""
    members = np.ones(len(so_far.teams), dtype=bool)
    if OUTSIDER_MARKS[0] in so_far.played.columns:
        marks = last_by_team(so_far.games.rows, OUTSIDER_MARKS, so_far.positions)
        members &= ~marks.fill_null(False).to_numpy()
    if options.pool_outside is not None:
        members &= (so_far.teams != OUTSIDERS).to_numpy()
    if not members.any():
        raise InputError("None of the listed teams has a game in this season. Check the list.")
    return members


def _class_columns(so_far: SeasonSoFar) -> tuple[str, str] | None:
    """The pair of the games' columns that has each side's conference or division, if any does."""
    rows = so_far.games.rows
    pairs = (pair for pair in (CONFERENCES, DIVISIONS) if pair[0] in rows.columns)
    return next((pair for pair in pairs if rows[pair[0]].count()), None)


def _tables(
    so_far: SeasonSoFar, classes: pl.Series | None, members: Bools
) -> tuple[Tables, list[Note]]:
    """By the team info's classes, or the games' conferences or divisions, or who plays whom."""
    source = "the team info"
    if classes is None and (pair := _class_columns(so_far)):
        classes, source = last_by_team(so_far.games.rows, pair, so_far.positions), "the games"
    if classes is None:
        tables = Tables.of_schedule(*so_far.all_sides, members)
        if not tables.are_named:
            return tables, []
        finding = f"The schedule holds {len(tables.names)} groups that never meet: a table each."
        return tables, [Note("groups", finding, len(tables.names))]

    tables = Tables.of_classes(classes, members)
    if not tables.members.any():
        raise InputError(
            f"No team of this season has a conference or class in {source}. Add rows for "
            f"{examples(so_far.teams.filter(members))}."
        )
    if (unlisted := so_far.teams.filter(members & ~tables.members)).is_empty():
        return tables, []
    finding = (
        f"No conference or class in {source} for {counted(len(unlisted), 'team')} "
        f"({examples(unlisted)}). They are in no table, but games against them count."
    )
    return tables, [Note("not listed", finding, len(unlisted), advice="Add them to --team-info.")]


def _ratings(schedule: Schedule, so_far: SeasonSoFar, options: Options) -> Floats:
    """Each team's rating, for the tie-break of that name. A team that has none comes last."""
    estimate = season_estimate(schedule, so_far, options)
    if estimate is None:
        return np.zeros(len(so_far.teams))
    return np.nan_to_num(by_team(estimate.ratings.round(8), estimate, so_far), nan=-np.inf)
