"""Is this clustering any good, how many clusters are there, and what makes each one distinct?"""

import lazy_loader

__version__ = "0.1.0"

# The imports in __init__.pyi run on first use, so that `import clustersense` loads nothing heavy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
