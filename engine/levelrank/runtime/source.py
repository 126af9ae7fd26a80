"""A hash of the program's own files, which tells apart two checkouts with one version number."""

import hashlib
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
    return sorted(
        (path.relative_to(origin.parent).as_posix(), path)
        for path in origin.parent.rglob("[!.]*.*")
        if path.suffix != ".pyc" and path.is_file()
    )
