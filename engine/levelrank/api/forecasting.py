"""From DATA, or from games and a bracket, to a forecast: what the tournament functions share."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from levelrank.api.ratings import fit_games
from levelrank.api.season import playing
from levelrank.arrays import Floats, Ints
from levelrank.errors import FitError, InputError, examples
from levelrank.games.read import NoGamesError, read_games, source_paths
from levelrank.games.seasons import Season
from levelrank.inference.comparisons import win_chances
from levelrank.notes import Note
from levelrank.options import Options
from levelrank.options.tournaments import FOLDER, FieldOptions, ForecastOptions
from levelrank.runtime.feedback import tell
from levelrank.runtime.parallel import one_thread, parallel_map
from levelrank.spelling import flag
from levelrank.tournament.bracket.files import played_in, read_bracket_list
from levelrank.tournament.bracket.odds import given, round_odds
from levelrank.tournament.bracket.tree import Bracket
from levelrank.tournament.forecasts import chosen_forecasters
from levelrank.tournament.forecasts.fold import Fold, Forecaster
from levelrank.tournament.kaggle.files import find_files
from levelrank.tournament.kaggle.folder import Folder
from levelrank.tournament.kaggle.rating_tables import locate_table
from levelrank.tournament.kaggle.season import COMPONENTS, MissingDataError, RegularSeason

SECONDS_A_GAME = 4e-6  # a rough guess, for each kind of fit


@dataclass(frozen=True)
class Outlook:
    """One tournament as a model sees it."""

    season: Season
    bracket: Bracket
    known: Ints  # the last round that each team is known to have won
    pairings: Floats  # [i, j]: the chance that i beats j, whatever is known
    fit: dict[str, Any]
    notes: list[Note]
    folder: Folder | None = None

    @cached_property
    def chances(self) -> Floats:
        return given(self.bracket, self.pairings, self.known)

    @cached_property
    def odds(self) -> Floats:
        return round_odds(self.bracket, self.chances)


def outlook(data: Any, options: FieldOptions, ratings: Options) -> Outlook:
    if len(options.model) > 1:
        raise InputError("Give one --model. `levelrank backtest` compares several.")
    if options.bracket is None and not is_folder(data):
        raise InputError(
            f"{data if isinstance(data, str | os.PathLike) else 'This'} is not a folder of "
            "Kaggle's files. With a games file, list the teams in --bracket FILE."
        )
    with one_thread():
        return (_from_folder if options.bracket is None else _from_games)(data, options, ratings)


def is_folder(data: Any) -> bool:
    return isinstance(data, str | os.PathLike) and os.path.isdir(data)  # noqa: PTH112


def data_files(data: Any, given: Mapping[str, Any]) -> list[Path]:
    """Every file on which a result from a DATA folder may depend, under these keyword options."""
    options = ForecastOptions.parse({f.name: given.get(f.name) for f in fields(ForecastOptions)})
    named = [each for each in (*options.model, *options.predictors) if isinstance(each, str)]
    tables = [found[0] for text in named if (found := locate_table(text, Path(data)))]
    files = find_files(Path(data), options.league)
    return sorted({*files.values(), *source_paths(files["games"]), *tables})


def open_folder(
    data: Any, options: ForecastOptions, ratings: Options
) -> tuple[Folder, dict[str, Forecaster]]:
    usable = {entry.name for entry in Options.within(FOLDER)}
    for name in ratings.changed():
        if name not in usable:
            raise InputError(f"{flag(name)} is for a games file, not for a DATA folder.")
    changed = [flag(name) for name in ratings.changed() if name != "jobs"]
    folder = Folder(Path(data), options.league, ratings)
    models = chosen_forecasters(options, folder)
    rated = {kind for model in models.values() for kind in model.fits} - {COMPONENTS}
    if changed and not rated:
        finding = f"{examples(changed)} had no effect: these forecasts set their own."
        folder.notes.append(Note("idle option", finding))
    return folder, models


def fit_seasons(folder: Folder, models: Iterable[Forecaster], last: int, jobs: int | None) -> None:
    """Make the regular-season fits that the models need, up to the season `last`."""
    kinds = sorted({kind for model in models for kind in model.fits})
    seasons = [season for year, season in folder.seasons.items() if year <= last]
    if kinds and seasons:
        seconds = [len(kinds) * len(season.games.rows) * SECONDS_A_GAME for season in seasons]
        work = partial(RegularSeason.fitted, kinds=kinds)
        for season, fits in zip(
            seasons, parallel_map(work, seasons, seconds, jobs, "Seasons"), strict=True
        ):
            season.fits = fits


def coefficient_notes(fit: Mapping[str, Any]) -> list[Note]:
    """A regression's coefficients and standard errors, in words."""
    if not fit.get("training_seasons"):
        return []
    terms = ", ".join(
        f"{term['predictor']} {term['coefficient']:.4g} "
        + ("(at its bound)" if term["se"] is None else f"± {term['se']:.2g}")
        for term in fit["coefficients"]
    )
    games, seasons = fit["training_games"], spans(fit["training_seasons"])
    finding = f"{fit['model']} for {fit['season']}, from {games:,} games of {seasons}: {terms}."
    return [Note("coefficients", finding)]


