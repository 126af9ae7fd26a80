"""Games that stand more than once: from each side, under one id, in two files, or as twins."""

import numpy as np
import polars as pl

from levelrank.errors import InputError, counted, examples
from levelrank.games.cleaning.omissions import Omissions
from levelrank.games.formats.cells import MIXER, gathered
from levelrank.games.table import other_columns, places
from levelrank.notes import Note

# A game seen from its lower-numbered team, so that it looks the same from either side.
_in_order = pl.col("home") < pl.col("away")
_EITHER_SIDE = {
    "low": pl.min_horizontal("home", "away"),
    "high": pl.max_horizontal("home", "away"),
    "low_score": pl.when(_in_order).then("home_score").otherwise("away_score"),
    "high_score": pl.when(_in_order).then("away_score").otherwise("home_score"),
    "low_result": pl.when(_in_order).then("result").otherwise(1 - pl.col("result")),
    "host": pl.when("at_home").then("home"),
}
LEAST_PAIRS = 4  # fewer say nothing about a whole column
PAIR = ["low", "high"]
OUTCOME = ["low_score", "high_score", "low_result"]


def count_once(
    rows: pl.DataFrame, omissions: Omissions, notes: list[Note], date_doubt: str | None
) -> pl.DataFrame:
    if "listed_home" in rows.columns:
        rows = _merge_sides(rows, omissions, notes)
    if "game_id" in rows.columns:
        rows = _merge_ids(rows, omissions)
    if len(omissions.files) > 1:
        rows = _merge_files(rows, omissions, date_doubt)
    if len(twins := _identical(rows)):
        kept = f"Kept {counted(len(twins), 'row')} identical to an earlier one"
        where = places(omissions.files, twins)
        notes.append(Note("twins", f"{kept}, since double-headers are real.", len(twins), where))
    return rows


