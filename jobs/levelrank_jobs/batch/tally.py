"""The record of the games behind a league's published tables, by which a run tells a loss."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from levelrank.api.publishing.units import Directory, Games
from levelrank.registry import MODELS
from levelrank_jobs.batch.cache import Cache, key_of, pack, unpack
from levelrank_jobs.batch.folder import TALLIES
from levelrank_jobs.batch.job import Entry
from levelrank_jobs.batch.plan import Plan

TAIL_BYTES = 4096
UNPLAYED = ["unplayed", "nil-nil"]  # kinds of skipped row


@dataclass(frozen=True)
class Tally:
    """A league's games, and what they were read from."""

    games: pl.DataFrame  # season, date, teams and scores; from a manifest, the seasons alone
    source: list[str]
    options: dict[str, Any]
    digests: list[str]  # of the games files
    row_ends: dict[str, list[int]] = field(default_factory=dict)  # of each file, by `row_ends`
    spans_seasons: bool = False  # whether a model rests on the seasons before a chosen one
    listed: int = 0  # rows in the files, whether rated or not
    to_come: int = 0  # those of them that have no result yet

    @classmethod
    def of(cls, games: Games, chosen: Directory, read: dict[str, str], plan: Plan) -> "Tally":
        """`games` are all that were read, and `read` has the hash of each input."""
        entry, public = plan.entry, plan.public
        to_come = int(games.skipped["kind"].is_in(UNPLAYED).sum())
        return cls(
            chosen.results(),
            public(entry.shown_source),
            public(entry.options),
            _games_digests(read, plan),
            {public(name): row_ends(Path(name)) for name in read},
            any(MODELS[model].spans_seasons for model in entry.models),
            len(games.rows) + len(games.skipped),
            to_come,
        )

    def packed(self) -> bytes:
        about = {name: value for name, value in vars(self).items() if name != "games"}
        return pack(about, {"games": self.games}, small=True)


def stored_tally(entry: Entry, output: Path) -> Tally | None:
    if (content := Cache(output / TALLIES).get(key_of(entry.folder))) is None:
        return None
    about, frames = unpack(content)
    return Tally(frames["games"], **about)


def tally_file(packed: bytes, entry: Entry, output: Path) -> dict[Path, bytes]:
    """The file to write together with the league's tables."""
    return Cache(output / TALLIES).file(key_of(entry.folder), packed)


def last_tally(plan: Plan, output: Path) -> Tally | None:
    """Failing the stored one, the manifest still has the number of games in each season."""
    if stored := stored_tally(plan.entry, output):
        return stored
    counts = {unit["season"]: unit["games"] for unit in plan.last.get("units", [])}
    if not counts:
        return None
    seasons = pl.Series("season", [*counts], pl.String, strict=False)
    games = seasons.repeat_by(pl.Series([*counts.values()])).explode().to_frame()
    options = plan.public(plan.last.get("options", {}))
    digests = _games_digests(plan.last.get("inputs", {}), plan)
    return Tally(games, plan.last.get("games", []), options, digests)


def count_missing(then: pl.DataFrame, now: pl.DataFrame) -> int:
    """How many rows of `then` are not in `now`, counting repeats."""
    signed = pl.concat([then.with_columns(sign=1), now.select(then.columns).with_columns(sign=-1)])
    surplus = signed.group_by(then.columns).agg(pl.col("sign").sum())["sign"]
    return int(surplus.clip(0).sum())


def row_ends(path: Path) -> list[int]:
    """The positions just past a text file's last line breaks, and then its size."""
    try:
        with path.open("rb") as file:
            start = file.seek(max(file.seek(0, os.SEEK_END) - TAIL_BYTES, 0))
            tail = file.read()
    except (OSError, ValueError):  # a database
        return []
    if b"\0" in tail:
        return []
    # Of "\r\n" both count, so that a row is whole if it reaches either.
    breaks = [start + at for at, byte in enumerate(tail, 1) if byte in b"\r\n"]
    return [*breaks, start + len(tail)]


def _games_digests(inputs: dict[str, str], plan: Plan) -> list[str]:
    """Only the side files of the rating options are left out: fixtures may be a games file too."""
    named = [name for name in plan.entry.side_files if name in plan.entry.options.values()]
    sides = {Path(name).as_posix() for name in plan.public(named)}
    return sorted(digest for name, digest in inputs.items() if plan.public(name) not in sides)
