"""The address of a database server. Its password is kept out of everything that is shown."""

import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, unquote

from levelrank.errors import InputError

URI = re.compile(r"\s*(?:jdbc:)?(?P<scheme>[A-Za-z][A-Za-z\d]+)(?:\+\w+)?:/+")
KINDS = {"postgresql": "postgresql", "postgres": "postgresql", "mysql": "mysql", "mariadb": "mysql"}
# The user's part runs to the last @, since a password often holds one unescaped.
_PARTS = re.compile(
    r"(?:(?P<user>[^:/?]*)(?::(?P<password>(?:(?![?&]\w+=).)*))?@)?"
    r"(?P<host>\[[\da-fA-F:.]+\]|[\w.%-]*)(?::(?P<port>\d{1,5}))?"
    r"(?:/(?P<dbname>[^?@]*))?(?:\?(?P<settings>\w+=.*))?"
)
MISTYPED = r"(?s)^(?![A-Za-z]:[/\\])([^:]*):.*@"  # an address with no scheme, or in stray quotes
HIDDEN = "***"


@dataclass(frozen=True)
class Server:
    kind: str  # a value of KINDS
    name: str  # with no user, password or settings
    settings: dict[str, str] = field(repr=False)  # as libpq names them

    def __str__(self) -> str:
        return self.name

    def conceal(self, message: str) -> str:
        """A driver's message, in case it quotes a password."""
        for setting, secret in self.settings.items():
            if "pass" in setting.lower() and secret:
                message = message.replace(secret, HIDDEN).replace(quote(secret, ""), HIDDEN)
        return message


def is_uri(text: str) -> bool:
    """A Path made of a URI has lost one slash, so that a known scheme needs only one."""
    start = URI.match(text)
    return bool(start and ("://" in start[0] or start["scheme"].lower() in KINDS))


def parse_uri(uri: str) -> Server:
    """No message here may quote the URI."""
    start = URI.match(uri)
    assert start
    if (kind := KINDS.get(start["scheme"].lower())) is None:
        raise InputError(
            f"Cannot read from {start['scheme']}://. Name a file, or a database at "
            "postgresql:// or mysql://."
        )
    rest = re.sub("^//?", "", uri[uri.index(":/") + 1 :].strip())
    if not (parts := _PARTS.fullmatch(rest)):
        raise InputError(
            f"The database's address is not like {kind}://USER:PASSWORD@HOST:PORT/DATABASE. "
            "Write any special character of the password with a %, as %3F for a question mark."
        )
    named = {part: unquote(text) for part, text in parts.groupdict().items() if text}
    named.pop("settings", None)
    port = f":{named['port']}" if "port" in named else ""
    name = f"{kind}://{parts['host']}{port}/{named.get('dbname', '')}"
    if "host" in named:
        named["host"] = named["host"].strip("[]")
    settings = (parts["settings"] or "").replace("+", "%2B")  # to libpq, a plus is no space
    return Server(kind, name, named | dict(parse_qsl(settings)))


def without_password(source: str) -> str:
    """What to show for a source that may be a database's address."""
    if not is_uri(source) or source.startswith("sqlite:"):
        source = re.sub(MISTYPED, rf"\1:{HIDDEN}@", source)
        return re.sub(r"(?i)\b(password|pwd)=.*", rf"\1={HIDDEN}", source)
    try:
        return parse_uri(source).name
    except InputError:
        return source[: source.index(":/")] + "://"
