"""Series and home sides, against every way in which their games can go."""

from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy import special, stats

import levelrank
from levelrank.games.read import read_games
from levelrank.options import Options
from levelrank.options.tournaments import SeriesOptions
from levelrank.tournament.bracket.files import read_bracket_list
from levelrank.tournament.bracket.series import Series, play_bracket, rounds_won, series_by_round
from levelrank.tournament.bracket.tree import Place
from tests.tournament.fields import every_outcome, random_bracket

GAMES = levelrank.simulate(8, seed=2)
TEAMS = sorted({*GAMES["home"]})[:4]
A, B, C, D = TEAMS
FIELD = pl.DataFrame({"team": TEAMS, "seed": [4, 1, 2, 3]})
BARE = {"model": "bradley-terry", "paper": True}  # each game's chance is then taken as known


def played_out(sites, chance_at, won=0, lost=0):
    """Game by game, stopping when the series is decided. `sites` is such as "HHAAH"."""
    if 2 * max(won, lost) > len(sites):
        return float(won > lost)
    chance = chance_at[sites[won + lost]]
    after_win, after_loss = (
        played_out(sites, chance_at, won + step, lost + 1 - step) for step in (1, 0)
    )
    return chance * after_win + (1 - chance) * after_loss


def predicted(team, opponent):
    """The team's chance in one game at each site, as `predict` and `compare` give it."""
    table = levelrank.predict(GAMES, [(team, opponent), (opponent, team)], **BARE)
    at_home, hosted = (1 + table["win_probability"] - table["loss_probability"]) / 2
    neutral = levelrank.compare(GAMES, (team, opponent), **BARE)["win_probability"].item()
    return {"H": at_home, "A": 1 - hosted, "N": neutral}


@pytest.mark.parametrize(
    ("pattern", "sites"),
    [
        ((1,), "H"),
        ((3,), "HHH"),
        ((0, 2, 3), "AAHHH"),
        ((2, 3, 2), "HHAAAHH"),
        ((2, 2, 1, 1, 1), "HHAAHAH"),
    ],
)
def test_a_series_from_any_score(pattern, sites):
    at_home, away = np.array([0.7, 0.2, 1, 0]), np.array([0.45, 0.3, 0, 0])
    for won, lost in product(range(len(sites) // 2 + 1), repeat=2):
        expected = played_out(sites, {"H": at_home, "A": away}, won, lost)
        assert Series(pattern).chance(at_home, away, won, lost) == pytest.approx(expected)


@pytest.mark.parametrize("shared", [0.05, 0.5, 0.95])
@pytest.mark.parametrize(("won", "lost"), [(0, 0), (1, 3)])
def test_the_ratings_error_is_the_same_in_every_game(shared, won, lost):
    """A margin is its expectation, the ratings' error and the game's own luck."""
    expectation, spread, luck = {"H": 7.0, "A": 1.0}, 12, 12 * (1 - shared) ** 0.5

    def given(error):
        chances = {site: special.ndtr((mean + error) / luck) for site, mean in expectation.items()}
        return played_out("HHAAAHH", chances, won, lost)

    def game(site):
        return special.ndtr(np.array([expectation["H" if site == 1 else "A"] / spread]))

    series = Series((2, 3, 2), "first")
    chance = series.first_wins_with_error(game, np.array([shared]), np.ones(1), won, lost)
    expected = stats.norm(scale=spread * shared**0.5).expect(given)
    assert chance.item() == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(
    ("options", "opening", "final"),
    [
        ({"best_of": 3}, "NNN", "NNN"),
        ({"home_side": "seed"}, "H", "H"),
        ({"best_of": "5,7", "home_side": "seed,neutral"}, "HHAAH", "NNNNNNN"),
        ({"best_of": [3, 7], "home_side": "first"}, "HAH", "HHAAHAH"),
        ({"home_pattern": "3,1-3-1"}, "HHH", "HAAAH"),
        ({"best_of": "3,5", "home_pattern": "4-1"}, "HAH", "HHHHA"),
    ],
)
def test_odds_follow_from_the_chances_in_single_games(options, opening, final):
    order = TEAMS if options.get("home_side") == "first" else FIELD.sort("seed")["team"].to_list()

    def beats(team, opponent, sites):
        if order.index(team) > order.index(opponent):
            return 1 - beats(opponent, team, sites)
        return played_out(sites, predicted(team, opponent))

    through = {team: beats(team, TEAMS[at ^ 1], opening) for at, team in enumerate(TEAMS)}
    champion = {
        team: through[team] * sum(through[rival] * beats(team, rival, final) for rival in rivals)
        for team, rivals in {A: (C, D), B: (C, D), C: (A, B), D: (A, B)}.items()
    }
    odds = levelrank.odds(GAMES, bracket=FIELD, **BARE, **options)
    assert dict(odds.select("team", "round_1").rows()) == pytest.approx(through)
    assert dict(odds.select("team", "round_2").rows()) == pytest.approx(champion)
    for picks in (
        levelrank.bracket(GAMES, bracket=FIELD, **BARE, **options),
        levelrank.pool(GAMES, bracket=FIELD, entries=5, simulations=200, **BARE, **options),
    ):
        assert picks["probability"][-1] == pytest.approx(champion[picks["team"][-1]])


def test_a_series_allows_for_the_doubt_about_the_ratings():
    """The margins of a series are normal, and correlated through the error of the expected one."""
    games, model = GAMES.head(30), {"model": "least-squares"}
    fixture = {"home": [A], "away": [B], "neutral": [True]}
    row = levelrank.predict(games, fixture, **model).row(0, named=True)
    single = row["win_probability"]
    shared = ((row["high"] - row["low"]) / (row["prediction_high"] - row["prediction_low"])) ** 2
    covariance = shared + (1 - shared) * np.eye(7)
    margins = stats.multivariate_normal(np.full(7, special.ndtri(single)), covariance)
    simulated = ((margins.rvs(200_000, random_state=0) > 0).sum(axis=1) > 3).mean()
    odds = levelrank.odds(games, bracket=[A, B], best_of=7, **model)
    assert odds.filter(team=A)["round_1"].item() == pytest.approx(simulated, abs=0.003)
    assert abs(simulated - played_out("N" * 7, {"N": single})) > 0.01


def test_equal_seeds_are_equally_likely_to_host():
    field = {"team": [A, B], "seed": [1, 1]}
    odds = levelrank.odds(GAMES, bracket=field, home_side="seed", **BARE)
    chance = predicted(A, B)
    assert odds.filter(team=A)["round_1"].item() == pytest.approx((chance["H"] + chance["A"]) / 2)


def results(*games):
    return pl.DataFrame(games, ["winner", "loser"], orient="row")


@pytest.mark.parametrize(("pattern", "sites"), [("2-3-2", "HHAAAHH"), ("2-2-1-1-1", "HHAAHAH")])
def test_results_are_games_of_a_series(pattern, sites):
    played = results(*[(B, A)] * 2, *[(A, B)] * 3, (C, D), *[(D, C)] * 4)
    odds = levelrank.odds(GAMES, bracket=FIELD, results=played, home_pattern=pattern, **BARE)
    through = dict(odds.select("team", "round_1").rows())
    assert through[B] == pytest.approx(played_out(sites, predicted(B, A), won=2, lost=3))
    assert (through[C], through[D]) == (0, 1)
    assert f"Series under way: {A} 3, {B} 2." in " ".join(odds.summary["notes"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"best_of": 4}, "odd numbers"),
        ({"best_of": "3,5,7"}, "3 numbers, and the bracket has 2 rounds"),
        ({"home_pattern": "2-2"}, "an odd number of games"),
        ({"best_of": 5, "home_pattern": "2-3-2"}, "has 7 games, but .* round 1 5"),
        ({"home_side": "visitor"}, "seed, first or neutral"),
        ({"home_side": "seed", "bracket": TEAMS}, "needs a seed"),
        ({"best_of": 3, "results": results(*[(A, B)] * 3)}, "cannot be the score in a best of 3"),
        ({"best_of": 3, "results": results(*[(A, B), (B, A)] * 2)}, "cannot both get past"),
    ],
)
def test_impossible_series_are_refused(options, message):
    with pytest.raises(levelrank.InputError, match=message):
        levelrank.odds(GAMES, **{"bracket": FIELD, **options})


