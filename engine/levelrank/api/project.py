"""How a season will end: expected wins, and the chance of each place and playoff round."""

import math
from dataclasses import replace
from typing import Unpack

import numpy as np
import polars as pl

from levelrank.api.competition import competition_of, reading_notes, season_table
from levelrank.api.documenting import takes
from levelrank.api.fit import Fit
from levelrank.api.keywords import ProjectKeywords
from levelrank.api.season import fit_seasons, seasons_up_to, spans_seasons
from levelrank.api.summary_table import SummaryTable
from levelrank.arrays import Ints
from levelrank.errors import FitError, examples
from levelrank.games.read import Schedule, read_schedule
from levelrank.games.seasons import with_seasons
from levelrank.games.side_tables.fixtures import read_fixtures
from levelrank.games.table import Games
from levelrank.models.estimate import Estimate
from levelrank.notes import Note
from levelrank.options import Options
from levelrank.options.forecasts import forecast_model
from levelrank.options.functions import PROJECT
from levelrank.options.kinds import TableSource
from levelrank.options.ratings import idle_note
from levelrank.options.season import ProjectOptions
from levelrank.options.tournaments import SeriesOptions
from levelrank.runtime.feedback import tell
from levelrank.season.columns import projection_columns
from levelrank.season.competition import Competition
from levelrank.season.playoffs import Playoffs
from levelrank.season.remaining import with_fixtures, without_lapsed_games
from levelrank.season.simulation import Simulation
from levelrank.season.so_far import SeasonSoFar, played_by, season_so_far
from levelrank.season.strangers import refuse_slips
from levelrank.season.strengths import Strengths, renumbered
from levelrank.tournament.bracket.files import read_bracket_list
from levelrank.tournament.bracket.series import series_by_round, series_notes

NOTHING_LEFT = Note(
    "no fixtures",
    "No games are left to play, so today's table is taken as final.",
    advice="List any as rows without scores or in --fixtures, or go back with --until.",
)
LAST_SEASON = Note(
    "last season",
    "The ratings are last season's, as if no team had changed since.",
    advice="--model dynamic allows for change.",
)


@takes(PROJECT)
def project(games: TableSource, **options: Unpack[ProjectKeywords]) -> SummaryTable:
    """Play the rest of a season many times, and give each team's chances.

    Parameters
    ----------
    games : path, pattern, frame, or a list of them
        The results, in any layout that the manual lists. Rows without a score are still to play.

    Returns
    -------
    SummaryTable
        A Polars frame with a row for each team: its record, `expected_wins` with `wins_low` and
        `wins_high`, and the chances of `first`, of each place and of each playoff round. A chance
        is exactly 0 or 1 only if arithmetic has settled it.

    Examples
    --------
    >>> games = levelrank.simulate(12, seed=1)
    >>> table = levelrank.project(games, until=games["date"].median(), top=4)
    >>> round(table["first"].sum(), 6), round(table["top_4"].sum(), 6)
    (1.0, 4.0)
    """
    rules, shared = PROJECT.parse(options)
    shared = replace(forecast_model(shared, rules.model), until=rules.until)
    return projection_of(read_schedule(games, shared), shared, rules)


