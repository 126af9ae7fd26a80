"""The job file: what to rate and where to publish it, all checked before any work starts."""

import os
import re
import tomllib
import unicodedata
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from levelrank.errors import InputError
from levelrank.options import Options
from levelrank.options.functions import BACKTEST
from levelrank.registry import DEFAULT_MODEL
from levelrank.runtime.files import real_path
from levelrank_jobs.batch import job_keys
from levelrank_jobs.batch.job_table import JobTable

RESERVED_NAMES = r"manifest\.json|index\.html|(con|prn|aux|nul|com\d|lpt\d)(\..*)?"
LONGEST_NAME = 200  # bytes


@dataclass(frozen=True)
class Entry:
    """A [[league]] or a [[backtest]]: what is published in one folder."""

    kind: str
    name: str
    folder: str
    formats: list[str]
    source: list[str]  # the games, or the data folder; relative to the job file
    models: list[str]
    options: dict[str, Any]  # as written
    side_files: list[str] = field(default_factory=list)  # that its options name
    compare_to: timedelta | None = None
    unit: str | None = None  # of the scores, such as "goals"


@dataclass(frozen=True)
class Job:
    path: Path
    output: Path  # absolute
    entries: list[Entry]
    jobs: int | None
    title: str  # of the front page

    @property
    def home(self) -> Path:
        """The folder that the job's paths start from."""
        return real_path(self.path.parent)

    def on_night(self, day: date) -> "Job":
        """The job as it was at the end of a past day."""
        entries = [
            _until(entry, day) if entry.kind == "league" else entry for entry in self.entries
        ]
        return replace(self, entries=entries)


def load_job(path: Path) -> Job:
    try:
        text = path.read_text(encoding="utf-8-sig")
        top = JobTable(path, text, tomllib.loads(text))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    except ValueError as error:
        raise InputError(f"{path} is not a TOML job file in UTF-8: {error}.") from None

    given = top.checked(job_keys.TOP)
    entries: dict[str, Entry] = {}
    for kind, read in [("league", _league), ("backtest", _backtest)]:
        for number, values in enumerate(given.get(kind, [])):
            table = JobTable(path, text, values, kind, number)
            entry = read(table, top)
            if (other := entries.setdefault(entry.folder.casefold(), entry)) is not entry:
                problem = f'"{entry.name}" would share a folder with "{other.name}".'
                raise table.error("name", f"{problem} Rename one of them.")
    if not entries:
        raise InputError(f"{path} has nothing to run. Add a [[league]] with a name and its games.")
    output = path.parent / os.path.expanduser(given.get("output", "out"))  # noqa: PTH111
    title = given.get("title", "Ratings")
    return Job(path, real_path(output), [*entries.values()], given.get("jobs"), title)


def _league(table: JobTable, top: JobTable) -> Entry:
    own = table.checked(job_keys.LEAGUE, required=("name", "games"))
    shared = top.checked(job_keys.TOP)
    given = shared | own
    options = _among(top.written | table.written, job_keys.RATING_OPTIONS)
    with table.blamed("name"):
        Options.parse(options)
    return Entry(
        kind="league",
        name=own["name"],
        folder=_folder(table, own["name"]),
        formats=given.get("formats", ["csv"]),
        source=own["games"],
        models=_models(own) or _models(shared) or [DEFAULT_MODEL],
        options=options,
        side_files=job_keys.files_among(options, job_keys.RATING_OPTIONS),
        compare_to=given.get("compare_to"),
        unit=given.get("unit"),
    )


def _backtest(table: JobTable, top: JobTable) -> Entry:
    own = table.checked(job_keys.BACKTEST, required=("name", "data"))
    options = _among(table.written, job_keys.BACKTEST_OPTIONS)
    with table.blamed("name"):
        BACKTEST.parse(options | {"model": _models(own)})
    return Entry(
        kind="backtest",
        name=own["name"],
        folder=_folder(table, own["name"]),
        formats=(top.checked(job_keys.TOP) | own).get("formats", ["csv"]),
        source=[own["data"]],
        models=_models(own),
        options=options,
    )


def _among(values: dict[str, Any], keys: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key in keys}


def _models(given: dict[str, Any]) -> list[str]:
    return list(given.get("models") or given.get("model") or [])


def _folder(table: JobTable, name: str) -> str:
    folder = re.sub(r'[<>:"/\\|?*\x00-\x1f\x7f]', "-", unicodedata.normalize("NFC", name))
    folder = folder.strip(" .-")
    if not 0 < len(folder.encode()) <= LONGEST_NAME or re.fullmatch(RESERVED_NAMES, folder, re.I):
        raise table.error("name", f'"{name}" cannot name a folder. Choose another name.')
    return folder


def _until(entry: Entry, day: date) -> Entry:
    own = Options.parse(entry.options).until
    return replace(entry, options=entry.options | {"until": min(own or day, day).isoformat()})
