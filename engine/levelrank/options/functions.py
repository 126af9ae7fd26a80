"""The options of each public function, and so of its command. `make keywords` types them."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, fields
from functools import cached_property
from typing import Any, Generic, TypeVar

from levelrank.options import forecasts, season, tournaments
from levelrank.options.declaring import OptionSet, Scope, refuse_unknown
from levelrank.options.kinds import checked
from levelrank.options.ratings import Options, idle_note
from levelrank.runtime.feedback import tell

Own = TypeVar("Own", bound=OptionSet)


@dataclass(frozen=True)
class Keywords(Generic[Own]):
    """The shared options of the steps in `scope`, and a function's `own`, which override them."""

    result: str  # what the function gives, as in "... has no effect on a plan"
    scope: Scope
    own: type[Own]

    @cached_property
    def declared(self) -> list[Field[Any]]:
        own = {entry.name: entry for entry in fields(self.own)}
        shared = [entry for entry in Options.within(self.scope) if entry.name not in own]
        return [*own.values(), *shared]

    def parse(self, given: Mapping[str, Any]) -> tuple[Own, Options]:
        """Check keywords, and part them. A shared option of another step only gets a note."""
        own = {entry.name: entry for entry in fields(self.own)}
        shared = {entry.name: entry for entry in fields(Options)}
        refuse_unknown(given, shared | own)
        taken = {entry.name for entry in self.declared}
        for name, value in given.items():
            if name not in taken and value is not None and value is not False:
                checked(name, value, shared[name].type)
                tell([idle_note(name, self.result)])
        return (
            self.own.parse({name: given[name] for name in given if name in own}),
            Options.parse({name: given[name] for name in given if name in taken - own.keys()}),
        )

    def shared(self, given: Mapping[str, Any]) -> Options:
        return self.parse(given)[1]


GAMES = Scope.READING | Scope.CHOOSING | Scope.SOLVING | Scope.RUNNING
CHANCES = GAMES | Scope.FITTING
QUESTIONS = CHANCES | Scope.REPORTING
TABLES = QUESTIONS | Scope.PRECISION | Scope.RANKING | Scope.TEAM_INFO

PLAN = Keywords("a plan", GAMES, OptionSet)
CHECK = Keywords("a check", CHANCES, OptionSet)
COMPARE = Keywords("a comparison", QUESTIONS, OptionSet)
RESIDUALS = Keywords("residuals", QUESTIONS, OptionSet)
PREDICT = Keywords("predictions", QUESTIONS, forecasts.PredictOptions)
EXPLAIN = Keywords("an explanation", QUESTIONS | Scope.PRECISION, OptionSet)
RATE = Keywords("ratings", TABLES, OptionSet)
HISTORY = Keywords("a history", TABLES, OptionSet)

STANDINGS = Keywords("standings", CHANCES | Scope.TEAM_INFO, season.StandingsOptions)
PROJECT = Keywords("a projection", CHANCES | Scope.TEAM_INFO, season.ProjectOptions)

BACKTEST = Keywords("a backtest", CHANCES, forecasts.AnyBacktestOptions)
ODDS = Keywords("odds", CHANCES, tournaments.OddsOptions)
BRACKET = Keywords("a bracket", CHANCES, tournaments.BracketOptions)
POOL = Keywords("a pool", CHANCES, tournaments.PoolOptions)
