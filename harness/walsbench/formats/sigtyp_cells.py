"""The spelling of cells in the shared task's format."""

from walsbench.formats.cells import parse as parse