def projection_of(
    schedule: Schedule, options: Options, rules: ProjectOptions, fit: Fit | None = None
) -> SummaryTable:
    """The projection of games that are already read, and perhaps fitted with the same options.

    The model and the day are those of `options`, so that a `fit` knows of no later games.
    """
    read = reading_notes(schedule)
    so_far = without_lapsed_games(_with_games_left(schedule, options, rules))
    # The tie-break by rating goes by this season alone, as it does in the standings.
    for_table = replace(options, model=Options.model) if spans_seasons(options) else options
    competition, facts, notes = competition_of(schedule, so_far, for_table, rules)
    playoffs, playoff_notes = _playoffs(schedule, competition, rules)
    notes += playoff_notes + options.idle_notes()
    if so_far.left.is_empty() and not (playoffs and playoffs.results):
        notes.append(NOTHING_LEFT)

    strengths = None
    if playoffs or len(so_far.left):
        contenders = playoffs.contenders if playoffs else np.arange(0)
        estimate, rated = _estimate(schedule, so_far, options, fit)
        strengths = Strengths(estimate, so_far, contenders, rated)
        if so_far.played.is_empty() and not spans_seasons(options):
            notes.append(LAST_SEASON)
    tell(notes)
    simulation = Simulation(competition, strengths, playoffs, options.overtime_as_tie)
    figures, chances = projection_columns(simulation, rules, options.jobs)
    summary = {
        "model": options.model,
        "simulations": rules.simulations,
        "seed": rules.seed,
        "simulation_error": 0.5 / math.sqrt(rules.simulations),
        "confidence": rules.confidence,
        "chances": list(chances),
    }
    columns = figures | chances
    return season_table(competition, columns, facts, "expected_place", summary, read + notes)


def _with_games_left(schedule: Schedule, options: Options, rules: ProjectOptions) -> SeasonSoFar:
    if rules.fixtures is None:
        so_far = season_so_far(schedule.listed, options, rules.season_ends, looks_ahead=True)
        if options.rank_only is None:
            refuse_slips(so_far)
        return so_far
    so_far = season_so_far(schedule.listed, options, rules.season_ends)
    fixtures, notes = read_fixtures(rules.fixtures, schedule.listed, options, each_once=True)
    if not fixtures["date"].has_nulls():
        fixtures = with_seasons(replace(schedule.listed, rows=fixtures), options).rows
    so_far = with_fixtures(so_far, fixtures, rules.season_ends)
    return replace(so_far, notes=(*so_far.notes, *notes))


def _playoffs(
    schedule: Schedule, competition: Competition, rules: ProjectOptions
) -> tuple[Playoffs | None, list[Note]]:
    if rules.playoffs is None:
        idle = [name for name in rules.changed() if hasattr(SeriesOptions, name)]
        return None, [idle_note(name, "a projection without playoffs") for name in idle]
    names = competition.tables.names.drop_nulls().to_list()
    bracket, notes = read_bracket_list(rules.playoffs, schedule.listed, names)
    series = series_by_round(bracket, rules)
    playoffs = Playoffs.of(bracket, series, competition)
    notes += series_notes(bracket, series, rules)
    return playoffs, notes + (playoffs.results.notes if playoffs.results else [])


def _estimate(
    schedule: Schedule, so_far: SeasonSoFar, options: Options, fit: Fit | None
) -> tuple[Estimate, Ints]:
    """The ratings as of the last game played, and the positions of the teams that they know of.

    A team that comes only in a later season is not among them, or it would shift the random draws.
    """
    known = schedule.played.keep(played_by(options.until))
    seasons = seasons_up_to(so_far.season, known, options) if len(known.rows) else {}
    if not seasons:
        raise FitError(
            f"{examples(known.files)}: no game has been played yet, so there is nothing to "
            "forecast from. Add earlier results, such as last season's."
        )
    last = next(reversed(seasons))
    if spans_seasons(options):
        sides = pl.concat(games.rows["home", "away"] for games in seasons.values())
        rated = np.union1d(sides.to_numpy(), so_far.positions)
    else:
        seasons, rated = {last: seasons[last]}, np.arange(len(known.teams))
    if len(rated) < len(known.teams):
        seasons = {season: _of_teams(games, rated) for season, games in seasons.items()}
    elif fit and last in fit.seasons:
        return fit.seasons[last].estimate, rated
    return fit_seasons(seasons, options, [last])[0].estimate, rated


def _of_teams(games: Games, teams: Ints) -> Games:
    return replace(games, rows=renumbered(games.rows, teams), teams=games.teams.gather(teams))
