"""What `impute` prints."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from walsbench.errors import printable
from walsbench.imputing.filling import Status
from walsbench.imputing.result import Imputation
from walsbench.reports.table import Column, Table

_ACCURACY = {
    "Known": "features known",
    "Filled": "filled",
    "Tested": "tested",
    "Accuracy": "accuracy",
    "Margin": "±",
    "Majority": "majority",
    "Probability": "mean probability",
}
_CELL = {"Language": "language", "Parameter_Name": "feature"}
_SHOWN = 20


def accuracy_table(filled: Imputation) -> Table:
    counts = {status: int(filled.filling.having(status).sum()) for status in Status}
    notes = ["Cells: " + ", ".join(f"{n:,} {status!s}" for status, n in counts.items() if n) + "."]
    features = filled.features
    if counts[Status.PREDICTED]:
        notes.append("The accuracy is that on known cells, hidden the way the gaps lie.")
        if filled.accuracy["Margin"].isna().any():
            notes.append("A figure without ± rests on too few languages to go by.")
    if len(worse := features[~features["Better"].fillna(True)]):
        ids, names = worse["Parameter_ID"], worse["Parameter_Name"]
        both = ids.where(ids == names, ids + " " + names)
        listing = "; ".join(both) if len(worse) <= _SHOWN else ", ".join(ids)
        notes.append(f"No better than the majority answer: {printable(listing)}.")
    if untested := int(features["Better"].isna().sum()):
        notes.append(f"{untested:,} of {len(features):,} features had too few tests to tell.")
    title = f"{filled.source.task.caption}: the accuracy to expect of {filled.system}"
    return _table(title, filled.accuracy, _ACCURACY, notes)


def review_tables(filled: Imputation) -> Iterator[Table]:
    """The top of each list."""
    lists = {
        "Possible coding errors": (
            filled.contradicted,
            {"Observed_Name": "observed", "Predicted_Name": "predicted", "Probability": "p"},
        ),
        "The least certain gaps": (
            filled.uncertain,
            {"Predicted_Name": "predicted", "Probability": "p"}
            | {"Runner_Up_Name": "runner-up", "Runner_Up_Probability": "p"},
        ),
    }
    for title, (frame, headings) in lists.items():
        assert frame is not None
        top = frame[:_SHOWN].assign(Language=lambda top: [*map(_language, _rows(top))])
        notes = [f"{len(top)} of {len(frame):,}. --review-out writes them all."]
        yield _table(title, top, _CELL | headings, notes if len(frame) > _SHOWN else [])


def explanations(filled: Imputation) -> str:
    """A paragraph per gap."""
    cells = filled.cells.drop_duplicates(["Language_ID", "Parameter_ID"])
    paragraphs = []
    for row in _rows(cells[cells["Status"] != str(Status.OBSERVED)]):
        answer = row["Value_Name"] or row["Value"] or f"left empty, {row['Status']}"
        sure = "" if row["Probability"] is None else f" (probability {row['Probability']:.2f})"
        lines = [f"{_language(row)}, {row['Parameter_Name']}: {answer}{sure}"]
        lines += [f"  - {line}" for line in (row["Note"] or "").splitlines()]
        paragraphs.append("\n".join(map(printable, lines)) + "\n\n")
    return "".join(paragraphs)


def _language(row: Mapping[str, Any]) -> str:
    code, name = row["Language_ID"], row["Language_Name"]
    return str(code) if name in (None, code) else f"{name} ({code})"


def _rows(frame: pd.DataFrame) -> list[Any]:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def _table(title: str, frame: pd.DataFrame, headings: dict[str, str], notes: list[str]) -> Table:
    return Table(title, [Column(*pair) for pair in headings.items()], _rows(frame), notes)
