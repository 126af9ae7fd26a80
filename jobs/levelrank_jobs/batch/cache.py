"""Finished units, and the games of a run in progress, each in a file named for its content."""

import hashlib
import io
import json
import re
import zipfile
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from levelrank.errors import InputError

if TYPE_CHECKING:
    import polars as pl

SEAL_BYTES = 32


def key_of(*parts: Any) -> str:
    """A short hash of values that JSON can hold, to name a cache entry or to compare them."""
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Cache:
    """Each file starts with a hash of its key and content, so a torn or damaged one is a miss."""

    folder: Path

    def get(self, key: str) -> bytes | None:
        try:
            with self._path(key).open("rb") as stream:
                seal, content = stream.read(SEAL_BYTES), stream.read()
        except OSError:
            return None
        return content if seal == _seal(key, content) else None

    def require(self, key: str) -> bytes:
        if (content := self.get(key)) is None:
            raise InputError(f"{self._path(key)} was lost or changed during the run. Run again.")
        return content

    def put(self, key: str, content: bytes) -> None:
        try:
            with self._path(key).open("wb") as stream:
                stream.writelines([_seal(key, content), content])
        except OSError as error:
            raise InputError(
                f"Cannot write to the cache in {self.folder}: {error.strerror}. Check that it is "
                "writable and has room."
            ) from None

    def prune(self, keep: Collection[str]) -> None:
        for path in self.folder.glob("*.entry"):
            if path.stem not in keep and re.fullmatch("[0-9a-f]{32}", path.stem):
                with suppress(OSError):
                    path.unlink()

    def file(self, key: str, content: bytes) -> dict[Path, bytes]:
        """What `put` would write, for an entry that must go to disk together with other files."""
        return {self._path(key): _seal(key, content) + content}

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.entry"


def _seal(key: str, content: bytes) -> bytes:
    digest = hashlib.sha256(key.encode())
    digest.update(content)
    return digest.digest()


def pack(about: Any, frames: dict[str, "pl.DataFrame"], small: bool = False) -> bytes:
    """JSON and Arrow tables in a zip. Unlike a pickle, that can be read without trusting it."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        # A bare ZipInfo has no time of day, so equal contents give equal bytes.
        archive.writestr(zipfile.ZipInfo("about.json"), json.dumps(about, default=str))
        for name, frame in frames.items():
            table = frame.write_ipc(None, compression="lz4" if small else "uncompressed")
            archive.writestr(zipfile.ZipInfo(f"{name}.arrow"), table.getbuffer())
    return content.getvalue()


def unpack(content: bytes) -> tuple[Any, dict[str, "pl.DataFrame"]]:
    import polars as pl

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        about, *tables = archive.namelist()
        frames = {name.removesuffix(".arrow"): pl.read_ipc(archive.read(name)) for name in tables}
        return json.loads(archive.read(about)), frames
