"""What the stages of a run hand to each other. Nothing heavy is imported here."""

from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple

from levelrank.notes import Note
from levelrank.options import Options
from levelrank.registry import MODELS
from levelrank_jobs.batch.cache import Cache, key_of
from levelrank_jobs.batch.job import Entry
from levelrank_jobs.batch.privacy import PublicNames

Record = dict[str, Any]  # an entry's part of the manifest


@dataclass(frozen=True)
class Setting:
    """What holds for a whole run."""

    home: Path  # the job file's folder
    output: Path
    cache: Cache
    program: str  # changes with the code of levelrank, or with a library's version
    started: datetime
    replayed: date | None  # the past night that the run stands for
    accepts_fewer_games: bool


@dataclass(frozen=True)
class Unit:
    """One model's fit of a season, or of all seasons if it spans them; or its history."""

    kind: str  # "fit" or "history"
    seasons: list[int | str | None]  # whose results it gives
    has_latest: bool  # whether the last of them is the league's last
    options: Options
    key: str  # of its result in the cache
    games_key: str
    first_row: int  # of its games, in the league's list of lines
    seconds: float  # a guess
    cached: bool

    @property
    def season(self) -> int | str | None:
        """The unit's one season, or None if it has several."""
        return self.seasons[0] if len(self.seasons) == 1 else None


class Failure(NamedTuple):
    error: str
    unit: Unit | None = None
    detail: str = ""  # for the log alone, as it may hold anything


@dataclass
class Plan:
    """The work on one entry of the job."""

    entry: Entry
    last: Record  # of the files that it last published
    public: PublicNames
    inputs: dict[str, str]  # the hash of each, when the run looked for changes
    input_bytes: int
    read: dict[str, str] = field(default_factory=dict)  # the hash of each, as it was read
    units: list[Unit] = field(default_factory=list)
    outlook_key: str | None = None  # of its standings, predictions and projection
    notes: list[Note] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)  # by stage

    @property
    def models(self) -> list[str]:
        """The models that have units, in the order of the job."""
        fitted = {unit.options.model for unit in self.units}
        return [model for model in self.entry.models if model in fitted]

    @property
    def cache_keys(self) -> list[str]:
        return [unit.key for unit in self.units] + ([self.outlook_key] if self.outlook_key else [])

    def fingerprint(self, program: str, inputs: dict[str, str]) -> str:
        """A key for all that the published files follow from."""
        return key_of(
            program, vars(self.entry) | {"source": self.entry.shown_source}, sorted(inputs.items())
        )

    def note_reads(self, digests: dict[str, str]) -> None:
        """A file that was read in two states gets both hashes, so it will count as changed."""
        for name, digest in digests.items():
            if self.read.setdefault(name, digest) != digest:
                self.read[name] += f"+{digest}"

    def key(self, *what: Any) -> str:
        """The cache key of something that waits there between the stages of this run."""
        return key_of(self.entry.name, *what)


def first_by_season(models: list[str]) -> str:
    """The first model that rates each season alone, or the first of all if none does."""
    return next((model for model in models if not MODELS[model].spans_seasons), models[0])
