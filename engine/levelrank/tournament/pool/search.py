"""The search for the bracket with the best share of first place.

It climbs from the expected-points bracket of each likely champion. A move carries one team further,
and all moves are tried at once on one fixed set of simulated tournaments. A climb partly fits that
set's noise, so its peaks then face the simple brackets in a run-off on new tournaments.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from levelrank.arrays import Bools, Floats, Ints
from levelrank.tournament.bracket.picks import choose
from levelrank.tournament.forecasts.scores import standard_error
from levelrank.tournament.pool.contest import BATCHES, BLOCK, Pool, batch_size

# Points are rounded, if they must be, so that scores take about this many values. Five a team
# hold the usual points exactly.
LEAST_LEVELS, LEVELS_A_TEAM = 500, 5
CHAMPIONS = 16
CLIMBS = 5
MOST_MOVES = 400
LONG_SHOT = 0.01  # a pick with less chance than this is not tried
LEAST_EVIDENCE = 2.0  # standard errors of gain; moves that show less mostly fit the noise
RUN_OFF_EVIDENCE = 1.0  # standard errors by which a peak must beat the better simple bracket
LATE_ROUNDS = 3


class Found(NamedTuple):
    best: Ints
    expected_points: Ints
    one_upset: Ints | None  # Gupta's: one team carried through one to three more late games


class Search:
    def __init__(
        self, pool: Pool, odds: Floats, allowed: Bools, count: int, random: np.random.Generator
    ) -> None:
        self.pool, self.bracket, self.odds, self.allowed = pool, pool.bracket, odds, allowed
        self.count, self.random = count, random
        units = pool.whole_values(max(LEAST_LEVELS, LEVELS_A_TEAM * pool.bracket.size))
        levels = int(pool.best_score(units)) + 1
        total = BATCHES * batch_size(count)
        # The points that each pick earns in each tournament, and the share that each score wins.
        self._earned = np.empty((units.size, total), dtype=np.int16)
        payoff = np.empty((total, levels), dtype=np.float32)
        done = 0
        for _, outcomes, scores in pool.simulate(count, units, random):
            block = slice(done, done + len(scores))
            done = block.stop
            cells = scores.astype(np.intp) + levels * np.arange(len(scores))[:, None]
            tally = np.bincount(cells.ravel(), minlength=levels * len(scores)).reshape(-1, levels)
            payoff[block] = pool.share(tally.cumsum(axis=1) - tally, tally)
            self._earned[:, block] = (outcomes * units).T
        self._payoff = payoff.ravel()
        self._starts = levels * np.arange(total, dtype=np.int32)  # of each tournament's payoffs

        worth_trying = allowed & (self.bracket.slot_of >= 0) & (odds >= LONG_SHOT)
        candidates = np.flatnonzero(worth_trying)
        expected_points = (odds * pool.values).ravel()[candidates]
        chosen = np.sort(candidates[np.argsort(-expected_points, kind="stable")[:MOST_MOVES]])
        chosen = chosen[np.argsort(-odds.ravel()[chosen], kind="stable")]  # the likeliest first
        self._rounds, self._teams = np.unravel_index(chosen, odds.shape)

    def run(self) -> Found:
        plain = self._most_expected_points(self.allowed)
        champions = np.argsort(-self.odds[-1] * self.allowed[-1], kind="stable")[:CHAMPIONS]
        starts = np.array(
            [plain, *(self._with_champion(t) for t in champions if self.allowed[-1, t])]
        )
        starts = np.unique(starts, axis=0)
        promising = np.argsort(-self._gain_over(starts, plain)[0], kind="stable")[:CLIMBS]
        upset = self._one_upset(plain)
        simple = [plain] if upset is None else [plain, upset]
        peaks = [self._climb(start) for start in [*starts[promising], *simple[1:]]]
        return Found(self._run_off(simple, np.unique(peaks, axis=0)), plain, upset)

    def _run_off(self, simple: list[Ints], peaks: Ints) -> Ints:
        finalists = np.vstack([*simple, peaks])
        shares = self.pool.shares(finalists, self.count, self.random)
        simple_best = shares[:, : len(simple)].mean(axis=0).argmax()
        gains = (shares - shares[:, [simple_best]]).T
        evidence = [gain.mean() - RUN_OFF_EVIDENCE * (standard_error(gain) or 0) for gain in gains]
        return np.asarray(finalists[np.argmax(evidence) if max(evidence) > 0 else simple_best])

    def _most_expected_points(self, allowed: Bools) -> Ints:
        return choose(self.bracket, self.odds, self.pool.values, allowed, "optimal")

    def _with_champion(self, team: int) -> Ints:
        through = self.bracket.through_given(np.array([team]), np.array([self.bracket.rounds]), "")
        return self._most_expected_points(self.allowed & self.bracket.possible(through))

    def _climb(self, picks: Ints) -> Ints:
        while len(moves := self._neighbours(picks)):
            gain, se = self._gain_over(moves, picks)
            evidence = gain - LEAST_EVIDENCE * se
            if evidence.max() <= 1e-9:
                break
            picks = moves[evidence.argmax()]
        return picks

    def _one_upset(self, plain: Ints) -> Ints | None:
        moves = self._neighbours(plain)
        is_late = self.bracket.round > self.bracket.rounds - LATE_ROUNDS
        moves = moves[(moves != plain)[:, is_late].any(axis=1)]
        return moves[self._gain_over(moves, plain)[0].argmax()] if len(moves) else None

    def _neighbours(self, picks: Ints) -> Ints:
        """Each team carried through each round, and on through the wins of the team it puts out."""
        bracket, teams = self.bracket, self._teams
        displaced = picks[bracket.slot_of[self._rounds, teams]]
        on_path = bracket.members.T[teams]
        taken = on_path & ((bracket.round <= self._rounds[:, None]) | (picks == displaced[:, None]))
        moves = np.where(taken, teams[:, None], picks)[displaced != teams]
        moves = moves[self.allowed[bracket.round, moves].all(axis=1)]
        distinct = {move.tobytes(): index for index, move in enumerate(moves)}
        return np.asarray(moves[list(distinct.values())])

    def _gain_over(self, brackets: Ints, base: Ints) -> tuple[Floats, Floats]:
        """Each bracket's mean gain in share over `base`, and its standard error."""
        pool, count = self.pool, len(self._starts)
        cells = self._starts + self._earned[pool.pick_numbers(base)].sum(axis=0, dtype=np.int32)
        before = self._payoff[cells]
        changes = sparse.csr_array(
            (pool.indicators(brackets) - pool.indicators(base[None])).astype(np.int16)
        )
        means, squares = [], []
        step = max(BLOCK // 16 // count, 1)
        for start in range(0, len(brackets), step):
            gains = self._payoff.take(changes[start : start + step] @ self._earned + cells) - before
            means.append(gains.mean(axis=1))
            squares.append(np.einsum("ij,ij->i", gains, gains) / count)
        mean = np.concatenate(means)
        return mean, np.sqrt(np.maximum(np.concatenate(squares) - mean**2, 0) / count)
