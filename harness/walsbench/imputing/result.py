"""A filled database, as Python's users get it."""

import os
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from walsbench.imputing.filled import QUESTION_COLUMNS, FilledTask
from walsbench.imputing.writers import frames
from walsbench.imputing.writers.long import long_frame
from walsbench.imputing.writers.own_frame import filled_frame
from walsbench.imputing.writers.saving import save
from walsbench.imputing.writers.wide import wide_frame
from walsbench.sources.source import Source


@dataclass(frozen=True, eq=False, repr=False)
class Imputation:
    """Values are text, spelt as in the source."""

    filling: FilledTask

    @property
    def source(self) -> Source:
        return self.filling.source

    @property
    def system(self) -> str:
        return self.filling.system

    @cached_property
    def cells(self) -> pd.DataFrame:
        """A row per cell, with its `Value`, `Probability` and `Status`."""
        return long_frame(self.filling)

    @cached_property
    def wide(self) -> pd.DataFrame:
        """A row per language, in which a guess ends in a question mark."""
        return wide_frame(self.filling, unmarked=False)

    @cached_property
    def unmarked(self) -> pd.DataFrame:
        """Like `wide`, for analysis: nothing tells its guesses from its observations."""
        return wide_frame(self.filling, unmarked=True)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The DataFrame that was given, filled, with its own index, columns and dtypes."""
        return filled_frame(self.filling)[0]

    @cached_property
    def guessed(self) -> pd.DataFrame:
        """Shaped like `frame`, and true where a value was predicted or looked up."""
        return filled_frame(self.filling)[1]

    @cached_property
    def probabilities(self) -> pd.DataFrame:
        """A row per value of each gap, with its probability."""
        return frames.probabilities_frame(self.filling)

    @cached_property
    def draws(self) -> pd.DataFrame:
        """After `draws=M`: the source's table and each drawn one, told apart by `.imp`."""
        return frames.draws_frame(self.filling)

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        """What to expect of the predictions: in all, and by how many features a language has."""
        return frames.accuracy_frame(self.filling)

    @cached_property
    def features(self) -> pd.DataFrame:
        """The same per feature, and whether that is `Better` than the majority answer."""
        return frames.feature_frame(self.filling)

    @cached_property
    def uncertain(self) -> pd.DataFrame:
        """The gaps, the least certain first, each with its runner-up value."""
        return frames.uncertain_frame(self.filling)

    @cached_property
    def contradicted(self) -> pd.DataFrame | None:
        """After `review=True`: observed cells that may be coding errors."""
        return frames.contradicted_frame(self.filling)

    @cached_property
    def questions(self) -> pd.DataFrame:
        """After `ask_next=N`: the features to find out next, and the bits that each would tell."""
        return pd.DataFrame(self.filling.questions, columns=QUESTION_COLUMNS)

    def save(
        self,
        path: str | os.PathLike[str],
        format: str | None = None,
        force: bool = False,
        unmarked: bool = False,
    ) -> None:
        """In any format of the command, which the name can imply. The flags are its options."""
        save(self.filling, path, format, force, unmarked)

    def __repr__(self) -> str:
        return f"{self.source.task.caption}, filled by {self.system}:\n{self.accuracy.round(3)}"
