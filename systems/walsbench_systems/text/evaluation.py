"""Marking text models on languages that they have and have not seen, beside the majority answer."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from walsbench import UNKNOWN, Marks, WalsbenchError
from walsbench_systems.text.corpus import whole_text
from walsbench_systems.text.dataset import Dataset
from walsbench_systems.text.lines import evenly
from walsbench_systems.text.model import Floats, TextModel

_LINES = 50  # of a language that are marked one by one


@dataclass(frozen=True, eq=False)
class Result:
    model: str
    test: str
    """Which languages: see `evaluate`."""
    unit: str
    """`line` or `text`: what each answer was given from."""
    marks: Marks
    """An item is a language of the dataset, so a cell has a mark for each of its lines."""
    majority: Marks


def evaluate(
    name: str, model: TextModel, dataset: Dataset, report: Callable[[float, float], None]
) -> list[Result]:
    """Results on new lines of `seen` languages, `related` ones of their genera, `unseen` genera."""
    table, trained = dataset.table, model.table.languages
    if model.table.features != table.features:
        raise WalsbenchError(f"{name} was trained on other features than those of WALS.")
    codes, genera = {x.code for x in trained}, {x.genus for x in trained} - {""}
    gold = np.where((model.table.known != UNKNOWN).any(axis=0), table.known, UNKNOWN)
    answers: dict[tuple[str, str], dict[int, Floats]] = {}
    for at, (language, parts) in enumerate(zip(table.languages, dataset.texts, strict=True)):
        report(at, len(dataset.texts))
        if language.code in codes:
            test, lines = "seen", parts["test"].sample(_LINES)
            text = lines
        else:
            test = "related" if language.genus in genera else "unseen"
            text = whole_text(parts)
            lines = evenly(text, _LINES)
        if lines and (gold[at] != UNKNOWN).any():
            for unit, texts in (("line", [[line] for line in lines]), ("text", [text])):
                answers.setdefault((test, unit), {})[at] = model.profiles(texts)

    results, commonest = [], table.encoding.best(model.prior[None])[0]
    for (test, unit), rows in sorted(answers.items()):
        owner = np.repeat(list(rows), list(map(len, rows.values())))
        probabilities = np.vstack([*rows.values()])
        best = table.encoding.best(probabilities)
        marks = Marks.of(best, gold[owner])
        columns = table.encoding.columns_of(best)[marks.item, marks.feature]
        confidence = probabilities[marks.item, columns].astype(float)
        ours = replace(marks, item=owner[marks.item], confidence=confidence)
        theirs = replace(ours, predicted=commonest[ours.feature], confidence=None)
        results.append(Result(name, test, unit, ours, theirs))
    return results


def papers_precision_recall_f1(marks: Marks) -> tuple[float, float, float]:
    """As the paper averages them over the values, which flatters a constant answer.

    A value that is never predicted has precision 1, and F1 comes from the two averages.
    """
    hits, golds, answers = marks.confusion()
    precision = float(np.mean(np.where(answers > 0, hits / answers.clip(min=1), 1)))
    recall = float(np.mean(hits / golds.clip(min=1)))
    return precision, recall, 2 * precision * recall / (precision + recall or 1)
