"""The first stage: a league's games become units that stand alone."""

import hashlib
from dataclasses import asdict, replace

import numpy as np
import polars as pl

from levelrank.api.season import expected_seconds
from levelrank.arrays import Ints
from levelrank.games.cleaning.names import find_teams
from levelrank.games.read import read_games
from levelrank.games.seasons import split_seasons
from levelrank.games.table import Games
from levelrank.options import Options, Scope
from levelrank_jobs.batch.cache import key_of, pack
from levelrank_jobs.batch.plan import Plan, Setting, Unit
from levelrank_jobs.site.evidence import has_trend

# These choose the games or dress the table. A fit sees only their effect on its games.
NOT_FOR_FITS = Scope.READING | Scope.CHOOSING | Scope.TEAM_INFO | Scope.RUNNING


def split(plan: Plan, setting: Setting) -> Plan:
    """List the units, and set aside on disk the games of those that have no result yet."""
    options = Options.parse(plan.entry.options)
    games = read_games(plan.entry.source, options)
    seasons = split_seasons(games, options)
    anchors = find_teams(games, [name for name, _ in options.anchor])
    for_fits = _for_fits(options, games.teams.gather(anchors))
    units, first_row = [], 0
    for number, (season, part) in enumerate(seasons.items(), 1):
        rows, teams = _standing_alone(part, anchors)
        digest = hashlib.sha256(
            rows.drop("file", "line").hash_rows().to_numpy().tobytes()
        ).hexdigest()
        content = key_of(digest, teams.to_list())
        games_key = key_of(plan.fingerprint, season)
        work = [("fit", model) for model in plan.entry.models]
        if number == len(seasons) and has_trend(part, options):
            work.append(("precision", plan.entry.models[0]))
        for kind, model in work:
            chosen = replace(for_fits, model=model)
            key = key_of(setting.program, kind, season, content, asdict(chosen))
            guess, cached = expected_seconds(part, chosen), setting.cache.get(key) is not None
            units.append(
                Unit(kind, season, chosen, key, games_key, first_row, games.files, guess, cached)
            )
        if not all(unit.cached for unit in units[-len(work) :]):
            setting.cache.put(games_key, pack(rows=rows, teams=teams.to_frame()))
        first_row += len(rows)

    lines = pl.concat(part.rows.select("file", "line", "season") for part in seasons.values())
    directory = pack(lines=lines, teams=games.teams.to_frame(), spellings=games.spellings)
    setting.cache.put(plan.fingerprint, directory)
    return replace(plan, units=units, notes=list(games.notes))


def _for_fits(options: Options, anchors: pl.Series) -> Options:
    kept = {each.name: getattr(options, each.name) for each in Options.within(~NOT_FOR_FITS)}
    kept["anchor"] = tuple(zip(anchors, (value for _, value in options.anchor), strict=True))
    kept["until"] = options.until if options.half_life else None
    return Options(**kept)


def _standing_alone(part: Games, anchors: Ints) -> tuple[pl.DataFrame, pl.Series]:
    """A season's games and teams, without the numbers that other seasons' rows would shift."""
    sides = {side: part.rows[side].to_numpy() for side in ("home", "away")}
    named = np.zeros(len(part.teams), dtype=bool)
    named[sides["home"]] = named[sides["away"]] = named[anchors] = True
    number = np.cumsum(named, dtype=np.int32) - 1
    renumbered = [pl.Series(side, number[teams]) for side, teams in sides.items()]
    rows = part.rows.drop("season").with_columns(renumbered)
    return rows, part.teams.filter(named)
