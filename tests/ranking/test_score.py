import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_recall_fscore_support

import walsbench
from support import ANSWERS, write

REFERENCE = {
    "ufal_constrained": (1710, 0.707489, 0.752048, 0),
    "ufal_probabilistic": (1718, 0.710799, 0.732212, 0),
    "ufal_neural": (1687, 0.697973, 0.745896, 0),
    "drafts/ufal_draft-61f902a": (1711, 0.707902, 0.724225, 7),
    "drafts/ufal_draft-f144ee3": (1706, 0.705834, 0.748058, 1),
    "crosslingference_unconstrained": (1646, 0.681010, 0.666359, 7),
}


def test_the_real_submissions_get_the_reference_scores(cli, data):
    rows = json.loads(cli("score", data / "submissions", "--format", "json").stdout)
    assert {
        x["name"]: (x["correct"], round(x["micro"], 6), round(x["macro"], 6), x["missing"])
        for x in rows
    } == REFERENCE
    assert {row["cells"] for row in rows} == {2417}


def test_the_winner_by_group_agrees_with_the_official_scorer(data, real_task):
    scores = walsbench.score(data / "submissions/ufal_constrained.tab", real_task, by="group")
    assert dict(zip(scores["group"], scores["micro"].round(6), strict=True)) == {
        "Madang": 0.688525,
        "Mahakiranti": 0.742308,
        "Mayan": 0.743119,
        "Nilotic": 0.658610,
        "Northern Pama-Nyungan": 0.700957,
        "Tucanoan": 0.697183,
        "other": 0.718686,
    }


@pytest.mark.parametrize(("by", "label"), [("area", "Word Order"), ("macroarea", "Australia")])
def test_areas_come_from_wals(data, real_task, by, label):
    scores = walsbench.score(data / "submissions/ufal_constrained.tab", real_task, by=by)
    assert label in scores[by].tolist()
    assert (scores["cells"].sum(), scores["correct"].sum()) == (2417, 1710)


def test_macro_averages_languages_and_then_groups(tiny, cli):
    file = write("a.tsv", ANSWERS)
    row = walsbench.score(file, tiny).iloc[0]
    assert (row["macro"], row["micro"]) == pytest.approx((((1 / 2 + 1) / 2 + 2 / 3) / 2, 4 / 6))
    (tiny / "task.toml").unlink()
    assert walsbench.score(file, tiny)["macro"][0] == pytest.approx((1 / 2 + 1 + 2 / 3) / 3)
    assert "mean over languages" in cli("score", file, "--task", tiny).stdout


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("group", {"Held": (3, 2), "other": (3, 2)}),
        ("genus", {"G2": (3, 2), "Held": (3, 2)}),
        ("family", {"F1": (3, 2), "F2": (3, 2)}),
        ("language", {"xxx": (2, 1), "yyy": (1, 1), "zzz": (3, 2)}),
        ("known", {"0": (3, 2), "1-2": (3, 2)}),
        ("feature", {"Indefinite_Articles": (1, 1), "Order": (3, 2), "Tone": (2, 1)}),
    ],
)
def test_breakdowns_count_their_cells(tiny, cli, by, expected):
    arguments = ("score", write("a.tsv", ANSWERS), "--task", tiny, "--by", by, "--format")
    rows = csv.DictReader(io.StringIO(cli(*arguments, "csv").stdout))
    assert {x[by]: (int(x["cells"]), int(x["correct"])) for x in rows} == expected
    assert len(json.loads(cli(*arguments, "json").stdout)[0]["breakdown"]) == len(expected)
    assert f"| {list(expected)[-1]} |" in cli(*arguments, "markdown").stdout
    assert list(expected)[-1] in cli(*arguments, "table").stdout


def test_by_cell_lists_the_marks(tiny):
    cells = walsbench.score(write("a.tsv", ANSWERS), tiny, by="cell")
    wrong = cells[cells["correct"] == 0][["language", "feature", "predicted", "gold"]]
    assert wrong.to_numpy().tolist() == [["xxx", "Tone", 1, 3], ["zzz", "Order", 1, 2]]


