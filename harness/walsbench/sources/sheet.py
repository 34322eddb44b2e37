"""A user's table as it was read, with what it takes to write it back as it came."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from walsbench.files.delimited import Origin
from walsbench.files.table import InputTable

_DECIMAL = re.compile(r"-?\d+([.,])\d+")


@dataclass(frozen=True, kw_only=True)
class Sheet(InputTable):
    """Its rows are the task's languages, or in the long layout its values."""

    whole: InputTable
    """The table before it was turned, and before anything was set aside."""
    origin: Origin
    features: Sequence[int] = ()
    """The column of each feature. The long layout has none."""
    cells: Sequence[tuple[int, int]] = ()
    """In the long layout, each row's language and feature. A feature that was left out is -1."""

    @classmethod
    def of(cls, table: InputTable, **more: Any) -> "Sheet":
        return cls(**{x.name: getattr(table, x.name) for x in fields(table)}, **more)

    @cached_property
    def rows(self) -> Sequence[Sequence[str]]:
        return list(zip(*self.columns, strict=True))

    @cached_property
    def decimal(self) -> str:
        """A comma if more of the first numbers have that than a point."""
        delimiter = self.origin.delimiter
        numbers = (_DECIMAL.fullmatch(text) for column in self.columns for text in column[:100])
        marks = [number[1] for number in numbers if number]
        commas = marks.count(",") + (delimiter == ";") / 2
        return "," if delimiter != "," and commas > marks.count(".") else "."
