"""What we write we read back, order does not matter, and no input crashes a reader."""

import contextlib
from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import walsbench
from support import ANSWERS, TRAIN, write
from walsbench import UNKNOWN, Feature, Language, Task
from walsbench.core.spelling import key
from walsbench.files.sigtyp_tasks import submission_text
from walsbench.tasks.folder import task_files

PIECES = [*'ab|=\t\n"%?,;#é1 _', "%7C", "=1", "=?", "features", "name"]
names = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join).map(str.strip)
filled = names.filter(key)


@st.composite
def tasks(draw):
    codes = draw(st.lists(filled, min_size=2, max_size=4, unique=True))
    genus, family = draw(names), draw(names)
    languages = tuple(Language(code, draw(names), 1.5, -2, genus, family) for code in codes)
    features = tuple(
        Feature(name, {0: draw(names), 7: draw(names)})
        for name in sorted(draw(st.lists(filled, min_size=1, max_size=3, unique_by=key)), key=key)
    )
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    known = rng.choice(np.array([0, 7], np.int32), (len(codes), len(features)))
    part = np.array(["train"] + ["test"] * (len(codes) - 1))
    asked = (rng.random(known.shape) < 0.5) & (part == "test")[:, None]
    asked[1:, 0] = True
    return replace(Task.database("t", languages, features, known), part=part).hide(asked)


@settings(max_examples=100)
@given(tasks())
def test_whatever_we_write_we_read_back(task):
    for file, text in task_files(task).items():
        write(f"t/{file}", text)
    read = walsbench.load_task("t")
    assert read.languages == task.languages
    assert read.blind().features == task.blind().features
    assert (read.known == task.known).all() and (read.gold == task.gold).all()
    scores = walsbench.score(write("s.tsv", submission_text(task, task.gold)), read)
    assert scores["micro"].tolist() == [1]


@settings(max_examples=15)
@given(st.randoms(use_true_random=False))
def test_scores_do_not_depend_on_the_order_of_rows_or_features(demo, rng):
    values = np.where(np.arange(len(demo.features)) % 2, demo.gold, 1)
    text = submission_text(demo, values)
    rows = [line.rsplit("\t", 1) for line in text.splitlines()[1:]]
    shuffled = [
        f"{columns}\t{'|'.join(rng.sample(cells.split('|'), cells.count('|') + 1))}\n"
        for columns, cells in rng.sample(rows, len(rows))
    ]
    files = [write("a.tsv", text), write("b.tsv", "".join(shuffled))]
    scores = walsbench.score(files, demo)[["macro", "correct"]]
    assert scores.iloc[0].equals(scores.iloc[1].rename(0))
    assert scores["correct"][0] == ((values == demo.gold) & (demo.gold != UNKNOWN)).sum()


def damaged(text):
    junk = st.sampled_from([*PIECES, "", "\0", "\r", "9" * 30, "\ufeff", "²", "-1"])
    edits = st.lists(st.tuples(st.integers(0, len(text)), st.integers(0, 30), junk), max_size=4)

    def apply(changes):
        result = text
        for at, length, piece in changes:
            result = result[:at] + piece + result[at + length :]
        return result

    return edits.map(apply)


@settings(max_examples=200)
@given(damaged(ANSWERS) | damaged("language,feature,value\nxxx,Order,1\nyyy,Order,VO\n"))
def test_a_damaged_submission_is_scored_exactly_when_it_validates(tiny, text):
    file = write("s.tsv", text)
    valid = "error" not in walsbench.validate(file, tiny)["kind"].tolist()
    scored = False
    with contextlib.suppress(walsbench.InputError):
        scored = walsbench.score(file, tiny)["cells"].tolist() == [6]
    assert scored == valid


@settings(max_examples=200)
@given(damaged(TRAIN))
def test_a_damaged_task_file_loads_or_is_named(tiny, text):
    write(tiny / "train.csv", text)
    try:
        assert walsbench.load_task(tiny).asked.sum() == 6
    except walsbench.InputError as error:
        assert str(error).startswith("tiny/")