@pytest.mark.parametrize("seed", range(3))
def test_tournaments_with_chances_of_their_own_follow_enumeration(seed):
    """Two kinds of tournament, in which opposite teams are strong and have precedence."""
    random, count = np.random.default_rng(seed), 20_000
    bracket, _ = random_bracket(7, random)
    strength = np.repeat([[1], [-1]], count, axis=0) * random.normal(size=7)
    series = series_by_round(bracket, SeriesOptions.parse({"best_of": 3, "home_side": "seed"}))

    def game_chance(first, second, site):
        own, other = (np.take_along_axis(strength, side, axis=1) for side in (first, second))
        return 1 / (1 + np.exp(other - own - 1.5 * site))

    winners = play_bracket(bracket, series, game_chance, 2 * count, random, precedence=-strength)
    for kind in (slice(count), slice(count, None)):
        own, chances = strength[kind][0], np.empty((7, 7))
        for one, other in product(range(7), repeat=2):
            hosts = (bracket.seeds[one], -own[one]) < (bracket.seeds[other], -own[other])
            sites = ("HAH" if hosts else "AHA")[: 3 if bracket.meeting[one, other] else 1]
            odds = np.exp(own[one] - own[other] + np.array([1.5, -1.5]))
            chances[one, other] = played_out(sites, dict(zip("HA", odds / (1 + odds), strict=True)))
        outcomes, probabilities = every_outcome(bracket, chances)
        through = rounds_won(bracket, winners[kind])
        for slot, round_ in enumerate(bracket.round):
            exact = np.bincount(outcomes[:, slot], probabilities, 7)
            simulated = (through >= round_).mean(axis=0) * bracket.members[slot]
            assert simulated == pytest.approx(exact, abs=0.015)


def test_lines_may_be_places():
    games = read_games(GAMES, Options())
    lines = ["East 1", "2nd west", "a2", "bye", "Group A #1", "3", A, "Big 12 4"]
    bracket, _ = read_bracket_list(lines, games, ["East", "West", "Group A", "Big 12"])
    assert [entrant.place for entrant in bracket.entrants] == [
        *(Place("East", 1), Place("West", 2), Place("Group A", 2), Place("Group A", 1)),
        *(Place(None, 3), None, Place("Big 12", 4)),
    ]
    assert [entrant.seed for entrant in bracket.entrants] == [1, 2, 2, 1, 3, None, 4]
    for lines, groups, message in [
        (["East 1", "1st East"], ["East"], "line 2: 1st East already has the slot of line 1"),
        (["East 1", "North 1"], ["East"], 'line 2: there is no team "North 1".* as "East 1"'),
        (["1", "2"], None, 'line 1: there is no team "1"'),
    ]:
        with pytest.raises(levelrank.InputError, match=message):
            read_bracket_list(lines, games, groups)
