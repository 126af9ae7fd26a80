"""The output is published, so nothing in it may show a folder outside the job's own."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar, cast

from levelrank.notes import Note
from levelrank.runtime.files import real_path
from levelrank_jobs.notes import reworded

Value = TypeVar("Value")

OUTSIDE_FOLDER = "(a folder outside the job's)"


class PublicNames:
    """What to call some paths in public: the way from the job's folder, or else the name alone.

    `home` is the job's folder, and `paths` are as written, so perhaps relative to it.
    """

    def __init__(self, home: Path, output: Path, paths: Iterable[str]) -> None:
        self._home = home
        self._shown = {str(output): "the output folder"}
        for folder in (home, output):
            self._add_folder(str(folder), "")
        outside: dict[Path, str] = {}
        for path in paths:
            if "://" not in path:
                self._add(path, outside)
        self._number_namesakes(outside)
        hidden = [text for text, shown in self._shown.items() if text != shown]
        longest_first = "|".join(map(re.escape, sorted(hidden, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<![\w./\\~-])({longest_first})")

    def __call__(self, value: Value) -> Value:
        """Text, a note, or any nest of them, with the folders taken out."""
        return cast("Value", self._cleaned(value))

    def _cleaned(self, value: Any) -> Any:
        match value:
            case str():
                return self._pattern.sub(lambda found: self._shown[found[0]], value)
            case Note():
                return reworded(value, self)
            case dict():
                return {self(key): self(item) for key, item in value.items()}
            case list() | tuple():
                return type(value)(map(self, value))
        return value

    def _add(self, written: str, outside: dict[Path, str]) -> None:
        expanded = os.path.expanduser(written)  # noqa: PTH111 (Path's raises for an unknown user)
        whole = Path(os.path.normpath(self._home / expanded))
        inside = next((p for p in (whole, real_path(whole)) if p.is_relative_to(self._home)), None)
        way = inside.relative_to(self._home) if inside else Path(whole.name)
        folder = "" if way.parent == Path() else f"{way.parent.as_posix()}/"
        is_outside_folder = not inside and os.path.isdir(whole)  # noqa: PTH112 (Path's may raise)
        for spelling in {written, str(Path(expanded)), str(whole), str(real_path(whole))}:
            self._add_folder(os.path.dirname(spelling), folder)  # noqa: PTH120 (keeps the spelling)
            if is_outside_folder and Path(spelling).name not in ("", ".."):
                self._add_folder(spelling, "")
                self._shown[spelling] = OUTSIDE_FOLDER
        if not inside and not is_outside_folder:
            outside[whole] = str(Path(expanded))

    def _add_folder(self, folder: str, shown: str) -> None:
        if folder := folder.rstrip("/\\"):
            for separator in {"/", os.sep}:
                self._shown.setdefault(folder.replace(os.sep, separator) + separator, shown)

    def _number_namesakes(self, outside: dict[Path, str]) -> None:
        """Files of one name in several folders become g.csv, g.csv (2), and so on."""
        seen: Counter[str] = Counter()
        for whole, spelling in outside.items():
            seen[whole.name] += 1
            number = seen[whole.name] + os.path.lexists(self._home / whole.name)
            if number > 1 and os.path.isfile(whole):  # noqa: PTH113 (Path's may raise)
                for text in (spelling, Path(spelling).as_posix()):
                    self._shown[text] = f"{whole.name} ({number})"
