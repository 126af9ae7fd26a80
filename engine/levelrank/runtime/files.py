"""Writing files whole or not at all."""

import errno
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from levelrank.errors import InputError

PARTIAL_NAME = re.compile(r"\.[0-9a-f]{12}\.partial")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes replace `path` in one step, and only if all of them were written."""
    with _blamed(path), _beside(path) as partial:
        with _synced(partial, path) as stream:
            yield stream
        partial.replace(real_path(path))


def replace_together(contents: Mapping[Path, bytes]) -> None:
    """Replace all of some files or none, in the order given.

    All are on disk before the first is renamed. If a rename fails, the earlier ones are undone.
    """
    with ExitStack() as staged:
        partials = {}
        for path, content in contents.items():
            with _blamed(path):
                partials[path] = staged.enter_context(_beside(path))
                with _synced(partials[path], path) as stream:
                    stream.write(content)
        with ExitStack() as undo:
            for path, partial in partials.items():
                with _blamed(path):
                    target, old = real_path(path), staged.enter_context(_beside(path))
                    if existed := target.exists():
                        _keep(target, old)
                    partial.replace(target)
                undo.callback(_restore, target, old if existed else None)
            undo.pop_all()


def real_path(path: Path) -> Path:
    """The path without symbolic links. Unlike `Path.resolve`, this lets a loop of them pass."""
    return Path(os.path.realpath(path))


def remove_partials(folder: Path) -> None:
    """Remove the half-written files that a killed process left."""
    with suppress(OSError):
        for path in folder.iterdir():
            if PARTIAL_NAME.fullmatch(path.name):
                path.unlink()


@contextmanager
def _blamed(path: Path) -> Iterator[None]:
    try:
        yield
    except IsADirectoryError:
        raise InputError(f"Cannot write {path}: a folder has that name. Move it.") from None
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Check that its folder exists, is "
            "writable and has room."
        ) from None


@contextmanager
def _beside(path: Path) -> Iterator[Path]:
    """A name for a passing file in the same folder."""
    partial = real_path(path).parent / f".{os.urandom(6).hex()}.partial"
    try:
        yield partial
    finally:
        if os.path.lexists(partial):
            with suppress(OSError):
                partial.unlink()


@contextmanager
def _synced(partial: Path, successor_of: Path) -> Iterator[BinaryIO]:
    if successor_of.is_dir():
        raise IsADirectoryError(errno.EISDIR)
    with partial.open("xb") as stream:
        with suppress(FileNotFoundError):
            shutil.copymode(successor_of, partial)
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


def _keep(target: Path, old: Path) -> None:
    try:
        old.hardlink_to(target)
    except OSError:  # not every file system has links
        shutil.copy(target, old)


def _restore(target: Path, old: Path | None) -> None:
    with suppress(OSError):
        if old:
            old.replace(target)
        else:
            target.unlink()
