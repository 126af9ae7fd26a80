"""The job file: what to rate and where to publish it, all checked before any work starts."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Container
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from levelrank.api.publishing.inputs import without_password
from levelrank.errors import InputError
from levelrank.options import Options
from levelrank.options.forecasts import FORECAST_MODEL
from levelrank.options.functions import BACKTEST
from levelrank.options.season import ProjectOptions, StandingsOptions
from levelrank.registry import DEFAULT_MODEL
from levelrank.runtime.files import real_path
from levelrank_jobs.batch import job_keys
from levelrank_jobs.batch.job_table import JobTable

RESERVED_NAMES = r"manifest\.json|index\.html|(con|prn|aux|nul|com\d|lpt\d)(\..*)?"
LONGEST_NAME = 200  # bytes
DEFAULT_MODELS = [FORECAST_MODEL, DEFAULT_MODEL]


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
    has_own_models: bool = True  # if not, games without scores get fewer
    outlook: dict[str, dict[str, Any]] = field(default_factory=dict)  # each table's options

    @property
    def shown_source(self) -> list[str]:
        """The source with any database's password taken out."""
        return [without_password(source) for source in self.source]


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
    models, outlook = _models(own) or _models(shared), _outlook(table, top)
    side_files = job_keys.files_among(options, job_keys.RATING_OPTIONS)
    for name, asked in outlook.items():
        side_files += job_keys.files_among(asked, job_keys.OUTLOOK[name])
    return Entry(
        kind="league",
        name=own["name"],
        folder=_folder(table, own["name"]),
        formats=given.get("formats", ["csv"]),
        source=own["games"],
        models=models or DEFAULT_MODELS,
        options=options,
        side_files=list(dict.fromkeys(side_files)),
        compare_to=given.get("compare_to"),
        unit=given.get("unit"),
        has_own_models=bool(models),
        outlook=outlook,
    )


def _outlook(table: JobTable, top: JobTable) -> dict[str, dict[str, Any]]:
    """The options, as written, of each further table that a league asks for."""
    asked = {}
    for name, keys in job_keys.OUTLOOK.items():
        owner = table if name in table.values else top
        if (wish := owner.values.get(name, False)) is not False:
            own = replace(owner, values={} if wish is True else wish, within=name)
            own.checked(keys)
            asked[name] = _among(table.written, {"fixtures"} & keys.keys()) | own.written
    if "fixtures" in table.values and not any("fixtures" in each for each in asked.values()):
        advice = "Add predictions = true or projection = true."
        raise table.error("fixtures", f"Nothing uses these fixtures. {advice}")
    if "projection" in asked:  # it ends by the rules of the standings
        rules = _among(asked.get("standings", {}), job_keys.RULES)
        asked["projection"] = rules | asked["projection"]
    with table.blamed("standings"):
        StandingsOptions.parse(asked.get("standings", {}))
    with table.blamed("projection"):
        ProjectOptions.parse(asked.get("projection", {}))
    return asked


def _backtest(table: JobTable, top: JobTable) -> Entry:
    if {"games", "data"} <= table.values.keys():
        raise table.error("data", "games and data are both given. Keep one.")
    if "games" in table.values:
        start = () if "season" in table.values else ("test_from",)
        own = table.checked(job_keys.BACKTEST_ON_GAMES, required=("name", *start))
    else:
        own = table.checked(job_keys.BACKTEST, required=("name", "data"))
    options = _among(table.written, job_keys.BACKTEST_OPTIONS)
    with table.blamed("name"):
        BACKTEST.parse(options | {"model": _models(own)})
    return Entry(
        kind="backtest",
        name=own["name"],
        folder=_folder(table, own["name"]),
        formats=(top.checked(job_keys.TOP) | own).get("formats", ["csv"]),
        source=own.get("games") or [own["data"]],
        models=_models(own),
        options=options,
        side_files=job_keys.files_among(options, job_keys.BACKTEST_OPTIONS),
    )


def _among(values: dict[str, Any], keys: Container[str]) -> dict[str, Any]:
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
