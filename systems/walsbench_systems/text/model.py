"""What the two text models share: the step from a text of any length to its language's profile."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from walsbench import Context, Task
from walsbench_systems.text import spelling
from walsbench_systems.text.dataset import Dataset
from walsbench_systems.text.lines import LONGEST, evenly, pieces
from walsbench_systems.text.settings import TextSettings

Floats = NDArray[np.float32]

_MOST_LINES = 2000  # of one text; more would hardly change the answer
_LINES_FOR_SPELLING = 32  # of each training language
_TYPICAL_LINE = 100  # characters
# What is kept of the regression's departure from the prior, by a text's characters.
_SHRINKAGE = {LONGEST: 0.65, 3000: 1.0}
_GIBBERISH, _LANGUAGE = -0.2, 0.0  # of `spelling.pair_information`
_TEXTS_AT_ONCE = 512


@dataclass(frozen=True)
class Calibration:
    """How a model's cosines are read. The values were chosen on splits 4 and 5."""

    sharpness: float
    """The inverse temperature of the softmax that names the text's language."""
    threshold: float
    """The cosine at which a long text is as likely as not to be in a training language."""
    allowance: float
    """How much lower that cosine is for the shortest text, whose vector is noisy."""
    steepness: float
    """The slope of the log odds of a training language, around the threshold."""
    own_noise: float
    """The regression's variance for what is a language's own."""
    genus_noise: float
    """The same for what its genus shares."""


class TextModel(ABC):
    """A subclass turns lines into vectors. A text's vector is the mean of those of its lines.

    A text that is close to a training language gets that language's values. Any other gets a
    kernel ridge regression from the languages' vectors to their values, and gibberish the prior.
    """

    lines_per_language: ClassVar[int]
    calibration: ClassVar[Calibration]

    def __init__(self, settings: TextSettings, table: Task) -> None:
        self.settings, self.table = settings, table
        self.values = table.encoding.onehot()
        self.prior = self._normalised(self.values.sum(axis=0))
        self.index = sparse.csr_array((0, 0))
        """A column per training language: its mean vector, at unit length."""
        self.learnt: dict[str, Floats] = {
            "weights": np.zeros_like(self.values),
            "spelling": np.zeros(spelling.SHAPE, np.float32),
        }

    @abstractmethod
    def learn(self, dataset: Dataset, context: Context) -> None: ...

    @abstractmethod
    def read(self, lines: Sequence[str]) -> tuple[sparse.csr_array, Floats | None]:
        """Per line, a vector of unit length and, if the model has heads, their probabilities."""

    def fit(self, dataset: Dataset, context: Context) -> None:
        self.learn(dataset, context)
        training = [parts["train"] for parts in dataset.texts]
        self.learnt["spelling"] = spelling.count_pairs(
            lines.sample(_LINES_FOR_SPELLING) for lines in training
        )
        totals = []
        for lines in training:
            vectors, _ = self.read(lines.sample(self.lines_per_language))
            totals.append(sparse.csr_array(np.ones((1, vectors.shape[0]), np.float32)) @ vectors)
            context.progress(len(totals), len(training))
        means = unit(sparse.vstack(totals, "csr"))
        self.index = means.T.tocsr()

        genus, encoding = self.table.ids("genus"), self.table.encoding
        kernel = (means @ self.index).toarray() + 1.0
        kernel += self.calibration.own_noise * np.eye(len(genus))
        kernel += self.calibration.genus_noise * (genus[:, None] == genus)
        for feature, columns in enumerate(encoding.column.T):
            rows, span = np.flatnonzero(columns >= 0), encoding.span(feature)
            residuals = self.values[rows, span] - self.prior[span]
            self.learnt["weights"][rows, span] = np.linalg.solve(
                kernel[np.ix_(rows, rows)], residuals
            )

    def profiles(self, texts: Sequence[Sequence[str]]) -> Floats:
        """Probabilities for each text, which is one or more lines, in `table.encoding`."""
        starts = range(0, len(texts), _TEXTS_AT_ONCE)
        return np.vstack([self._profiles(texts[at : at + _TEXTS_AT_ONCE]) for at in starts])

    def arrays(self) -> dict[str, NDArray[Any]]:
        index = {
            f"index.{name}": getattr(self.index, name) for name in ("data", "indices", "indptr")
        }
        return index | self.learnt

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        data, indices, starts = (arrays[f"index.{name}"] for name in ("data", "indices", "indptr"))
        self.index = sparse.csr_array((data, indices, starts), (len(starts) - 1, len(self.values)))
        self.index.check_format(full_check=True)
        for name, array in self.learnt.items():
            array[:] = arrays[name]

    def _profiles(self, texts: Sequence[Sequence[str]]) -> Floats:
        texts = [_distinct_pieces(text) for text in texts]
        lines = [line for text in texts for line in text]
        owner = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
        lengths = np.array([len(line) for line in lines], np.float32)
        characters = np.bincount(owner, lengths)
        mean = sparse.csr_array((lengths / characters[owner], (owner, np.arange(len(lines)))))
        mean = mean.astype(np.float32)  # texts by lines

        vectors, heads = self.read(lines)
        cosines = (unit(mean @ vectors) @ self.index).toarray()
        recalled = special.softmax(self.calibration.sharpness * cosines, axis=1) @ self.values
        recorded = self.table.encoding.totals(recalled)  # whether that language has the feature
        recalled = self._normalised(recalled if heads is None else recalled * (mean @ heads))
        trust = self._familiarity(cosines.max(axis=1), characters)[:, None] * recorded
        answer = trust * recalled + (1 - trust) * self._regression(cosines, characters)

        information = mean @ spelling.pair_information(self.learnt["spelling"], lines)
        is_language = np.interp(information, (_GIBBERISH, _LANGUAGE), (0, 1))[:, None]
        return self._normalised(
            is_language * answer + (1 - is_language) * self._smoothed(self.prior)
        )

    def _familiarity(self, cosine: Floats, characters: NDArray[Any]) -> NDArray[Any]:
        """The probability that each text is in a training language."""
        noise = (1 + characters / _TYPICAL_LINE) ** -0.5
        threshold = self.calibration.threshold - self.calibration.allowance * noise
        return np.asarray(special.expit(self.calibration.steepness * (cosine - threshold)))

    def _regression(self, cosines: Floats, characters: NDArray[Any]) -> Floats:
        kept = np.interp(characters, list(_SHRINKAGE), list(_SHRINKAGE.values()))
        departure = kept[:, None] * ((cosines + 1) @ self.learnt["weights"])
        return self._smoothed(self._normalised((self.prior + departure).clip(min=0)))

    def _smoothed(self, shares: Floats) -> Floats:
        """With one more language, spread over all values: a rarely recorded feature is in doubt."""
        languages = self.table.encoding.totals(self.values.sum(axis=0))
        return self._normalised(languages * shares + self._normalised(np.ones_like(self.prior)))

    def _normalised(self, scores: NDArray[Any]) -> Floats:
        totals = np.maximum(self.table.encoding.totals(scores), 1e-30)
        return np.asarray(scores / totals, np.float32)


def unit(rows: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(rows.power(2).sum(axis=1)).clip(min=1e-12)
    data = rows.data / np.repeat(lengths, np.diff(rows.indptr))
    return sparse.csr_array((data, rows.indices, rows.indptr), rows.shape)


def _distinct_pieces(text: Sequence[str]) -> list[str]:
    distinct = dict.fromkeys(piece for line in text for piece in pieces(line))
    return evenly(list(distinct), _MOST_LINES)
