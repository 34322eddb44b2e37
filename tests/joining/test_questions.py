"""Choosing the next questions, with a model whose joint distribution is known."""

import numpy as np
import pytest

from walsbench import UNKNOWN, Feature, Language, Task
from walsbench.imputing.questions import ask_next

# Every kind of language is equally likely. A is four-valued and tells nothing of the others,
# B, C and D are one feature three times over, and E and F another twice.
KINDS = np.array([(a, b, b, b, e, e) for a in range(4) for b in range(2) for e in range(2)])
FEATURES = tuple(
    Feature(name, {n: str(n) for n in np.unique(column).tolist()})
    for name, column in zip("ABCDEF", KINDS.T, strict=True)
)


def exact(question):
    ones = Task.database("", (Language(""),) * len(KINDS), FEATURES, KINDS).encoding.onehot()
    fitting = [((row == KINDS) | (row == UNKNOWN)).all(axis=1) for row in question.known]
    return np.array([ones[kinds].mean(axis=0) for kinds in fitting])


def proposed(known, count):
    database = Task.database("", (Language("x"),), FEATURES, np.array([known], np.int32))
    chosen = ask_next(exact, database.question(database.languages), 0, count)
    return [FEATURES[x.feature].name for x in chosen], [x.bits for x in chosen]


def test_the_most_telling_feature_goes_before_the_least_certain_and_none_repeats_another():
    names, bits = proposed([UNKNOWN] * 6, 4)
    assert names[0] in "BCD" and len({"A", "E", "F"} & set(names[1:3])) == 2 and "A" in names[1:3]
    assert bits == pytest.approx([3, 2, 2, 0], abs=1e-3)


def test_only_gaps_are_proposed():
    assert proposed([0, 1, UNKNOWN, 1, UNKNOWN, 0], 5)[1] == pytest.approx([0, 0], abs=1e-3)
    assert proposed([0, 1, 1, 1, 0, 0], 5) == ([], [])
