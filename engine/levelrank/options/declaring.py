"""How an option is declared: one annotated field, with its help and its scope."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from enum import Flag, auto
from typing import Any, Self

from levelrank.errors import InputError, suggestion
from levelrank.options.kinds import Switch, checked


class Scope(Flag):
    """The step of the work that an option bears on. A function takes those of its steps."""

    READING = auto()  # files into games
    CHOOSING = auto()  # which games count, and in which season
    FITTING = auto()  # the model
    REPORTING = auto()  # the datum, who is ranked, and the level of intervals
    PRECISION = auto()  # whether there are standard errors
    RANKING = auto()  # further ranks in a rating table
    TEAM_INFO = auto()  # users' own columns in a rating table
    SOLVING = auto()  # the linear algebra
    RUNNING = auto()  # workers, which change no result


def option(
    default: Any, metavar: str, text: str, scope: Scope | None = None, repeats: bool = False
) -> Any:
    """Declare a field of an OptionSet. An option of one function alone needs no scope."""
    about = {"metavar": metavar, "help": text, "scope": scope or Scope(0), "repeats": repeats}
    return field(default=default, metadata=about)


def switch(text: str, scope: Scope | None = None) -> Any:
    """Declare an option that is off unless given."""
    return option(False, "", text, scope)


@dataclass(frozen=True)
class OptionSet:
    """Fields declared with `option` and `switch`, and annotated with one of the kinds."""

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Check options as typed, as read from a job file or as passed from Python."""
        types = {entry.name: entry.type for entry in fields(cls)}
        refuse_unknown(given, types)
        return cls(
            **{
                name: checked(name, value, types[name])
                for name, value in given.items()
                if not _is_blank(value, types[name])
            }
        )

    @classmethod
    def within(cls, scope: Scope) -> list[Field[Any]]:
        """The options that bear on any of some steps."""
        return [entry for entry in fields(cls) if entry.metadata["scope"] & scope]

    def changed(self) -> list[str]:
        """The names of the options that are not at their defaults."""
        return [
            entry.name
            for entry in fields(self)
            if (value := getattr(self, entry.name)) is not entry.default
            and (entry.default is None or value != entry.default)
        ]


def refuse_unknown(given: Mapping[str, Any], known: Mapping[str, Any]) -> None:
    for name in given:
        if name not in known:
            raise InputError(f'There is no option "{name}".{suggestion(name, known)}')


def _is_blank(value: Any, annotation: Any) -> bool:
    """The command line passes every option, the absent ones as None, False or ()."""
    if value is False:
        return annotation is Switch
    return value is None or (isinstance(value, tuple) and not value)
