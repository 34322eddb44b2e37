"""What the table of translations says of a task's languages, given the task's known cells."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from walsbench import Model, Task, toolkit
from walsbench_systems.aligned.reader import Reader


class AlignedModel(Model):
    """A language without a translation gets each value's share of the known cells."""

    def __init__(self, database: Task) -> None:
        counts = database.encoding.onehot().sum(axis=0)
        self.shares = counts / database.encoding.totals(counts).clip(min=1)
        self.reader = Reader.fit(database)

    def distributions(self, question: Task) -> NDArray[np.float32]:
        translations = toolkit.translations()
        rows = translations.rows_of(question)
        has_text = (rows >= 0) & question.asked.any(axis=1)
        figures, amounts = translations.figures, translations.aligned_words
        text = self.reader.distributions(figures[rows[has_text]], amounts[rows[has_text]])
        is_learnt = self.reader.regression.relevance.sum(axis=1)[question.encoding.feature] > 0
        result = np.tile(self.shares, (len(rows), 1)).astype(np.float32)
        result[has_text] = np.where(is_learnt, text, self.shares)
        return result
