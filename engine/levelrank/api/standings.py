"""Where the teams stand under a league's own rules."""

from typing import Unpack

import numpy as np

from levelrank.api.competition import (
    by_team,
    competition_of,
    reading_notes,
    season_estimate,
    season_table,
)
from levelrank.api.documenting import takes
from levelrank.api.keywords import StandingsKeywords
from levelrank.api.summary_table import SummaryTable
from levelrank.errors import examples
from levelrank.games.read import Schedule, read_schedule
from levelrank.notes import Note
from levelrank.options import Options, Scope
from levelrank.options.functions import STANDINGS
from levelrank.options.kinds import TableSource
from levelrank.options.ratings import idle_note
from levelrank.options.season import StandingsOptions
from levelrank.runtime.feedback import tell
from levelrank.season.columns import Columns, standings_columns
from levelrank.season.competition import Competition
from levelrank.season.so_far import season_so_far
from levelrank.season.strength_of_record import COLUMNS, reference_teams, strength_of_record


@takes(STANDINGS)
def standings(games: TableSource, **options: Unpack[StandingsKeywords]) -> SummaryTable:
    """Give a season's table under the league's rules, and say which rule broke each tie.

    Parameters
    ----------
    games : path, pattern, frame, or a list of them
        The results, in any layout that the manual lists.

    Returns
    -------
    SummaryTable
        A Polars frame with a row for each team: its `table` and `rank`, its overall, home, away
        and conference records, `points`, `scored`, `allowed`, `decided_by` and `rpi`.

    Examples
    --------
    >>> games = {"home": ["A", "B", "C"], "away": ["B", "C", "A"]}
    >>> games |= {"home_score": [3, 1, 1], "away_score": [0, 0, 0]}
    >>> table = levelrank.standings(games, points="3-1-0")
    >>> table.select("team", "points", "decided_by").rows()
    [('A', 3, 'difference'), ('C', 3, 'difference'), ('B', 3, 'difference')]
    """
    rules, shared = STANDINGS.parse(options)
    return standings_of(read_schedule(games, shared), shared, rules)


def standings_of(schedule: Schedule, options: Options, rules: StandingsOptions) -> SummaryTable:
    """The standings of games that are already read."""
    read = reading_notes(schedule)
    so_far = season_so_far(schedule.listed, options, rules.season_ends)
    competition, facts, notes = competition_of(schedule, so_far, options, rules)
    columns = standings_columns(competition)
    if rules.strength_of_record:
        more, more_notes = _strength_of_record(schedule, competition, options, rules)
        columns |= more
        notes += more_notes
    notes += _idle_notes(options, rules, competition)
    tell(notes)
    return season_table(competition, columns, facts, "rank", {}, read + notes)


def _strength_of_record(
    schedule: Schedule, competition: Competition, options: Options, rules: StandingsOptions
) -> tuple[Columns, list[Note]]:
    so_far = competition.so_far
    estimate = season_estimate(schedule, so_far, options)
    members = so_far.positions[competition.tables.members]
    eligible = np.isin(estimate.league.members if estimate else [], members)
    if estimate is None or np.isnan(estimate.dof) or not eligible.any():
        unknown: Columns = dict.fromkeys(COLUMNS, np.full(len(so_far.teams), np.nan))
        return unknown, [
            Note("strength of record", "The games are too few for a strength of record.")
        ]
    reference = reference_teams(estimate, eligible, rules.reference_teams)
    found = strength_of_record(estimate, reference, rules.confidence)
    finding = (
        "Strength of record is the chance that a team as good as the mean of "
        f"{examples(estimate.league.teams.gather(reference))} would have done worse."
    )
    if estimate.league.groups > 1:
        finding += " It is empty for teams that no chain of games links to them."
    columns: Columns = {name: by_team(values, estimate, so_far) for name, values in found.items()}
    return columns, [Note("strength of record", finding)]


def _idle_notes(options: Options, rules: StandingsOptions, competition: Competition) -> list[Note]:
    if rules.strength_of_record:
        return options.idle_notes()
    idle = [name for name in rules.changed() if name in ("reference_teams", "confidence")]
    if "rating" not in competition.tiebreaks:
        fitting, reading = Options.within(Scope.FITTING), Options.within(Scope.READING)
        of_fits = {entry.name for entry in fitting if entry not in reading}
        idle += [name for name in options.changed() if name in of_fits]
    return [idle_note(name, "standings without strength of record") for name in idle]
