"""How each round is decided: by one game or a best-of-N series, and who is at home."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from math import comb

import numpy as np
from scipy import special

from levelrank.arrays import Floats, Ints
from levelrank.errors import InputError, counted, examples
from levelrank.notes import Note
from levelrank.options.ratings import idle_note
from levelrank.options.tournaments import SeriesOptions
from levelrank.tournament.bracket.tree import Bracket

HOME, AWAY, NEUTRAL = 1, -1, 0
MOST_SHARED = 0.99  # of a game's variance; nearer to 1, the grid would need ever more points

# (first, second, site): the chance that `first`, at that site, wins one game. The teams are
# arrays of a bracket's team numbers, both of one shape.
GameChance = Callable[[Ints, Ints, int], Floats]


@dataclass(frozen=True)
class Series:
    """The games of one round. A single game is a series of one."""

    pattern: tuple[int, ...] = (1,)  # runs of games at the host's and at its opponent's, in turn
    home_side: str = "neutral"  # or "seed" or "first"

    @property
    def length(self) -> int:
        return sum(self.pattern)

    @property
    def wins_needed(self) -> int:
        return self.length // 2 + 1

    @property
    def has_host(self) -> bool:
        return self.home_side != "neutral"

    def __str__(self) -> str:
        games = "one game" if self.length == 1 else f"best of {self.length}"
        if not self.has_host:
            return f"{games} at a neutral site"
        pattern = f" ({'-'.join(map(str, self.pattern))})" if self.length > 1 else ""
        host = "the better seed" if self.home_side == "seed" else "the team on the earlier line"
        return f"{games}{pattern}, hosted by {host}"

    def chance(self, at_home: Floats, away: Floats, won: int = 0, lost: int = 0) -> Floats:
        """The host's chance to win the series, from its chance in one game at each site.

        Playing on after a series is decided would not change its winner. So this is the chance of
        enough wins in all the games left, and their order does not matter.
        """
        is_at_home = np.repeat(np.arange(len(self.pattern)) % 2 == 0, self.pattern)[won + lost :]
        home_games, away_games = int(is_at_home.sum()), int((~is_at_home).sum())
        needed = self.wins_needed - won
        enough_away = sum(
            _exactly(wins, away_games, away) for wins in range(needed + 1, away_games + 1)
        )
        chance = np.zeros(np.shape(at_home))
        for home_wins in range(home_games + 1):
            if 0 <= needed - home_wins <= away_games:
                enough_away = enough_away + _exactly(needed - home_wins, away_games, away)
            chance += _exactly(home_wins, home_games, at_home) * enough_away
        return chance.clip(0, 1)

    def hosting(self, first_seed: Floats, second_seed: Floats) -> Floats:
        """The chance that the side on the earlier line is the host: ½ between equal seeds."""
        if self.home_side == "seed":
            return np.asarray((1 + np.sign(second_seed - first_seed)) / 2)
        return np.ones(np.shape(first_seed))

    def first_wins(
        self, game: Callable[[int], Floats], hosting: Floats, won: int = 0, lost: int = 0
    ) -> Floats:
        """The first side's chance to win the series. `game(site)` is its chance in one game."""
        if not self.has_host:
            neutral = game(NEUTRAL)
            return self.chance(neutral, neutral, won, lost)
        at_home, away = game(HOME), game(AWAY)
        hosts = hosting > 0
        chance = self.chance(
            np.where(hosts, at_home, away), np.where(hosts, away, at_home), won, lost
        )
        if (either := hosting == 0.5).any():
            chance[either] += self.chance(away[either], at_home[either], won, lost)
            chance[either] /= 2
        return chance

    def first_wins_with_error(
        self,
        game: Callable[[int], Floats],
        shared: Floats,
        hosting: Floats,
        won: int = 0,
        lost: int = 0,
    ) -> Floats:
        """As `first_wins`, where a part ρ (`shared`) of each game's variance is the ratings' error.

        That error is the same in every game of a series, so it does not average out. Given an
        error of u standard deviations, a game's chance p becomes Φ((Φ⁻¹(p) + u√ρ) / √(1 − ρ)).
        """
        games_left = self.length - won - lost
        if games_left == 1 or not shared.any():
            return self.first_wins(game, hosting, won, lost)
        shared = shared.clip(max=MOST_SHARED)
        slope, stretch = np.sqrt(shared / (1 - shared)), 1 / np.sqrt(1 - shared)
        sites = (HOME, AWAY) if self.has_host else (NEUTRAL,)
        leads = {site: stretch * special.ndtri(game(site)) for site in sites}
        chance = np.zeros(len(shared))
        for error, weight in _normal_grid(steepness=np.nanmax(slope) * games_left**0.5):
            given = {site: special.ndtr(lead + error * slope) for site, lead in leads.items()}
            chance += weight * self.first_wins(given.__getitem__, hosting, won, lost)
        return chance.clip(0, 1)


