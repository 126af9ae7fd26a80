"""How the other entries of a pool are filled in. Each kind draws (count, slots) picks."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from levelrank.arrays import Floats, Ints
from levelrank.errors import InputError, examples
from levelrank.games.side_tables.reader import TEAM_HEADINGS, read_table
from levelrank.tournament.bracket.odds import play_out, with_known_results
from levelrank.tournament.bracket.tree import Bracket

RivalDrawer = Callable[[int, np.random.Generator], Ints]

LEAST_SHARE = 1e-9  # a share printed as zero still leaves the pick open


def by_seed(bracket: Bracket, seeds: Floats, known: Ints) -> RivalDrawer:
    """Game by game, seed a is picked over seed b with probability b / (a + b)."""
    return partial(
        play_out, bracket, with_known_results(bracket, seeds / (seeds[:, None] + seeds), known)
    )


def by_shares(bracket: Bracket, shares: Floats, known: Ints) -> RivalDrawer:
    """Whole brackets whose picks have these shares by round.

    They are filled from the final down. A slot that no later pick settles goes to a team in
    proportion to the share that picks it to win there and no further.
    """
    possible = bracket.members & bracket.possible(known)[bracket.round]
    by_slot = (shares[bracket.round] + LEAST_SHARE) * possible
    by_slot /= by_slot.sum(axis=1, keepdims=True)
    later = np.zeros(bracket.size)
    for round_ in range(bracket.rounds, -1, -1):
        slots = bracket.round == round_
        here = by_slot[slots]
        by_slot[slots] = (np.maximum(here - later, 0) + LEAST_SHARE) * possible[slots]
        later = np.where(bracket.slot_of[round_] < 0, later, here.sum(axis=0))
    # Slot k takes up the stretch from k to k + 1, so one search serves all slots.
    cumulative = (by_slot / by_slot.sum(axis=1, keepdims=True)).cumsum()

    def draw(count: int, random: np.random.Generator) -> Ints:
        slots = np.arange(len(by_slot))[:, None]
        steps = slots + random.uniform(LEAST_SHARE, 1 - LEAST_SHARE, (len(slots), count))
        picks = cumulative.searchsorted(steps) - slots * bracket.size
        for round_ in range(bracket.rounds, 0, -1):
            for feeder in bracket.feeders.T - bracket.size:
                above = np.flatnonzero((bracket.round == round_) & (feeder >= 0))
                below = feeder[above]
                came_from = bracket.members[below[:, None], picks[above]]
                picks[below] = np.where(came_from, picks[above], picks[below])
        return np.asarray(picks.T)

    return draw


def read_pick_shares(source: Any, bracket: Bracket, season: object, odds: Floats) -> Floats:
    """By round, from a table of team, round_1, round_2, ... and optionally season.

    The public picks a play-in's line, not its team, so the line's share is split by `odds`.
    """
    rounds = [f"round_{round_}" for round_ in range(1, bracket.rounds + 1)]
    roles = {"team": ("team_id", *TEAM_HEADINGS), "season": ("year",)} | dict.fromkeys(rounds, ())
    table = read_table(source, roles, ("team", *rounds), "the pick shares")
    if "season" in table and season is not None:
        seasons = table.text("season")
        table = table.keep((seasons == str(season)).to_numpy())
        if not len(table):
            known = examples(seasons.unique().sort())
            raise InputError(
                f"{table.name} has no shares for {season}, only for {known}. "
                "Leave out --pick-shares to have rivals pick by seed."
            )
    places = [f"{table.name}, line {line}" for line in table.lines]
    teams = bracket.find(table.text("team").to_list(), places)
    table.refuse(np.bincount(teams)[teams] > 1, "team", ", which has another row. Keep one.")
    shares = np.zeros(odds.shape)
    for round_, role in enumerate(rounds, 1):
        column = table.numbers(role)
        table.refuse(column < 0, role, ", and a share cannot be negative.")
        shares[round_, teams] = column

    same_line = (bracket.meeting == 0) | np.eye(bracket.size, dtype=bool)
    if (lacking := ~same_line[teams].any(axis=0) & (odds[-1] > 0)).any():
        names = examples(bracket.names.filter(lacking))
        raise InputError(f"{table.name} has no row for {names}. Give every team its shares.")
    shares = shares @ same_line * odds[0]
    shares[0] = odds[0]
    return np.asarray(shares)
