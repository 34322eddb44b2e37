"""That an unconstrained system cannot reach a task's answers through other databases."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import walsbench
from walsbench import UNKNOWN
from walsbench.joining import unconstrained, withholding
from walsbench.joining.unconstrained import with_other_databases

HOLDING_ANSWERS = {
    "sigtyp2020": {"wals"},
    "grambank": {"grambank"},
    "uriel-gaps": {"wals", "grambank", "uriel"},
}


def disguised(task):
    features = (replace(x, name=f"F{at}", id="") for at, x in enumerate(task.features))
    return replace(task, name="mine", features=tuple(features))


def databases_in(task):
    ids = [feature.id for feature in task.features if feature.evidence_only]
    by_prefix = {"GB": "grambank", "TR": "translations"}
    return {"wals" if x[0].isdigit() else by_prefix.get(x[:2], "uriel") for x in ids}


@pytest.fixture(scope="module")
def read_database(data):
    return cache(withholding.read_database)


@pytest.fixture
def read_once(read_database, monkeypatch):
    for module in (unconstrained, withholding):
        monkeypatch.setattr(module, "read_database", read_database)


@pytest.mark.parametrize("name", HOLDING_ANSWERS)
def test_whatever_holds_the_answers_is_withheld_under_any_name(read_once, name):
    task = walsbench.load_task(name).blind()
    for variant in (task, disguised(task)):
        wide = with_other_databases(variant)
        everything = {"wals", "grambank", "uriel", "translations"}
        assert databases_in(wide) == everything - HOLDING_ANSWERS[name]
        assert np.array_equal(wide.known[:, : len(task.features)], task.known)
        assert wide.asked.sum() == task.asked.sum()


def test_a_small_disguised_task_is_recognised_too(read_once, real_task):
    described = (real_task.known != UNKNOWN).sum(axis=1) > 100
    rows = described & (described.cumsum() <= 30)
    task = disguised(real_task.select(rows, np.arange(len(real_task.features)) < 15).blind())
    assert "wals" not in databases_in(with_other_databases(task))


def test_changing_every_answer_in_the_databases_changes_nothing(real_task, monkeypatch):
    """WALS's cells and URIEL's WALS layer are scrambled, where the files are read."""
    before = with_other_databases(real_task.blind())
    load, read_source = np.load, withholding.read_source

    class Scrambled(dict):
        __enter__, __exit__ = (lambda self: self), (lambda *_: None)

    def scrambled_uriel(path, *arguments, **options):
        if "features.npz" not in str(path):
            return load(path, *arguments, **options)
        arrays = Scrambled(load(path))
        layer = list(arrays["sources"]).index("WALS")
        arrays["data"][:, :, layer] = arrays["data"][::-1, :, layer]
        return arrays

    def scrambled_wals(name):
        source = read_source(name)
        known = source.task.known[::-1] if name == "wals" else source.task.known
        return replace(source, task=replace(source.task, known=known))

    monkeypatch.setattr(np, "load", scrambled_uriel)
    monkeypatch.setattr(withholding, "read_source", scrambled_wals)
    after = with_other_databases(real_task.blind())
    assert after.features == before.features and np.array_equal(after.known, before.known)
    assert (before.known[:, len(real_task.features) :] != UNKNOWN).sum() > 100_000


def test_a_question_gets_the_columns_of_its_database(read_once, real_task):
    task = real_task.blind()
    wide = with_other_databases(task)
    question = with_other_databases(task.question(task.languages[:3]), like=wide)
    assert question.features == wide.features and np.array_equal(question.known, wide.known[:3])


def test_a_constrained_task_has_no_tree_and_a_simulated_one_no_databases(real_task, demo):
    assert not any(language.lineage for language in real_task.languages)
    assert with_other_databases(demo) is demo
