"""How our outputs tell a guess from an observation: what the writers and the readers agree on.

An output records what was guessed, beside the value that the user sees and may edit. Read back, a
cell that still holds its guess is a gap, and any other value is an observation.

A table with a row per value has the columns `Status` and `Predicted_Value`. A table with a row per
language has a status table of its own shape: a file beside it, a sheet, or a DataFrame's `attrs`.
"""

import re
from pathlib import Path

GUESSES = ("predicted", "looked up")
"""The statuses of values that are not the source's own."""

STATUS, PREDICTED_VALUE = "Status", "Predicted_Value"
PREDICTED_CODE = "Predicted_Code_ID"
"""In CLDF, where either the value or the code may be edited."""

TABLE_SHEET, STATUS_SHEET = "Table", "Status"
STATUS_ATTRIBUTE = "walsbench_status"
"""The key in a wide DataFrame's `attrs` under which its status table lies, as CSV text."""
STATUS_CORNER = "Language_ID"
"""Heads a status table's first column, of language codes. The other headings are feature IDs."""

_GUESS = re.compile(rf"(?:{'|'.join(GUESSES)})(?: \([0-9.]+\))?: (.*)", re.DOTALL)


def status_path(table: Path) -> Path:
    """The status table of `filled.csv` is `filled.status.csv`."""
    return table.with_name(f"{table.stem}.status{table.suffix}")


def status_table_of(table: Path) -> Path | None:
    """Its own, or else that of a table beside it of which its name suggests a copy.

    Both `filled.xlsx` and `filled (2).csv` may be copies of `filled.csv`.
    """
    if status_path(table).is_file():
        return status_path(table)
    beside = {x: Path(x.stem).stem for x in sorted(table.parent.glob("*.status.[ct]sv"))}
    words = _words(table.stem)
    originals = (x for x, stem in beside.items() if _words(stem) in words and x.is_file())
    return max(originals, key=lambda x: len(x.name), default=None)


def _words(name: str) -> str:
    """With one space around each word, so that `in` finds only whole words."""
    return re.sub(r"[\W_]+", " ", f" {name} ")


def status_text(status: str, guess: str = "", probability: float | None = None) -> str:
    """A status table's cell, such as `observed`, `looked up: SVO` or `predicted (0.93): SOV`."""
    if status not in GUESSES:
        return status
    return f"{status}: {guess}" if probability is None else f"{status} ({probability:.2f}): {guess}"


def guess_in(text: str) -> str | None:
    """The guess that a status table's cell records, if any."""
    return match[1] if (match := _GUESS.fullmatch(text)) else None
