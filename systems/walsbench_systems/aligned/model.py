"""What the table of translations says of a task's languages, given the task's known cells."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from walsbench import Model, Task, toolkit
from walsbench_systems.aligned.reader import Reader


class AlignedModel(Model):
    """A language without a translation gets each value's share of the known cells."""

    def __init__(self, database: Task) -> None:
        self.database = database

    @cached_property
    def reader(self) -> Reader:
        return Reader.fit(self.database)

    def distributions(self, question: Task) -> NDArray[np.float32]:
        encoding = self.database.encoding
        counts = encoding.onehot().sum(axis=0)
        shares = counts / encoding.totals(counts).clip(min=1)
        return self.pooled(question, np.tile(shares, (len(question.languages), 1)))

    def pooled(self, question: Task, others: NDArray[np.float32]) -> NDArray[np.float32]:
        """Another model's distributions, with the text's for the languages that have one."""
        translations, result = toolkit.translations(), others.astype(np.float32)
        rows = translations.rows_of(question)
        has_text = (rows >= 0) & question.asked.any(axis=1)
        if has_text.any():
            rows = rows[has_text]
            text = self.reader.distributions(
                translations.figures[rows], translations.aligned_words[rows]
            )
            result[has_text] = self.reader.pooled(text, others[has_text])
        return result