def _keyed(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_row_index("row").with_columns(**_EITHER_SIDE)


def _without(rows: pl.DataFrame, *dropped: pl.DataFrame) -> pl.DataFrame:
    kept = np.ones(len(rows), dtype=bool)
    for part in dropped:
        kept[part["row"].to_numpy()] = False
    return rows.filter(kept)


def _match(left: pl.DataFrame, right: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """Pair the nth row of `left` that has some keys with the nth of `right`, as NAME_right."""
    nth = pl.int_range(pl.len()).over(keys).alias("nth")
    left, right = left.with_columns(nth), right.with_columns(nth)
    return left.join(right, [*keys, "nth"], nulls_equal=True, coalesce=False)


def _merge_sides(rows: pl.DataFrame, omissions: Omissions, notes: list[Note]) -> pl.DataFrame:
    """A team/opponent layout lists most games twice. The home side's row is the one kept."""
    listed = _keyed(rows).filter(pl.col("listed_home").is_not_null())
    game_id = pl.col("game_id") if "game_id" in rows.columns else pl.lit(None, pl.String)
    listed = listed.with_columns(
        game_id=game_id,
        day=pl.when(game_id.is_null()).then("date"),
        # Dated games of different files are matched later. Undated ones can only be matched here.
        scope=pl.when(pl.col("date").is_not_null()).then("file"),
    ).sort(*OUTCOME, "host", "date", "row")
    by_low = pl.col("listed_home") == _in_order
    low, high = listed.filter(by_low), listed.filter(~by_low)
    game = ["scope", "season", "game_id", *PAIR]
    rounds = [
        [*game, "day", *OUTCOME, "host"],  # the rows agree
        [*game, "day", *OUTCOME],  # they differ on the site
        [*game, "day"],  # on the score
        [*game, *OUTCOME],  # on the day
    ]
    pairs: list[pl.DataFrame] = []
    for keys in rounds:
        matched = _match(low, high, keys)
        # Rows that differ may be two games, unless a day or an id ties them together or the file
        # plainly lists its games twice.
        if pairs and 4 * len(pairs[0]) <= len(listed):
            tied = pl.col("game_id").is_not_null() | (pl.col("day") == pl.col("day_right"))
            matched = matched.filter(tied)
        elif "day" not in keys:
            matched = matched.filter(
                (pl.col("day") - pl.col("day_right")).dt.total_days().abs() <= 1
            )
        pairs.append(matched)
        low = low.join(matched, "row", "anti", maintain_order="left")
        high = high.join(matched.select(row="row_right"), "row", "anti", maintain_order="left")
    _refuse_disagreement(pairs, omissions)
    ahead = pl.col("result").is_null() != pl.col("result_right").is_null()  # one log is newer
    of_home = pl.col("listed_home") | ~pl.col("listed_home_right")
    keep_left = pl.when(ahead).then(pl.col("result").is_not_null()).otherwise(of_home)

    def chosen(column: str, kept: bool) -> pl.Expr:
        return pl.when(keep_left == kept).then(column).otherwise(f"{column}_right")

    dropped = pl.concat(
        part.select(
            *(chosen(column, False).alias(column) for column in ("row", "file", "line")),
            kept_file=chosen("file", True),
            kept_line=chosen("line", True),
            agree=pl.lit(part is pairs[0]),
        )
        for part in pairs
    ).sort("row")
    kept_at = omissions.place("kept_file", "kept_line")
    omissions.add(dropped.filter("agree"), "other side", pl.format("the other side of {}", kept_at))
    differing = dropped.filter(~pl.col("agree"))
    omissions.add(differing, "disagrees", pl.format("disagrees with {}, which counts", kept_at))
    if len(differing):
        both = pl.format("{} over {}", kept_at, omissions.place("file", "line"))
        chosen_rows = examples(differing.head(6).select(both).to_series())
        finding = f"Where the two sides' rows disagree, took {chosen_rows}."
        notes.append(Note("side chosen", finding, len(differing)))
    return _without(rows, dropped)


def _refuse_disagreement(pairs: list[pl.DataFrame], omissions: Omissions) -> None:
    """If most games differ between their two rows, a column is not what it was taken for."""
    _, on_site, on_score, _ = pairs
    on_score = on_score.drop_nulls(["result", "result_right"])
    for differing, what, remedy in [
        (
            on_score,
            "score",
            "Name the right columns with --column team_score=NAME --column opponent_score=NAME.",
        ),
        (
            on_site,
            "site",
            "Name the right column with --column location=NAME, or use --column location=.",
        ),
    ]:
        if len(differing) > max(total := sum(map(len, pairs)), LEAST_PAIRS) / 2:
            first = differing.sort("row").head(1)
            rows = first.select(
                omissions.place("file", "line"), other=omissions.place("file_right", "line_right")
            )
            raise InputError(
                f"{examples(omissions.files)}: {len(differing):,} of the {total:,} games that are "
                f"listed from each side have another {what} in the other side's row, as "
                f"{' and '.join(rows.row(0))} do. {remedy}"
            )


def _merge_ids(rows: pl.DataFrame, omissions: Omissions) -> pl.DataFrame:
    ids = rows["game_id"].drop_nulls()
    if ids.n_unique() == len(ids):
        return rows
    game = ["file", "season", "game_id"]
    keyed = _keyed(rows).drop_nulls("game_id").sort(pl.col("result").is_null(), "row")
    first = pl.struct(game).is_first_distinct()
    repeats = keyed.filter(~first).join(keyed.filter(first), game, nulls_equal=True)
    problem = (
        pl.when(~_agree(PAIR))
        .then(pl.lit("other teams. Give each game its own id, or use --column game_id=."))
        .when(~_agree(OUTCOME) & pl.col("result").is_not_null())
        .then(pl.lit("another score. Remove the row that is wrong."))
    )
    repeats = repeats.with_columns(problem=problem)
    clash = pl.format(
        'game_id "{}" is also on line {}, with {}', "game_id", "line_right", "problem"
    )
    omissions.add(repeats.drop_nulls("problem"), "bad", clash)
    same = repeats.filter(pl.col("problem").is_null())
    omissions.add(same, "same id", pl.format("repeats the game_id of line {}", "line_right"))
    return _without(rows, repeats)


def _agree(columns: list[str]) -> pl.Expr:
    return pl.all_horizontal(pl.col(name).eq_missing(pl.col(f"{name}_right")) for name in columns)


def _merge_files(rows: pl.DataFrame, omissions: Omissions, date_doubt: str | None) -> pl.DataFrame:
    same, clashing = _overlap(rows)
    if "rival_date" in rows.columns:
        rival = _overlap(rows.with_columns(date=pl.coalesce("rival_date", "date")))
        if [set(part["row"]) for part in rival] != [set(same["row"]), set(clashing["row"])]:
            raise InputError(f"{date_doubt} (Finding the games that files share needs dates.)")
    other = omissions.place("file_right", "line_right")
    omissions.add(same, "overlap", pl.format("also on {}", other))
    clash = pl.format("this game has another score on {}. Correct the one that is wrong.", other)
    omissions.add(clashing, "bad", clash)
    return _without(rows, same, clashing)


def _overlap(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Rows that the file with most of a day's games between two teams has too, or contradicts."""
    game = ["date", *PAIR]
    keyed = _keyed(rows).drop_nulls("date")
    shared = keyed.filter(pl.col("file").min().over(game) != pl.col("file").max().over(game))
    merit = [pl.len(), pl.col("result").count(), pl.col("low_score").count()]
    fullest = (
        shared.group_by(*game, "file")
        .agg(count.alias(f"merit{at}") for at, count in enumerate(merit))
        .sort("merit0", "merit1", "merit2", "file", descending=[True, True, True, False])
        .unique(game, keep="first")
    )
    kept = shared.join(fullest, [*game, "file"], "semi").sort("row")
    extra = shared.join(fullest, [*game, "file"], "anti").sort("row")
    # Scores are compared only where both files have them, and likewise results.
    unknown = shared.group_by(game).agg(pl.col(OUTCOME).has_nulls().name.prefix("no_"))
    known = [pl.when(~pl.col(f"no_{name}")).then(name).alias(name) for name in OUTCOME]
    kept, extra = (
        part.join(unknown, game, maintain_order="left").with_columns(known)
        for part in (kept, extra)
    )
    keys = [*game, *OUTCOME]
    same = extra.with_columns(nth=pl.int_range(pl.len()).over(*keys, "file")).join(
        kept.with_columns(nth=pl.int_range(pl.len()).over(keys)), [*keys, "nth"], nulls_equal=True
    )
    return same, extra.join(same, "row", "anti").join(kept.unique(game, keep="first"), game)


def _identical(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows that repeat an earlier one of their file."""
    if "game_id" in rows.columns and not rows["game_id"].has_nulls():
        return rows.clear()
    # Sorting one hash a row is far cheaper than grouping the rows, and leaves few suspects.
    marks = np.zeros(len(rows), dtype=np.uint32)
    for name in ("home", "away", "date", "home_score", "away_score"):
        if not (column := rows[name]).has_nulls():
            values = (column.cast(pl.Int32) if name == "date" else column).to_numpy()
            marks ^= (values if values.itemsize == 4 else values.astype(np.float32)).view(np.uint32)
            marks *= np.uint32(MIXER >> 32)
            marks.byteswap(inplace=True)
    ordered = np.sort(marks)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(repeated):
        return rows.clear()
    low_bits = np.uint32(2 ** min(len(repeated).bit_length() + 9, 26) - 1)
    is_repeated = np.zeros(low_bits + 1, dtype=bool)
    is_repeated[repeated & low_bits] = True
    suspects = gathered(rows, np.flatnonzero(is_repeated.take(marks & low_bits)))
    game = pl.DataFrame(other_columns(suspects, ("line", "listed_home")))
    return gathered(suspects, np.flatnonzero(~game.to_struct().is_first_distinct().to_numpy()))
