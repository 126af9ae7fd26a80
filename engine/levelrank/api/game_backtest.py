"""The backtest on a file of games: read them, walk each model forward, and report."""

from dataclasses import replace
from typing import Any

import polars as pl

from levelrank.errors import InputError, counted, examples, suggestion
from levelrank.evaluation.calendar import Calendar
from levelrank.evaluation.elo import elo_forecasts
from levelrank.evaluation.report import Report
from levelrank.evaluation.walk_forward import model_forecasts
from levelrank.games.read import read_games
from levelrank.games.seasons import split_seasons
from levelrank.games.table import Games
from levelrank.inference.advice import half_life_notes
from levelrank.notes import Note, texts
from levelrank.options import Options
from levelrank.options.forecasts import ELO, AnyBacktestOptions, forecast_model
from levelrank.options.ratings import idle_note
from levelrank.registry import MODELS, options_not_taken
from levelrank.runtime.feedback import tell


def backtest_games(
    source: Any, settings: AnyBacktestOptions, options: Options
) -> tuple[pl.DataFrame, dict[str, Any]]:
    """The table that was asked for, and the summary."""
    models = _model_names(settings, options)
    games = read_games(source, options, benchmark=settings.benchmark)
    tell(games.notes)
    calendar = _calendar(games, settings, options)
    benchmark, counts, notes = _benchmark(calendar, settings.benchmark)
    notes += _idle_notes(models, options)

    forecasts = {}
    for name in models:
        if name == ELO:
            forecasts[name] = elo_forecasts(calendar, with_home=not options.no_home)
        else:
            own = _options_for(name, options)
            forecasts[name], failures = model_forecasts(calendar, own)
            notes += [note.about(name) for note in _memory_notes(calendar, own) + failures]
    for name, chances in benchmark.items():
        forecasts[f"{name} (benchmark)" if name in forecasts else name] = chances

    report = Report(calendar.tested(), forecasts, counts, settings.ties)
    notes += report.notes() + ([] if settings.totals else report.verdicts())
    tell(notes)
    summary = {"test_from": str(calendar.starts[0]), "every_days": settings.period.days}
    summary |= report.summary() | {"notes": texts([*games.notes, *notes])}
    return _chosen_table(report, settings), summary


def _model_names(settings: AnyBacktestOptions, options: Options) -> list[str]:
    """The models to score, each once."""
    known = [*MODELS, ELO]
    names = [str(name).lower().replace("_", "-") for name in settings.model]
    for name in names:
        if name not in known:
            raise InputError(
                f'There is no model "{name}" for games.{suggestion(name, known)} '
                f"The models are {', '.join(known)}."
            )
    return list(dict.fromkeys(names)) or [forecast_model(options).model]


def _calendar(games: Games, settings: AnyBacktestOptions, options: Options) -> Calendar:
    """With --season, the test is over that season's days, and earlier games are still known."""
    games.require_dates("a backtest")
    every_season = replace(options, season=None, all_together=not options.season_starts)
    rows = pl.concat(part.rows for part in split_seasons(games, every_season).values())
    start = settings.test_from
    if options.season is not None:
        [chosen] = split_seasons(games, options).values()
        days = chosen.rows["date"].sort()
        rows, start = rows.filter(pl.col("date") <= days[-1]), max(start or days[0], days[0])
    if start is None:
        raise InputError(
            f"{examples(games.files)}: say with --test-from DATE where the test starts. The games "
            f"run from {rows['date'].min()!s} to {rows['date'].max()!s}."
        )
    return Calendar.of(replace(games, rows=rows), start, settings.period)


def _benchmark(
    calendar: Calendar, name: str | None
) -> tuple[dict[str, pl.DataFrame], pl.Series, list[Note]]:
    """The benchmark's chances by its name, and by tested game whether it has any to score."""
    rows = calendar.games.rows.slice(calendar.bounds[0])
    if name is None:
        return {}, pl.repeat(True, len(rows), eager=True), []
    win, tie = pl.col("benchmark_win"), pl.col("benchmark_tie").fill_null(0)
    chances = rows.select(
        win_probability=win, tie_probability=tie, loss_probability=(1 - win - tie).clip(0)
    )
    counts, notes = rows["benchmark_win"].is_not_null(), []
    if not counts.any():
        raise InputError(
            f'{examples(calendar.games.files)}: "{name}_win" is empty for every tested game. '
            "Choose another --test-from, or leave out --benchmark."
        )
    if lacking := rows["benchmark_win"].null_count():
        finding = (
            f"So that all are scored on the same games, {counted(lacking, 'game')} with no chance "
            f"from {name} {'is' if lacking == 1 else 'are'} left out."
        )
        advice = "Without --benchmark, every game is scored."
        notes.append(Note("no benchmark", finding, lacking, advice=advice))
    return {name: chances}, counts, notes


def _options_for(model: str, options: Options) -> Options:
    """The options without those of other models, since all share one command line."""
    unset = {name: getattr(Options, name) for name in options_not_taken(model)}
    return replace(options, model=model, season=None, **unset)


def _idle_notes(models: list[str], options: Options) -> list[Note]:
    if rating_models := [name for name in models if name != ELO]:
        return options.idle_notes(rating_models)
    unused = {"covariate", *options_not_taken()}
    return [idle_note(name, ELO) for name in options.changed() if name in unused]


def _memory_notes(calendar: Calendar, options: Options) -> list[Note]:
    """Say so if a model of one season remembers less, or more, than might be thought."""
    if options.half_life:
        return half_life_notes(calendar.games, [calendar.games.rows["season"][-1]], options)
    if not calendar.lacks_seasons or options.all_together or MODELS[options.model].spans_seasons:
        return []
    finding = "The games name no season, so each fit counts all earlier years alike."
    return [Note("no seasons", finding, advice="Use --half-life DAYS or --season-starts MM-DD.")]


def _chosen_table(report: Report, settings: AnyBacktestOptions) -> pl.DataFrame:
    if settings.totals:
        return report.totals()
    if settings.per_game:
        return report.per_game()
    if settings.by_week:
        return report.by_week()
    return report.calibration() if settings.calibration else report.by_season()
