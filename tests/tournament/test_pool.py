from functools import partial
from itertools import product

import numpy as np
import polars as pl
import pytest

import levelrank
from levelrank.options.tournaments import ScoringOptions
from levelrank.tournament.bracket.odds import play_out, round_odds
from levelrank.tournament.bracket.picks import choose, pick_values
from levelrank.tournament.bracket.tree import Bracket, Entrant
from levelrank.tournament.pool.contest import Pool
from levelrank.tournament.pool.rivals import by_shares
from levelrank.tournament.pool.search import Found, Search
from tests.tournament.fields import every_outcome, points_table, random_bracket


def small_pool(seed, size, entries, **scoring):
    """A pool whose rivals overrate favourites, with every bracket's exact share."""
    random = np.random.default_rng(seed)
    bracket, chances = random_bracket(size, random)
    beliefs = chances**2 / (chances**2 + (1 - chances) ** 2)
    values = pick_values(bracket, ScoringOptions.parse(scoring))
    outcomes, probabilities = every_outcome(bracket, chances)
    popularity = every_outcome(bracket, beliefs)[1]
    points = points_table(bracket, values, outcomes).round(9)
    below = np.einsum("r,pro->po", popularity, points[:, None] > points)
    level = np.einsum("r,pro->po", popularity, points[:, None] == points)
    # With ties broken at random, the share is the mean of (below + u·level)^rivals over u in 0..1.
    nodes, weights = np.polynomial.legendre.leggauss(entries)
    shares = (below[..., None] + (nodes + 1) / 2 * level[..., None]) ** (entries - 1) @ weights / 2
    pool = Pool(bracket, chances, values, partial(play_out, bracket, beliefs), entries)
    return pool, outcomes, shares @ probabilities, random


def test_share_is_the_mean_over_every_pool_of_the_drawn_rivals(monkeypatch):
    monkeypatch.setattr("levelrank.tournament.pool.contest.LEAST_RIVALS", 6)
    pool, scores = small_pool(0, 3, entries=3)[0], [1, 2, 5, 5, 5, 9]
    won = [
        (max(scores[a], scores[b]) <= 5) / (1 + (scores[a] == 5) + (scores[b] == 5))
        for a, b in product(range(6), repeat=2)
        if a != b
    ]
    assert pool.share(np.array([2]), np.array([3])) == pytest.approx(np.mean(won))


@pytest.mark.parametrize(
    ("seed", "entries", "scoring"), [(1, 2, {}), (2, 12, {"seed_bonus": 0.37}), (3, 60, {})]
)
def test_shares_and_their_errors_agree_with_enumeration(seed, entries, scoring):
    pool, brackets, exact, random = small_pool(seed, 6, entries, **scoring)
    batches = pool.shares(brackets, 8000, random)
    misses = (batches.mean(axis=0) - exact) / (batches.std(axis=0, ddof=1) / len(batches) ** 0.5)
    assert abs(misses).max() < 4
    assert misses.std() > 0.3


@pytest.mark.parametrize(("seed", "entries"), [(4, 3), (5, 20), (6, 20), (7, 100)])
def test_search_finds_the_best_bracket_or_one_as_good(seed, entries):
    pool, brackets, exact, random = small_pool(seed, 8, entries)
    odds = round_odds(pool.bracket, pool.chances)
    found = Search(pool, odds, odds > 0, 10_000, random).run()
    assert exact[(brackets == found.best).all(axis=1)].item() > 0.95 * exact.max()


@pytest.mark.parametrize("seed", range(4))
def test_rivals_are_whole_brackets_with_the_given_shares(seed):
    random = np.random.default_rng(seed)
    bracket, beliefs = random_bracket(9, random)
    shares = round_odds(bracket, beliefs)
    picks = by_shares(bracket, shares, bracket.undecided)(20_000, random)
    assert set(map(tuple, picks)) <= set(map(tuple, every_outcome(bracket, beliefs)[0]))
    drawn = np.array([np.bincount(slot, minlength=9) for slot in picks.T]) / len(picks)
    assert drawn == pytest.approx(shares[bracket.round] * bracket.members, abs=0.015)


def test_pool_is_repeatable_and_keeps_forced_picks(folder):
    outsider = levelrank.odds(folder, model="seeds").filter(seed=12)["team"].item()
    run = partial(levelrank.pool, folder, entries=30, simulations=800, force={outsider: 2})
    first, again, other = run(), run(), run(seed=1)
    assert first.equals(again)
    assert first.summary == again.summary
    assert first.summary["pool"]["best"] != other.summary["pool"]["best"]
    assert {1, 2} <= set(first.filter(team=outsider)["round"])


