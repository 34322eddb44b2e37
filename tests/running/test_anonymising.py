import dataclasses
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import walsbench
from support import write, write_system
from walsbench.running.anonymising import anonymise

LOOKS_UP = """
gold = walsbench.load_task("demo")
for row, language in enumerate(task.languages):
    for at, real in enumerate(gold.languages):
        ours, theirs = ((x.code, x.name, x.latitude) for x in (language, real))
        if any(a == b for a, b in zip(ours, theirs)):
            usual.values[row] = gold.gold[at]
return walsbench.Prediction(usual.values)
"""
NAMES = st.sampled_from(["", "Mayan", "Nilotic", "Madang"])
LANGUAGES = st.builds(
    walsbench.Language,
    code=st.text("abc", min_size=3),
    latitude=st.floats(-90, 90) | st.just(np.nan),
    longitude=st.floats(-180, 180),
    genus=NAMES,
    family=NAMES,
    countries=st.lists(NAMES.filter(bool), max_size=2).map(tuple),
)


def database(languages):
    known = np.arange(len(languages), dtype=np.int32)[:, None]
    return walsbench.Task.database("Real", tuple(languages), (walsbench.Feature("f", {}),), known)


@given(st.lists(LANGUAGES, min_size=1, unique_by=lambda x: x.code), st.integers(0, 9))
def test_distances_and_groups_hold(languages, seed):
    real = database(languages)
    task, rows = anonymise(real, seed)
    pairs = np.ix_(rows, rows)
    assert (task.known == real.known[rows]).all()
    ours, theirs = (walsbench.distances(x.coordinates, x.coordinates) for x in (task, real))
    assert np.allclose(ours, theirs[pairs], atol=0.01)
    for attribute in ("code", "genus", "family", "countries"):
        ours, theirs = (x.ids(attribute) == x.ids(attribute)[:, None] for x in (task, real))
        assert (ours == theirs[pairs]).all()


def test_no_field_of_a_language_gives_it_away():
    fields = dataclasses.fields(walsbench.Language)
    texts = {x.name: "Real" if x.type == "str" else ("Real",) for x in fields if "str" in x.type}
    real = dataclasses.replace(
        database([walsbench.Language(**texts, last_attested=1777)]),
        title="Real",
        controlled=("Real",),
        texts={"Real": ("Real",)},
    )
    task, _ = anonymise(real, 0)
    assert "real" not in repr(task).lower() and task.controlled == (task.languages[0].genus,)
    assert task.languages[0].last_attested is None


def test_a_look_up_collapses_and_knn_does_not_move(demo):
    systems = [write_system("looks", LOOKS_UP), "frequency", "knn"]
    for hidden in (False, True):
        walsbench.run(systems, demo, "o", anonymise=hidden, debug=True)
    micro = {x.stem: walsbench.score(x, demo)["micro"][0] for x in Path("o").glob("*.tsv")}
    assert micro["looks"] > 0.99 and micro["looks+anonymised"] == micro["frequency"]
    assert micro["knn+anonymised"] == pytest.approx(micro["knn"], abs=0.003)
    plain, hidden = (walsbench.read_runs(f"o/{x}.tsv") for x in ("knn", "knn+anonymised"))
    assert np.median(abs(plain["probability"] - hidden["probability"])) < 1e-4


def test_a_command_gets_the_anonymised_files(tiny):
    script = "! grep -qE 'xxx|Held|Hoan' $0 $1 && sed 's/=?/=2/g' $1"
    file = write("a.toml", f'command = ["sh", "-c", "{script}", "{{train}}", "{{test}}"]')
    (run,) = walsbench.run(file, tiny, anonymise=True, limit=5, debug=True)
    assert walsbench.read_runs(run.path)["value"].tolist() == [2] * 5
