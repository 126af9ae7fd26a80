"""Messages name options as the command line does. This respells them for those who use Python."""

import re
from contextvars import ContextVar

# Set by the command line, for the text that the library puts into results.
on_command_line: ContextVar[bool] = ContextVar("on_command_line", default=False)

_VALUE = r'\w+=[^\s,;]*[^\s,;.]|\w+=|"\w+=[^"\n]*"|[A-Z][A-Z-]*\b|\d[\d-]*(?:\.\d+)?\b'
_MENTION = re.compile(
    r'"[^"\n]*"'  # users' own text is quoted, and stays as it is
    r"|`levelrank (?P<command>[a-z]+)`"
    r"|(?<![^\s(])--(?P<name>[a-z]+(?:-[a-z]+)*)(?![\w/-]|\.\w)"
    rf"(?: (?P<value>{_VALUE}|(?:(?<=model )|(?<=solver ))(?:[a-z]+-[a-z]+|dynamic|auto|cholmod)))?"
)
_NEXT_COLUMN = re.compile(r'(?<=")\} column=\{(?=")')  # a keyword can be given only once


def flag(name: str) -> str:
    """The command-line spelling of an option's name."""
    return "--" + name.replace("_", "-")


def as_keywords(message: str) -> str:
    """Turn `--half-life` into `half_life`, and `--model dynamic` into `model="dynamic"`."""
    return _NEXT_COLUMN.sub(", ", _MENTION.sub(_as_keyword, message))


def for_caller(message: str) -> str:
    """A message in the spelling of whoever is running the library."""
    return message if on_command_line.get() else as_keywords(message)


def _as_keyword(mention: re.Match[str]) -> str:
    if mention["command"]:
        return f"levelrank.{mention['command']}()"
    if not mention["name"]:
        return mention[0]
    name, value = mention["name"].replace("-", "_"), mention["value"]
    if value is None:
        return f"`{name}`"
    if "=" in value:
        key, _, entry = value.strip('"').partition("=")
        return f'{name}={{"{key}": "{entry}"}}'
    is_literal = re.fullmatch(r"[A-Z]+|[\d.]+", value)
    return f"{name}={value}" if is_literal else f'{name}="{value}"'
