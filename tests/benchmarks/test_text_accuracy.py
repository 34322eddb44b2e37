"""The text models on the real corpus, with a fifth of the genera held out in turn."""

import json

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
    assert min(seen["accuracy"], seen["by_language"]) >= 0.90
    assert unseen["accuracy"] >= unseen["majority"]
    assert max(seen["ece"], unseen["ece"]) <= 0.05
