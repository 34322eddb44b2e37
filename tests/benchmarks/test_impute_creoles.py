"""Pidgins and creoles, on the cells that APiCS records for WALS's features and WALS lacks."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import walsbench
from benchmarks.targets import at_least, at_most
from walsbench import UNKNOWN
from walsbench.imputing.filled import Status
from walsbench.sources.apics import CORRECTED_GLOTTOCODES

FOLDS = 8


@pytest.fixture(scope="module")
def apics(data):
    return walsbench.read_source("apics")


def with_own_glottocode(apics):
    """As APiCS was published."""
    languages = (x for x in apics.task.languages if x.name not in CORRECTED_GLOTTOCODES)
    return [code for code, count in Counter(x.glottocode for x in languages).items() if count == 1]


def marks(apics, glottocodes, **options):
    """For each guess that APiCS has an answer to: whether it is right, and its probability."""
    filling = walsbench.impute("wals", languages=glottocodes, everywhere=True, **options).filling
    ours, theirs = filling.source.task, apics.task
    rows = {language.glottocode: at for at, language in enumerate(theirs.languages)}
    columns = {feature.id: at for at, feature in enumerate(theirs.features)}
    found = []
    for row, at in np.argwhere(filling.having(Status.PREDICTED)):
        cell = rows.get(ours.languages[row].glottocode), columns.get(ours.features[at].id)
        if None not in cell and (gold := theirs.known[cell]) != UNKNOWN:
            found.append((filling.value[row, at] == gold, filling.prediction.confidence[row, at]))
    return np.array(found)


def test_wals_alone(apics):
    """The parameters were chosen with every other one of these languages in view."""
    codes = with_own_glottocode(apics)
    seen, unseen = (marks(apics, codes[start::2]) for start in (0, 1))
    accuracy, probability = (both := np.vstack([seen, unseen])).mean(axis=0)
    print(
        f"\n{len(both)} cells: {accuracy:.3f} right, with a mean probability of {probability:.3f}"
    )
    print(
        f"languages in view: {seen.mean(axis=0).round(3)}; the rest: {unseen.mean(axis=0).round(3)}"
    )
    at_most(abs(probability - accuracy), 0.03)
    at_least(accuracy, 0.62)


def test_with_the_rest_of_apics(apics):
    """An eighth of the languages is left out of APiCS at a time, which is harder than one."""
    codes, task, found = with_own_glottocode(apics), apics.task, []
    for left_out in (codes[start::FOLDS] for start in range(FOLDS)):
        kept = np.array([language.glottocode not in left_out for language in task.languages])
        rest = replace(apics, task=task.select(kept, np.ones(len(task.features), bool)))
        found.append(marks(apics, left_out, with_=[rest]))
    accuracy, probability = np.vstack(found).mean(axis=0)
    print(f"\n{accuracy:.3f} right, with a mean probability of {probability:.3f}")
    at_least(accuracy, 0.70)
