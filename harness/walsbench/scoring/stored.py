"""The probabilities beside a submission. A board reads hundreds, each of some 12,000 rows."""

from functools import cached_property
from itertools import repeat

import numpy as np

from walsbench.errors import InputError
from walsbench.formats.distributions import Distributions
from walsbench.formats.rows import gunzipped
from walsbench.tasks.submission import SubmissionReader

_HEADER = b"language,feature,value,probability\n"
_MOST_ROWS, _MOST_VALUE = 10**6, 10**9  # past these, the usual reader holds a file to its limits


class ProbabilityReader:
    """Takes a table that is spelt exactly as `run` spells it at a fifth of the usual cost."""

    def __init__(self, reader: SubmissionReader) -> None:
        self._reader = reader

    def parse(self, data: bytes, path: object) -> Distributions:
        data = gunzipped(data, path, "bytes in a submission")
        found = self._as_run_writes(data) or self._reader.parse(data, path).distributions
        if not found:
            raise InputError("it does not give each of its answers a probability", path)
        return found

    def _as_run_writes(self, data: bytes) -> Distributions | None:
        reader = self._reader
        if not data.startswith(_HEADER) or data.count(b"\n") > _MOST_ROWS:
            return None
        rows = map(bytes.rsplit, data.splitlines()[1:], repeat(b","), repeat(2))
        try:
            cells, values, probabilities = zip(*rows, strict=True)
            cell = np.fromiter(map(self._cells.__getitem__, cells), np.intp, len(cells))
            value = np.fromiter(map(int, values), np.int64, len(cells))
            probability = np.fromiter(map(float, probabilities), float, len(cells))
        except (KeyError, ValueError, OverflowError):
            return None
        in_range = (value >= 0) & (value < _MOST_VALUE) & (probability >= 0) & (probability <= 1)
        if not in_range.all():
            return None
        given = Distributions(cell, value, probability).without_repeats()
        return given.completed(reader.asked % len(reader.task.features), reader.shown)

    @cached_property
    def _cells(self) -> dict[bytes, int]:
        """Each asked cell's index, by the first two fields of its rows."""
        task = self._reader.task
        codes = [_field(x.code) for x in task.languages]
        names = [_field(x.name) for x in task.features]
        cells = enumerate(np.argwhere(task.asked).tolist())
        return {codes[language] + b"," + names[feature]: at for at, (language, feature) in cells}


def _field(text: str) -> bytes:
    """As CSV spells it."""
    needs_quotes = "," in text or '"' in text
    return ('"' + text.replace('"', '""') + '"' if needs_quotes else text).encode()
