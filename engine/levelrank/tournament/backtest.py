"""Scoring forecasts on the past tournaments of a DATA folder."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain, product
from typing import Any, NamedTuple

import polars as pl

from levelrank.errors import FitError, InputError
from levelrank.notes import Note
from levelrank.options import Options
from levelrank.options.ratings import idle_note
from levelrank.options.tournaments import BacktestOptions
from levelrank.runtime.feedback import tell
from levelrank.runtime.parallel import parallel_map
from levelrank.tournament.forecasts.fold import Fold, Forecast, Forecaster
from levelrank.tournament.forecasts.scores import (
    Score,
    Scores,
    favourites,
    measures,
    paired_differences,
    score,
)
from levelrank.tournament.from_folder import (
    coefficient_notes,
    fit_seasons,
    open_folder,
    year_ranges,
)
from levelrank.tournament.kaggle.folder import Folder
from levelrank.tournament.kaggle.season import MissingDataError
from levelrank.tournament.outlook import Answer

FOLD_SECONDS = 0.01  # a rough guess, for sharing work among processes
UNFINISHED = Note(
    "unfinished", "The tournament is unfinished, so its points count only the games played."
)
IN_SAMPLE = Note(
    "in sample", "In sample: a trained model has seen the results that it is scored on."
)


class Folds(NamedTuple):
    """What came of all models in all seasons."""

    scores: dict[str, dict[int, Score]]  # by model, then by season
    fits: list[dict[str, Any]]
    notes: list[Note]


def backtest_tournaments(
    data: Any, options: BacktestOptions, ratings: Options
) -> tuple[Answer, pl.DataFrame]:
    """Score each model in each season, from round 1 on, with the play-ins taken as known.

    The second result has each game's favourite under each model, for the calibration.
    """
    folder, models = open_folder(data, options, ratings)
    seasons = options.seasons or [year for year in folder.tournaments if year in folder.results]
    if not seasons:
        raise InputError(f"{data} has no tournament results to score. Add Kaggle's file of them.")
    fit_seasons(folder, models.values(), max(seasons), ratings.jobs)
    for model in models.values():
        if model.prepare:
            model.prepare(folder, seasons, ratings.jobs)
    scores, fits, fold_notes = _run_folds(folder, models, seasons, options, ratings.jobs)
    notes = folder.notes + fold_notes
    if not scores:
        tell(notes)
        raise InputError(f"{data}: no season could be scored. {notes[-1].for_command()}")

    if options.validation != "forward" and not any(m.heeds_validation for m in models.values()):
        notes.append(idle_note("validation", " or ".join(models)))
    elif options.validation == "in-sample":
        notes.append(IN_SAMPLE)
    totals = [
        {"model": name, "seasons": year_ranges(list(each)), **measures(each)}
        for name, each in scores.items()
    ]
    differences = paired_differences(scores)
    latest = {fit["model"]: fit for fit in fits}
    notes += [note for fit in latest.values() for note in coefficient_notes(fit)]
    against_first = {
        row["model"]: row for row in differences if row["baseline"] == totals[0]["model"]
    }
    if not options.totals:
        notes += [
            Note("score", _score_in_words(total, against_first.get(total["model"])))
            for total in totals
        ]
    summary = {"validation": options.validation, "models": totals, "differences": differences}
    table = _totals(totals, against_first) if options.totals else _by_season(scores)
    return Answer(table, summary | {"fits": fits}, notes), favourites(scores)


def _run_folds(
    folder: Folder,
    models: Mapping[str, Forecaster],
    seasons: Sequence[int],
    options: BacktestOptions,
    jobs: int | None,
) -> Folds:
    # A task carries the whole folder to its worker, which takes as long as many folds.
    work = partial(_run_model, folder, seasons, options)
    seconds = [FOLD_SECONDS * len(seasons)] * len(models)
    outcomes = chain(*parallel_map(work, list(models.values()), seconds, jobs, "Folds"))
    scores: dict[str, dict[int, Score]] = {}
    seasons_by_note: dict[tuple[str, Note], list[int]] = {}
    fits = []
    for (name, season), outcome in zip(product(models, seasons), outcomes, strict=True):
        if isinstance(outcome, str):
            why = outcome.replace(f"season {season} ", "it ")
            said: Sequence[Note] = [Note("left out", f"Left out: {why}")]
        else:
            forecast, fold_score = outcome
            scores.setdefault(name, {})[season] = fold_score
            fits.append({"season": season, "model": name, **forecast.summary})
            is_finished = folder.event(season).is_finished
            said = forecast.notes if is_finished else [*forecast.notes, UNFINISHED]
        for note in said:
            seasons_by_note.setdefault((name, note), []).append(season)
    notes = [
        note.about(f"{name}, {year_ranges(years)}")
        for (name, note), years in seasons_by_note.items()
    ]
    return Folds(scores, fits, notes)


def _run_model(
    folder: Folder, seasons: Sequence[int], options: BacktestOptions, model: Forecaster
) -> list[tuple[Forecast, Score] | str]:
    return [_run_fold(folder, model, season, seasons, options) for season in seasons]


def _run_fold(
    folder: Folder, model: Forecaster, season: int, seasons: Sequence[int], options: BacktestOptions
) -> tuple[Forecast, Score] | str:
    """A model's forecast and score for a season, or why it has none."""
    training = {
        "forward": folder.tournaments_before(season),
        "leave-one-out": [year for year in seasons if year != season],
        "in-sample": seasons,
    }[options.validation]
    try:
        event = folder.event(season)
        fold = Fold(folder, event, event.through.clip(max=0), training)
        forecast = model.predict(fold)
        return forecast, score(fold, forecast, options)
    except (MissingDataError, FitError) as error:
        return error.message


def _by_season(scores: Mapping[str, Scores]) -> pl.DataFrame:
    return pl.DataFrame(
        {"model": name, "season": season, **measures({season: each})}
        for name, seasons in scores.items()
        for season, each in seasons.items()
    )


def _totals(totals: list[dict[str, Any]], against_first: Mapping[str, Any]) -> pl.DataFrame:
    paired = ("log_loss_difference", "log_loss_se", "points_difference", "points_se")
    rows = [
        total | {name: against_first.get(total["model"], {}).get(name) for name in paired}
        for total in totals
    ]
    return pl.DataFrame(rows, schema_overrides=dict.fromkeys(paired, pl.Float64))


def _score_in_words(total: Mapping[str, Any], difference: Mapping[str, Any] | None) -> str:
    text = (
        f"{total['model']}: log loss {total['log_loss']:.4f} in {total['games']:,} games, and "
        f"{total['points']:,.0f} points a bracket."
    )
    if difference is None or difference["log_loss_se"] is None:
        return text
    gap, se = difference["log_loss_difference"], difference["log_loss_se"]
    return (
        f"{text} Less {difference['baseline']}'s log loss in the {difference['games']:,} games "
        f"that both have: {gap:+.4f} ± {se:.4f}."
    )
