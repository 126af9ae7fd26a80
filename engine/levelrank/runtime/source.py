"""A hash of the program's own files, which tells apart two checkouts with one version number."""

import hashlib
import os
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path


def source_hash(modules: Iterable[str]) -> str:
    """The same on every machine that has the same code in these packages or modules."""
    digest = hashlib.sha256()
    for module in modules:
        for name, path in _files(module):
            digest.update(f"{name}\0".encode())
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:32]


def _files(module: str) -> list[tuple[str, Path]]:
    spec = find_spec(module)
    if spec is None or spec.origin is None:
        return []
    origin = Path(spec.origin)
    if not spec.submodule_search_locations:
        return [(module, origin)]
    files = []
    for folder, inner, names in os.walk(origin.parent):
        inner[:] = [name for name in inner if name != "__pycache__" and not name.startswith(".")]
        way = Path(folder).relative_to(origin.parent).as_posix()
        files += [(f"{way}/{name}", Path(folder, name)) for name in names if _is_source(name)]
    return sorted(files)


def _is_source(name: str) -> bool:
    """Editors and file managers leave files that differ from machine to machine."""
    return not name.startswith((".", "#")) and not name.endswith((".pyc", "~"))
