"""The options, declared once for the commands, the job file and the Python API.

Nothing heavy is imported here, so that `--help` is quick.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any, Self

from levelrank.errors import InputError, suggestion

MODELS = ("least-squares", "offense-defense", "dual-proportion", "bradley-terry")
TABLE_OPTIONS = ("rank_range", "team_info", "rank_within")  # they only add to a rating table
NOT_FOR_PLANS = (
    *TABLE_OPTIONS,
    *("model", "no_home", "anchor", "cap", "prior_ties", "big_win"),
    *("confidence", "min_games", "no_se", "paper", "half_life"),
)

# Takes a value as typed or as a Python object, and raises ValueError with what was expected.
Parser = Callable[[Any], Any]


def flag(name: str) -> str:
    """The command-line spelling of an option's name."""
    return "--" + name.replace("_", "-")


def option(default: Any, metavar: str, parse: Parser, text: str, repeats: bool = False) -> Any:
    """Declare a field of an OptionSet."""
    about = {"metavar": metavar, "parse": parse, "help": text, "repeats": repeats}
    return field(default=default, metadata=about)


def switch(text: str) -> Any:
    """Declare an option that is off unless given."""
    return option(False, "", _boolean, text)


def choice(*allowed: str) -> Parser:
    def parse(value: Any) -> str:
        spelling = str(value).lower().replace("_", "-")
        if spelling not in allowed:
            raise ValueError(f"one of {', '.join(allowed)}")
        return spelling

    return parse


def number(expected: str, allows: Callable[[float], bool], whole: bool = False) -> Parser:
    def parse(value: Any) -> float:
        try:
            parsed = float(value)
        except (TypeError, ValueError):
            raise ValueError(expected) from None
        usable = math.isfinite(parsed) and allows(parsed) and not isinstance(value, bool)
        if not usable or (whole and not parsed.is_integer()):
            raise ValueError(expected)
        return int(parsed) if whole else parsed

    return parse


def pairs(shape: str, parse_value: Parser) -> Parser:
    """Parse "KEY=VALUE", a list of those, or a mapping, into a tuple of pairs."""

    def parse(value: Any) -> tuple[tuple[str, Any], ...]:
        try:
            listed = value.items() if isinstance(value, Mapping) else value
            items = [value] if isinstance(value, str) else listed
            split = [item.rsplit("=", 1) if isinstance(item, str) else item for item in items]
            return tuple((str(key).strip(), parse_value(entry)) for key, entry in split)
        except (TypeError, ValueError):
            raise ValueError(shape) from None

    return parse


def table_source(value: Any) -> Any:
    """A path. From Python, a frame or a mapping will do too."""
    return Path(value) if isinstance(value, str) else value


def period(value: Any) -> timedelta:
    """Parse "7d", "2w", or a number of days."""
    value = value.days if isinstance(value, timedelta) else value
    found = re.fullmatch(r"([1-9]\d{0,4}) *([dw]?)", str(value).strip().lower())
    if not found:
        raise ValueError("a number of days or weeks, such as 7d or 2w")
    return timedelta(days=int(found[1]) * (7 if found[2] == "w" else 1))


def _boolean(value: Any) -> bool:
    if value not in (True, False):
        raise ValueError("true or false")
    return bool(value)


def _date(value: Any) -> date:
    if isinstance(value, datetime):
        return value.date()
    try:
        return date.fromisoformat(str(value))
    except ValueError:
        raise ValueError("a date such as 2019-03-17") from None


def _month_day(value: Any) -> str:
    try:
        return datetime.strptime(f"2001-{value}", "%Y-%m-%d").strftime("%m-%d")
    except ValueError:
        raise ValueError("a month and day such as 07-01") from None


ANY_NUMBER = number("a number", math.isfinite)
POSITIVE = number("a number above zero", lambda value: value > 0)
NOT_NEGATIVE = number("zero or more", lambda value: value >= 0)
COUNT = number("a whole number, 1 or more", lambda value: value >= 1, whole=True)
WHOLE = number("a whole number, 0 or more", lambda value: value >= 0, whole=True)


