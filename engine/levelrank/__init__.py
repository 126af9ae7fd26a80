"""Rate sports teams, and say how sure each rating is."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from levelrank.errors import FitError, InputError, LevelrankError, TooLargeError

if TYPE_CHECKING:
    from levelrank.api.backtest import backtest as backtest
    from levelrank.api.check import check as check
    from levelrank.api.export import export as export
    from levelrank.api.fit import Fit as Fit
    from levelrank.api.history import history as history
    from levelrank.api.plan import plan as plan
    from levelrank.api.ratings import compare as compare
    from levelrank.api.ratings import explain as explain
    from levelrank.api.ratings import predict as predict
    from levelrank.api.ratings import rate as rate
    from levelrank.api.ratings import residuals as residuals
    from levelrank.api.simulate import simulate as simulate
    from levelrank.api.tournaments import TournamentTable as TournamentTable
    from levelrank.api.tournaments import bracket as bracket
    from levelrank.api.tournaments import odds as odds
    from levelrank.api.tournaments import pool as pool

__version__ = "0.1.0"

# Each name is imported on first use, so that `levelrank --help` loads no numerics.
_MODULES = {
    "backtest": ["backtest"],
    "check": ["check"],
    "export": ["export"],
    "fit": ["Fit"],
    "history": ["history"],
    "plan": ["plan"],
    "ratings": ["compare", "explain", "predict", "rate", "residuals"],
    "simulate": ["simulate"],
    "tournaments": ["TournamentTable", "bracket", "odds", "pool"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

__all__ = ["FitError", "InputError", "LevelrankError", "TooLargeError"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'levelrank' has no attribute {name!r}")
    return getattr(import_module(f"levelrank.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
