"""The text models on the real corpus, with a fifth of the genera held out in turn."""

import json
import shutil

import pytest


@pytest.mark.parametrize("system", ["ngram", "text"])
def test_one_line_is_right_for_a_trained_language_and_safe_for_another(
    benchmark, cli, data, system
):
    call = ("text", "evaluate", "--corpus", data / "corpus", "--system", system, "--summary")
    rows = json.loads(benchmark.pedantic(cli, (*call, "--format", "json")).stdout)
    for row in rows:
        print({key: round(x, 3) if isinstance(x, float) else x for key, x in row.items()})
    means = {(row["test"], row["unit"]): row for row in rows if row["model"] == "mean"}
    seen, unseen = means["seen", "line"], means["unseen", "line"]
    assert seen["accuracy"] >= 0.90
    assert unseen["accuracy"] >= unseen["majority"]
    assert max(seen["ece"], unseen["ece"]) <= 0.05


def test_languages_with_little_text_are_not_neglected(cli, data, tmp_path):
    """A line's checksum decides its part, so the UDHR's test lines are new to the model."""
    (udhr := tmp_path / "declarations").mkdir()
    for path in (data / "corpus").rglob("*.udhr.*"):
        shutil.copy(path, udhr)
    cli("text", "train", "--corpus", data / "corpus", "--hold-out", 1, "--out", "model")
    call = ("text", "evaluate", "model", "--corpus", udhr, "--summary", "--format", "json")
    rows = {(row["test"], row["unit"]): row for row in json.loads(cli(*call).stdout)}
    print(rows["seen", "line"])
    assert rows["seen", "line"]["by_language"] >= 0.90
