"""Odds, picks and pools for one tournament."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
import polars as pl

from levelrank.api.documenting import takes
from levelrank.api.forecasting import Outlook, outlook
from levelrank.api.keywords import BracketKeywords, OddsKeywords, PoolKeywords
from levelrank.arrays import Floats, Ints
from levelrank.errors import InputError, TooLargeError
from levelrank.notes import Note, texts
from levelrank.options.functions import BRACKET, ODDS, POOL
from levelrank.options.kinds import TableSource
from levelrank.options.tournaments import PoolOptions
from levelrank.runtime.feedback import tell
from levelrank.runtime.parallel import one_thread
from levelrank.tournament.bracket.picks import allowed_picks, choose, pick_values
from levelrank.tournament.forecasts.scores import standard_error
from levelrank.tournament.kaggle.submission import pair_table, with_other_pairs
from levelrank.tournament.pool import rivals
from levelrank.tournament.pool.contest import Pool
from levelrank.tournament.pool.search import Search

MOST_POOL_WORK = 1e11  # rivals × simulations × rounds × teams
MOST_POOL_CELLS = 1e8  # simulations, or rivals, × rounds × teams
POOL_BRACKETS = {
    "best": "These picks",
    "expected_points": "The expected-points bracket",
    "one_upset": "That bracket with its best late upset",
}
CLOSE_CALL = (
    "These picks won the search's run-off but measure lower here, so the brackets are too close "
    "to tell apart. More --simulations may settle it."
)


class TournamentTable(pl.DataFrame):
    """A Polars frame that also carries `summary`, as `--summary` writes it, and `tree`.

    `tree` has a row for each slot, the final last: slot, round, and for each of the sides `first`
    and `second` either `_slot`, the slot that feeds it, or `_team` and `_seed`. A backtest has
    no tree, and frames derived from this one have neither.
    """

    summary: dict[str, Any]
    tree: pl.DataFrame | None = None

    @classmethod
    def of(
        cls, table: pl.DataFrame, summary: dict[str, Any], tree: pl.DataFrame | None = None
    ) -> "TournamentTable":
        result = cls(table)
        result.summary, result.tree = summary, tree
        return result


@takes(ODDS)
def odds(data: TableSource, **options: Unpack[OddsKeywords]) -> TournamentTable:
    """Give each team's exact chance to get through each round of a knockout.

    Parameters
    ----------
    data : folder, or games as for `rate`
        A folder in Kaggle's layout, or games together with `bracket`.

    Returns
    -------
    TournamentTable
        A row for each team; or with `pairs`, for each two teams.

    Examples
    --------
    >>> games = levelrank.simulate(12, seed=1)
    >>> field = {"team": ["Sim 01", "Sim 02", "Sim 03", "Sim 04"]}
    >>> round(levelrank.odds(games, bracket=field)["round_2"].sum(), 6)
    1.0
    """
    settings, ratings = ODDS.parse(options)
    view = outlook(data, settings, ratings)
    if settings.pairs or settings.all_pairs:
        return _pairs(view, settings.all_pairs)
    rounds = range(view.bracket.first_round, view.bracket.rounds + 1)
    chances = {f"round_{round_}": view.odds[round_] for round_ in rounds}
    table = (
        _teams(view)
        .with_columns(**chances)
        .sort(list(chances)[::-1], descending=True, maintain_order=True)
    )
    return _result(view, table)


@takes(BRACKET)
def bracket(data: TableSource, **options: Unpack[BracketKeywords]) -> TournamentTable:
    """Fill in a bracket with the picks that have the most expected points.

    Parameters
    ----------
    data : folder, or games as for `rate`
        A folder in Kaggle's layout, or games together with `bracket`.

    Returns
    -------
    TournamentTable
        A row for each slot, the final last: the `team` picked, and the `probability` that it wins.

    Examples
    --------
    >>> games = levelrank.simulate(12, seed=1)
    >>> field = {"team": ["Sim 01", "Sim 02", "Sim 03", "Sim 04"]}
    >>> levelrank.bracket(games, bracket=field, force={"Sim 03": 2})["team"][-1]
    'Sim 03'
    """
    settings, ratings = BRACKET.parse(options)
    view = outlook(data, settings, ratings)
    values = pick_values(view.bracket, settings)
    allowed = allowed_picks(view.bracket, view.known, settings.force)
    table = _picks(view, choose(view.bracket, view.odds, values, allowed, settings.rule), values)
    points = float(table["expected_points"].sum())
    return _result(
        view, table, [f"These picks expect {points:,.1f} points."], expected_points=points
    )


@takes(POOL)
def pool(data: TableSource, **options: Unpack[PoolKeywords]) -> TournamentTable:
    """Fill in a bracket with the picks that are likeliest to win a pool.

    Parameters
    ----------
    data : folder, or games as for `rate`
        A folder in Kaggle's layout, or games together with `bracket`.

    Returns
    -------
    TournamentTable
        As `bracket` gives it, with the shares of first place in `summary["pool"]`.

    Examples
    --------
    >>> games = levelrank.simulate(12, seed=1)
    >>> field = {"team": ["Sim 01", "Sim 02", "Sim 03", "Sim 04"]}
    >>> picks = levelrank.pool(games, bracket=field, entries=10)
    >>> picks.summary["pool"]["best"]["share"] > 1 / 10
    True
    """
    settings, ratings = POOL.parse(options)
    if settings.entries is None:
        raise InputError("Say how many entries the pool has, yours included, with --entries N.")
    view = outlook(data, settings, ratings)
    values = pick_values(view.bracket, settings)
    allowed = allowed_picks(view.bracket, view.known, settings.force)
    draw, manner = _rivals(view, settings)
    contest = Pool(view.bracket, view.chances, values, draw, settings.entries)
    _require_affordable(contest, settings.simulations)
    searching, measuring = np.random.default_rng(settings.seed).spawn(2)
    with one_thread():
        found = Search(contest, view.odds, allowed, settings.simulations, searching).run()
        brackets = {name: picks for name, picks in found._asdict().items() if picks is not None}
        shares = contest.shares(np.array(list(brackets.values())), settings.simulations, measuring)

    gains = shares - shares[:, [list(brackets).index("expected_points")]]
    figures = {
        name: {
            "share": float(shares[:, index].mean()),
            "share_se": standard_error(shares[:, index]),
            "gain": float(gains[:, index].mean()),
            "gain_se": standard_error(gains[:, index]),
            "expected_points": float(_picks(view, picks, values)["expected_points"].sum()),
            "champion": view.bracket.entrants[picks[-1]].name,
        }
        for index, (name, picks) in enumerate(brackets.items())
    }
    about = {name: getattr(settings, name) for name in ("entries", "simulations", "seed")}
    summary = about | {"rivals": manner} | figures
    return _result(view, _picks(view, found.best, values), _pool_notes(summary), pool=summary)


def _pool_notes(summary: dict[str, Any]) -> list[str]:
    entries, best = summary["entries"], summary["best"]["share"]
    is_behind = any(summary[name]["share"] > best for name in POOL_BRACKETS.keys() & summary.keys())
    return [
        f"Rivals pick {summary['rivals']}. Shares of first place among {entries:,} entries, in "
        f"{summary['simulations']:,} fresh tournaments (an average entry gets {1 / entries:.2%}):",
        *(
            f"  {label}: {each['share']:.2%} ± {each['share_se']:.2%}, expecting "
            f"{each['expected_points']:,.1f} points, with {each['champion']} as champion."
            for name, label in POOL_BRACKETS.items()
            if (each := summary.get(name))
        ),
        *[CLOSE_CALL] * is_behind,
    ]


def _rivals(view: Outlook, settings: PoolOptions) -> tuple[rivals.Draw, str]:
    field = view.bracket
    if settings.pick_shares is not None:
        shares = rivals.read_pick_shares(settings.pick_shares, field, view.season, view.odds)
        return rivals.by_shares(field, shares, view.known), "by the public's shares"
    seeds, basis = field.seeds, "by seed"
    if np.isnan(seeds).any():
        seeds = np.argsort(np.argsort(-view.pairings.sum(axis=1), kind="stable")) + 1.0
        basis = "by rank in the ratings, for want of seeds"
    return rivals.by_seed(field, seeds, view.known), f"{basis}: a over b with chance b/(a+b)"


def _require_affordable(contest: Pool, simulations: int) -> None:
    cells = contest.values.size
    most = int(min(MOST_POOL_WORK / contest.drawn, MOST_POOL_CELLS) / cells)
    if contest.drawn * cells > MOST_POOL_CELLS / 4:
        raise TooLargeError(
            f"A bracket of this size allows at most {int(MOST_POOL_CELLS / 4 / cells):,} --entries."
        )
    if simulations > most:
        raise TooLargeError(
            f"A pool and bracket of this size allow at most {most:,} --simulations."
        )


def _teams(view: Outlook) -> pl.DataFrame:
    seeds = pl.Series("seed", view.bracket.seeds, nan_to_null=True).cast(pl.Int64)
    return pl.DataFrame([view.bracket.names, seeds])


def _picks(view: Outlook, picks: Ints, values: Floats) -> pl.DataFrame:
    """`probability` is the chance that the pick is right."""
    rounds = view.bracket.round
    chance = view.odds[rounds, picks]
    slots = pl.DataFrame({"slot": view.bracket.slots, "round": rounds}).hstack(_teams(view)[picks])
    return slots.with_columns(probability=chance, expected_points=chance * values[rounds, picks])


def _pairs(view: Outlook, of_all: bool) -> TournamentTable:
    table = pair_table(view.season, view.bracket.keys, view.pairings)
    if not of_all:
        return _result(view, table)
    if view.folder is None:
        raise InputError("--all-pairs is for a DATA folder. With a games file, use --pairs.")
    every = with_other_pairs(table, view.season, view.folder.regular(int(view.season or 0)))
    others = f"The forecast covers {len(table):,} of {len(every):,} pairs; least squares, the rest."
    return _result(view, every, [others])


def _result(
    view: Outlook, table: pl.DataFrame, findings: Sequence[str] = (), **figures: Any
) -> TournamentTable:
    records = [Note("result", finding) for finding in findings]
    tell(records)
    summary = {"fits": [view.fit], **figures, "notes": texts([*view.notes, *records])}
    return TournamentTable.of(table, summary, view.bracket.tree())
