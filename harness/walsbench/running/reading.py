"""Saved runs as DataFrames, to compare or to combine."""

from __future__ import annotations

import io
import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from walsbench.core.errors import InputError, UsageError
from walsbench.files import sigtyp_cells
from walsbench.files.disk import read_bytes, sha256
from walsbench.files.sigtyp_format import read_rows
from walsbench.running.record import SAMPLE_FOLDER, Record
from walsbench.running.run import Run
from walsbench.submissions.probability_file import PROBABILITIES_SUFFIX

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("walsbench")
Place = str | os.PathLike[str]
_COLUMNS = {"language": "str", "feature": "str", "value": "int64", "probability": "float64"}


def read_runs(runs: Place | Run | Iterable[Place | Run]) -> pd.DataFrame:
    """What `run` saved, from its results, submission files or folders of them.

    The columns are `run`, `split`, `seed`, `language`, `feature`, `value` and `probability`, with
    a row for each value that has a probability. A run without distributions gives each of its
    answers the probability 1. Runs of one name on one split, such as seeds, are told apart by
    their folders, as in `seed-0/knn`.
    """
    import pandas as pd

    given = [runs] if isinstance(runs, str | os.PathLike | Run) else runs
    finished = (x for x in given if not isinstance(x, Run) or x.status in ("done", "kept"))
    places = filter(None, (x.path if isinstance(x, Run) else x for x in finished))
    files = dict.fromkeys(file for place in places for file in _submissions(Path(place)))
    if not files:
        raise UsageError("Name at least one run, or a folder of runs.")
    frames = {file: _read_run(file) for file in files}
    names = {file: tuple(frame.loc[0, ["run", "split"]]) for file, frame in frames.items()}
    for file, frame in frames.items():
        namesakes = [x.absolute().parent for x in files if names[x] == names[file]]
        if len(namesakes) > 1:
            folder = file.absolute().parent.relative_to(os.path.commonpath(namesakes))
            frame["run"] = (folder / file.stem).as_posix()
    return pd.concat(frames.values(), ignore_index=True)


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
    path = submission.with_suffix(PROBABILITIES_SUFFIX)
    if record.probabilities_sha256 and not path.exists():
        log.warning("%s is not there, so each answer has the probability 1.", path)
    if record.probabilities_sha256 and path.exists():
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
