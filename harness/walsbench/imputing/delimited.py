"""A DataFrame as a CSV file."""

from pathlib import Path

import pandas as pd

from walsbench.formats.files import atomic_path
from walsbench.formats.spreadsheet import as_text
from walsbench.progress import progress_bar

_CELLS_AT_ONCE = 500_000


def write_csv(frame: pd.DataFrame, path: Path, encoding: str = "utf-8") -> None:
    """With tabs if the name ends in `.tsv`. A spreadsheet will run none of the text."""
    columns = [
        column if column.dtype.kind == "f" else column.astype("category").map(as_text)
        for _, column in frame.items()
    ]
    frame = pd.concat(columns, axis=1).set_axis(frame.columns.map(as_text), axis=1)
    mark, step = "\t" if path.suffix.lower() == ".tsv" else ",", _CELLS_AT_ONCE // frame.shape[1]
    with (
        progress_bar(f"Writing {path.name}") as report,
        atomic_path(path) as draft,
        draft.open("w", encoding=encoding, newline="") as file,
    ):
        for start in range(0, max(1, len(frame)), step):
            report(start, len(frame))
            frame[start : start + step].to_csv(file, sep=mark, header=not start, index=False)
