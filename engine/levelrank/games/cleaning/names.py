"""Who is who: spellings, ids and aliases become one sorted list of teams."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from levelrank.arrays import Ints
from levelrank.errors import InputError, examples, suggestion
from levelrank.games.formats.cells import as_text, gathered
from levelrank.games.formats.spelling import fold, in_one_case, name_keys
from levelrank.games.table import NO_SPELLINGS, Games
from levelrank.notes import Note

UNKNOWN = -1
THREADS_SORT_FROM = 50_000  # names; fewer are sorted before a second thread has woken


class Roster(NamedTuple):
    teams: pl.Series
    spellings: pl.DataFrame  # as Games has them
    numbers: Ints  # the team of each spelling given


def identify(spellings: pl.DataFrame, aliases: pl.DataFrame | None) -> Roster:
    """`spellings` has a tidy name, an id ("" for none) and a count of uses."""
    names = spellings["name"]
    keys = fold(names)
    if aliases is None and "id" not in spellings.columns and keys.n_unique() == len(keys):
        listed = pl.DataFrame({"team": names, "given": np.arange(len(names))})
        listed = listed.sort("team", multithreaded=len(names) > THREADS_SORT_FROM)
        numbers = np.empty(len(names), dtype=np.int32)
        numbers[listed["given"].to_numpy()] = np.arange(len(names))
        return Roster(listed["team"], NO_SPELLINGS, numbers)

    if "id" not in spellings.columns:
        spellings = spellings.with_columns(id=pl.lit(""))
    named = _named(spellings.with_columns(pl.col("id").replace("", None), key=keys))
    others = pl.concat(
        [named.select(spelling=column, team="team").drop_nulls() for column in ("name", "id")]
    )
    if aliases is not None:
        renamed, others = _apply_aliases(others, aliases)
        named = named.with_columns(pl.col("team").replace(renamed))
    teams = named["team"].unique().sort()
    numbers = teams.search_sorted(named["team"]).to_numpy().astype(np.int32)
    others = others.filter(pl.col("spelling") != pl.col("team")).unique().sort(pl.all())
    return Roster(teams, others, numbers)


def shared_id_notes(spellings: pl.DataFrame) -> list[Note]:
    """Files that each number their own teams would merge strangers."""
    if "id" not in spellings.columns:
        return []
    named = spellings.filter(pl.col("id") != "", pl.col("name") != pl.col("id"))
    named = named.with_columns(key=fold(named["name"])).sort("name")
    names = named.unique(["id", "key"], keep="first", maintain_order=True).group_by("id").all()
    shared = names.filter(pl.col("name").list.len() > 1).sort("id")["name"].list.join(" = ")
    if shared.is_empty():
        return []
    return [
        Note(
            "shared id",
            f"Took names with one id for one team ({examples(shared.head(6))}).",
            len(shared),
            advice="If each file numbers its own teams, ignore their ids, as in "
            "--column home_id= --column away_id=.",
        )
    ]


def _named(spellings: pl.DataFrame) -> pl.DataFrame:
    """Add `team`: the commonest spelling under each id, or under each key where there is no id."""
    ids = pl.col("id").drop_nulls()
    only_id = pl.when(ids.n_unique() == 1).then(ids.first()).over("key")
    spellings = spellings.with_columns(pl.col("id").fill_null(only_id)).with_columns(
        identity=pl.coalesce("id:" + pl.col("id"), "name:" + pl.col("key"))
    )
    stands_in = (pl.col("name") == pl.col("id")).fill_null(False)
    commonest = (
        spellings.group_by("identity", "name")
        .agg(pl.col("count").sum(), pl.col("id", "key").first())
        .sort(stands_in, -pl.col("count"), in_one_case(pl.col("name")), "name")
        .unique("identity", keep="first")
    )
    namesakes = pl.col("key").is_duplicated() & pl.col("id").is_not_null()
    team = pl.when(namesakes).then(pl.format("{} ({})", "name", "id")).otherwise("name")
    return spellings.join(
        commonest.select("identity", team=team), "identity", maintain_order="left"
    )


def _apply_aliases(
    spellings: pl.DataFrame, aliases: pl.DataFrame
) -> tuple[dict[str, str], pl.DataFrame]:
    """Give the new names of teams, and the spellings with the aliases added."""
    own_names = spellings.select(spelling="team", team="team")
    spellings = pl.concat([spellings, own_names]).unique()
    targets = aliases.with_columns(found=_look_up(aliases["team"], spellings))
    sources = _look_up(aliases["alias"], spellings)
    renamed: dict[str, str] = {}
    for source, (_, target, found) in zip(sources, targets.iter_rows(), strict=True):
        if source is not None:
            # A team that is aliased to itself takes the spelling asked for.
            renamed[source] = target if found in (None, source) else found
    renamed = {old: renamed.get(new, new) for old, new in renamed.items()}
    added = targets.select(spelling="alias", team=pl.coalesce("found", "team"))
    return renamed, pl.concat([spellings, added]).with_columns(pl.col("team").replace(renamed))


def _look_up(names: pl.Series, spellings: pl.DataFrame) -> pl.Series:
    """The team that each name means, or null if none does or several do."""
    keyed = pl.DataFrame({"key": fold(spellings["spelling"]), "team": spellings["team"]}).unique()
    sure = keyed.filter(pl.col("key").is_unique())
    wanted = name_keys(names).to_frame("key")
    return wanted.join(sure, "key", "left", maintain_order="left")["team"]


def match_teams(games: Games, names: Sequence[str] | pl.Series) -> Ints:
    """Positions in `games.teams`, with UNKNOWN for a name that matches none."""
    wanted = as_text(names) if isinstance(names, pl.Series) else _as_series(names)
    positions = _positions(games.teams, wanted)
    if len(missed := np.flatnonzero(positions == UNKNOWN)):
        # A team's own name comes before another's spelling or id.
        for spellings in (
            games.teams.to_frame("team").with_columns(spelling="team"),
            games.spellings,
        ):
            found = _positions(games.teams, _look_up(wanted.gather(missed), spellings))
            positions[missed] = found
            missed = missed[found == UNKNOWN]
    return positions


def _as_series(names: Sequence[str]) -> pl.Series:
    return pl.Series([str(name) for name in names], dtype=pl.String)


def _positions(teams: pl.Series, names: pl.Series) -> Ints:
    names = names.fill_null("") if names.has_nulls() else names
    nearest = np.minimum(teams.search_sorted(names).to_numpy().astype(np.int32), len(teams) - 1)
    return np.where((gathered(teams, nearest) == names).to_numpy(), nearest, UNKNOWN)


def find_teams(games: Games, names: Sequence[str] | pl.Series) -> Ints:
    """Positions in `games.teams` of teams named by any spelling, alias or id."""
    positions = match_teams(games, names)
    if len(unknown := np.flatnonzero(positions == UNKNOWN)):
        raise InputError(f"{examples(games.files)}: {no_such_team(games, names[int(unknown[0])])}")
    return positions


def no_such_team(games: Games, name: object) -> str:
    near = suggestion(str(name), games.teams.to_list())
    return f'there is no team "{name}" in the games.{near or " Check the spelling."}'
