"""The job file: what to rate and where to publish it, all checked before any work starts."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from levelrank.errors import InputError, suggestion
from levelrank.options import Options, kinds
from levelrank.options.declaring import OptionSet
from levelrank.options.functions import BACKTEST
from levelrank.registry import DEFAULT_MODEL
from levelrank.runtime.export import WRITERS

RESERVED_NAMES = r"manifest\.json|(con|prn|aux|nul|com\d|lpt\d)(\..*)?"
LONGEST_NAME = 200  # bytes


@dataclass(frozen=True)
class Entry:
    """A [[league]] or a [[backtest]]: what is published in one folder."""

    kind: str
    name: str
    folder: str
    source: list[str]  # the games, or the data folder; relative to the job file
    models: list[str]
    options: dict[str, Any]  # as written
    side_files: list[str]  # that a league's options name
    formats: list[str]
    compare_to: timedelta | None


@dataclass(frozen=True)
class Job:
    path: Path
    output: Path  # absolute
    entries: list[Entry]
    jobs: int | None


def load_job(path: Path) -> Job:
    try:
        text = path.read_text(encoding="utf-8-sig")
        written = tomllib.loads(text)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    except ValueError as error:
        raise InputError(f"{path} is not a TOML job file in UTF-8: {error}.") from None

    top = _Section(path, text, written)
    top.allow("output", "league", "backtest", "models", "formats", "compare_to", *_names(Options))
    jobs = top.options(Options, ["jobs"]).get("jobs")
    entries: dict[str, Entry] = {}
    for kind, read in [("league", _league), ("backtest", _backtest)]:
        for number, table in enumerate(top.get(kind, _tables, [])):
            section = _Section(path, text, table, kind, number)
            entry = read(section, top)
            if (other := entries.setdefault(entry.folder.casefold(), entry)) is not entry:
                raise section.error(
                    "name",
                    f'"{entry.name}" would share a folder with "{other.name}". Rename one of them.',
                )
    if not entries:
        raise InputError(f"{path} has nothing to run. Add a [[league]] with a name and its games.")
    output = path.parent / os.path.expanduser(top.get("output", _text, "out"))  # noqa: PTH111
    return Job(path, output.resolve(), [*entries.values()], Options.parse({"jobs": jobs}).jobs)


def _league(section: "_Section", top: "_Section") -> Entry:
    shared = _names(Options, without=("model", "jobs"))
    section.allow("name", "games", "model", "models", "formats", "compare_to", *shared)
    options = top.options(Options, shared) | section.options(Options, shared)
    with section.blamed("name"):
        Options.parse(options)
    models = _list_of(partial(kinds.converted, annotation=kinds.ModelName))
    return Entry(
        kind="league",
        source=section.require("games", _list_of(_text)),
        models=section.models(models) or top.models(models) or [DEFAULT_MODEL],
        options=options,
        side_files=_side_files(Options, options),
        compare_to=section.get("compare_to", period, top.get("compare_to", period)),
        **_destination(section, top),
    )


def _backtest(section: "_Section", top: "_Section") -> Entry:
    from levelrank.options.tournaments import FOLDER, BacktestOptions

    own = _names(BacktestOptions, without=["model"])
    shared = [each.name for each in Options.within(FOLDER) if each.name not in ("model", "jobs")]
    section.allow("name", "data", "model", "models", "formats", *own, *shared)
    options = section.options(BacktestOptions, own) | section.options(Options, shared)
    models = section.models(_list_of(_forecast)) or []
    with section.blamed("name"):
        BACKTEST.parse(options | {"model": models})
    return Entry(
        kind="backtest",
        source=[section.require("data", _text)],
        models=models,
        options=options,
        side_files=[],
        compare_to=None,
        **_destination(section, top),
    )


def _forecast(value: Any) -> str:
    if "." in _text(value):
        return str(value)  # a file of ratings
    from levelrank.tournament.forecasts import FORECASTERS

    try:
        return str(choice(*FORECASTERS)(value))
    except ValueError as error:
        raise ValueError(f"a file of ratings or {error}") from None


def _destination(section: "_Section", top: "_Section") -> dict[str, Any]:
    name = section.require("name", _text)
    folder = re.sub(r'[<>:"/\\|?*\x00-\x1f\x7f]', "-", unicodedata.normalize("NFC", name))
    folder = folder.strip(" .-")
    if not 0 < len(folder.encode()) <= LONGEST_NAME or re.fullmatch(RESERVED_NAMES, folder, re.I):
        raise section.error("name", f'"{name}" cannot name a folder. Choose another name.')
    formats = _list_of(choice(*WRITERS))
    chosen = section.get("formats", formats, top.get("formats", formats, ["csv"]))
    return {"name": name, "folder": folder, "formats": chosen}


class _Section:
    """One table of the file. Its errors give the line."""

    def __init__(
        self, path: Path, text: str, table: dict[str, Any], kind: str = "", number: int = 0
    ) -> None:
        self.path, self.text, self.kind, self.number = path, text, kind, number
        self.values: dict[str, Any] = {}
        for written, value in table.items():
            if (key := written.replace("-", "_")) in self.values:
                raise self.error(key, f"{key} is given twice. Keep one.")
            self.values[key] = value

    def allow(self, *known: str) -> None:
        for key in self.values:
            if key not in known:
                where = f"in a [[{self.kind}]]" if self.kind else "at the top of a job file"
                near = suggestion(key, known) or f" The keys are {', '.join(known)}."
                if self.kind and key in ("output", "jobs"):
                    near = " Move it to the top of the file."
                raise self.error(key, f'There is no key "{key}" {where}.{near}')

    def get(self, key: str, parse: Callable[[Any], Any], default: Any = None) -> Any:
        try:
            return parse(self.values[key]) if key in self.values else default
        except ValueError as error:
            raise self.error(key, f"{key} must be {error}, not {self.values[key]!r}.") from None

    def require(self, key: str, parse: Callable[[Any], Any]) -> Any:
        if key not in self.values:
            raise self.error(key, f'This [[{self.kind}]] has no {key}. Add {key} = "...".')
        return self.get(key, parse)

    def models(self, parse: Callable[[Any], Any]) -> Any:
        if {"model", "models"} <= self.values.keys():
            raise self.error("model", "model and models are both given. Keep one.")
        return self.get("models", parse) or self.get("model", parse)

    def options(self, declared: type[OptionSet], names: Collection[str]) -> dict[str, Any]:
        """The options among `names` that are given here, as written, once each has passed."""
        for field in fields(declared):
            if field.name in names:
                parse = partial(kinds.converted, annotation=field.type)
                self.get(field.name, _text if field.type is kinds.SideTable else parse)
        return {name: value for name, value in self.values.items() if name in names}

    @contextmanager
    def blamed(self, key: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self.error(key, str(error)) from None

    def error(self, key: str, problem: str) -> InputError:
        lines = list(enumerate(self.text.split("\n"), 1))
        header = rf"\s*\[\[\s*{self.kind}\s*]]"
        starts = [number for number, line in lines if re.match(header, line)]
        start = starts[self.number] if self.number < len(starts) else 1
        spelling = re.escape(key).replace("_", "[-_]")
        pattern = rf"""\s*(\[+\s*(\w+\.)?)?["']?{spelling}["']?\s*[=.\]]"""
        found = start
        for number, line in lines[start - 1 :]:
            if self.kind and number > start and line.lstrip().startswith("[["):
                break
            if re.match(pattern, line):
                found = number
                break
        return InputError(f"{self.path}, line {found}: {problem}")


def _names(declared: type[OptionSet], without: Collection[str] = ()) -> list[str]:
    return [field.name for field in fields(declared) if field.name not in without]


def _side_files(declared: type[OptionSet], options: dict[str, Any]) -> list[str]:
    takes_file = (field for field in fields(declared) if field.type is kinds.SideTable)
    return [options[field.name] for field in takes_file if field.name in options]


def period(value: Any) -> Any:
    return kinds.converted(value, kinds.Period)


def choice(*allowed: str) -> Callable[[Any], Any]:
    return partial(kinds.converted, annotation=Annotated[str, kinds.choice(*allowed)])


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ValueError("some text in quotes")
    return value


def _list_of(parse: Callable[[Any], str]) -> Callable[[Any], list[str]]:
    """One value will do for a list of one."""

    def parse_all(value: Any) -> list[str]:
        return list(
            dict.fromkeys(map(parse, value if isinstance(value, list) and value else [value]))
        )

    return parse_all


def _tables(value: Any) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise ValueError("a table with a heading in double brackets, such as [[league]]")
    return value
