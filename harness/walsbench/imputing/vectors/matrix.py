"""What `vectors` gives, as a DataFrame, as CSV and as NumPy's npz."""

from __future__ import annotations

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from walsbench.files.spreadsheet import csv_text

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Matrix:
    """Vectors or distances, with a row per language."""

    languages: list[str]
    about: dict[str, list[Any]]
    """The columns that describe each language, which go before the numbers."""
    columns: list[str]
    values: NDArray[np.float32]
    licence: str

    def frame(self) -> pd.DataFrame:
        import pandas as pd

        index = pd.Index(self.languages, name="language")
        frame = pd.DataFrame(self.values, index, self.columns)
        for position, (heading, column) in enumerate(self.about.items()):
            frame.insert(position, heading, column)
        frame.attrs["licence"] = self.licence
        return frame

    def csv(self) -> Iterator[str]:
        yield csv_text([["language", *self.about, *self.columns]])
        numbers = ",".join(["%g"] * len(self.columns))
        for *head, row in zip(self.languages, *self.about.values(), self.values, strict=True):
            cells = (numbers % tuple(row.tolist())).replace("nan", "")
            yield f"{csv_text([head]).rstrip()},{cells}\r\n"

    def npz(self) -> bytes:
        packed = io.BytesIO()
        labels: dict[str, Any] = {
            "languages": self.languages,
            "columns": self.columns,
            **self.about,
        }
        np.savez(packed, values=self.values, **labels)
        return packed.getvalue()
