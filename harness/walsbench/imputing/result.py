"""A filled database."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from walsbench.imputing.filling import Filling
from walsbench.imputing.frames import Speller, long_frame, wide_frame
from walsbench.imputing.review import least_certain
from walsbench.sources.source import Source


@dataclass(frozen=True, eq=False, repr=False)
class Imputation:
    """Values are text, spelt as in the source."""

    source: Source
    system: str
    filling: Filling
    accuracy: pd.DataFrame
    """What to expect of the predictions: in all, and by how many features a language has."""
    features: pd.DataFrame
    """The same per feature, and whether that is `Better` than the majority answer."""
    contradicted: pd.DataFrame | None
    """After `review=True`: observed cells that the system confidently contradicts."""

    @cached_property
    def cells(self) -> pd.DataFrame:
        """A row per cell, with its `Value`, `Probability` and `Status`."""
        return long_frame(self.filling, Speller(self.source))

    @cached_property
    def wide(self) -> pd.DataFrame:
        """A row per language, in which predicted cells look like observed ones."""
        return wide_frame(self.source, self.filling, Speller(self.source))[0]

    @cached_property
    def uncertain(self) -> pd.DataFrame:
        """The gaps, the least certain first, each with its runner-up value."""
        return least_certain(self.filling, Speller(self.source))

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """As `long` or `wide` CSV, as `xlsx` or as a `cldf` folder. A name can imply the format."""
        from walsbench.imputing.saving import saver

        saver(self.source, Path(path), format)(self, Path(path))

    def __repr__(self) -> str:
        return f"{self.source.task.caption}, filled by {self.system}:\n{self.accuracy.round(3)}"
