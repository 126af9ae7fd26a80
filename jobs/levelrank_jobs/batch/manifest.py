"""manifest.json: what was published, from what, and by which program."""

import hashlib
import json
import platform
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import levelrank
import levelrank_jobs
from levelrank.errors import InputError
from levelrank.notes import Note
from levelrank.runtime.feedback import tell
from levelrank.runtime.files import replacing
from levelrank_jobs.batch.cache import key_of
from levelrank_jobs.batch.plan import Record

FORMAT = 1
NAME = "manifest.json"
SECTIONS = {"league": "leagues", "backtest": "backtests"}
LIBRARIES = ("numpy", "scipy", "polars", "scikit-sparse", "joblib")


def refuse_newer(path: Path, stored_format: int) -> None:
    if stored_format > FORMAT:
        raise InputError(
            f"{path} is in stored format {stored_format}, and this levelrank knows only format "
            f"{FORMAT}. Upgrade levelrank, or choose another output folder."
        )


def read_records(output: Path) -> dict[str, Record]:
    """The last run's record of each league and backtest, by name."""
    path = output / NAME
    try:
        stored = json.loads(path.read_bytes())
        if stored and "format" not in stored:
            raise InputError(
                f"{path} is not levelrank's, and would be lost. Move it, or choose another output."
            )
        refuse_newer(path, stored["format"])
        return {
            name: record | {"files": dict(record["files"]), "cache": list(record["cache"])}
            for section in SECTIONS.values()
            for name, record in stored[section].items()
        }
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        tell([Note("damaged", f"{path} is damaged, and will be written anew.")])
        return {}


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


def versions() -> dict[str, str | None]:
    """`source` tells apart two checkouts that have one version number."""
    roots = [Path(package.__path__[0]) for package in (levelrank, levelrank_jobs)]
    files = [path for root in roots for path in sorted(root.rglob("*.*")) if path.suffix != ".pyc"]
    found: dict[str, str | None] = {
        "levelrank": levelrank.__version__,
        "source": key_of([file_hash(path) for path in files]),
        "python": platform.python_version(),
    }
    for name in LIBRARIES:
        try:
            found[name] = version(name)
        except PackageNotFoundError:
            found[name] = None
    return found
