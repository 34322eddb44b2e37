"""Marking text models on languages that they have and have not seen, beside the majority answer."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from walsbench import UNKNOWN, Marks, WalsbenchError
from walsbench_systems.text.corpus import whole_text
from walsbench_systems.text.dataset import Dataset
from walsbench_systems.text.lines import evenly
from walsbench_systems.text.model import Model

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
    name: str, model: Model, dataset: Dataset, report: Callable[[float, float], None]
) -> list[Result]:
    """Results on new lines of `seen` languages, `related` ones of their genera, `unseen` genera."""
    table, trained = dataset.table, model.table.languages
    if model.table.features != table.features:
        raise WalsbenchError(f"{name} was trained on other features than those of WALS.")
    codes, genera = {x.code for x in trained}, {x.genus for x in trained} - {""}
    gold = np.where((model.table.known != UNKNOWN).any(axis=0), table.known, UNKNOWN)
    answers: dict[tuple[str, str], dict[int, NDArray[np.int32]]] = {}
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
            for unit, found in (("line", model.per_line(lines)), ("text", model.whole(text)[None])):
                answers.setdefault((test, unit), {})[at] = table.encoding.best(found)

    results, commonest = [], table.encoding.best(model.prior[None])[0]
    for (test, unit), rows in sorted(answers.items()):
        owner = np.repeat(list(rows), list(map(len, rows.values())))
        ours = Marks.of(np.vstack([*rows.values()]), gold[owner])
        ours = replace(ours, item=owner[ours.item])
        theirs = replace(ours, predicted=commonest[ours.feature])
        results.append(Result(name, test, unit, ours, theirs))
    return results
