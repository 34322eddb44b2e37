"""The simple comparison: TF-IDF vectors of character n-grams."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from walsbench import Context, Task
from walsbench_systems.text.dataset import Dataset
from walsbench_systems.text.model import Calibration, TextModel, unit
from walsbench_systems.text.settings import NgramSettings
from walsbench_systems.text.tokens import hashed_ngrams


class NgramModel(TextModel):
    settings: NgramSettings
    lines_per_language = 300
    calibration = Calibration(
        sharpness=65, threshold=0.845, allowance=0.94, steepness=40, own_noise=0.2, genus_noise=0.3
    )

    def __init__(self, settings: NgramSettings, table: Task) -> None:
        super().__init__(settings, table)
        self.learnt["idf"] = np.ones(settings.buckets + 1, np.float32)

    def learn(self, dataset: Dataset, context: Context) -> None:
        languages = np.ones(self.settings.buckets + 1)
        for done, parts in enumerate(dataset.texts):
            context.progress(done, len(dataset.texts))
            languages[self._ngrams(parts["train"].sample(self.lines_per_language))[1]] += 1
        self.learnt["idf"][:] = 1 + np.log((1 + len(dataset.texts)) / languages)

    def read(self, lines: Sequence[str]) -> tuple[sparse.csr_array, None]:
        starts, grams = self._ngrams(lines)
        rows = sparse.csr_array(
            (np.ones(len(grams), np.float32), grams, starts),
            (len(lines), self.settings.buckets + 1),
        )
        rows.sum_duplicates()
        rows.data = np.log1p(rows.data) * self.learnt["idf"][rows.indices]
        return unit(rows), None

    def _ngrams(self, lines: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Where each line's n-grams start, and all of them."""
        spaced = [f" {line.lower()} " for line in lines]
        grams = hashed_ngrams(spaced, self.settings.longest_ngram, self.settings.buckets)
        starts = np.append(0, np.count_nonzero(grams, axis=(1, 2)).cumsum())
        return starts.astype(np.int32), grams[grams > 0].astype(np.int32)
