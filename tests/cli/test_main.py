import os

import pytest

from support import ANSWERS, call, write


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", {"numpy", "rich"}),
        ("list", {"numpy"}),
        ("validate a.tsv --task tiny", {"pandas", "scipy"}),
        ("score a.tsv --task tiny", {"pandas", "scipy"}),
        ("leaderboard a.tsv --task tiny", set()),
    ],
)
def test_light_commands_import_nothing_heavy(tiny, arguments, unwanted):
    write("a.tsv", ANSWERS)
    result = call(*arguments.split(), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0 and "click" in imported
    assert not imported & {"torch", "sklearn", *unwanted}


def test_a_wrong_command_gets_the_nearest_right_one(cli):
    assert "Did you mean 'leaderboard'?" in cli("leaderbord", status=2).stderr


def test_names_from_files_cannot_steer_the_terminal(cli, tiny):
    file = write("a.tsv", ANSWERS + "\x1b[2Jq\tQ\tF\tOrder=1\n")
    for command in ("score", "validate"):
        output = cli(command, file, "--task", tiny).output
        assert "[2Jq" in output and "\x1b" not in output
