"""Chess games in Portable Game Notation, of which only the tags are read."""

import polars as pl

from levelrank.games.formats.sheet import Sheet, refuse_large

TAG = r'^\s*\[(?P<tag>[A-Za-z]\w*)\s+"(?P<value>.*)"\s*\]'


def read_pgn(name: str, text: bytes) -> Sheet:
    """A row for each game, whose `line` is that of its first tag."""
    lines = pl.Series("text", text.decode().split("\n")).to_frame().with_row_index("line", 1)
    parts = pl.col("text").str.replace_all(r'"\]\s*\[', '"]\n[').str.split("\n")  # tags on one line
    lines = lines.with_columns(parts).explode("text")
    tags = lines.filter(pl.col("text").str.strip_chars() != "").select(
        "line", pl.col("text").str.extract_groups(TAG).struct.unnest()
    )
    tag, value = pl.col("tag"), pl.col("value")
    # A game starts after the moves of the last one, or with the first tag if there are no moves.
    starts = tag.is_not_null() & (tag.shift().is_null() | (tag == tag.drop_nulls().first()))
    is_unknown = value.str.contains("?", literal=True) & value.str.contains(r"^[\d?.]+$")
    tags = (
        tags.with_columns(line=pl.when(starts).then("line").forward_fill())
        .drop_nulls("tag")
        .with_columns(value=pl.when(~is_unknown).then(value.str.replace_all(r'\\(["\\])', "$1")))
    )
    refuse_large(name, tags["line"].n_unique(), tags["tag"].n_unique())
    games = tags.rename({"line": ""}).pivot("tag", index="", aggregate_function="first")
    cells = games.drop("")
    return Sheet(name, cells.columns, cells, games[""].cast(pl.Int64).to_numpy())
