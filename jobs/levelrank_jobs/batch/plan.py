"""What the stages of a run hand to each other. Nothing heavy is imported here."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from levelrank import __version__
from levelrank.notes import Note
from levelrank.options import Options
from levelrank_jobs.batch.cache import Cache
from levelrank_jobs.batch.job import Entry


@dataclass(frozen=True)
class Setting:
    """What holds for a whole run."""

    home: Path  # the job file's folder
    output: Path
    cache: Cache
    program: str  # changes with the code of levelrank, or with a library's version
    started: datetime


@dataclass(frozen=True)
class Unit:
    """One model's fit of one season of a league, or its precision through that season."""

    kind: str  # "fit" or "precision"
    season: int | str | None
    options: Options
    key: str  # of its result in the cache
    games_key: str
    first_row: int  # of its season, in the league's list of lines
    files: tuple[str, ...]
    seconds: float  # a guess
    cached: bool
    version: str = __version__


class Failure(NamedTuple):
    error: str
    unit: Unit | None = None


@dataclass
class Plan:
    """The work on one entry of the job."""

    entry: Entry
    inputs: dict[str, str]  # each file's hash
    fingerprint: str  # of all that its published files follow from
    input_bytes: int
    units: list[Unit] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)  # by stage


Record = dict[str, Any]  # an entry's part of the manifest
