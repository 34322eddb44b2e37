"""The table of probabilities that `run` writes beside a submission."""

import csv
import gzip
import io

import numpy as np

from walsbench.core.errors import InputError
from walsbench.core.prediction import Prediction
from walsbench.core.task import Task
from walsbench.files.rows import gunzipped
from walsbench.submissions.probabilities import ProbabilityRows
from walsbench.submissions.reading import SubmissionReader

PROBABILITIES_SUFFIX = ".probabilities.csv.gz"
"""In place of a submission's suffix, it names the probabilities that lie beside it."""

_HEADER = ["language", "feature", "value", "probability"]
_MOST_ROWS, _MOST_VALUE = 10**6, 10**9  # past these, the usual reader holds a file to its limits


def probabilities_file(task: Task, prediction: Prediction) -> bytes | None:
    """A gzipped long table of the asked cells' values that have any probability."""
    if prediction.probabilities is None:
        return None
    encoding, asking = task.encoding, np.flatnonzero(task.asked.any(axis=1))
    shares = np.where(task.asked[asking][:, encoding.feature], prediction.probabilities[asking], 0)
    rows, columns = np.nonzero(shares)
    if not len(rows):
        return None
    totals = encoding.by_feature(shares)[rows, encoding.feature[columns]]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_HEADER)
    writer.writerows(
        zip(
            (task.languages[row].code for row in asking[rows].tolist()),
            (task.features[feature].name for feature in encoding.feature[columns].tolist()),
            encoding.number[columns].tolist(),
            (f"{share:.7g}" for share in (shares[rows, columns] / totals).tolist()),
            strict=True,
        )
    )
    # Without a time in it, the same answers give the same bytes.
    return gzip.compress(text.getvalue().encode(), compresslevel=6, mtime=0)


def read_probabilities(data: bytes, path: object, reader: SubmissionReader) -> ProbabilityRows:
    """From a table of any spelling. A board reads hundreds, each of some 12,000 rows."""
    data = gunzipped(data, path, "bytes in a submission")
    found = _as_run_writes(data, reader) or reader.parse(data, path).probabilities
    if not found:
        raise InputError("it does not give each of its answers a probability", path)
    return found


def _as_run_writes(data: bytes, reader: SubmissionReader) -> ProbabilityRows | None:
    """A table that is spelt exactly as `run` spells it, at a fraction of the usual cost."""
    if not data.startswith(f"{','.join(_HEADER)}\n".encode()) or data.count(b"\n") > _MOST_ROWS:
        return None
    try:
        rows = csv.reader(data.decode().rstrip("\n").split("\n")[1:])
        languages, features, values, shares = zip(*rows, strict=True)
        cell = np.array([reader.asked_by_name[x] for x in zip(languages, features, strict=True)])
        value = np.fromiter(map(int, values), np.int64, len(cell))
        probability = np.fromiter(map(float, shares), float, len(cell))
    except (KeyError, ValueError, OverflowError, csv.Error):
        return None
    in_range = (value >= 0) & (value < _MOST_VALUE) & (probability >= 0) & (probability <= 1)
    return reader.completed(ProbabilityRows(cell, value, probability)) if in_range.all() else None