def spans(seasons: Sequence[int]) -> str:
    """Give "2003-2007, 2009"."""
    runs = np.split(np.array(seasons), np.flatnonzero(np.diff(seasons) != 1) + 1)
    return ", ".join(f"{run[0]}" + f"-{run[-1]}" * (len(run) > 1) for run in runs)


def _from_folder(data: Any, options: FieldOptions, ratings: Options) -> Outlook:
    folder, models = open_folder(data, options, ratings)
    [(name, model)] = models.items()
    if options.season is None:
        season = max(folder.seasons.keys() & folder.tournaments or folder.seasons)
        used = f"Used {season}, the latest with seeds and games."
        folder.notes.append(Note("latest season", used, advice="Or give --season."))
    elif options.season.isdecimal() and len(options.season) < 10:
        season = int(options.season)
    else:
        raise InputError(f'--season must be a year such as 2019, not "{options.season}".')
    try:
        event = folder.event(season)
        known = _known(event.bracket, options.results, season, Options(), folder.notes)
        if model.fits:
            folder.regular(season)
        fit_seasons(folder, [model], season, ratings.jobs)
        earlier = [year for year in folder.tournaments if year < season]
        forecast = model.predict(Fold(folder, event, known, earlier))
    except (MissingDataError, FitError) as error:
        raise type(error)(
            f"{data}: no {name} forecast for {season}: {error.message} Add what is lacking, or "
            "choose another --season or --model."
        ) from None
    fit = {"season": season, "model": name, **forecast.summary}
    notes = [*folder.notes, *forecast.notes, *coefficient_notes(fit)]
    tell(notes)
    return Outlook(season, event.bracket, known, forecast.chances, fit, notes, folder)


def _from_games(games: Any, options: FieldOptions, ratings: Options) -> Outlook:
    if is_folder(games):
        raise InputError(
            f"{games} is a folder, whose slots are its bracket. With --bracket, give a games file."
        )
    if options.predictors or options.league:
        raise InputError("--predictors and --league are for a DATA folder, not for a games file.")
    model = Options.parse({"model": next(iter(options.model), None)}).model
    fit = fit_games(games, replace(ratings, model=model, season=options.season), latest=True)
    [season] = fit.seasons.values()
    bracket = read_bracket_list(options.bracket, fit.games)
    teams = playing(season.estimate.league, bracket.positions)
    first, second = np.triu_indices(bracket.size, 1)
    pairings = np.full((bracket.size, bracket.size), 0.5)
    pairings[first, second] = win_chances(season.estimate, teams[first], teams[second])
    pairings[second, first] = 1 - pairings[first, second]
    if np.isnan(pairings).any():
        raise FitError(
            f"{examples(fit.games.files)}: the games are too few to show how much results vary. "
            "Add games, or use --model bradley-terry."
        )
    notes: list[Note] = []
    known = _known(bracket, options.results, season.season, Options(aliases=ratings.aliases), notes)
    tell(notes)
    return Outlook(season.season, bracket, known, pairings, season.summary, fit.records + notes)


def _known(
    bracket: Bracket, results: Any, season: Season, options: Options, notes: list[Note]
) -> Ints:
    if results is None:
        return bracket.undecided
    try:
        games = read_games(results, options)
    except NoGamesError:
        finding = "--results holds no played game yet, so every game is undecided."
        notes.append(Note("results", finding))
        return bracket.undecided
    notes += games.notes
    source = examples(games.files)
    if season is not None and not games.rows["season"].has_nulls():
        games = games.keep(pl.col("season").cast(pl.String) == str(season))
        finding = f"{source}: took the {len(games.rows):,} of season {season} as decided."
        notes.append(Note("results", finding, len(games.rows)))
    played = played_in(bracket, games)
    return bracket.after(played.winner, played.loser, source)
