"""Tables as the pages' scripts take them, in pieces that are named for their content.

A column of numbers is rounded to some `digits` and sent as `bytes`: base64 of little-endian whole
numbers, `width` bytes each. Zero stands for null, and n for (`least` + n − 1) / 10^digits. A date
is its day since 1970. Text that repeats is sent likewise, where n stands for `texts[n − 1]`.
Anything else, or very short, is a plain list of `values`.
"""

import base64
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from levelrank_jobs.site.file_names import PIECES

Packed = list[dict[str, Any]]

WIDTHS = (1, 2, 4)
EXACT_IN_JAVASCRIPT = 2**53


@dataclass(frozen=True)
class Column:
    """A column that is ready to be packed, whole or in slices."""

    name: str
    values: np.ndarray | pl.Series  # scaled whole numbers with NaN for null, or else text
    digits: int = 0
    texts: list[str] | None = None

    @classmethod
    def of(cls, series: pl.Series, digits: int = 0) -> "Column":
        if series.dtype == pl.Enum:
            texts = series.dtype.categories.to_list()  # type: ignore[attr-defined]
            return cls(series.name, series.to_physical().cast(pl.Float64).to_numpy(), 0, texts)
        if not is_number(series) and series.dtype not in (pl.Date, pl.Boolean):
            return cls._of_text(series)
        digits = digits if series.dtype.is_float() else 0
        scaled = np.rint(series.to_physical().cast(pl.Float64).to_numpy() * 10**digits)
        return cls(series.name, np.where(np.isfinite(scaled), scaled, np.nan), digits)

    @classmethod
    def _of_text(cls, series: pl.Series) -> "Column":
        if series.dtype != pl.String:
            texts = [None if value is None else str(value) for value in series]
            series = pl.Series(series.name, texts, pl.String)
        distinct = series.drop_nulls().unique(maintain_order=True)
        if 0 < 2 * len(distinct) <= len(series):
            return cls.of(series.cast(pl.Enum(distinct)))
        return cls(series.name, series)

    def packed(self, start: int = 0, stop: int | None = None) -> dict[str, Any]:
        values = self.values[start:stop]
        if isinstance(values, pl.Series):
            return {"name": self.name, "values": values.to_list()}
        least = 0.0 if self.texts else float(np.fmin.reduce(values, initial=np.inf))
        least = least if np.isfinite(least) else 0.0
        steps = np.fmax(values - (least - 1), 0)
        most = steps.max(initial=0)
        width = next((width for width in WIDTHS if most < 256**width), None)
        if width is None:
            plain = pl.Series(values / 10**self.digits, nan_to_null=True).to_list()
            return {"name": self.name, "values": plain, "digits": self.digits}
        return {
            "name": self.name,
            "bytes": base64.b64encode(steps.astype(f"<u{width}").tobytes()).decode(),
            "width": width,
            "least": int(least),
            "digits": self.digits,
            **({"texts": self.texts} if self.texts else {}),
        }


def is_number(series: pl.Series) -> bool:
    """Whether JavaScript can hold the column as numbers, which it cannot for a long id."""
    if series.dtype.is_integer():
        return all(abs(end or 0) < EXACT_IN_JAVASCRIPT for end in (series.min(), series.max()))  # type: ignore[arg-type,operator]
    return series.dtype.is_float()


def columns_of(table: pl.DataFrame, digits: Mapping[str, int] = {}) -> list[Column]:
    """Numbers keep two decimals, unless `digits` says otherwise."""
    return [Column.of(series, digits.get(series.name, 2)) for series in table]


def packed(table: pl.DataFrame, digits: Mapping[str, int] = {}) -> Packed:
    return [column.packed() for column in columns_of(table, digits)]


def as_json(content: Any) -> str:
    """With no "<" in it, no text can close the element that holds it."""
    text = json.dumps(content, separators=(",", ":"), allow_nan=False, ensure_ascii=False)
    return text.replace("<", r"\u003c")


class Pieces:
    """A page's pieces. A name stands for one content, so a page can never get another night's."""

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}

    def add(self, **content: Any) -> str:
        """Keep a piece, and give its name."""
        text = as_json(content)
        name = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]
        self.texts[name] = text
        return name

    def as_script(self, name: str) -> tuple[str, bytes]:
        """The path and the content of a piece that is published beside the page."""
        script = f'levelrankPiece("{name}",{self.texts[name]});\n'
        return f"{PIECES}/{name}.js", script.encode(errors="replace")
