"""Names and labels as they are shown, and the keys by which two spellings of one are equal."""

import numpy as np
import polars as pl

from levelrank.games.formats.cells import distinct

UNTIDY = r"[^ -~]|^[ (#]| $|  "
INVISIBLE = r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\u200e\u200f\u2060\ufeff]"
POLL_RANK = r"^(\(\d{1,3}\) ?|#\d{1,3} )(\S)"
TYPOGRAPHY = dict(zip("‘’ʼ“”‐–—−", "'''\"\"----", strict=True))
NO_ID = r"NA|NaN|nan|NULL|null|None|#?N/A|n/a|<NA>|\\N|[-–—?]+"  # NAN may be Nantes


def tidy(names: pl.Series) -> pl.Series:
    """Names as shown: composed Unicode, single spaces and no poll rank."""
    if not names.str.contains(UNTIDY).any():
        return names
    name = pl.first().str.replace_all(INVISIBLE, "").str.normalize("NFC")
    name = name.str.replace_all(r"\s+", " ").str.strip_chars().str.replace(POLL_RANK, "${2}")
    return names.to_frame().select(name).to_series()


def tidy_ids(ids: pl.Series) -> pl.Series:
    """A gap in a column of ids makes pandas write the others as 430.0, and R write NA."""
    return ids.str.strip_chars().str.replace(rf"^(\d+)\.0+$|^(?:{NO_ID})$", "${1}")


def name_keys(names: pl.Series) -> pl.Series:
    """Equal for two spellings of one name."""
    return fold(tidy(names))


def fold(tidy_names: pl.Series) -> pl.Series:
    """Tidy names without letter case or typography."""
    if tidy_names.str.len_bytes().sum() != tidy_names.str.len_chars().sum():  # not all ASCII
        tidy_names = tidy_names.str.normalize("NFKC").str.replace_many(TYPOGRAPHY)
    return tidy_names.str.to_uppercase()


def one_spelling(labels: pl.Series) -> pl.Series:
    """Labels that differ only in case, spaces or Unicode form all take the commonest spelling."""
    values, codes = distinct(labels)
    shown = values.str.normalize("NFC").str.strip_chars()
    keys = fold(shown.str.replace_all(INVISIBLE, "").str.replace_all(r"\s+", " "))
    spellings = pl.DataFrame({"name": shown, "key": keys, "count": np.bincount(codes)})
    name = pl.col("name")
    best = name.sort_by(-pl.col("count"), in_one_case(name), name).first().over("key")
    return spellings.select(best.replace("", None)).to_series().gather(codes).rename(labels.name)


def in_one_case(name: pl.Expr) -> pl.Expr:
    """Between equally common spellings, "Duke" is better than "DUKE" or "duke"."""
    return (name == name.str.to_uppercase()) | (name == name.str.to_lowercase())
