"""What a user hands over becomes a list of files and frames, and a file becomes bytes."""

import bz2
import glob
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from levelrank.errors import InputError, TooLargeError, suggestion
from levelrank.games.formats.digests import record_read
from levelrank.games.formats.servers import Server, is_uri, parse_uri, without_password

STDIN = Path("-")
SQLITE_MAGIC = b"SQLite format 3\0"
ZIP_MAGIC = b"PK\x03\x04"  # XLSX and ODS
WORKBOOK_MAGIC = (ZIP_MAGIC, b"\xd0\xcf\x11\xe0")  # or XLS
SIDE_FILE = re.compile(r"(?i)teams|seasons\.")  # may complete a games file that lies beside it
MOST_BYTES = 2 * 2**30
# Real tables shrink 5 to 30 times. Small files may shrink as much as they like.
MOST_EXPANSION = 100
FREE_EXPANSION = 64 * 2**20
CHUNK = 8 * 2**20
DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
}


def expand(source: Any) -> list[Any]:
    """Each file as a Path and each URI as a Server, named once; anything else stays as it is."""
    found: dict[object, Any] = {}
    for at, item in enumerate(source if is_list(source) else [source]):
        if isinstance(item, str | os.PathLike):
            if isinstance(place := locate(item), Server):
                found.setdefault(os.fspath(item), place)
            else:
                for path in _matches(str(place)):
                    found.setdefault(os.path.realpath(path), path)
        else:
            found[at] = item
    if not found:
        raise InputError("No games were given. Name a file, or pass a frame.")
    return list(found.values())


def is_list(source: Any) -> bool:
    """Whether a source is a list of things. A list of records is one table."""
    return isinstance(source, list | tuple) and not (source and isinstance(source[0], dict))


def locate(name: str | os.PathLike[str]) -> Path | Server:
    text = re.sub("^sqlite:///?", "", os.fspath(name))
    if is_uri(text):
        return parse_uri(text)
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's raises for an unknown user)


def is_database(source: Any) -> bool:
    """Of a source as `expand` gives it."""
    try:
        if isinstance(source, Path) and source.is_file():
            with source.open("rb") as file:
                return file.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC
    except OSError:
        pass  # reading it as a file says what is wrong
    return isinstance(source, Server)


def _matches(pattern: str) -> list[Path]:
    if not glob.has_magic(pattern) or os.path.lexists(split_worksheet(Path(pattern))[0]):
        return [Path(pattern)]
    # A folder called "games [old]" is no pattern.
    folder, name = os.path.split(pattern)
    if os.path.lexists(folder):
        pattern = str(Path(glob.escape(folder), name))
    paths = [Path(match) for match in sorted(glob.glob(pattern, recursive=True))]  # noqa: PTH207
    if files := [path for path in paths if not path.is_dir()]:
        return files
    raise InputError(
        f"No file matches {name_of(Path(folder, name))}. Check the folder and the pattern."
    )


def split_worksheet(path: Path) -> tuple[Path, str | None]:
    """The file and the sheet in a name such as "book.xlsx#2024"."""
    file, mark, worksheet = path.name.rpartition("#")
    if mark and file.lower().endswith((".xlsx", ".xlsm", ".xls", ".ods")):
        return path.with_name(file), worksheet
    return path, None


def name_of(path: Path) -> str:
    if path == STDIN:
        return "standard input"
    return without_password(os.fsencode(path).decode(errors="replace"))


def read_bytes(path: Path) -> bytes:
    """The contents of a file or of standard input, decompressed."""
    name = name_of(path)
    try:
        if path == STDIN:
            data = _read_stream(name, sys.stdin.buffer)
        elif path.is_file():
            refuse_expansion(name, size := path.stat().st_size, size)
            data = path.read_bytes()
        else:
            with path.open("rb") as pipe:
                data = _read_stream(name, pipe)
        record_read(path.as_posix(), data)
        for magic, decompress in DECOMPRESSORS.items():
            if data.startswith(magic):
                packed = io.BytesIO(data)
                return _read_stream(name, decompress(packed), packed)
    except FileNotFoundError:
        near = suggestion(path.name, (name_of(Path(p.name)) for p in path.parent.glob("*.*")))
        raise InputError(f"{name}: there is no such file.{near or ' Check the path.'}") from None
    except IsADirectoryError:
        raise InputError(f'{name} is a folder. Name its files, as in "{name}/*.csv".') from None
    except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError) as error:
        why = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise InputError(f"{name} cannot be read: {why}.") from None
    return data


def _read_stream(name: str, stream: IO[bytes], packed: IO[bytes] | None = None) -> bytes:
    data = io.BytesIO()
    while chunk := stream.read(CHUNK):
        data.write(chunk)
        refuse_expansion(name, data.tell(), (packed or data).tell())
    return data.getvalue()


def refuse_expansion(name: str, size: int, packed_size: int) -> None:
    if size > MOST_BYTES:
        raise TooLargeError(
            f"{name} holds more than the limit of {MOST_BYTES // 2**30} GiB. "
            "Split it, or save it as Parquet."
        )
    if size > FREE_EXPANSION + MOST_EXPANSION * packed_size:
        raise TooLargeError(
            f"{name} expands to over {MOST_EXPANSION} times its size, which is the limit. "
            "If it does hold games, decompress it first."
        )
