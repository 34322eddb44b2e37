"""Creoles, on the cells that APiCS records and WALS lacks, and Grambank's ancient languages."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import walsbench
from benchmarks.targets import at_least, at_most
from walsbench import UNKNOWN
from walsbench.imputing.filled import Status
from walsbench.sources.apics import CORRECTED_GLOTTOCODES
from walsbench.sources.glottolog import completed_from_glottolog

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


def test_creoles_from_wals_alone(apics):
    """The parameters were chosen on WALS's own creoles and on every other one of these."""
    codes = with_own_glottocode(apics)
    seen, unseen = (
        np.vstack([marks(apics, codes[start::2], seed=seed) for seed in range(3)])
        for start in (0, 1)
    )
    accuracy, probability = np.vstack([seen, unseen]).mean(axis=0)
    print(f"\ncreoles: {accuracy:.4f} right, with a mean probability of {probability:.4f}")
    print(f"tuned on: {seen.mean(axis=0).round(3)}; the rest: {unseen.mean(axis=0).round(3)}")
    at_most(abs(probability - accuracy), 0.03)
    at_least(accuracy, 0.62)


def test_creoles_with_the_rest_of_apics(apics):
    """An eighth of the languages is left out of APiCS at a time, which is harder than one."""
    codes, task, found = with_own_glottocode(apics), apics.task, []
    for left_out in (codes[start::FOLDS] for start in range(FOLDS)):
        kept = np.array([language.glottocode not in left_out for language in task.languages])
        rest = replace(apics, task=task.select(kept, np.ones(len(task.features), bool)))
        found.append(marks(apics, left_out, with_=[rest]))
    accuracy, probability = np.vstack(found).mean(axis=0)
    print(f"\n{accuracy:.3f} right, with a mean probability of {probability:.3f}")
    at_least(accuracy, 0.70)


def test_dates_take_the_overconfidence_out_of_grambank_s_ancient_languages(data):
    """Those last attested by 1500 are hidden whole. `fading_years` was chosen on the same ones."""
    source = completed_from_glottolog(walsbench.read_source("grambank"))
    dated, gold = source.task.languages, source.task.known
    ancient = np.array([(x.last_attested or 2000) <= 1500 for x in dated])
    hidden = (gold != UNKNOWN) & ancient[:, None]
    codes = [dated[at].code for at in np.flatnonzero(ancient)]

    def figures(languages):
        task = replace(source.task, languages=languages, known=np.where(hidden, UNKNOWN, gold))
        filling = walsbench.impute(replace(source, task=task), languages=codes).filling
        right, probability = (filling.value == gold)[hidden], filling.prediction.confidence[hidden]
        print(
            f"\n{len(codes)} languages: {right.mean():.3f}, claiming {np.nanmean(probability):.3f}"
        )
        return right.mean(), np.nanmean(probability)

    accuracy, claimed = figures(dated)
    undated, claimed_undated = figures(tuple(replace(x, last_attested=None) for x in dated))
    assert claimed <= accuracy and claimed_undated > undated
    at_least(accuracy - undated, 0, today=-0.01)
