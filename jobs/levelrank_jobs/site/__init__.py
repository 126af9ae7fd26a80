"""The static site that the batch publishes, and single pages for a Fit, a bracket or any table."""

import lazy_loader

# Every run of the batch writes the front page, so importing this package loads no numerics.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
