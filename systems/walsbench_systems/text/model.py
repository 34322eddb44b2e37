"""What the two text models share: going from the answers for lines to one for a whole text."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from walsbench import Context, Task
from walsbench_systems.text import TextSystem
from walsbench_systems.text.dataset import Dataset
from walsbench_systems.text.lines import LONGEST, evenly, pieces

Floats = NDArray[np.float32]

_MOST_LINES = 2000  # of a whole text; more would hardly change the answer
_FEWEST_PIECES, _SHORTEST_PIECE = 8, 48  # a short text is cut up, for its pieces to be compared
_CHUNK = 1024


class Model(ABC):
    """A subclass turns lines into vectors, and vectors into probabilities.

    For a text like that of a training language, the answer is the mean of those probabilities.
    For any other they are overconfident, and give way to a kernel ridge regression from languages'
    mean vectors to their values, which shrinks toward the prior.
    """

    lines_per_language: ClassVar[int]
    noise: ClassVar[tuple[float, float]]
    """The regression's variances for what is a language's own, and for what its genus shares."""
    familiar: ClassVar[tuple[float, float]]
    """The likenesses to a training language between which trust in the lines' answers rises."""

    def __init__(self, settings: TextSystem, table: Task) -> None:
        self.settings, self.table = settings, table
        self.values = table.encoding.onehot()
        self.prior = self._normalised(self.values.sum(axis=0))
        self.support = table.encoding.totals(self.values.sum(axis=0))
        """Per value, how many languages have its feature. Few leave the answer in doubt."""
        self.index = sparse.csr_array((0, 0))
        """A column per training language: its mean vector, at unit length."""
        self.weights = np.zeros_like(self.values)
        self.learnt: dict[str, Floats] = {}
        """The subclass's own arrays."""

    @abstractmethod
    def learn(self, dataset: Dataset, context: Context) -> None: ...

    @abstractmethod
    def read(self, lines: Sequence[str]) -> tuple[sparse.csr_array, Floats]:
        """Per line, a vector of unit length and a score for each value."""

    def vectors(self, lines: Sequence[str]) -> sparse.csr_array:
        return self.read(lines)[0]

    def fit(self, dataset: Dataset, context: Context) -> None:
        self.learn(dataset, context)
        totals = []
        for parts in dataset.texts:
            totals.append(_total(self.vectors(parts["train"].sample(self.lines_per_language))))
            context.progress(len(totals), len(dataset.texts))
        means = unit(sparse.vstack(totals, "csr"))
        self.index = means.T.tocsr()
        genus, (own, shared) = self.table.ids("genus"), self.noise
        kernel = (means @ self.index).toarray() + 1.0 + own * np.eye(len(genus))
        kernel += shared * (genus[:, None] == genus)
        for feature, columns in enumerate(self.table.encoding.column.T):
            rows, span = np.flatnonzero(columns >= 0), self.table.encoding.span(feature)
            surprise = self.values[rows, span] - self.prior[span]
            self.weights[rows, span] = np.linalg.solve(kernel[np.ix_(rows, rows)], surprise)

    def per_line(self, lines: Sequence[str]) -> Floats:
        """Probabilities for each line, with the columns of `table.encoding`."""
        parts = [pieces(line) for line in lines]
        scores = np.vstack([x for _, x in self._read_all([x for part in parts for x in part])])
        starts = np.cumsum([0, *map(len, parts[:-1])])
        return self._normalised(np.add.reduceat(scores, starts))

    def whole(self, lines: Sequence[str]) -> Floats:
        """Probabilities for the language of a text."""
        longest = min(LONGEST, max(_SHORTEST_PIECE, sum(map(len, lines)) // _FEWEST_PIECES))
        distinct = list(dict.fromkeys(piece for line in lines for piece in pieces(line, longest)))
        vectors, scores = zip(*self._read_all(evenly(distinct, _MOST_LINES)), strict=True)
        total, n = _total(sparse.vstack(vectors, "csr")), sum(map(len, scores))
        similarity = (unit(total) @ self.index).toarray()[0]
        regression = self._normalised((self.prior + (similarity + 1) @ self.weights).clip(min=0))
        guess = self._normalised(
            self.support * regression + self._normalised(np.ones_like(regression))
        )

        # A short text's mean vector is long with noise. Products of different lines have none.
        square = float((total.data**2).sum())
        likeness = similarity.max() * np.sqrt(square * (n - 1) / n / max(square - n, 1e-6))
        trust = (1 + (n - 1) * np.interp(likeness, self.familiar, (0, 1))) / n
        trust = trust * self.table.encoding.totals(self.values[similarity.argmax()])
        own = self._normalised(np.vstack(scores).sum(axis=0))
        return self._normalised(trust * own + (1 - trust) * guess)

    def arrays(self) -> dict[str, NDArray[Any]]:
        index = {
            f"index.{name}": getattr(self.index, name) for name in ("data", "indices", "indptr")
        }
        return {**index, "weights": self.weights, **self.learnt}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        data, indices, starts = (arrays[f"index.{name}"] for name in ("data", "indices", "indptr"))
        self.index = sparse.csr_array((data, indices, starts), (len(starts) - 1, len(self.values)))
        self.index.check_format(full_check=True)
        self.weights[:] = arrays["weights"]
        for name, array in self.learnt.items():
            array[:] = arrays[name]

    def _read_all(self, lines: Sequence[str]) -> Iterator[tuple[sparse.csr_array, Floats]]:
        for start in range(0, len(lines), _CHUNK):
            vectors, scores = self.read(lines[start : start + _CHUNK])
            yield vectors, self._normalised(scores)

    def _normalised(self, scores: NDArray[Any]) -> Floats:
        totals = np.maximum(self.table.encoding.totals(scores), 1e-30)
        return np.asarray(scores / totals, np.float32)


def unit(rows: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(rows.power(2).sum(axis=1)).clip(min=1e-12)
    data = rows.data / np.repeat(lengths, np.diff(rows.indptr))
    return sparse.csr_array((data, rows.indices, rows.indptr), rows.shape)


def _total(rows: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(np.ones((1, rows.shape[0]), np.float32)) @ rows
