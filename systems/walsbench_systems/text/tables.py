"""What the text commands print: the paper's tables, and typological profiles."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from walsbench import Marks, Task
from walsbench.toolkit import Column, Table
from walsbench_systems.text.corpus import PARTS, Corpus
from walsbench_systems.text.dataset import Dataset
from walsbench_systems.text.evaluation import Result, papers_precision_recall_f1

_MEASURES = ("accuracy", "majority", "precision", "recall", "f1")
_SCORES = (Column("languages"), Column("n", "N"), *map(Column, _MEASURES))
_BREAKDOWNS = {
    "area": "chapter type",
    "macroarea": "macro-area",
    "family": "family",
    "feature": "feature",
}
_LEGEND = (
    "seen: new lines of the training languages. related: other languages of their genera. "
    "unseen: other genera. An answer is from one line, or from a language's whole text. "
    "± is half the 95% interval of the accuracy, by language the mean of the languages' own "
    "accuracies, and ece the expected calibration error. As in the paper, a value that is never "
    "predicted has precision 1."
)


def corpus_table(dataset: Dataset, corpus: Corpus) -> Table:
    """The paper's table 1."""
    rows = []
    for part in PARTS:
        if texts := [parts[part] for parts in dataset.texts if len(parts[part])]:
            row: dict[str, Any] = {"part": part, "languages": len(texts)}
            row |= {"lines": sum(map(len, texts)), "longest": corpus.longest[part]}
            lengths = np.hstack([lines.lengths() for lines in texts])
            for unit, x in zip(("bytes", "characters"), lengths, strict=True):
                row |= {unit: int(x.sum()), f"{unit}_mean": float(x.mean())}
                row[f"{unit}_sd"] = float(x.std())
            rows.append(row)
    columns = [Column(key, key.split("_")[-1], 1) for key in rows[0]]
    return Table("Corpus", columns, rows, corpus.losses())


def summary_table(results: Sequence[Result]) -> Table:
    rows: list[dict[str, Any]] = []
    for test, unit in sorted({(x.test, x.unit) for x in results}):
        own = [
            {"test": test, "unit": unit, "model": x.model, **_scores(x.marks, x.majority)}
            | {"margin": x.marks.estimate().margin, "ece": x.marks.score("ece")}
            | {"by_language": x.marks.macro()}
            for x in results
            if (x.test, x.unit) == (test, unit)
        ]
        mean = {x: fmean(row[x] for row in own) for x in (*_MEASURES, "by_language", "ece")}
        rows += own + [{"test": test, "unit": unit, "model": "mean", **mean}] * (len(own) > 1)
    columns = [*map(Column, ("test", "unit", "model")), *_SCORES, Column("ece")]
    at = columns.index(Column("accuracy")) + 1
    columns[at:at] = Column("margin", "±"), Column("by_language", "by language")
    return Table("Overall", columns, rows, [_LEGEND])


def breakdown_tables(results: Sequence[Result], table: Task) -> Iterator[Table]:
    """The paper's tables 2 to 5: its own test, and the test on unseen genera."""
    features = {x.id: x.name for x in table.features}
    for test, unit in (("seen", "line"), ("unseen", "text")):
        if not (own := [x for x in results if (x.test, x.unit) == (test, unit)]):
            continue
        both = [Marks.concatenate(x) for x in ([x.marks for x in own], [x.majority for x in own])]
        for by, title in _BREAKDOWNS.items():
            ours, theirs = (_divided(marks, by, table) for marks in both)
            rows = [
                {by: label, "test": test, **_scores(ours[label], theirs[label])} for label in ours
            ]
            columns = [Column(by, title), Column("test"), *_SCORES]
            if by == "feature":
                rows = [row | {"feature_name": features[row[by]]} for row in rows]
                columns.append(Column("feature_name", "name"))
            rows.sort(key=lambda row: -row["accuracy"])
            yield Table(f"By {title}, {test} languages, per {unit}", columns, rows)


def _divided(marks: Marks, by: str, table: Task) -> dict[str, Marks]:
    if by in ("area", "feature"):
        return marks.by_feature([x.area if by == "area" else x.id for x in table.features])
    return marks.by_item([getattr(x, by) or "unknown" for x in table.languages])


def _scores(marks: Marks, majority: Marks) -> dict[str, Any]:
    figures = (marks.micro, majority.micro, *papers_precision_recall_f1(marks))
    sizes = {"languages": len(np.unique(marks.item)), "n": len(marks)}
    return sizes | dict(zip(_MEASURES, figures, strict=True))
