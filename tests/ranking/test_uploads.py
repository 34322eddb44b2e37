import json
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import walsbench
from support import ANSWERS, GOLD, TRAIN, write, write_system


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
    assert sorted(names) == ["b", "b.tab", "c", "notes_on_tone", "x/a", "y/a"]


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
    ("members", "names"),
    [
        (["a.tsv", "b.tsv"], ["team/a", "team/b"]),
        (["runs/a.tsv", "runs/old/a.tsv"], ["team/a", "team/old/a"]),
        (["a.tsv", "a.csv"], ["team.zip/a.csv", "team/a"]),
        (["test_blinded.csv"], ["team"]),
    ],
)
def test_each_run_in_a_zip_is_an_entry(tiny, members, names):
    file = zipped(dict.fromkeys(members, ANSWERS) | {"code/train.py": "print()"})
    assert sorted(walsbench.score(file, tiny)["name"]) == names


@pytest.mark.parametrize(("members", "cause"), [({}, "is empty"), ({"a.pdf": "%PDF"}, r"a\.pdf")])
def test_a_zip_without_a_submission_fails(tiny, members, cause):
    with pytest.raises(walsbench.InputError, match=cause):
        walsbench.score(zipped(members), tiny)


@pytest.mark.parametrize(
    ("name", "track"),
    [
        ("un-constrained", "unconstrained"),
        ("a_Un_Constrained_2", "unconstrained"),
        ("myUnconstrained", "unconstrained"),
        ("non constrained", "unconstrained"),
        ("unconstrained/run", "unconstrained"),
        ("run-constrained", "constrained"),
    ],
)
def test_every_spelling_of_a_track(tiny, name, track):
    write(f"in/{name}.tsv", ANSWERS)
    assert walsbench.score("in", tiny)["track"].tolist() == [track]


def test_folders_that_are_named_together_keep_their_files_apart(tiny):
    for file in ("a/knn.tsv", "b/knn.tsv", "b/mine.tsv"):
        write(file, ANSWERS)
    assert walsbench.score(["a", "b"], tiny)["name"].tolist() == ["a/knn", "b/knn", "mine"]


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
    [({"format_version": 99}, "newer walsbench"), ({"seconds": "long"}, "no valid 'seconds'")],
)
def test_a_record_that_cannot_be_trusted_is_named(tiny, change, cause):
    walsbench.run("frequency", tiny, "in")
    record = Path("in/frequency.json")
    write(record, json.dumps(json.loads(record.read_bytes()) | change))
    with pytest.raises(walsbench.InputError, match=cause):
        walsbench.score("in", tiny)


def test_a_package_that_comes_back_filled_in_is_one_entry(tiny):
    package = {"train.csv": TRAIN, "README.md": "Hello", "example_submission.tsv": ANSWERS}
    zipped(package | {"test_blinded.csv": GOLD, "dev_blinded.csv": TRAIN})
    rows = walsbench.leaderboard("team.zip", tiny)
    assert rows["status"].tolist() == ["ranked"] + ["passed over"] * 4
    assert (rows["name"][0], rows["micro"][0]) == ("team", 1)


NAMES = st.lists(
    st.sampled_from(["a", "b", "seed-0", "a.tsv", "~x", "é *"]), min_size=1, max_size=3
)
FILE = st.tuples(NAMES, st.sampled_from([".tsv", ".csv", ".zip", ".json", ".gz", ".py", ""]))
CONTENT = st.one_of(st.just(ANSWERS.encode()), st.binary(max_size=9).map(b"PK\x03\x04".__add__))


@given(st.lists(st.tuples(FILE, CONTENT), max_size=6))
def test_whatever_a_team_sends_each_file_is_listed_once_under_its_team(tiny, files):
    shutil.rmtree("entries", ignore_errors=True)
    write("entries/other/a.tsv", ANSWERS)
    for (parts, suffix), content in files:
        with suppress(OSError):  # one name for a file and a folder
            write(f"entries/team/{'/'.join(parts)}{suffix}", content)
    text = walsbench.report(Path("entries").resolve(), tiny, "json")
    found = json.loads(text)
    names = [x["name"] for key in ("systems", "failed", "passed_over") for x in found[key]]
    assert len(set(names)) == len(names) == sum(map(Path.is_file, Path("entries").rglob("*")))
    assert [name for name in names if not name.startswith("team/")] == ["other/a"]
    assert "entries" not in text
