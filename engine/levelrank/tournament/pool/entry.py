"""The entry to put into a pool: the search, and then a fair measurement of what it found."""

from typing import Any

import numpy as np

from levelrank.errors import TooLargeError
from levelrank.notes import Note
from levelrank.options.tournaments import USUAL_SIMULATIONS, PoolOptions
from levelrank.runtime.threads import one_thread
from levelrank.tournament.bracket.picks import allowed_picks, pick_values
from levelrank.tournament.forecasts.scores import standard_error
from levelrank.tournament.outlook import Answer, Outlook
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
CLOSE_CALL = Note(
    "close call",
    "These picks won the search's run-off but measure lower here, so the brackets are too close "
    "to tell apart.",
    advice="More --simulations may settle it.",
)


def best_entry(outlook: Outlook, entries: int, options: PoolOptions) -> Answer:
    bracket = outlook.bracket
    values = pick_values(bracket, options)
    allowed = allowed_picks(bracket, outlook.known, options.force)
    draw, manner = _rivals(outlook, options)
    contest = Pool(bracket, outlook.chances, values, draw, entries)
    simulations = _simulations(contest, options.simulations)
    searching, measuring = np.random.default_rng(options.seed).spawn(2)
    with one_thread():
        found = Search(contest, outlook.odds, allowed, simulations, searching).run()
        brackets = {name: picks for name, picks in found._asdict().items() if picks is not None}
        shares = contest.shares(np.array(list(brackets.values())), simulations, measuring)

    gains = shares - shares[:, [list(brackets).index("expected_points")]]
    figures = {
        name: {
            "share": float(shares[:, index].mean()),
            "share_se": standard_error(shares[:, index]),
            "gain": float(gains[:, index].mean()),
            "gain_se": standard_error(gains[:, index]),
            "expected_points": float(outlook.picks_table(picks, values)["expected_points"].sum()),
            "champion": bracket.entrants[picks[-1]].name,
        }
        for index, (name, picks) in enumerate(brackets.items())
    }
    summary: dict[str, Any] = {"entries": entries, "simulations": simulations, "seed": options.seed}
    summary |= {"rivals": manner, **figures}
    notes = [Note("result", finding) for finding in _findings(summary)]
    if _is_close_call(summary):
        notes.append(CLOSE_CALL)
    return Answer(outlook.picks_table(found.best, values), {"pool": summary}, notes)


def _is_close_call(summary: dict[str, Any]) -> bool:
    """Whether a simple bracket measures higher than the one that the search chose."""
    measured = POOL_BRACKETS.keys() & summary.keys()
    return any(summary[name]["share"] > summary["best"]["share"] for name in measured)


def _findings(summary: dict[str, Any]) -> list[str]:
    entries = summary["entries"]
    return [
        f"Rivals pick {summary['rivals']}. Shares of first place among {entries:,} entries, in "
        f"{summary['simulations']:,} fresh tournaments (an average entry gets {1 / entries:.2%}):",
        *(
            f"  {label}: {each['share']:.2%} ± {each['share_se']:.2%}, expecting "
            f"{each['expected_points']:,.1f} points, with {each['champion']} as champion."
            for name, label in POOL_BRACKETS.items()
            if (each := summary.get(name))
        ),
    ]


def _rivals(outlook: Outlook, options: PoolOptions) -> tuple[rivals.RivalDrawer, str]:
    field = outlook.bracket
    if options.pick_shares is not None:
        shares = rivals.read_pick_shares(options.pick_shares, field, outlook.season, outlook.odds)
        return rivals.by_shares(field, shares, outlook.known), "by the public's shares"
    seeds, basis = field.seeds, "by seed"
    if np.isnan(seeds).any():
        seeds = np.argsort(np.argsort(-outlook.pairings.sum(axis=1), kind="stable")) + 1.0
        basis = "by rank in the ratings, for want of seeds"
    return rivals.by_seed(field, seeds, outlook.known), f"{basis}: a over b with chance b/(a+b)"


def _simulations(contest: Pool, asked: int | None) -> int:
    """As many as were asked for; or the usual number, as far as time and memory allow."""
    cells, rivals_drawn = contest.values.size, contest.rivals_drawn
    if rivals_drawn * cells > MOST_POOL_CELLS / 4:
        raise TooLargeError(
            f"A bracket of this size allows at most {int(MOST_POOL_CELLS / 4 / cells):,} --entries."
        )
    most = int(min(MOST_POOL_WORK / rivals_drawn, MOST_POOL_CELLS) / cells)
    if asked is not None and asked > most:
        raise TooLargeError(
            f"A pool and bracket of this size allow at most {most:,} --simulations."
        )
    return asked or min(USUAL_SIMULATIONS, most - most % 1000)
