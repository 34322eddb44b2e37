"""Moved to `walsbench.hosting.splitting`."""

from walsbench.hosting.splitting import Split as Split
from walsbench.hosting.splitting import split as split
