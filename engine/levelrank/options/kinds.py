"""The kinds of value that options take. msgspec checks each against its type and limits."""

import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Protocol, get_args, get_origin

from levelrank.errors import InputError
from levelrank.registry import MODELS
from levelrank.spelling import flag


class Frame(Protocol):
    """A Polars or pandas frame."""

    @property
    def columns(self) -> Any: ...


TableSource = str | os.PathLike[str] | Frame | Mapping[str, Any] | Sequence[Any]


@dataclass(frozen=True, eq=False)
class Kind:
    """Goes with a type, as in `Annotated[float, Kind(...)]`."""

    expected: str | Callable[[], str]  # completes "... must be"
    tidy: Callable[[Any], Any] = lambda value: value  # from the value as typed, towards the type
    given: str = ""  # what Python callers may pass, if that is more than the type
    limits: Mapping[str, Any] = field(default_factory=dict)  # as msgspec.Meta takes them


def kind_of(annotation: Any) -> tuple[Any, Kind]:
    """The type and the Kind in an annotation, which may be optional."""
    if get_origin(annotation) is not Annotated:
        annotation = get_args(annotation)[0]
    value_type, kind = get_args(annotation)
    return value_type, kind


def typed_as(annotation: Any) -> str:
    """What Python callers may pass for an option, as it would be written in source."""
    value_type, kind = kind_of(annotation)
    return kind.given or value_type.__name__


def converted(value: Any, annotation: Any) -> Any:
    """A value as typed, or as a Python object, in its kind's type. A ValueError names the kind."""
    import msgspec

    value_type, kind = kind_of(annotation)
    limited = Annotated[value_type, msgspec.Meta(**kind.limits)]  # type: ignore[valid-type]
    try:
        return msgspec.convert(kind.tidy(value), limited, strict=False)
    except (TypeError, ValueError, OverflowError, msgspec.ValidationError):
        expected = kind.expected
        raise ValueError(expected if isinstance(expected, str) else expected()) from None


def checked(name: str, value: Any, annotation: Any) -> Any:
    """Convert one option's value, or say what it should have been."""
    try:
        return converted(value, annotation)
    except ValueError as error:
        shown = " ".join(map(str, value)) if isinstance(value, tuple) else value
        raise InputError(f'{flag(name)} must be {error}, not "{shown}".') from None


def number(expected: str, **limits: float) -> Kind:
    return Kind(expected, as_number, limits=limits)


def whole_between(least: int, most: int) -> Kind:
    return number(f"a whole number from {least:,} to {most:,}", ge=least, le=most)


def choice(*allowed: str) -> Kind:
    pattern = f"^({'|'.join(map(re.escape, allowed))})\\Z"
    return Kind(f"one of {', '.join(allowed)}", _as_word, limits={"pattern": pattern})


def pairs(shape: str, value_type: type[float | int | str]) -> Kind:
    """For "KEY=VALUE", a list of those, or a mapping."""
    tidiers: dict[type, Callable[[Any], Any]] = {str: str, float: as_number, int: _as_whole}

    def tidy(value: Any) -> list[tuple[str, Any]]:
        listed = value.items() if isinstance(value, Mapping) else value
        items = [value] if isinstance(value, str) else listed
        split = [item.rsplit("=", 1) if isinstance(item, str) else item for item in items]
        return [(str(key).strip(), tidiers[value_type](entry)) for key, entry in split]

    entry = "str | int" if value_type is str else value_type.__name__
    return Kind(shape, tidy, f"Mapping[str, {entry}] | str | Sequence[str | tuple[str, {entry}]]")


def as_number(value: Any) -> float:
    if isinstance(value, bool) or not math.isfinite(float(value)):
        raise ValueError
    return float(value)


def as_list(value: Any) -> list[Any]:
    """The items of "a,b", of a list of those, or of one object."""
    items = value if isinstance(value, list | tuple | range) else [value]
    parts = [item.split(",") if isinstance(item, str) else [item] for item in items]
    return [part.strip() if isinstance(part, str) else part for some in parts for part in some]


def _as_switch(value: Any) -> bool:
    if value not in (False, True):
        raise ValueError
    return bool(value)


def _as_whole(value: Any) -> int:
    return int(converted(value, Whole))


def _as_word(value: Any) -> str:
    return str(value).lower().replace("_", "-")


def _as_model(value: Any) -> str:
    if _as_word(value) not in MODELS:
        raise ValueError
    return _as_word(value)


def _as_day(value: Any) -> date:
    return value.date() if isinstance(value, datetime) else date.fromisoformat(str(value))


def _as_month_day(value: Any) -> str:
    return datetime.strptime(f"2001-{value}", "%Y-%m-%d").strftime("%m-%d")


def _as_period(value: Any) -> timedelta:
    days = value.days if isinstance(value, timedelta) else value
    found = re.fullmatch(r"([1-9]\d{0,4}) *([dw]?)", str(days).strip().lower())
    if not found:
        raise ValueError
    return timedelta(days=int(found[1]) * (7 if found[2] == "w" else 1))


def _as_source(value: Any) -> Any:
    if isinstance(value, str | os.PathLike):
        return Path(os.path.expanduser(value))  # noqa: PTH111 (Path's raises for an unknown user)
    return value


def _as_workers(value: Any) -> float:
    """-1 is joblib's way to ask for all cores."""
    if as_number(value) == 0:
        raise ValueError
    return as_number(value)


Switch = Annotated[bool, Kind("true or false", _as_switch)]
Text = Annotated[str, Kind("some text", str)]
Label = Annotated[str, Kind("a year or a name", str, "str | int")]
Positive = Annotated[float, number("a number above zero", gt=0)]
NotNegative = Annotated[float, number("zero or more", ge=0)]
Level = Annotated[float, number("between 0 and 1, such as 0.95", gt=0, lt=1)]
Count = Annotated[int, number("a whole number, 1 or more", ge=1)]
Whole = Annotated[int, number("a whole number, 0 or more", ge=0)]
Workers = Annotated[int, Kind("a whole number, 1 or more", _as_workers, limits={"ge": -1})]
Day = Annotated[date, Kind("a date such as 2019-03-17", _as_day, "date | str")]
MonthDay = Annotated[str, Kind("a month and day such as 07-01", _as_month_day)]
Period = Annotated[
    timedelta,
    Kind("a number of days or weeks, such as 7d or 2w", _as_period, "timedelta | int | str"),
]
ModelName = Annotated[str, Kind(lambda: f"one of {', '.join(MODELS)}", _as_model)]
SideTable = Annotated[Any, Kind("a file", _as_source, "TableSource")]
