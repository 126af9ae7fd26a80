"""Odds and picks against enumeration, on small trees of every shape."""

import numpy as np
import pytest

from levelrank.options.tournaments import ScoringOptions
from levelrank.tournament.bracket.odds import play_out, round_odds, with_known_results
from levelrank.tournament.bracket.picks import allowed_picks, choose, merits, pick_values, unpack
from tests.tournament.fields import every_outcome, points_table, random_bracket


@pytest.fixture(params=range(24))
def case(request):
    random = np.random.default_rng(request.param)
    return *random_bracket(2 + request.param % 8, random), random


def by_slot(bracket, outcomes, probabilities):
    return np.array([np.bincount(slot, probabilities, bracket.size) for slot in outcomes.T])


def test_odds_are_exact(case):
    bracket, chances, _ = case
    odds = round_odds(bracket, chances)[bracket.round] * bracket.members
    assert odds == pytest.approx(by_slot(bracket, *every_outcome(bracket, chances)), abs=1e-12)


def test_known_results_condition_the_odds(case):
    bracket, chances, random = case
    outcomes, probabilities = every_outcome(bracket, chances)
    truth, decided = random.choice(outcomes), int(random.integers(1, bracket.size))
    sides = np.append(np.arange(bracket.size), truth)[bracket.feeders[:decided]]
    through = bracket.through_after(truth[:decided], sides.sum(axis=1) - truth[:decided], "")
    probabilities *= (outcomes[:, :decided] == truth[:decided]).all(axis=1)
    odds = (
        round_odds(bracket, with_known_results(bracket, chances, through))[bracket.round]
        * bracket.members
    )
    assert odds == pytest.approx(by_slot(bracket, outcomes, probabilities / probabilities.sum()))


def test_simulated_tournaments_follow_the_odds(case):
    bracket, chances, random = case
    simulated = by_slot(bracket, play_out(bracket, chances, 20_000, random), None) / 20_000
    assert simulated == pytest.approx(by_slot(bracket, *every_outcome(bracket, chances)), abs=0.015)


@pytest.mark.parametrize("forced", [False, True])
def test_no_bracket_expects_more_points(case, forced):
    bracket, chances, random = case
    points, bonus = random.uniform(0, 10, (2, bracket.rounds)).tolist()
    values = pick_values(bracket, ScoringOptions.parse({"points": points, "seed_bonus": bonus}))
    by_hand = np.array([0, *points])[:, None] + np.outer([0, *bonus], bracket.seeds)
    outcomes, probabilities = every_outcome(bracket, chances)
    expected = points_table(bracket, by_hand, outcomes) @ probabilities

    slot, force = int(random.integers(len(bracket.slots))), []
    if forced:
        team = random.choice(outcomes[:, slot])
        force = [(bracket.entrants[team].name, int(bracket.round[slot]))]
        expected[outcomes[:, slot] != team] = -1
    allowed = allowed_picks(bracket, bracket.undecided, force)
    picks = choose(bracket, round_odds(bracket, chances), values, allowed, "optimal")
    assert expected[(outcomes == picks).all(axis=1)].item() == pytest.approx(expected.max())


def test_simplified_rule_takes_the_likeliest_winner_from_the_final_down(case):
    bracket, chances, _ = case
    outcomes, probabilities = every_outcome(bracket, chances)
    likelihood = by_slot(bracket, outcomes, probabilities)
    for slot in reversed(range(len(bracket.slots))):
        offered = likelihood[slot, outcomes[:, slot]]
        outcomes = outcomes[offered == offered.max()]
    values = pick_values(bracket, ScoringOptions())
    allowed = allowed_picks(bracket, bracket.undecided, [])
    picks = choose(bracket, round_odds(bracket, chances), values, allowed, "simplified")
    assert [picks.tolist()] == outcomes.tolist()


def test_tied_picks_are_shared_evenly(case):
    bracket, chances, _ = case
    odds = np.ones(bracket.slot_of.shape)
    shared = unpack(bracket, merits(bracket, odds, odds, odds > 0, "simplified"), share_ties=True)
    assert shared[-1] == pytest.approx(1 / len(chances))
    assert shared.sum(axis=1) == pytest.approx(1)
