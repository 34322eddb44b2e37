import json
import re
from pathlib import Path

import pytest

import walsbench
from support import write, write_system

BROKEN = {
    "legal_answers": "usual.values[task.asked.any(axis=1).argmax()] = 99",
    "same_seed": """
        scores = np.random.default_rng().random(usual.probabilities.shape)
        return walsbench.Prediction.from_scores(task, scores)""",
    "input_unchanged": "task.known[0] = -1",
    "probabilities": "usual.probabilities[:] *= 2",
    "unseen_genus": """
        genera = [x.genus for x in task.languages]
        assert all(genus.startswith("Genus") for genus in genera)""",
    "missing_coordinates": "[int(x.latitude) for x in task.languages]",
    "nothing_known": "assert not task.asked.all(axis=1).any()",
    "thin_features": "[max(feature.labels) for feature in task.features]",
}

FITS = """
import pickle
import numpy as np
import walsbench

class Counts(walsbench.Model):
    def __init__(self, counts):
        self.counts = counts

    def distributions(self, question):
        shares = self.counts / question.encoding.totals(self.counts)
        rows = np.tile(shares, (len(question.known), 1))
        return rows

    def sample(self, question, rng):
        scores = self.distributions(question)
        return question.encoding.best(scores * rng.random(scores.shape))

    def explain(self, question, language, feature, value):
        return ["It is common."]

    def save(self, folder):
        np.save(folder / "counts.npy", self.counts)

class Fits(walsbench.System):
    def fit(self, database, context):
        return Counts(database.encoding.onehot().sum(axis=0))

    def load(self, folder, database):
        return Counts(np.load(folder / "counts.npy"))
"""
# Each is a check, an edit to that working system, and what the check then says.
BROKEN_MODELS = [
    ("model_distributions", "return rows", "return rows * 2", "sum to 2.000"),
    ("model_distributions", "return rows", "return rows[:1]", "must have the shape"),
    ("model_distributions", "return Counts(database", "return (database", "not a walsbench.Model"),
    ("model_new_language", "rows\n", "rows + 0 * question.coordinates[:, :1]\n", "NaN"),
    ("model_same_answer", "return rows", "return np.r_[rows[:1] * 0, rows[1:]]", "reverse order"),
    ("model_saves", 'npy"))', 'npy") + 9)', "after saving and loading"),
    ("model_saves", "def load", "def read", "needs `load`"),
    ("model_saves", "np.save(", '(folder / "m").write_bytes(pickle.dumps(1)); (', "m is a pickle"),
    ("model_samples", "rng.random", "np.random.default_rng().random", "use only `rng`"),
    ("model_samples", "return question.encoding.best", "return 99 + question.encoding.best", "not"),
    ("model_explains", '["It is common."]', '"It is common."', "not a list of strings"),
]


def faults(file):
    try:
        walsbench.check(walsbench.load_system(file))
    except walsbench.WalsbenchError as error:
        return dict(re.findall(r"^([a-z_]+): (.*)", str(error), re.M))
    return {}


def test_every_check_has_a_system_that_breaks_it():
    assert {*BROKEN, *(case[0] for case in BROKEN_MODELS)} == set(walsbench.CHECKS)


@pytest.mark.parametrize("name", BROKEN)
def test_each_check_fires_on_a_system_that_breaks_it(name):
    found = faults(write_system("broken", BROKEN[name]))
    assert name in found and (name == "legal_answers" or len(found) == 1)


@pytest.mark.parametrize(("name", "right", "wrong", "fault"), BROKEN_MODELS)
def test_each_check_fires_on_a_model_that_breaks_it(name, right, wrong, fault):
    assert fault in faults(write("broken.py", FITS.replace(right, wrong)))[name]


def test_a_system_with_a_sound_model_passes_every_check(cli):
    assert cli("check", write("fits.py", FITS)).stdout.count("ok  ") == len(walsbench.CHECKS)


def test_a_system_may_declare_that_it_is_random_or_use_the_global_generators():
    assert not faults(write_system("dice", BROKEN["same_seed"], "deterministic = False"))
    assert not faults(write_system("dice", BROKEN["same_seed"].replace("default_rng().", "")))


def test_a_crash_is_shown_once_with_its_line(cli):
    output = cli("check", write_system("broken", "1 / 0"), status=1).stdout
    assert output.count("FAILED") == len(BROKEN) and output.count("    1 / 0") == 1


def test_check_has_a_time_limit_and_outlives_the_system(cli):
    hangs = write_system("hangs", "time.sleep(100)")
    assert "time limit of 2 s" in cli("check", hangs, "--time-limit", 2, status=1).output
    with pytest.raises(walsbench.WalsbenchError, match="as it was loaded, its process exited"):
        walsbench.check(write("exits.py", "import os; os._exit(0)"))


@pytest.mark.parametrize("system", ["frequency", "knn", "nuig", "text", "ngram", "stacked"])
def test_every_built_in_system_passes(system):
    brief = {"nuig": {"epochs": 1, "steps_per_epoch": 2}, "text": {"steps": 2}}
    walsbench.check(walsbench.load_system(system, **brief.get(system, {})))


def test_two_commands_lead_to_the_leaderboard(cli):
    cli("new", "mine")
    assert "FAILED" not in cli("check", "mine.py").stdout
    assert "mine" in cli("run", "mine.py", "frequency", "--task", "demo", "--debug").stdout
    board = json.loads(cli("leaderboard", "--task", "demo", "--format", "json").stdout)
    assert [system["name"] for system in board["systems"]] == ["mine", "frequency"]


def test_new_overwrites_nothing_and_refuses_bad_names(cli):
    Path("mine.py").write_text("precious")
    cli("new", "mine", status=1)
    assert Path("mine.py").read_text() == "precious"
    cli("new", "mine", "--force")
    assert "class Mine" in Path("mine.py").read_text()
    cli("new", "knn", status=2)
    cli("new", "my system", status=2)


@pytest.mark.parametrize("name", ["system", "none", "my-model_2"])
def test_any_accepted_name_gives_a_working_file(cli, name):
    cli("new", name)
    assert walsbench.load_system(f"{name}.py").name == name
