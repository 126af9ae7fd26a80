"""Rate sports teams, and say how sure each rating is."""

import lazy_loader

__version__ = "0.2.0"

# Each name in __init__.pyi is imported on first use, so that `levelrank --help` loads no numerics.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
