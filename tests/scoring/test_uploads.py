import json
import shutil
import zipfile
from pathlib import Path

import pytest

import walsbench
from support import ANSWERS, TRAIN, write, write_system


def zipped(members, name="team.zip"):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, text in members.items():
            archive.writestr(member, text)
    return name


def test_litter_is_no_submission_and_equal_names_stay_apart(tiny):
    for name in ("._a.tsv", "README.md", "README.txt", "a.json", ".git/a.tsv", "test_gold.csv"):
        write(Path("in", name), "litter")
    for name in ("x/a.tsv", "y/a.tsv", "b.tsv", "b.tab", "c.tsv", "notes_on_tone.tsv"):
        write(Path("in", name), ANSWERS)
    names = walsbench.score(["in", "in/c.tsv"], tiny)["name"]
    assert sorted(names) == ["b.tab", "b.tsv", "c", "notes_on_tone", "x/a", "y/a"]


def test_the_track_comes_from_the_record_and_else_from_the_name(tiny):
    walsbench.run(write_system("a_constrained", "", "resources = ['a corpus']"), tiny, "in")
    write("in/b_unconstrained_2.tsv", ANSWERS)
    write("in/c.tsv", ANSWERS)
    shutil.make_archive(
        "in/d", "zip", shutil.copytree("in", "d", ignore=shutil.ignore_patterns("[bc]*"))
    )
    tracks = walsbench.score("in", tiny)["track"].tolist()
    assert tracks == ["unconstrained", "unconstrained", "constrained", "unconstrained"]


@pytest.mark.parametrize("member", ["team/final.tsv", "../../final.tsv", "/final.tsv", "t\\f.tab"])
def test_a_zip_is_read_without_being_unpacked(tiny, member):
    file = zipped({member: ANSWERS, "__MACOSX/team/._final.tsv": "x", "team/README.txt": "Hello"})
    before = set(Path().rglob("*"))
    assert walsbench.score(file, tiny)[["name", "correct"]].to_numpy().tolist() == [["team", 4]]
    assert set(Path().rglob("*")) == before


@pytest.mark.parametrize(
    ("members", "cause"),
    [({"a.tsv": ANSWERS, "b.tsv": ANSWERS}, "found 2: a.tsv, b.tsv"), ({"a.pdf": ""}, "found 0")],
)
def test_a_zip_must_hold_one_submission(tiny, members, cause):
    with pytest.raises(walsbench.InputError, match=cause):
        walsbench.score(zipped(members), tiny)


def test_half_a_zip_is_named(tiny):
    file = write("half.zip", Path(zipped({"a.tsv": ANSWERS})).read_bytes()[:60])
    with pytest.raises(walsbench.InputError, match=r"half\.zip: not a readable zip"):
        walsbench.score(file, tiny)


def test_a_record_named_beside_its_submission_is_passed_over(tiny, cli):
    walsbench.run("frequency", tiny, "in")
    assert "frequency.json" not in cli("score", *Path("in").iterdir(), "--task", tiny).output
    assert "name the .tsv" in cli("score", "in/frequency.json", "--task", tiny, status=1).stderr


def test_a_record_that_names_other_data_is_not_scored(tiny):
    walsbench.run("frequency", tiny, "in")
    write(tiny / "train.csv", TRAIN.replace("Tone=1", "Tone=2"))
    with pytest.raises(walsbench.InputError, match="record names other data"):
        walsbench.score("in", tiny)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format_version": 2}, "newer walsbench"), ({"seconds": "long"}, "no valid 'seconds'")],
)
def test_a_record_that_cannot_be_trusted_is_named(tiny, change, cause):
    walsbench.run("frequency", tiny, "in")
    record = Path("in/frequency.json")
    write(record, json.dumps(json.loads(record.read_bytes()) | change))
    with pytest.raises(walsbench.InputError, match=cause):
        walsbench.score("in", tiny)
