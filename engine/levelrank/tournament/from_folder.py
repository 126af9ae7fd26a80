"""A tournament's outlook from a DATA folder: opening it, fitting its seasons, and forecasting."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from levelrank.errors import FitError, InputError
from levelrank.games.gather import source_paths
from levelrank.notes import Note
from levelrank.options import Options, Scope
from levelrank.options.ratings import idle_note
from levelrank.options.tournaments import FOLDER, FieldOptions, ForecastOptions, SeriesOptions
from levelrank.runtime.parallel import parallel_map
from levelrank.spelling import flag
from levelrank.tournament.bracket.odds import with_known_results
from levelrank.tournament.bracket.results import read_results
from levelrank.tournament.bracket.series import Series
from levelrank.tournament.forecasts import chosen_forecasters
from levelrank.tournament.forecasts.fold import Fold, Forecaster
from levelrank.tournament.kaggle.files import find_files, leagues_in
from levelrank.tournament.kaggle.folder import Event, Folder
from levelrank.tournament.kaggle.rating_tables import locate_table
from levelrank.tournament.kaggle.season import COMPONENTS, MissingDataError, RegularSeason
from levelrank.tournament.outlook import Outlook

SECONDS_A_GAME = 4e-6  # a rough guess, for each kind of fit


def is_folder(data: Any) -> bool:
    return isinstance(data, str | os.PathLike) and os.path.isdir(data)  # noqa: PTH112


def data_files(data: Any, given: Mapping[str, Any]) -> list[Path]:
    """Every file on which a result from a DATA folder may depend, under these keyword options."""
    options = ForecastOptions.parse({f.name: given.get(f.name) for f in fields(ForecastOptions)})
    named = [each for each in (*options.model, *options.predictors) if isinstance(each, str)]
    paths = {found[0] for text in named if (found := locate_table(text, Path(data)))}
    of_all = bool(given.get("all_pairs"))
    for league in leagues_in(Path(data), options.league) if of_all else [options.league]:
        files = find_files(Path(data), league, needs_draws=not of_all)
        paths |= {*files.values(), *source_paths(files["games"])}
    return sorted(paths)


def open_folder(
    data: Any, options: ForecastOptions, ratings: Options, needs_draws: bool = True
) -> tuple[Folder, dict[str, Forecaster]]:
    """The folder, and the forecasts that the options ask for, by name."""
    usable = {entry.name for entry in Options.within(FOLDER)}
    usable -= {entry.name for entry in Options.within(Scope.READING)}
    unusable = [name for name in ratings.changed() if name not in usable]
    unusable += [entry.name for entry in fields(SeriesOptions) if getattr(options, entry.name, ())]
    if unusable:
        raise InputError(f"{flag(unusable[0])} is for a games file, not for a DATA folder.")
    folder = Folder(Path(data), options.league, ratings, needs_draws)
    models = chosen_forecasters(options, folder)
    folder.notes += _idle_options(ratings, models.values())
    return folder, models


def _idle_options(ratings: Options, models: Iterable[Forecaster]) -> list[Note]:
    """Rating options bear only on the rating models that serve as predictors."""
    rating_models = sorted({kind for model in models for kind in model.fits} - {COMPONENTS})
    if rating_models:
        return ratings.idle_notes(rating_models)
    changed = [name for name in ratings.changed() if name != "jobs"]
    return [idle_note(name, "these forecasts, which set their own") for name in changed]


def fit_seasons(folder: Folder, models: Iterable[Forecaster], last: int, jobs: int | None) -> None:
    """Make the regular-season fits that the models need, up to the season `last`."""
    kinds = sorted({kind for model in models for kind in model.fits})
    seasons = [season for year, season in folder.seasons.items() if year <= last]
    if kinds and seasons:
        seconds = [len(kinds) * len(season.games.rows) * SECONDS_A_GAME for season in seasons]
        work = partial(RegularSeason.fitted, kinds=kinds)
        fitted = parallel_map(work, seasons, seconds, jobs, "Seasons")
        for season, fits in zip(seasons, fitted, strict=True):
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
    games, seasons = fit["training_games"], year_ranges(fit["training_seasons"])
    finding = f"{fit['model']} for {fit['season']}, from {games:,} games of {seasons}: {terms}."
    return [Note("coefficients", finding)]


def year_ranges(seasons: Sequence[int]) -> str:
    """Give "2003-2007, 2009"."""
    runs = np.split(np.array(seasons), np.flatnonzero(np.diff(seasons) != 1) + 1)
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs)


def folder_outlook(
    data: Any, options: FieldOptions, ratings: Options, must_be_current: bool = False
) -> Outlook:
    """With `must_be_current`, no earlier season stands in for one that has no seeds yet."""
    folder, models = open_folder(data, options, ratings)
    season = named_season(options)
    if season is None:
        latest = max(folder.seasons)
        season = max(folder.seasons.keys() & folder.tournaments, default=latest)
        if must_be_current and season < latest:
            raise InputError(
                f"{data} has no seeds for {latest} yet, so its field is not known. Use "
                f"--all-pairs, which needs none, or for the last tournament --season {season}."
            )
        used = f"Used {season}, the latest with seeds and games."
        if season < latest:
            used += f" {latest} has no seeds yet."
        folder.notes.append(Note("latest season", used, advice="Or give --season."))
    return event_outlook(folder, models, season, folder.event, options, ratings.jobs)


def named_season(options: FieldOptions) -> int | None:
    if options.season is None:
        return None
    if not options.season.isdecimal() or len(options.season) > 9:
        raise InputError(f'--season must be a year such as 2019, not "{options.season}".')
    return int(options.season)


def event_outlook(
    folder: Folder,
    models: Mapping[str, Forecaster],
    season: int,
    event_of: Callable[[int], Event],
    options: FieldOptions,
    jobs: int | None,
) -> Outlook:
    """One model's forecast for `event_of(season)`, trained on all earlier tournaments."""
    [(name, model)] = models.items()
    try:
        event = event_of(season)
        bracket = event.bracket
        single_games = [Series()] * (bracket.rounds + 1)
        known, _, notes = read_results(options.results, bracket, single_games, season, Options())
        if model.fits:
            folder.regular(season)  # raises if the season has no games, before others are fitted
        fit_seasons(folder, [model], season, jobs)
        forecast = model.predict(Fold(folder, event, known, folder.tournaments_before(season)))
    except (MissingDataError, FitError) as error:
        raise type(error)(
            f"{folder.path}: no {name} forecast for {season}: {error.message} Add what is lacking, "
            "or choose another --season or --model."
        ) from None
    fit = {"season": season, "model": name, **forecast.summary}
    notes = [*folder.notes, *notes, *forecast.notes, *coefficient_notes(fit)]
    chances = with_known_results(bracket, forecast.chances, known)
    return Outlook(season, bracket, known, forecast.chances, chances, fit, notes)
