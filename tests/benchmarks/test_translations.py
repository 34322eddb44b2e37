"""Typology from translations, in five folds.

The constants were chosen on the families whose names in Glottolog begin with I to P, so each
figure is also printed for the other families alone. The benchmarks that need the whole corpus look
for its checkout in $WALSBENCH_EBIBLE.
"""

import os
import sys
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import walsbench
from benchmarks.targets import at_least, at_most
from walsbench import UNKNOWN, Marks, toolkit
from walsbench.joining.withholding import read_database
from walsbench_systems.aligned import remake
from walsbench_systems.aligned.reader import FOLDS, Reader, family_folds, on_table

NINE = ("81A", "82A", "83A", "85A", "86A", "87A", "88A", "89A", "90A")
TEN = tuple(f"GB{n:03}" for n in (24, 25, 65, 74, 75, 130, 131, 132, 133, 193))


def well_attested(database):
    """The features that 40 of the languages with a text have."""
    table = on_table(read_database(database))
    return tuple(
        np.array([x.id for x in table.features])[(table.known != UNKNOWN).sum(axis=0) >= 40]
    )


def marks_of(task, probabilities):
    answers = task.encoding.best(probabilities)
    marks = Marks.of(answers, task.known)
    columns = task.encoding.columns_of(answers)[marks.item, marks.feature]
    return replace(marks, confidence=probabilities[marks.item, columns].astype(float))


def report(title, task, marks):
    index = toolkit.language_index()
    families = [index.language(x.lineage[0]).name if x.lineage else x.name for x in task.languages]
    untouched = marks[~np.array(["I" <= name[:1] <= "P" for name in families])[marks.item]]
    print(
        f"{title}: {marks.micro:.3f} of {len(marks):,} cells in {len(set(marks.item))} languages, "
        f"ece {marks.score('ece'):.3f}; outside I to P, {untouched.micro:.3f}"
    )
    return marks


def text_alone(database, ids, measured=None, verses=None):
    """Whole families are held out, and the calibration is fitted without them too."""
    task, translations = read_database(database), toolkit.translations()
    task = task.select(translations.rows_of(task) >= 0, np.isin([x.id for x in task.features], ids))
    rows, table = translations.rows_of(task), on_table(task)
    fold, figures, amounts = family_folds(table), translations.figures, translations.aligned_words
    shorter = [remake.sample(measured, x) for x in remake.AMOUNTS[:-1]] if measured else []
    if verses:
        figures = remake.sample(measured, verses).figures
        amounts = np.array(
            [x[verses].aligned_words if verses in x else 1 for x in measured.values()]
        )
    probabilities = np.zeros((len(fold), table.encoding.width))
    for held_out in (fold == number for number in range(FOLDS)):
        reader = Reader.fit(task.hide(held_out[rows, None]), shorter)
        probabilities[held_out] = reader.distributions(figures[held_out], amounts[held_out])
    marks = marks_of(table, np.nan_to_num(probabilities))
    was_read = ~np.isnan(figures).any(axis=1)
    title = f"{database}, {len(ids)} features, {verses or 'all'} verses"
    return report(title, table, marks[was_read[marks.item]])


@pytest.mark.parametrize(
    ("database", "ids", "target", "today"),
    [("wals", NINE, 0.885, None), ("wals", None, 0.67, None), ("grambank", TEN, 0.85, 0.84)],
    ids=["nine", "all", "ten"],
)
def test_text_alone_on_unseen_families(data, database, ids, target, today):
    marks = text_alone(database, ids or well_attested(database))
    at_most(marks.score("ece"), 0.04)
    at_least(marks.micro, target, today)


@cache
def hidden_whole(evidence):
    """WALS's languages with a text lose all their cells, a fifth of the families at a time.

    Their relatives without a text stay. The other databases describe them, and are left out.
    """
    wals = read_database("wals")
    rows = toolkit.translations().rows_of(wals)
    fold = np.where(rows >= 0, family_folds(on_table(wals))[rows], -1)
    probabilities = np.zeros((len(fold), wals.encoding.width))
    system = walsbench.load_system("stacked", "unconstrained")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("walsbench.joining.unconstrained._EVIDENCE", evidence)
        for hidden in (fold == number for number in range(FOLDS)):
            task = replace(wals.hide(hidden[:, None]), gold=None)
            probabilities[hidden] = system.fit(task, walsbench.Context()).distributions(task)[
                hidden
            ]
    marks = marks_of(wals, probabilities)
    return wals, marks[fold[marks.item] >= 0]


@pytest.mark.parametrize(
    ("ids", "target", "today"), [(NINE, 0.895, None), ((), 0.73, None)], ids=["nine", "all"]
)
def test_stacked_on_languages_hidden_whole(data, ids, target, today):
    for evidence in ((), ("translations",)):
        wals, marks = hidden_whole(evidence)
        if ids:
            marks = marks[np.isin([x.id for x in wals.features], ids)[marks.feature]]
        report(f"stacked with {evidence}", wals, marks)
    at_most(marks.score("ece"), 0.04)
    at_least(marks.micro, target, today)


def test_a_new_testament_takes_three_seconds(data, measure):
    """Only its first 5,000 verses are read, so the Gospels and Acts take as long."""
    command = [sys.executable, "-m", "walsbench", "text", "profile", "--explain"]
    seconds, megabytes = measure([*command, data / "ebible/jpn1965.txt.gz"], rounds=3)
    print(f"{seconds:.1f} s, {megabytes:.0f} MB")
    at_most(megabytes, 500)
    at_most(seconds, 3)


@pytest.fixture(scope="module")
def remade(data):
    if not (corpus := os.environ.get("WALSBENCH_EBIBLE")):
        pytest.skip("needs the eBible corpus: set WALSBENCH_EBIBLE")
    start = time.perf_counter()
    measured = remake.measure_corpus(Path(corpus), jobs=2)
    return measured, time.perf_counter() - start


def test_the_table_is_remade_in_ten_minutes(remade):
    measured, seconds = remade
    figures = remake.sample(measured, remake.MOST_LINES).figures
    assert np.isclose(figures, toolkit.translations().figures, atol=0.01).mean() > 0.999
    at_most(seconds, 600)


@pytest.mark.parametrize("verses", remake.AMOUNTS[:-1])
def test_less_text_is_calibrated_and_mark_is_enough(remade, verses):
    marks = text_alone("wals", NINE, remade[0], verses)
    at_most(marks.score("ece"), 0.04)
    if verses == 678:
        at_least(marks.micro, 0.86)
