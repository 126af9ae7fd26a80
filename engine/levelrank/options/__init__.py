"""The options, declared once for the commands, the job file and the Python API.

Nothing heavy is imported in this package, so that `--help` is quick.
"""

from levelrank.options.declaring import Scope
from levelrank.options.ratings import Options

__all__ = ["Options", "Scope"]
