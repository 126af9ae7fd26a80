"""The second stage: one unit, from bytes to bytes, so that it can run on any machine."""

import time
from dataclasses import asdict

from levelrank.api.publishing.evidence import season_evidence
from levelrank.api.publishing.recent_history import latest_history
from levelrank.api.publishing.units import Portion
from levelrank.api.season import fit_seasons
from levelrank.errors import FitError, InputError
from levelrank_jobs.batch.cache import Cache, pack, unpack
from levelrank_jobs.batch.plan import Unit


def compute_in_cache(unit: Unit, cache: Cache) -> None:
    cache.put(unit.key, compute(unit, cache.require(unit.games_key)))


def compute(unit: Unit, packed_games: bytes) -> bytes:
    """A result names games by position, so it holds however the files and their lines move."""
    portion = Portion.restored(*unpack(packed_games))
    work = _fit if unit.kind == "fit" else _history
    try:
        return work(unit, portion.by_position())
    except (InputError, FitError):
        work(unit, portion)  # an error is never cached, so it should name the real lines
        raise


def _fit(unit: Unit, portion: Portion) -> bytes:
    """For each season, its summary, notes and evidence, and frames named "NUMBER/NAME"."""
    began = time.perf_counter()
    seasons, frames = [], {}
    for number, fit in enumerate(fit_seasons(portion.seasons(), unit.options, unit.seasons)):
        is_latest = unit.has_latest and fit.season == unit.seasons[-1]
        evidence = season_evidence(fit, unit.options, is_latest)
        notes = [*map(asdict, fit.notes)]
        seasons.append({"summary": fit.summary, "notes": notes, "evidence": evidence.about})
        for name, frame in (evidence.frames | {"table": fit.table}).items():
            frames[f"{number}/{name}"] = frame
    return pack({"seasons": seasons, "seconds": time.perf_counter() - began}, frames)


def _history(unit: Unit, portion: Portion) -> bytes:
    return pack(None, {"history": latest_history(portion.seasons(), unit.options)})
