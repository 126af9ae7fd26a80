from .api.backtest import backtest as backtest
from .api.check import check as check
from .api.export import export as export
from .api.fit import Fit as Fit
from .api.history import history as history
from .api.plan import plan as plan
from .api.project import project as project
from .api.ratings import compare as compare
from .api.ratings import explain as explain
from .api.ratings import predict as predict
from .api.ratings import rate as rate
from .api.ratings import residuals as residuals
from .api.simulate import simulate as simulate
from .api.standings import standings as standings
from .api.summary_table import SummaryTable as SummaryTable
from .api.tournament_table import TournamentTable as TournamentTable
from .api.tournaments import bracket as bracket
from .api.tournaments import odds as odds
from .api.tournaments import pool as pool
from .errors import FitError as FitError
from .errors import InputError as InputError
from .errors import LevelrankError as LevelrankError
from .errors import TooLargeError as TooLargeError
from .notes import Note as Note

__version__: str
