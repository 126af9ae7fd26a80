"""How many digits people are shown: in Markdown, on a terminal and on a page alike."""

import math

import polars as pl

# A column with one of these in its name gets four decimals, and any other two.
FINE_COLUMNS = (
    *("probability", "p_value", "variance", "pull", "round_", "Pred"),
    *("log_loss", "brier", "rps", "accuracy", "coverage", "win_rate"),
)
MOST_DECIMALS = 12


def decimals(column: pl.Series) -> int:
    """No decimals for whole numbers, and never so few that a whole column reads as zero."""
    if not column.dtype.is_float() or (column == column.round()).all():
        return 0
    usual = 4 if any(part in column.name for part in FINE_COLUMNS) else 2
    largest = float(column.filter(column.is_finite()).abs().to_numpy().max())
    if 10**-MOST_DECIMALS < largest < 10**-usual:
        return min(1 - math.floor(math.log10(largest)), MOST_DECIMALS)
    return usual


def rounded_text(column: pl.Series) -> pl.Series:
    """A column as text, its numbers all with the same decimals."""
    plain = column.cast(pl.String)
    if not column.dtype.is_float():
        return plain
    digits = decimals(column)
    fixed = column.cast(pl.Float64).round(digits).cast(pl.Decimal(38, digits), strict=False)
    return fixed.cast(pl.String).fill_null(plain)


def percentages(chances: pl.Series) -> pl.Series:
    """Chances as text, with 0% and 100% only for what is settled."""
    chance = pl.lit(chances)
    text = pl.select(
        pl.when(chance.is_in([0.0, 1.0]))
        .then(pl.format("{}%", (100 * chance).cast(pl.Int64)))
        .when(chance < 0.001)
        .then(pl.lit("<0.1%"))
        .when(chance > 0.999)
        .then(pl.lit(">99.9%"))
        .otherwise(pl.format("{}%", (100 * chance).round(1)))
    ).to_series()
    return text.rename(chances.name)
