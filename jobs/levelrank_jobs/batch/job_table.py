"""One table of a job file: its values checked against their kinds, and errors with their lines."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from levelrank.errors import InputError, suggestion
from levelrank.options.kinds import converted

Keys = Mapping[str, Any]  # each key's kind, as an annotation

TOP_ONLY = ("output", "jobs", "title")


@dataclass(frozen=True)
class JobTable:
    """The top of the file, or the `number`th [[`kind`]], or the table `within` that."""

    path: Path
    text: str
    values: Mapping[str, Any]
    kind: str = ""
    number: int = 0
    within: str = ""

    @property
    def written(self) -> dict[str, Any]:
        """The values as they stand in the file, with half-life spelled half_life."""
        return {key.replace("-", "_"): value for key, value in self.values.items()}

    def checked(self, keys: Keys, required: tuple[str, ...] = ()) -> dict[str, Any]:
        """The values in their kinds' types."""
        found = {}
        for spelling, value in self.values.items():
            key = spelling.replace("-", "_")
            if key in found:
                raise self.error(key, f"{key} is given twice. Keep one.")
            if key not in keys:
                raise self._unknown(key, keys)
            try:
                found[key] = converted(value, keys[key])
            except ValueError as kind:
                given = "" if "://" in repr(value) else f", not {value!r}"  # it may hold a password
                raise self.error(key, f"{key} must be {kind}{given}.") from None
        for key in required:
            if key not in found:
                raise self.error(key, f'This [[{self.kind}]] has no {key}. Add {key} = "...".')
        if {"model", "models"} <= found.keys():
            raise self.error("model", "model and models are both given. Keep one.")
        return found

    @contextmanager
    def blamed(self, key: str) -> Iterator[None]:
        """Give the line of `key` to an error that no single value causes."""
        try:
            yield
        except InputError as error:
            raise self.error(key, str(error)) from None

    def error(self, key: str, problem: str) -> InputError:
        return InputError(f"{self.path}, line {self._line_of(key)}: {problem}")

    def _unknown(self, key: str, keys: Keys) -> InputError:
        where = self.within or f"a [[{self.kind}]]"
        where = f"in {where}" if self.kind or self.within else "at the top of a job file"
        advice = suggestion(key, keys) or f" The keys are {', '.join(keys)}."
        if self.kind and key in TOP_ONLY:
            advice = " Move it to the top of the file."
        return self.error(key, f'There is no key "{key}" {where}.{advice}')

    def _line_of(self, key: str) -> int:
        """tomllib keeps no positions, so the key is looked for below its table's heading."""
        lines = list(enumerate(self.text.split("\n"), 1))
        if self.kind:
            heading = rf"\s*\[\[\s*{self.kind}\s*]]"
            starts = [number for number, line in lines if re.match(heading, line)]
            start = starts[self.number] if self.number < len(starts) else 1
            ends = (number for number, line in lines[start:] if line.lstrip().startswith("[["))
            lines = lines[start - 1 : next(ends, len(lines) + 1) - 1]
        for name in filter(None, [self.within, key]):
            spelling = re.escape(name).replace("_", "[-_]")
            pattern = rf"""\s*\[*\s*(\w+\.)?["']?{spelling}["']?\s*[=.\]]"""
            first = next((at for at, (_, line) in enumerate(lines) if re.match(pattern, line)), 0)
            lines = lines[first:]
        return lines[0][0]