def test_a_public_that_shuns_the_favourite_makes_it_pay(folder):
    odds = levelrank.odds(folder)
    favourite = odds["team"][0]
    shunned = odds.with_columns(pl.col("^round_[1-4]$") * (pl.col("team") != favourite))
    run = partial(levelrank.pool, folder, entries=50, simulations=2000)
    table = run(pick_shares=shunned)
    assert table["team"][-1] == favourite
    assert table.summary["pool"]["best"]["share"] >= 0.9 * odds["round_4"][0]
    with pytest.raises(levelrank.InputError, match=f"no row for {favourite}"):
        run(pick_shares=shunned[1:])


@pytest.mark.parametrize(("model", "entries"), [("dual-proportion", 100), ("default", 1000)])
def test_one_late_upset_beats_expected_points_in_a_large_pool(data, model, entries):
    """Gupta's finding, against the public's real picks."""
    men = data / "ncaa-men"
    shares = men / "pick_shares.csv"
    table = levelrank.pool(men, model=model, season=2017, entries=entries, pick_shares=shares)
    plain, upset = (table.summary["pool"][name] for name in ("expected_points", "one_upset"))
    assert upset["gain"] > 3 * upset["gain_se"]
    assert upset["expected_points"] < plain["expected_points"]


@pytest.mark.parametrize("is_long_shot", [False, True])
def test_picks_that_measure_below_a_simple_bracket_get_a_note(folder, monkeypatch, is_long_shot):
    def run(search):
        likeliest, long_shots = (
            choose(search.bracket, odds, search.pool.values, search.allowed, "simplified")
            for odds in (search.odds, 1 - search.odds)
        )
        pair = (long_shots, likeliest) if is_long_shot else (likeliest, long_shots)
        return Found(*pair, one_upset=None)

    monkeypatch.setattr(Search, "run", run)
    notes = levelrank.pool(folder, model="seeds", entries=5, simulations=400).summary["notes"]
    assert any("too close to tell apart" in note for note in notes) == is_long_shot


@pytest.mark.parametrize(("lead", "peak_wins"), [(-3, False), (0.5, False), (1.5, True)])
def test_a_peak_must_lead_the_run_off_by_a_standard_error(monkeypatch, lead, peak_wins):
    """The run-off is rigged: the simple brackets are level, and the peak leads by `lead` errors."""
    pool, brackets, exact, random = small_pool(5, 8, entries=20)
    peak, noise = brackets[exact.argmin()], np.tile([0.01, -0.01], 20)
    gain = noise + lead * noise.std(ddof=1) / 40**0.5

    def shares(_, picks, *__):
        return 0.1 + np.outer(gain, (picks == peak).all(axis=1))

    monkeypatch.setattr(Search, "_climb", lambda *_: peak)
    monkeypatch.setattr(Pool, "shares", shares)
    odds = round_odds(pool.bracket, pool.chances)
    found = Search(pool, odds, odds > 0, 400, random).run()
    assert not np.array_equal(peak, found.expected_points)
    assert np.array_equal(found.best, peak if peak_wins else found.expected_points)


def test_the_usual_simulations_give_way_to_a_large_bracket(folder, monkeypatch):
    """The limit is lowered, so that 17 teams meet it as 1,024 do."""
    monkeypatch.setattr("levelrank.tournament.pool.entry.MOST_POOL_CELLS", 5 * 17 * 2500)
    run = partial(levelrank.pool, folder, model="seeds", entries=10)
    assert run().summary["pool"]["simulations"] == 2000
    with pytest.raises(levelrank.TooLargeError, match="at most 2,500"):
        run(simulations=10_000)


def test_the_search_of_a_large_bracket_counts_early_rounds_and_tries_late_upsets():
    lines = [Entrant(f"T{team}", f"T{team}", None, team) for team in range(512)]
    bracket, random = Bracket.of_lines(lines), np.random.default_rng(0)
    strength = random.normal(size=512)
    chances = 1 / (1 + np.exp(2 * (strength - strength[:, None])))
    values = pick_values(bracket, ScoringOptions())
    pool = Pool(bracket, chances, values, partial(play_out, bracket, chances), entries=100)
    odds = round_odds(bracket, chances)
    search = Search(pool, odds, odds > 0, 200, random)
    assert search._earned[pool.pick_numbers(np.arange(511))[:256]].max() > 0
    assert search.run().one_upset is not None