def series_by_round(bracket: Bracket, options: SeriesOptions) -> list[Series]:
    """A series for each round from 0, the play-ins."""
    unseeded = np.isnan(bracket.seeds)
    usual_side = "first" if unseeded.all() else "seed"
    sides = options.home_side or (usual_side if options.home_pattern else "neutral",)
    if "seed" in sides and unseeded.any():
        raise InputError(
            f"--home-side seed needs a seed for {examples(bracket.names.filter(unseeded))}. "
            "Give the bracket a seed column, or use --home-side first."
        )
    by_round = bracket.for_each_round(sides, "--home-side", play_ins=sides[0])
    return list(map(Series, _patterns(bracket, options), by_round))


def series_notes(bracket: Bracket, series: Sequence[Series], options: SeriesOptions) -> list[Note]:
    """How the rounds are played, unless all are single games at a neutral site."""
    notes, stages = [], []
    played = range(bracket.first_round, bracket.rounds + 1)
    for text, run in groupby(played, key=lambda round_: str(series[round_])):
        first, *later = run
        if later:
            stage = f"Rounds {first} to {later[-1]}"
        else:
            stage = "Play-ins" if first == 0 else f"Round {first}"
        stages.append(f"{stage}: {text}.")
    if any(series[round_] != Series() for round_ in played):
        notes.append(Note("series", " ".join(stages)))
    if options.home_pattern and not any(each.has_host for each in series):
        notes.append(idle_note("home_pattern", "the sites, which are all neutral"))
    return notes


def play_bracket(
    bracket: Bracket,
    series: Sequence[Series],
    game_chance: GameChance,
    count: int,
    random: np.random.Generator,
    precedence: Ints | Floats | None = None,
    scores: Mapping[int, tuple[int, int]] | None = None,
) -> Ints:
    """(count, slots): the winners of tournaments that may each have chances of their own.

    `game_chance` is given teams as (count, games), so row r belongs to tournament r. Between equal
    seeds the host is the one with the lower `precedence`, (count, teams), or else either.
    `scores` has the games that the first side of some slots has already won and lost.
    """

    def first_wins(round_: int, first: Ints, second: Ints) -> Floats:
        hosting = series[round_].hosting(bracket.seeds[first], bracket.seeds[second])
        if precedence is not None:
            own, other = (np.take_along_axis(precedence, side, axis=1) for side in (first, second))
            hosting = np.where((hosting == 0.5) & (own != other), own < other, hosting)
        chance = series[round_].first_wins(partial(game_chance, first, second), hosting)
        for at, slot in enumerate(np.flatnonzero(bracket.round == round_).tolist()):
            if scores and slot in scores:
                game = partial(game_chance, first[:, [at]], second[:, [at]])
                chance[:, [at]] = series[round_].first_wins(game, hosting[:, [at]], *scores[slot])
        return chance

    return bracket.play(first_wins, count, random)


def rounds_won(bracket: Bracket, winners: Ints) -> Ints:
    """(count, teams): the last round that each team got through, by a win or a bye."""
    nodes = np.hstack([np.tile(np.arange(bracket.size), (len(winners), 1)), winners])
    losers = nodes[:, bracket.feeders].sum(axis=2) - winners
    through = np.full((len(winners), bracket.size), bracket.rounds)
    np.put_along_axis(through, losers, bracket.round - 1, axis=1)
    return through


def _normal_grid(steepness: float) -> list[tuple[float, float]]:
    """Points and weights that average Φ(steepness·u), or the like, over a standard normal u.

    On such smooth functions the trapezoid rule is good to about eight digits at this step.
    """
    step = 1 / np.hypot(1, steepness)
    points = step * np.arange(-np.ceil(6 / step), np.ceil(6 / step) + 1)
    density = np.exp(-(points**2) / 2)
    return list(zip(points, density / density.sum(), strict=True))


def _exactly(wins: int, games: int, chance: Floats) -> Floats:
    return float(comb(games, wins)) * chance**wins * (1 - chance) ** (games - wins)


def _patterns(bracket: Bracket, options: SeriesOptions) -> list[tuple[int, ...]]:
    """By round. A lone pattern is for the rounds of its length; the others get the usual one."""
    given = options.home_pattern
    best_of = options.best_of or tuple(map(sum, given)) or (1,)
    lengths = bracket.for_each_round(
        best_of, "--best-of" if options.best_of else "--home-pattern", 1
    )
    if len(given) <= 1 and set(map(sum, given)) <= set(lengths[bracket.first_round :]):
        by_length = {sum(pattern): pattern for pattern in given}
        return [by_length.get(length) or _usual_pattern(length) for length in lengths]
    patterns = bracket.for_each_round(given, "--home-pattern", _usual_pattern(lengths[0]))
    for round_, (pattern, length) in enumerate(zip(patterns, lengths, strict=True)):
        if sum(pattern) != length:
            raise InputError(
                f"--home-pattern {'-'.join(map(str, pattern))} has "
                f"{counted(sum(pattern), 'game')}, but --best-of gives round {round_} {length}. "
                "Correct one of them."
            )
    return patterns


def _usual_pattern(length: int) -> tuple[int, ...]:
    """1, 1-1-1, 2-2-1, 2-2-1-1-1 and so on."""
    return (1,) * length if length < 5 else (2, 2, *(1,) * (length - 4))
