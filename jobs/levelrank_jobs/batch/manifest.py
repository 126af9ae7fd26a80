"""manifest.json: what was published, from what, and by which program."""

import hashlib
import json
import platform
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, NamedTuple, Required, TypedDict

import msgspec

import levelrank
from levelrank.errors import InputError
from levelrank.notes import Note
from levelrank.registry import MODELS
from levelrank.runtime.feedback import tell
from levelrank.runtime.files import replacing
from levelrank.runtime.source import source_hash
from levelrank_jobs.batch.plan import Record

FORMAT = 1
NAME = "manifest.json"
SECTIONS = {"league": "leagues", "backtest": "backtests"}
OWNER_FIELDS = ("job", "job_folder", "job_settings")
LIBRARIES = ("numpy", "scipy", "polars", "scikit-sparse", "joblib")


class _StoredUnit(TypedDict):
    season: int | str | None
    model: str
    games: int


class _StoredCard(TypedDict):
    teams: int
    games: int
    leaders: list[dict[str, Any]]
    views: list[tuple[str, str]]


class _StoredRecord(TypedDict, total=False):
    """The fields that a later run relies on. A record may hold others."""

    folder: Required[str]
    files: Required[dict[str, str]]
    cache: Required[list[str]]
    pieces: dict[str, str]
    card: _StoredCard
    games: list[str]
    inputs: dict[str, str]
    options: dict[str, Any]
    tables: dict[str, dict[str, str | None]]
    units: list[_StoredUnit]
    notes: list[str]
    fingerprint: str


class LastRun(NamedTuple):
    """What a run needs of the manifest that it finds."""

    records: dict[str, Record]  # of each league and backtest, by name
    job: str | None = None
    job_folder: str | None = None
    job_settings: str | None = None


def refuse_newer(path: Path, stored_format: int) -> None:
    if stored_format > FORMAT:
        raise InputError(
            f"{path} is in stored format {stored_format}, and this levelrank knows only format "
            f"{FORMAT}. Upgrade levelrank, or choose another output folder."
        )


def read_manifest(output: Path) -> LastRun:
    path = output / NAME
    try:
        stored = json.loads(path.read_bytes())
        if stored and "format" not in stored:
            raise InputError(
                f"{path} is not levelrank's, and would be lost. Move it, or choose another output."
            )
        refuse_newer(path, stored["format"])
        records = {name: stored[part][name] for part in SECTIONS.values() for name in stored[part]}
        msgspec.convert(records, dict[str, _StoredRecord])
        owner = {name: msgspec.convert(stored.get(name), str | None) for name in OWNER_FIELDS}
    except FileNotFoundError:
        return LastRun({})
    except (OSError, ValueError, TypeError, LookupError, RecursionError, msgspec.ValidationError):
        tell([Note("damaged", f"{path} is damaged, and will be written anew.")])
        return LastRun({})
    return LastRun(records, **owner)


def write_manifest(output: Path, content: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT, **content}, indent=1, ensure_ascii=False, default=str)
    with replacing(output / NAME) as stream:
        stream.write(text.encode(errors="backslashreplace") + b"\n")


def file_hash(path: Path) -> str | None:
    """SHA-256, or None if there is no such file to read."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return None


def own_modules() -> list[str]:
    """The code that results depend on: ours, and that of any model from outside."""
    outside = {each.module for each in MODELS.values() if not each.module.startswith("levelrank.")}
    return ["levelrank", "levelrank_jobs", *sorted(outside)]


def versions() -> dict[str, str | None]:
    found: dict[str, str | None] = {
        "levelrank": levelrank.__version__,
        "source": source_hash(own_modules()),
        "python": platform.python_version(),
    }
    for name in LIBRARIES:
        try:
            found[name] = version(name)
        except PackageNotFoundError:
            found[name] = None
    return found
