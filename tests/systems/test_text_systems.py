import shutil
from dataclasses import replace

import numpy as np
import pytest

import walsbench
from walsbench import UNKNOWN, Context, Marks, load_system
from walsbench.plugins.calling import predict
from walsbench.tasks.sentences import GRAMMAR


def run(name, task, context=None, **settings):
    return predict(load_system(name, **settings), task.blind(), context or Context())


@pytest.mark.parametrize("name", ["text", "ngram"])
def test_grammar_is_read_from_the_text_of_unseen_languages(demo, name):
    task = demo.hide(np.outer(demo.part == "test", np.ones(len(demo.features), bool)))
    grammar = np.isin([x.name for x in task.features], [x.name for x in GRAMMAR])
    gold = np.where(grammar, task.gold, UNKNOWN)
    ours, frequency = (Marks.of(run(x, task).values, gold).micro for x in (name, "frequency"))
    assert ours > frequency + 0.15


def test_a_language_without_text_gets_the_frequency_answer(demo):
    silent = np.arange(len(demo.languages)) % 2 == 0
    texts = {x.code: demo.texts[x.code] for x in demo.languages[1::2]}
    context = Context()
    ours, frequency = run("ngram", replace(demo, texts=texts), context), run("frequency", demo)
    np.testing.assert_array_equal(ours.values[silent], frequency.values[silent])
    assert (ours.values != frequency.values)[demo.asked].any()
    assert context.notes["cells_from_text"] == demo.asked[~silent].sum()
    assert context.notes["cells_from_frequency"] == demo.asked[silent].sum()


def test_a_task_without_iso_codes_or_sentences_is_skipped(demo):
    assert load_system("text").skip_reason(demo) is None
    assert "ISO code" in load_system("text").skip_reason(replace(demo, texts={}))


@pytest.mark.parametrize(("name", "settings"), [("text", {"steps": 2}), ("ngram", {})])
def test_a_run_takes_nothing_but_iso_codes_from_wals(
    data, real_task, tmp_path, monkeypatch, name, settings
):
    """WALS's values are out of reach, and the answers follow the task's own cells."""
    for folder in ("wals", "corpus"):
        (tmp_path / folder).mkdir()
    shutil.copy(data / "wals" / "languages-v2020.1.csv", tmp_path / "wals")
    for code in ("yor", "tur", "tha", "vie", "fin", "eus", "zul"):
        shutil.copy(data / "udhr" / f"udhr_{code}.xml", tmp_path / "corpus")
    monkeypatch.setenv("WALSBENCH_DATA", str(tmp_path))
    with pytest.raises(walsbench.WalsbenchError, match="Could not download"):
        walsbench.read_source("wals")

    shown = np.where(real_task.known == UNKNOWN, UNKNOWN, 77).astype(np.int32)
    features = tuple(replace(x, labels={77: "Made up"}) for x in real_task.features)
    task, context = replace(real_task, known=shown, features=features), Context()
    prediction = run(name, task, context, corpus="corpus", **settings)
    assert context.notes["cells_from_text"] > 0
    assert set(prediction.values[task.asked].tolist()) == {77}
