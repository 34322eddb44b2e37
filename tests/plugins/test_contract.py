import json
from pathlib import Path

import pytest

import walsbench
from support import write_system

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


@pytest.mark.parametrize("name", walsbench.CHECKS)
def test_each_check_fires_on_a_system_that_breaks_it(cli, name):
    file = write_system("broken", BROKEN[name])
    with pytest.raises(walsbench.WalsbenchError, match=f"^{name}: "):
        walsbench.check(file, name)
    output = cli("check", file, status=1).stdout
    assert f"FAILED  {name}" in output
    assert name == "legal_answers" or output.count("FAILED") == 1


def test_a_system_may_declare_that_it_is_random(cli):
    file = write_system("dice", BROKEN["same_seed"], "deterministic = False")
    assert "FAILED" not in cli("check", file).stdout


@pytest.mark.parametrize("system", ["frequency", "knn", "nuig", "text", "ngram", "stacked"])
def test_every_built_in_system_passes(cli, system):
    assert cli("check", system).stdout.count("ok  ") == len(walsbench.CHECKS)


def test_two_commands_lead_to_the_leaderboard(cli):
    cli("new", "mine")
    assert "FAILED" not in cli("check", "mine.py").stdout
    assert "mine" in cli("run", "mine.py", "frequency", "--task", "demo").stdout
    board = json.loads(cli("leaderboard", "--task", "demo", "--format", "json").stdout)
    assert [system["name"] for system in board["systems"]] == ["mine", "frequency"]


def test_new_overwrites_nothing_and_refuses_bad_names(cli):
    Path("mine.py").write_text("precious")
    cli("new", "mine", status=1)
    assert Path("mine.py").read_text() == "precious"
    cli("new", "knn", status=2)
    cli("new", "my system", status=2)


@pytest.mark.parametrize("name", ["system", "none", "my-model_2"])
def test_any_accepted_name_gives_a_working_file(cli, name):
    cli("new", name)
    assert walsbench.load_system(f"{name}.py").name == name
