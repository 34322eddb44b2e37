"""The public functions: `read_source` reads any database, and `split` makes a task of one."""

from walsbench.sources.reading import read_source
from walsbench.sources.splitting import split

__all__ = ["read_source", "split"]
