"""What `impute` prints of a whole table: the accuracy to expect, the review and the questions."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from walsbench.core.errors import some
from walsbench.imputing.filled import NO_NOTE, Cells, Contradicted, FilledTask, Status
from walsbench.imputing.profile import brief, feature_name, label, language_name
from walsbench.reports.table import Column, Table

_ACCURACY = (
    Column("Known", "features known"),
    Column("Filled", "filled"),
    Column("Tested", "tested"),
    Column("Accuracy", "accuracy"),
    Column("Margin", "±"),
    Column("Majority", "majority"),
    Column("Probability", "mean probability"),
)
_QUESTIONS = (
    Column("Rank", "rank"),
    Column("feature"),
    Column("Bits", "bits", 2),
    Column("Guess", "our guess"),
    Column("Probability", "p", 2),
    Column("Answers", "possible answers"),
)
_SHOWN = 20
_FEWEST_TESTS = 20


def verdict(filling: FilledTask) -> str:
    """The warning that goes before all else, if the table is not shown to be predictable."""
    if (overall := filling.overall) is None or overall["Better"]:
        return ""
    if overall["Tested"] < _FEWEST_TESTS or overall["Majority"] == 1:
        return ""
    figures = f"{overall['Accuracy']:.2f} against {overall['Majority']:.2f} on this table"
    if overall["Better"] is None and overall["Accuracy"] > overall["Majority"]:
        figures += ", which may be chance"
        return (
            f"{filling.system} is not shown to do better than the majority answer: {figures}.\n\n"
        )
    return f"{filling.system} does no better than the majority answer: {figures}.\n\n"


def accuracy_table(filling: FilledTask) -> Table:
    counts = {status: int(filling.having(status).sum()) for status in Status}
    notes = ["Cells: " + ", ".join(f"{n:,} {status!s}" for status, n in counts.items() if n) + "."]
    rows = [{key: _present(figure) for key, figure in row.items()} for row in filling.accuracy]
    rows = rows[:1] if len(rows) == 2 else rows  # a single band is all the gaps
    if counts[Status.PREDICTED]:
        cells = f"cells of {filling.tested_on}" if filling.tested_on else "known cells"
        notes.append(f"The accuracy is that on {cells}, hidden the way the gaps lie.")
    if any(row["Tested"] and row["Margin"] is None for row in rows):
        notes.append("A figure without ± rests on one language.")
    title = f"{filling.source.task.caption}: the accuracy to expect of {filling.system}"
    return Table(title, _ACCURACY, rows, [*notes, *_feature_notes(filling)])


def review_tables(filling: FilledTask) -> Iterator[Table]:
    """The top of each list."""
    if (found := filling.contradicted) is None:
        return
    rows = [_suspect(filling, found, *cell) for cell in _first(found.cells, -found.doubt)]
    yield _top("Possible coding errors", rows, found.cells)

    prediction, gaps = filling.prediction, filling.having(Status.PREDICTED, Status.TOO_UNCERTAIN)
    gaps &= prediction.runner_up.values >= 0
    rows = [
        _cell(filling, *cell)
        | {
            "predicted": label(filling, cell[1], prediction.values[cell]),
            "p": float(prediction.confidence[cell]),
            "runner-up": label(filling, cell[1], prediction.runner_up.values[cell]),
            "its p": float(prediction.runner_up.confidence[cell]),
        }
        for cell in _first(gaps, prediction.confidence)
    ]
    yield _top("The least certain gaps", rows, gaps)


def question_tables(filling: FilledTask) -> Iterator[Table]:
    names = {language.code: language_name(language) for language in filling.source.task.languages}
    note = "Bits measure what an answer would tell about the gaps, beyond the answers above it."
    features = {feature.id: feature_name(feature) for feature in filling.source.task.features}
    for code, questions in groupby(filling.questions, lambda row: row["Language_ID"]):
        rows = [{**row, "feature": features[row["Parameter_ID"]]} for row in questions]
        yield Table(f"{names[code]}: what to find out next", _QUESTIONS, rows, [note])


def _feature_notes(filling: FilledTask) -> Iterator[str]:
    rows = filling.by_feature
    untested = sum(row["Filled"] for row in rows if not row["Tested"])
    if 2 * untested > sum(row["Filled"] for row in rows):
        yield f"{untested:,} of the predictions are in features that could not be tested."
    if better := sum(row["Better"] is True for row in rows):
        yield f"Clearly better than the majority answer: {better:,} of {len(rows):,} features."
    if worse := [row["Parameter_ID"] for row in rows if row["Better"] is False]:
        yield f"No better in this test: {some(worse, 2 * _SHOWN)}."


def _first(cells: Cells, ranks: Any) -> list[tuple[int, int]]:
    order = np.argsort(ranks[cells], kind="stable")[:_SHOWN]
    return [(row, feature) for row, feature in np.argwhere(cells)[order].tolist()]


def _suspect(filling: FilledTask, found: Contradicted, row: int, feature: int) -> dict[str, Any]:
    cell, source = (row, feature), filling.source
    recorded = label(filling, feature, filling.value[cell])
    if reference := source.reference(row, feature):
        recorded += f" ({reference})"
    likelier = label(filling, feature, found.value[cell])
    if not np.isnan(found.probability[cell]):
        likelier += f" (p = {found.probability[cell]:.2f})"
    evidence = [] if found.note[cell] == NO_NOTE else filling.notes[found.note[cell]].splitlines()
    return {
        "chance": _present(float(found.chance[cell])),
        "language": language_name(source.task.languages[row]),
        "recorded": f"{feature_name(source.task.features[feature])}: {recorded}",
        "likelier": ". ".join([likelier, *brief(evidence)]),
    }


def _cell(filling: FilledTask, row: int, feature: int) -> dict[str, Any]:
    task = filling.source.task
    return {"language": language_name(task.languages[row]), "feature": task.features[feature].name}


def _top(title: str, rows: list[dict[str, Any]], cells: Cells) -> Table:
    keys = [key for key in (rows[0] if rows else ()) if any(row[key] is not None for row in rows)]
    notes = [] if rows else ["There are none."]
    if cells.sum() > len(rows):
        notes.append(f"{len(rows)} of {cells.sum():,}. --review-out writes them all.")
    return Table(
        title, [Column(key, digits=2) for key in keys or ("language", "feature")], rows, notes
    )


def _present(figure: Any) -> Any:
    return None if isinstance(figure, float) and math.isnan(figure) else figure
