"""A table as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from walsbench.core.errors import printable


@dataclass(frozen=True)
class Figure:
    """A number that is already spelt, for people only."""

    text: str
    bold: bool = False
    mark: str = ""
    """A sign that follows it, which a note explains."""

    def __str__(self) -> str:
        return self.text + self.mark


@dataclass(frozen=True)
class Column:
    key: str
    """Its name in the rows, and in CSV and JSON."""
    heading: str = ""
    """What people see, if that is not the key."""
    digits: int = 3

    def text(self, value: Any) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, int | float):
            return f"{value:,}" if isinstance(value, int) else f"{value:.{self.digits}f}"
        return "" if value is None else printable(str(value))


@dataclass(frozen=True)
class Table:
    """A cell is Python's own `str`, `int`, `float` or `bool`, a `Figure`, or `None` for nothing."""

    title: str
    columns: Sequence[Column]
    rows: Sequence[Mapping[str, Any]]
    notes: Sequence[str] = ()
    label: str = ""
    """What a LaTeX document refers to it by."""

    def is_numeric(self, column: Column) -> bool:
        return any(type(row.get(column.key)) in (int, float, Figure) for row in self.rows)

    def headings(self) -> list[str]:
        return [printable(column.heading or column.key) for column in self.columns]

    def figures(self) -> list[list[Figure]]:
        """Every cell, spelt."""
        cells = ([(x, row.get(x.key)) for x in self.columns] for row in self.rows)
        return [
            [v if isinstance(v, Figure) else Figure(x.text(v)) for x, v in row] for row in cells
        ]
