import pytest

from levelrank.games.read import read_games
from levelrank.options import Options


@pytest.fixture
def write(tmp_path):
    def save(content, name="games.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(write):
    """Read each text as a file: games.csv, or a.csv, b.csv and so on."""

    def run(*texts, schedule=False, **options):
        names = ["games.csv"] if len(texts) == 1 else [f"{letter}.csv" for letter in "abcdef"]
        paths = [write(text, name) for text, name in zip(texts, names, strict=False)]
        return read_games(paths, Options.parse(options), schedule)

    return run
