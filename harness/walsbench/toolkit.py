"""What a plug-in needs besides the main API, to read, write and print as walsbench itself does.

The names are listed in `toolkit.pyi`. Each is imported on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__package__, __file__)
