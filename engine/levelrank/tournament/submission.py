"""Chances in Kaggle's submission format: for a tournament's field, or for a season's every team."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from levelrank.arrays import Floats, Ints
from levelrank.errors import InputError, TooLargeError
from levelrank.games.seasons import Season
from levelrank.models import fit_model
from levelrank.models.league import League
from levelrank.models.pairings import Pairings
from levelrank.notes import Note
from levelrank.options import Options
from levelrank.options.ratings import idle_note
from levelrank.options.tournaments import OddsOptions
from levelrank.tournament.bracket.odds import as_square
from levelrank.tournament.bracket.tree import Bracket, Entrant, byes_needed
from levelrank.tournament.forecasts import FORECASTERS
from levelrank.tournament.forecasts.fold import Forecaster
from levelrank.tournament.from_folder import event_outlook, named_season, open_folder
from levelrank.tournament.kaggle.files import leagues_in
from levelrank.tournament.kaggle.folder import Event, Folder
from levelrank.tournament.kaggle.season import MissingDataError
from levelrank.tournament.outlook import Answer, Outlook

MOST_PAIRED = 3000  # teams


def pair_table(season: Season, keys: Sequence[str], chances: Floats) -> pl.DataFrame:
    """ID is season_lower_higher, and Pred the chance that the lower id wins."""
    # Shorter numbers come first, so that 9 is lower than 10.
    sort_keys = [(len(key) if key.isdecimal() else 0, key) for key in keys]
    by_key = sorted(range(len(keys)), key=sort_keys.__getitem__)
    first, second = np.array(by_key)[np.array(np.triu_indices(len(keys), 1))]
    prefix = "" if season is None else f"{season}_"
    ids = prefix + pl.Series(keys).gather(first) + "_" + pl.Series(keys).gather(second)
    return pl.DataFrame({"ID": ids, "Pred": chances[first, second]}).drop_nans()


def field_pairs(outlook: Outlook, options: OddsOptions) -> Answer:
    """The pairs that the forecast covers."""
    table = pair_table(outlook.season, outlook.bracket.keys, outlook.pairings)
    forecaster = FORECASTERS.get(outlook.fit["model"]) if options.bracket is None else None
    if options.results is None or (forecaster and forecaster.heeds_results):
        return Answer(table, {})
    return Answer(table, {}, [idle_note("results", "the chances of pairs")])


def all_pairs(data: Any, options: OddsOptions, ratings: Options) -> tuple[list[Outlook], Answer]:
    """Every two teams of one season, in each league of a folder."""
    leagues = leagues_in(Path(data), options.league)
    if len(leagues) > 1 and options.results is not None:
        raise InputError("--results are one league's. Say which with --league, or leave them out.")
    opened = {
        league: open_folder(data, replace(options, league=league), ratings, needs_draws=False)
        for league in leagues
    }
    notes = [idle_note("pairs", "the pairs of all teams")] if options.pairs else []
    season = named_season(options)
    if season is None:
        season = max(max(folder.seasons) for folder, _ in opened.values())
        used = f"Used {season}, the latest with games."
        notes.append(Note("latest season", used, advice="Or give --season."))
    if len(leagues) == 1:
        outlook, answer = _league_pairs(*opened[leagues[0]], season, options, ratings.jobs)
        return [outlook], Answer(answer.table, {}, [*notes, *answer.notes])

    outlooks, tables = [], []
    for league, (folder, models) in opened.items():
        try:
            outlook, answer = _league_pairs(folder, models, season, options, ratings.jobs)
        except MissingDataError as error:
            raise InputError(
                f"For the {league}: {error.message} To write one league, give --league."
            ) from None
        said = [note.about(league.title()) for note in (*outlook.notes, *answer.notes)]
        outlooks.append(replace(outlook, fit=outlook.fit | {"league": league}, notes=said))
        tables.append(answer.table)
    table = pl.concat(tables)
    if table["ID"].is_duplicated().any():
        raise InputError(f"{data}: men's and women's teams share ids. Give one --league at a time.")
    return outlooks, Answer(table, {}, notes)


def _league_pairs(
    folder: Folder,
    models: dict[str, Forecaster],
    season: int,
    options: OddsOptions,
    jobs: int | None,
) -> tuple[Outlook, Answer]:
    """The forecast's pairs, and by least squares those that it does not cover."""
    if _has_draw(folder, season):
        outlook = event_outlook(folder, models, season, folder.event, options, jobs)
    else:
        outlook = _unseeded_outlook(folder, models, season, options, jobs)
    field = field_pairs(outlook, options)
    table = _least_squares_pairs(folder, season).update(field.table, "ID", "full").sort("ID")
    notes = [*field.notes]
    if (covered := len(field.table)) < len(table):
        finding = (
            f"The forecast covers {covered:,} of {len(table):,} pairs; least squares, the rest."
        )
        notes.append(Note("result", finding))
    return outlook, Answer(table, {}, notes)


def _least_squares_pairs(folder: Folder, season: int) -> pl.DataFrame:
    """The chances of all pairs.

    Kaggle wants every pair, so groups that no games link are taken to be level on average.
    """
    keys = _ids(folder, _teams_of(folder, season))
    estimate = fit_model(League.of(folder.regular(season).games, Options()), Options())
    edges = estimate.edges(Pairings.neutral(*np.triu_indices(len(keys), 1)))
    return pair_table(season, keys, as_square(len(keys), estimate.outcomes.win_chance(edges)))


def _has_draw(folder: Folder, season: int) -> bool:
    try:
        folder.event(season)
    except MissingDataError:
        return False
    return True


def _unseeded_outlook(
    folder: Folder,
    models: dict[str, Forecaster],
    season: int,
    options: OddsOptions,
    jobs: int | None,
) -> Outlook:
    finding = f"The draw of {season} is not out yet, so the forecast goes without seeds."
    folder.notes.append(Note("no seeds", finding))
    try:
        outlook = event_outlook(folder, models, season, partial(_everyone, folder), options, jobs)
    except MissingDataError as error:
        if "default" in models:
            raise
        raise MissingDataError(
            f"{error.message} Before the draw a forecast must cover every team, as `default` does."
        ) from None
    return replace(outlook, is_drawn=False)


def _everyone(folder: Folder, season: int) -> Event:
    """A tournament with no seeds, of all the teams in the season's largest linked group."""
    teams = _teams_of(folder, season)
    teams = teams[folder.regular(season).components.group[teams] == 0]
    named = zip(folder.games.teams.gather(teams), _ids(folder, teams), teams.tolist(), strict=True)
    entrants = [Entrant(name, key, None, position) for name, key, position in named]
    byes = [None] * byes_needed(len(entrants))
    return Event(season, Bracket.of_lines([*entrants, *byes]), None)


def _teams_of(folder: Folder, season: int) -> Ints:
    """The positions of the teams that played in a season."""
    regular = folder.regular(season)
    teams = np.union1d(regular.column("home"), regular.column("away"))
    if len(teams) > MOST_PAIRED:
        raise TooLargeError(
            f"--all-pairs takes at most {MOST_PAIRED:,} teams, and {season} has {len(teams):,}. "
            "Use --pairs."
        )
    return np.asarray(teams)


def _ids(folder: Folder, teams: Ints) -> list[str]:
    games = folder.games
    ids = games.spellings.filter(pl.col("spelling").str.contains(r"^\d+$")).unique("team")
    return games.teams.gather(teams).replace(ids["team"], ids["spelling"]).to_list()
