"""A table as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from walsbench.errors import printable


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
    """Cells are Python's own `str`, `int`, `float` and `bool`, or `None` where there is nothing."""

    title: str
    columns: Sequence[Column]
    rows: Sequence[Mapping[str, Any]]
    notes: Sequence[str] = ()

    def is_numeric(self, column: Column) -> bool:
        return any(type(row.get(column.key)) in (int, float) for row in self.rows)

    def texts(self) -> list[list[str]]:
        return [[column.text(row.get(column.key)) for column in self.columns] for row in self.rows]
