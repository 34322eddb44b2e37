"""Saved runs as DataFrames, to compare or to combine."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from walsbench.errors import InputError, UsageError
from walsbench.formats import sigtyp_cells
from walsbench.formats.files import read_bytes, sha256
from walsbench.formats.sigtyp import read_rows
from walsbench.running.layout import PROBABILITIES_SUFFIX, SAMPLE_FOLDER
from walsbench.running.record import Record

if TYPE_CHECKING:
    import pandas as pd

Place = str | os.PathLike[str]
_COLUMNS = {"language": "str", "feature": "str", "value": "int64", "probability": "float64"}


def read_runs(runs: Place | Iterable[Place]) -> pd.DataFrame:
    """What `run` saved, from submission files or folders of them.

    The columns are `run`, `split`, `seed`, `language`, `feature`, `value` and `probability`, with
    a row for each value that has a probability. A run without distributions gives each of its
    answers the probability 1.
    """
    import pandas as pd

    places = [runs] if isinstance(runs, str | os.PathLike) else runs
    files = dict.fromkeys(file for place in places for file in _submissions(Path(place)))
    if not files:
        raise UsageError("Name at least one run, or a folder of runs.")
    return pd.concat(map(_read_run, files), ignore_index=True)


def _submissions(place: Path) -> list[Path]:
    if not place.is_dir():
        return [place]
    found = [
        file
        for file in sorted(place.rglob("*.tsv"))
        if all(map(SAMPLE_FOLDER.fullmatch, file.parent.relative_to(place).parts))
        if file.with_suffix(".json").is_file()
    ]
    if not found:
        raise InputError("there is no run in this folder", place)
    return found


def _read_run(submission: Path) -> pd.DataFrame:
    import pandas as pd

    data, beside = read_bytes(submission), submission.with_suffix(".json")
    record = Record.parse(read_bytes(beside), beside) if beside.is_file() else None
    if record is None:
        raise InputError(f"{beside.name} is not beside it to show that `run` wrote it", submission)
    _refuse_edited(data, record.submission_sha256, submission)
    if record.probabilities_sha256:
        path = submission.with_suffix(PROBABILITIES_SUFFIX)
        _refuse_edited(data := read_bytes(path), record.probabilities_sha256, path)
        frame = pd.read_csv(io.BytesIO(data), compression="gzip", dtype=str, na_filter=False)
    else:
        frame = pd.DataFrame(_answers(data.decode(), submission), columns=list(_COLUMNS))
    frame = frame.astype(_COLUMNS).assign(run=record.name, split=record.split, seed=record.seed)
    return frame[["run", "split", "seed", *_COLUMNS]]


def _answers(text: str, path: Path) -> list[tuple[str, str, int, float]]:
    records = enumerate((line.split("\t") for line in text.split("\n") if line), 1)
    return [
        (row.columns["wals_code"], cell.feature, cell.number, 1.0)
        for row in read_rows(records, path)
        for item in row.items
        for cell in sigtyp_cells.parse(item)
        if cell.number is not None
    ]


def _refuse_edited(data: bytes, checksum: str, path: Path) -> None:
    if sha256(data) != checksum:
        raise InputError("it differs from the file that `run` wrote", path)
