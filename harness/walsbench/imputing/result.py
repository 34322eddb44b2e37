"""A filled database."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from walsbench.imputing.filling import FEATURE_COLUMNS, Filling
from walsbench.imputing.frames import Speller, long_frame, wide_frame
from walsbench.imputing.review import contradicted_frame, least_certain
from walsbench.sources.source import Source


@dataclass(frozen=True, eq=False, repr=False)
class Imputation:
    """Values are text, spelt as in the source."""

    filling: Filling

    @property
    def source(self) -> Source:
        return self.filling.source

    @property
    def system(self) -> str:
        return self.filling.system

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        """What to expect of the predictions: in all, and by how many features a language has."""
        return pd.DataFrame(self.filling.accuracy)

    @cached_property
    def features(self) -> pd.DataFrame:
        """The same per feature, and whether that is `Better` than the majority answer."""
        frame = pd.DataFrame(self.filling.by_feature, columns=FEATURE_COLUMNS)
        return frame.astype({"Better": "boolean"})

    @cached_property
    def contradicted(self) -> pd.DataFrame | None:
        """After `review=True`: observed cells that the system confidently contradicts."""
        return contradicted_frame(self.filling, Speller(self.source))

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
