"""Filling in a bracket: what picks are worth, and the rules that choose them."""

from collections.abc import Sequence

import numpy as np

from levelrank.arrays import Bools, Floats, Ints
from levelrank.errors import InputError, examples
from levelrank.options.tournaments import ScoringOptions
from levelrank.tournament.bracket.tree import Bracket

FIRST_ROUND_POINTS = 10
TIE = 1e-12  # merits that differ by less, relative to their size, differ only by rounding


def pick_values(bracket: Bracket, options: ScoringOptions) -> Floats:
    """By round: the points for picking a team that does win its game."""
    doubling = [FIRST_ROUND_POINTS * 2.0**index for index in range(bracket.rounds)]
    points = bracket.for_each_round(options.points or doubling, "--points", 0.0, one_for_all=False)
    values = np.outer(points, np.ones(bracket.size))
    if bonus := options.seed_bonus:
        if (unseeded := np.isnan(bracket.seeds)).any():
            raise InputError(
                f"--seed-bonus needs a seed for {examples(bracket.names.filter(unseeded))}. "
                "Give the bracket a seed column."
            )
        values += np.outer(bracket.for_each_round(bonus, "--seed-bonus", 0.0), bracket.seeds)
    if not values.any():
        raise InputError("--points makes every pick worthless. Give some round points.")
    return np.asarray(values * (bracket.slot_of >= 0))


def allowed_picks(bracket: Bracket, known: Ints, force: Sequence[tuple[str, int]]) -> Bools:
    """By round: the picks that agree with the known results and with --force."""
    places = [f"--force {name}={round_}" for name, round_ in force]
    teams = bracket.find([name for name, _ in force], places)
    rounds = [round_ for _, round_ in force]
    possible = bracket.possible(known)
    for place, team, round_ in zip(places, teams, rounds, strict=True):
        if not bracket.first_round <= round_ <= bracket.rounds:
            raise InputError(
                f"{place}: the rounds run from {bracket.first_round} to {bracket.rounds}."
            )
        if not possible[round_, team]:
            slot = bracket.slots[bracket.slot_of[possible[:, team].argmin(), team]]
            raise InputError(f"{place}: that team went out in slot {slot}. Force another.")
    forced = bracket.through_given(teams, np.array(rounds, dtype=np.int64), "--force")
    return possible & bracket.possible(forced)


def merits(bracket: Bracket, odds: Floats, values: Floats, allowed: Bools, rule: str) -> Floats:
    """By round: a number that is highest for the team that the rule wants in each slot.

    Under the optimal rule it is Kaplan and Garstka's: the most points that can be expected from
    the slot and all below it, if this team is picked to win it.
    """
    if rule == "simplified":
        return np.where(allowed, odds, -np.inf)
    # Where no points are at stake, as in a play-in, the likelier team is the natural pick.
    gain = np.where(allowed, odds * np.where(values > 0, values, 1e-9 * values.max()), -np.inf)
    merit = np.empty_like(gain)
    best = np.zeros(bracket.size)
    for round_, slots in enumerate(bracket.slot_of):
        other_side = np.where(bracket.meeting == round_, best, -np.inf).max(axis=1)
        merit[round_] = best = best + np.where(slots < 0, 0, gain[round_] + other_side)
    return merit


def unpack(bracket: Bracket, merit: Floats, share_ties: bool = False) -> Floats:
    """(slots, teams): 1 for each pick, made from the final down (Kaplan and Garstka's UNPACK).

    Of equal teams the first is taken; or, with `share_ties`, each gets its part of the pick.
    """
    picks = np.zeros(bracket.members.shape)
    picked = np.zeros(bracket.size)
    for round_ in range(bracket.rounds, -1, -1):
        slots = bracket.round == round_
        members = bracket.members[slots]
        offered = np.where(members, merit[round_], -np.inf)
        best = members & (offered >= offered.max(axis=1, keepdims=True) * (1 - TIE))
        if not share_ties:
            best &= best.cumsum(axis=1) == 1
        still_open = 1 - members @ picked
        picked = picked + (still_open / best.sum(axis=1)) @ best
        picks[slots] = members * picked
    return picks


def choose(bracket: Bracket, odds: Floats, values: Floats, allowed: Bools, rule: str) -> Ints:
    """The team picked in each slot."""
    return np.asarray(unpack(bracket, merits(bracket, odds, values, allowed, rule)).argmax(axis=1))
