"""What `run` leaves on disk: distributions, records of either format, and no secrets."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import walsbench
from support import write, write_system
from walsbench.plugins.secrets import hide, is_named_like_secret
from walsbench.running.record import Record

KEY = "sk-Tr0ub4dor-3"


def test_distributions_are_stored_and_read_back(demo):
    (run,) = walsbench.run("knn", demo, "o", debug=True)
    task = demo.blind()
    expected = walsbench.load_system("knn").predict(task, walsbench.Context()).probabilities
    saved = walsbench.read_runs(run.path)
    assert list(saved) == ["run", "split", "seed", "language", "feature", "value", "probability"]
    assert np.allclose(saved["probability"], expected[task.asked[:, task.encoding.feature]])
    assert walsbench.score(saved, demo)["correct"][0] == walsbench.score("o", demo)["correct"][0]


def test_stored_distributions_sum_to_one_and_are_the_same_bytes_each_time(tiny):
    file = write_system("mine", "usual.probabilities[:] *= 3")
    for out in "ab":
        walsbench.run(file, tiny, out, debug=True)
    sums = walsbench.read_runs("a").groupby(["language", "feature"])["probability"].sum()
    assert len(sums) == 6 and np.allclose(sums, 1)
    first, again = (Path(out, "mine.probabilities.csv.gz").read_bytes() for out in "ab")
    assert first == again


def test_stale_distributions_never_outlive_their_run(tiny):
    walsbench.run(write_system("mine"), tiny, "o", debug=True)
    plain = write_system("mine", "return walsbench.Prediction(usual.values)")
    walsbench.run(plain, tiny, "o", debug=True)
    assert sorted(path.name for path in Path("o").iterdir()) == ["mine.json", "mine.tsv"]
    saved = walsbench.read_runs("o")
    assert saved.loc[0, "language":].tolist() == ["xxx", "Order", 1, 1.0] and len(saved) == 6


def test_lost_or_edited_distributions_are_noticed(tiny):
    walsbench.run("frequency", tiny, "o", debug=True)
    Path("o/frequency.probabilities.csv.gz").unlink()
    assert walsbench.run("frequency", tiny, "o", debug=True, resume=True)[0].status == "done"
    write("o/frequency.probabilities.csv.gz", "edited")
    with pytest.raises(walsbench.InputError, match="differs from the file that `run` wrote"):
        walsbench.read_runs("o")


def test_records_of_format_1_open_whole_and_their_runs_can_be_replaced(data):
    released = data.parent / "released/0.1.0/runs"
    paths = list(released.rglob("*.json"))
    assert len(paths) == 9
    for path in paths:
        old, record = json.loads(path.read_bytes()), vars(Record.parse(path.read_bytes(), path))
        assert old.keys() - record.keys() == {"format", "format_version", "record_sha256"}
        assert all(value == old.get(name, value and "absent") for name, value in record.items())
    assert walsbench.read_runs(released / "demo-folds").groupby(["split", "seed"]).ngroups == 4
    shutil.copytree(released / "demo", "o", copy_function=shutil.copyfile)
    assert walsbench.run("knn", "demo:170:11", "o", debug=True, resume=True)[0].status == "done"


def test_a_secret_in_a_record_of_format_1_is_hidden_as_it_is_read(tiny):
    walsbench.run("frequency", tiny, "o", debug=True)
    old = json.loads(Path("o/frequency.json").read_bytes()) | {
        "format_version": 1,
        "name": "mine-api_key=hunter22",
        "settings": {"api_key": "hunter22", "k": 2},
        "command": "walsbench run mine.py --set api_key=hunter22",
    }
    record = Record.parse(json.dumps(old).encode(), "old.json")
    assert "hunter22" not in repr(record) and record.settings == {"api_key": "***", "k": 2}


LEAKY = """
api_key: str = ""
word: str = ""
address: str = ""
def __post_init__(self): print(self.word); time.sleep(0.1)
token: str = os.environ["MY_TOKEN"]
secrets = ("word",)
resources = property(lambda self: [f"a service at {self.address} with {self.word}"])
"""


@pytest.mark.parametrize("crashes", [False, True])
def test_no_secret_reaches_a_record_a_name_a_report_or_a_message(cli, tiny, monkeypatch, crashes):
    monkeypatch.setenv("MY_TOKEN", f"{KEY}-d")
    body = f"""
        assert (self.api_key, self.word) == tuple(self.token[:-1] + x for x in "ab")
        print(self); context.notes["all"] = [repr(self), {{"password": "x"}}]
        if {crashes}: raise ValueError(self)"""
    settings = (f"api_key={KEY}-a", f"word={KEY}-b", f"address=db://me:{KEY}@x/?key={KEY}&n=1")
    options = [word for setting in settings for word in ("--set", setting)]
    file = write_system("mine", body, LEAKY)
    seen = cli("run", file, "--task", tiny, "--out", "o", *options, status=int(crashes)).output
    assert "Mine(api_key='***', word='***', address='db://***@x/?key=***&n=1', token='***')" in seen
    if not crashes:
        cli("leaderboard", "o", "--task", tiny, "--out", "o/page.html")
        seen += "".join(f"{x} {x.read_bytes()}" for x in Path("o").iterdir())
        assert '"password": "***"' in seen
    assert KEY not in seen


@pytest.mark.parametrize(
    "options",
    [
        ("--set", KEY),
        ("--set", f"api_key:{KEY}=="),
        ("--set", f"pin={KEY}"),
        ("--set", f"api_key={KEY}"),
        ("--grid", f"token={KEY}-1,{KEY}-2"),
    ],
)
def test_no_secret_reaches_the_message_of_a_wrong_call(cli, tiny, options):
    declarations = """
        pin: int = 0
        api_key: str = ""
        token: str = ""
        secrets = ("pin",)
        def __post_init__(self):
            if self.api_key:
                raise ValueError(f"{self.api_key} has expired")"""
    file = write_system("mine", "", declarations)
    assert KEY not in cli("run", file, "--task", tiny, "--debug", *options, status=2).output


def test_which_names_are_like_a_secrets():
    secret = "api_key apiKey OPENAI_API_KEY key token hf_token2 PGPASSWORD client_secret auth"
    plain = "max_tokens tokeniser sort_key pad_token api_key_file key_variable monkey author"
    assert all(map(is_named_like_secret, secret.split()))
    assert not any(map(is_named_like_secret, plain.split()))


@given(st.text(), st.text(st.characters(exclude_characters="*"), min_size=4), st.text())
def test_a_secret_is_hidden_wherever_it_stands(before, secret, after):
    assert secret not in hide(before + secret + after, [secret])
