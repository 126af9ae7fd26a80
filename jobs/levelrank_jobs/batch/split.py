"""The first stage: a league's games become units that stand alone."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from levelrank.api.publishing.inputs import recorded_reads
from levelrank.api.publishing.units import (
    Directory,
    Games,
    Portion,
    Season,
    advice_on,
    options_for_fits,
    read_with_public_names,
    split_seasons,
)
from levelrank.api.season import expected_seconds, seasons_up_to, spans_seasons
from levelrank.notes import Note
from levelrank.options import Options
from levelrank.registry import MODELS
from levelrank_jobs.batch import lost_games
from levelrank_jobs.batch.cache import key_of, pack
from levelrank_jobs.batch.inputs import sources
from levelrank_jobs.batch.plan import Plan, Setting, Unit, first_by_season
from levelrank_jobs.batch.tally import Tally

NO_SCORES = Note(
    "no scores",
    "Not every game has a score, so the ratings go by wins, and there is no least-squares table.",
    advice='For a table of each season alone, add "bradley-terry" to the models.',
)


def split(plan: Plan, setting: Setting) -> tuple[list[Unit], list[Note], dict[str, str]]:
    """List the units, and set aside on disk the games of those that have no result yet.

    The notes on the games come too, and the hash of each input as it was read.
    """
    models = plan.entry.models
    # If any model rates season by season, the games must allow that.
    options = Options.parse(plan.entry.options | {"model": first_by_season(models)})
    with lost_games.told_with_errors(plan, setting), recorded_reads() as read:
        games = read_with_public_names(sources(plan.entry), options, plan.public)
    if _does_without_scores(plan, games, options):
        models = [model for model in models if not MODELS[model].needs_scores]
        options, games = replace(options, model=models[0]), games.noting(NO_SCORES)
    seasons = split_seasons(games, options)
    wanted, notes = list(seasons), list(games.notes)
    notes += [note.about(options.model) for note in advice_on(games, seasons, options)]
    if spanning := [model for model in models if MODELS[model].spans_seasons]:
        seasons = seasons_up_to(wanted[-1], games, replace(options, model=spanning[0]))
    directory = Directory.of(seasons)
    tally = lost_games.checked(Tally.of(games, directory, read, plan), plan, setting)
    setting.cache.put(plan.key("tally"), tally.packed())
    setting.cache.put(plan.key("directory"), pack(*directory.stored()))
    by_model = [options_for_fits(replace(options, model=m), games) for m in models]
    return list(_units(plan, seasons, wanted, by_model, setting)), notes, read


def _does_without_scores(plan: Plan, games: Games, options: Options) -> bool:
    """Whether to leave out a default model that needs scores, because chosen games lack them.

    One that has been published stays, and fails the league: its table would go stale unseen.
    """
    if plan.entry.has_own_models or not games.rows["home_score"].has_nulls():
        return False
    if options.model in plan.last.get("tables", {}):
        return False
    chosen = split_seasons(games, replace(options, model=plan.entry.models[0]))
    return any(season.rows["home_score"].has_nulls() for season in chosen.values())


def _units(
    plan: Plan,
    seasons: dict[Season, Games],
    wanted: list[Season],
    by_model: list[Options],
    setting: Setting,
) -> Iterator[Unit]:
    spanning = [options for options in by_model if spans_seasons(options)]
    yield from _units_on(seasons, 0, wanted, True, spanning, plan, setting)
    by_season = [options for options in by_model if not spans_seasons(options)]
    first_row = 0
    for season, games in seasons.items():
        if season in wanted:
            is_latest = season == wanted[-1]
            yield from _units_on(
                {season: games}, first_row, [season], is_latest, by_season, plan, setting
            )
        first_row += len(games.rows)


def _units_on(
    seasons: dict[Season, Games],
    first_row: int,
    wanted: list[Season],
    has_latest: bool,
    by_model: list[Options],
    plan: Plan,
    setting: Setting,
) -> list[Unit]:
    """The units that share one portion of the games."""
    if not by_model:
        return []
    portion = Portion.of(seasons, [name for name, _ in by_model[0].anchor])
    content, games_key = portion.digest(), plan.key("games", list(seasons))
    units = []
    for kind, options in product(["fit", "history"] if has_latest else ["fit"], by_model):
        key = key_of(setting.program, kind, content, wanted, has_latest, vars(options))
        guess = sum(expected_seconds(games, options) for games in seasons.values())
        is_cached = setting.cache.get(key) is not None
        units.append(
            Unit(kind, wanted, has_latest, options, key, games_key, first_row, guess, is_cached)
        )
    if not all(unit.cached for unit in units):
        setting.cache.put(games_key, pack(*portion.stored()))
    return units