@dataclass(frozen=True)
class OptionSet:
    """Fields declared with `option` and `switch`."""

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Check options as typed, as read from a job file or as passed from Python."""
        parsers = {entry.name: entry.metadata["parse"] for entry in fields(cls)}
        parsed = {}
        for name, value in given.items():
            if name not in parsers:
                raise InputError(f'There is no option "{name}".{suggestion(name, parsers)}')
            if value is not None:
                parsed[name] = checked(name, value, parsers[name])
        return cls(**parsed)


def checked(name: str, value: Any, parse: Parser) -> Any:
    """Parse one option's value, or say what it should have been."""
    try:
        return parse(value)
    except ValueError as error:
        shown = " ".join(map(str, value)) if isinstance(value, tuple) else value
        raise InputError(f'{flag(name)} must be {error}, not "{shown}".') from None


@dataclass(frozen=True)
class Options(OptionSet):
    """How games are read, chosen and fitted."""

    model: str = option(MODELS[0], "NAME", choice(*MODELS), f"One of {', '.join(MODELS)}.")
    season: str | None = option(None, "Y", str, "Use this season only.")
    season_starts: str | None = option(
        None, "MM-DD", _month_day, "Split dated games into seasons that start on this day."
    )
    all_together: bool = switch("Fit all seasons as one.")
    since: date | None = option(None, "DATE", _date, "Leave out games before this day.")
    until: date | None = option(None, "DATE", _date, "Leave out games after this day.")
    no_home: bool = switch("Fit no home advantage.")
    anchor: tuple[tuple[str, float], ...] = option(
        (),
        "TEAM=VALUE",
        pairs("TEAM=VALUE, such as EDINA=1000", ANY_NUMBER),
        "Fix a team's rating; one for each group.",
        repeats=True,
    )
    cap: float | None = option(None, "POINTS", POSITIVE, "Count no margin as more than this.")
    half_life: float | None = option(
        None, "DAYS", POSITIVE, "Halve a game's relevance with each such span of age."
    )
    prior_ties: float | None = option(
        None, "X", NOT_NEGATIVE, "Tied games given to each team in likelihood models (0.5)."
    )
    big_win: float | None = option(
        None, "POINTS", POSITIVE, "Least margin of a big win (the median winning margin)."
    )
    pool_outside: Any = option(
        None, "FILE", table_source, "Treat all teams that are not in this list as one team."
    )
    confidence: float = option(
        0.95,
        "LEVEL",
        number("between 0 and 1, such as 0.95", lambda value: 0 < value < 1),
        "Level of intervals and tests.",
    )
    min_games: float | None = option(
        None, "N", NOT_NEGATIVE, "Rank only teams with this many games."
    )
    no_se: bool = switch("Give ratings alone, which needs no factor.")
    rank_range: bool = switch("Add each team's plausible range of ranks.")
    aliases: Any = option(None, "FILE", table_source, "Table of other spellings and team names.")
    column: tuple[tuple[str, str], ...] = option(
        (),
        "ROLE=NAME",
        pairs("ROLE=NAME, such as home=Host", str),
        "Say which column plays a role.",
        repeats=True,
    )
    skip_bad_rows: bool = switch("Go on without rows that cannot be read, and list them.")
    team_info: Any = option(None, "FILE", table_source, "Table of teams whose columns are added.")
    rank_within: str | None = option(
        None, "COLUMN", str, "Rank within each value of this --team-info column."
    )
    paper: bool = switch("Follow the source paper's own conventions.")
    solver: str = option(
        "auto", "NAME", choice("auto", "cholmod", "lapack"), "One of auto, cholmod, lapack."
    )
    jobs: int | None = option(
        None,
        "N",
        number("a whole number, 1 or more", lambda value: value >= 1 or value == -1, whole=True),
        "Most worker processes to use (all cores).",
    )

    def idle_notes(self, models: Sequence[str] = ()) -> list[str]:
        """A note for each option that was given, but means nothing to the models in use."""
        models = models or [self.model]
        users = {"cap": MODELS[:2], "prior_ties": MODELS[2:], "big_win": ["dual-proportion"]}
        return [
            f"{flag(name)} has no effect on {' or '.join(models)}."
            for name, heeding in users.items()
            if getattr(self, name) is not None and set(models).isdisjoint(heeding)
        ]

    def __post_init__(self) -> None:
        for one, other in [("no_se", "rank_range"), ("all_together", "season_starts")]:
            if getattr(self, one) and getattr(self, other):
                raise InputError(f"{flag(one)} and {flag(other)} cannot be used together.")
        if self.since and self.until and self.since > self.until:
            raise InputError(f"--since {self.since} is later than --until {self.until}.")
        if self.rank_within and self.team_info is None:
            raise InputError("--rank-within names a column of --team-info FILE. Give that too.")
