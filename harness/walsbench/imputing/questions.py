"""Which features to find out next about a language, by the information that they would bring."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.core.prediction import DIGITS
from walsbench.core.task import Task
from walsbench.imputing.filled import QUESTION_COLUMNS, FilledTask
from walsbench.imputing.profile import label

Ask = Callable[[Task], NDArray[np.float32]]
"""Gives a question's distributions, as `Model.distributions` does."""

_LEAST_PROBABILITY = 0.03
"""A less likely answer is not tried out."""
_TINY = 1e-9


@dataclass(frozen=True)
class NextQuestion:
    language: int
    feature: int
    bits: float
    """What its answer is expected to tell about the gaps, beyond the answers before it."""


def ask_next(
    ask: Ask, question: Task, language: int, count: int, askable: NDArray[np.bool_] | None = None
) -> list[NextQuestion]:
    """The `count` gaps of one language that would tell most about all of its asked cells.

    `askable` limits, per feature, those that may be proposed.
    """
    alone = question.question([question.languages[language]], question.known[[language]])
    alone = replace(alone, asked=question.asked[[language]])
    askable = alone.asked[0] if askable is None else alone.asked[0] & askable
    if not askable.any():
        return []
    distribution = ask(alone)[0]
    entropy = _entropies(distribution, alone) * alone.asked[0]
    information = _mutual_information(ask, alone, distribution, askable)

    # Each answer is taken to remove its share of whatever uncertainty the earlier ones have left.
    removed = (information / (entropy + _TINY)).clip(max=1)
    left, chosen = np.ones(len(entropy)), []
    for _ in range(min(count, askable.sum())):
        gains = np.where(askable, left * (information @ left), -1)
        feature = int(gains.argmax())
        chosen.append(NextQuestion(language, feature, float(gains[feature])))
        left *= 1 - removed[feature]
        askable = askable & (np.arange(len(askable)) != feature)
    return chosen


def question_row(filling: FilledTask, row: int, at: int, rank: int, bits: float) -> dict[str, Any]:
    """A question about a cell of the source, with the present guess and the possible answers."""
    task, prediction = filling.source.task, filling.prediction
    language, feature = task.languages[row], task.features[at]
    guess = label(filling, at, prediction.values[row, at])
    probability = round(float(prediction.confidence[row, at]), DIGITS)
    answers = "; ".join(label(filling, at, value) for value in feature.labels)
    entry = language.code, language.name, rank, feature.id, feature.name, bits
    return dict(zip(QUESTION_COLUMNS, (*entry, guess, probability, answers), strict=True))


def _mutual_information(
    ask: Ask, alone: Task, distribution: NDArray[np.float32], askable: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Features by features: the bits that the answer to one tells about another, in one language.

    The model is asked about the language once for each answer that might be given.
    """
    encoding = alone.encoding
    answers = np.flatnonzero(askable[encoding.feature] & (distribution >= _LEAST_PROBABILITY))
    features, rows = encoding.feature[answers], np.arange(len(answers))
    known = np.repeat(alone.known, len(answers), axis=0)
    asked = np.repeat(alone.asked, len(answers), axis=0)
    known[rows, features], asked[rows, features] = encoding.number[answers], False
    supposing = replace(alone.question(alone.languages * len(answers), known), asked=asked)
    conditional = np.where(asked[:, encoding.feature], ask(supposing), 0)
    conditional[rows, answers] = 1

    weights = np.zeros((len(askable), len(answers)))
    weights[features, rows] = distribution[answers]
    weights /= weights.sum(axis=1, keepdims=True) + _TINY
    before = _entropies(weights @ conditional, alone)
    after = weights @ _entropies(conditional, alone)
    return np.asarray((before - after).clip(min=0))


def _entropies(distributions: NDArray[Any], task: Task) -> NDArray[np.float64]:
    """In bits, with the last axis summed from values to features."""
    return task.encoding.by_feature(-distributions * np.log2(distributions + _TINY))