def test_precision_recall_and_f1_agree_with_scikit_learn():
    predicted, gold = np.random.default_rng(0).integers([[0], [1]], [[4], [5]], (2, 60))
    ours = walsbench.Marks.of(predicted[:, None], gold[:, None]).precision_recall_f1()
    theirs = precision_recall_fscore_support(gold, predicted, average="macro", zero_division=0)
    assert ours == pytest.approx(theirs[:3])


LONG = "xxx,Order,1\nxxx,Tone,1\nyyy,Order,2\nzzz,Order,1\nzzz,Tone,1\nzzz,Indefinite_Articles,2\n"
SAME_ANSWERS = {
    "header": "wals_code\tname\tfamily\tfeatures\n" + ANSWERS,
    "no codes": "".join(line[4:] for line in ANSWERS.splitlines(keepends=True)),
    "a lost code": ANSWERS.replace("yyy", ""),
    "the README's spelling": ANSWERS.replace("|", " | ")
    .replace("Order=1 ", "order = ")
    .replace("=1 None", "= none"),
    "numbers only": ANSWERS.replace(" OV", "").replace(" None", ".0"),
    "a wrong label": ANSWERS.replace("1 OV", "1 VO"),
    "a label that is a number": ANSWERS.replace("2 3.5", "3.5"),
    "glued": ANSWERS.replace("None|Indef", "NoneIndef"),
    "a tab for a bar": ANSWERS.replace("|", "\t"),
    "a tab in a label": ANSWERS.replace("1 OV", "1 OV\tWord&NoDoubleNeg"),
    "a row twice": ANSWERS + ANSWERS,
    "UTF-16": ANSWERS.replace("\n", "\r\n").encode("utf-16"),
    "commas": ANSWERS.replace("\t", ","),
    "long": "Language_ID,Parameter_ID,Value\n" + LONG,
    "long, from a spreadsheet": "\ufeffRun 3;;\nlanguage;feature;value\n" + LONG.replace(",", ";"),
    "wide": "code,Order,Tone,Indefinite Articles\nxxx,1,1,\nyyy,VO\nzzz,1 OV,1.0,2\n",
    "wide, by name": "Language,Order,Tone,Indefinite_Articles\nEx,1,1\nWhy,2\nZed,1,1,2\n",
}


@pytest.mark.parametrize("spelling", SAME_ANSWERS)
def test_every_spelling_gives_the_same_marks(tiny, spelling):
    file = write("a.csv", SAME_ANSWERS[spelling])
    assert walsbench.score(file, tiny, by="cell")["predicted"].tolist() == [1, 1, 2, 2, 1, 1]
    assert walsbench.validate(file, tiny).empty


def test_curly_quotes_in_a_feature_name_do_not_matter(data, real_task):
    text = (data / "submissions/ufal_constrained.tab").read_text("utf-8").replace("'", "’")
    assert walsbench.score(write("a.tsv", text), real_task)["correct"].tolist() == [1710]


def test_dataframes_long_and_wide(tiny):
    long = pd.read_csv(io.StringIO(LONG), names=["language", "feature", "value"])
    wide = long.pivot_table("value", "language", "feature")
    scores = walsbench.score({"long": long, "wide": wide}, tiny)
    assert scores[["name", "correct"]].to_numpy().tolist() == [["long", 4], ["wide", 4]]
    assert walsbench.score(long, tiny)["correct"].tolist() == [4]


def test_a_file_that_fails_does_not_stop_the_others(tiny, cli):
    files = write("empty.tsv", ""), write("a.tsv", ANSWERS), "absent.tsv"
    result = cli("score", *files, "--task", tiny, "--format", "json", status=1)
    scores = {row["name"]: row["correct"] for row in json.loads(result.stdout)}
    assert scores == {"a": 4, "empty": None, "absent": None}
    assert "empty.tsv: the file is empty" in result.stderr


def test_scoring_needs_gold_and_validating_does_not(tiny, cli):
    (tiny / "test_gold.csv").unlink()
    file = write("a.tsv", ANSWERS)
    assert "no test_gold.csv" in cli("score", file, "--task", tiny, status=1).stderr
    assert "no faults" in cli("validate", file, "--task", tiny).stdout
