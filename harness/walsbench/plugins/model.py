"""What `System.fit` returns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from walsbench.tasks.model import Task


class Model(ABC):
    """What a system has learnt from a database. It answers questions about any language.

    A question is a task with the database's features, such as `database.question(...)` makes. Its
    languages may be the database's, by code, or new ones. What the question shows of a language
    takes the place of that language's row in the database.
    """

    forgets: bool = False
    """Whether a question that hides one of the database's cells is answered as if that cell had
    never been seen. `impute` then tests this model on a large database, where it would fit another.
    """

    @abstractmethod
    def distributions(self, question: Task) -> NDArray[np.float32]:
        """A row per language of the question, with the columns of `question.encoding`.

        The columns of each asked cell sum to one. Those of other cells are not read.
        """

    def sample(self, question: Task, rng: np.random.Generator) -> NDArray[np.int32] | None:
        """Value numbers for all asked cells, drawn together. `None` leaves that to the harness."""
        return None

    def explain(self, question: Task, language: int, feature: int, value: int) -> list[str] | None:
        """The evidence for and against a value, the weightiest first. `None` if it has none."""
        return None

    def save(self, folder: Path) -> None:
        """Write safetensors and versioned JSON, which the system's `load` reads back."""
        raise NotImplementedError(f"{type(self).__name__} cannot be saved")
