from pathlib import Path

import pandas as pd
import pytest

from support import call

QUICK = ("impute", "survey.csv", "--system", "frequency")


def test_it_writes_a_long_csv_and_prints_what_to_expect(cli, survey):
    result = cli(*QUICK, "--out", "out.csv")
    header = Path("out.csv").read_text("utf-8-sig").splitlines()[0]
    assert header.startswith("Language_ID,Parameter_ID,Value,Probability,Status,Language_Name")
    text = " ".join(result.stdout.split())
    assert f"{survey.isna().sum(axis=None)} predicted" in text
    assert "No better in this test: F0, F1," in text
    assert "Taken as features (10 columns)" in result.stderr


def test_the_default_system_explains_itself(cli, survey):
    survey.loc[0, "F1"] = None
    survey.to_csv("survey.csv", index=False)
    result = cli("impute", "survey.csv", "--feature", "F1", "--explain", "--out", "out.csv")
    cell = pd.read_csv("out.csv").iloc[0]
    assert f"Language 1 (sim1)\n\nF1: {cell['Value']} (p = 0." in result.stdout
    assert cell["Note"].splitlines()[0] in result.stdout


def test_a_review_is_printed_and_written(cli, survey):
    survey["F0"] = ["odd", *["usual"] * 149]
    survey.to_csv("survey.csv", index=False)
    result = cli(*QUICK, "--review-out", "review.csv")
    assert "Possible coding errors" in result.stdout and "runner-up" in result.stdout
    review = pd.read_csv("review.csv")
    assert review.loc[0, ["Check", "Observed", "Predicted"]].tolist() == [
        "contradicted",
        "odd",
        "usual",
    ]
    assert (review["Check"] == "uncertain").sum() == survey.isna().sum(axis=None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give --out"),
        (["--out", "survey.csv"], "is an input"),
        (["--review-out", "survey.csv"], "is an input"),
        (["--out", "a.csv", "--review-out", "a.csv"], "collides"),
        (["--out", "a.csv", "--format", "xlsx"], ".xlsx"),
        (["--out", "a.csv", "--language", "Langauge 12"], "Did you mean 'Language 12'"),
        (["--out", "a.csv", "--without", "geneology"], "Did you mean 'genealogy'"),
        (["--out", "a.csv", "--min-probability", "80"], "between 0 and 1"),
        (["--explain"], "does not explain"),
    ],
)
def test_a_wrong_call_says_why_and_writes_nothing(cli, survey, arguments, message):
    before = Path("survey.csv").read_bytes()
    assert message in cli(*QUICK, *arguments, status=2).stderr
    assert [path.read_bytes() for path in Path().glob("*.csv")] == [before]


def test_a_workbook_that_outgrows_the_disk_is_a_message(survey):
    resource = pytest.importorskip("resource")

    def shrink():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    result = call(*QUICK, "--out", "out.xlsx", preexec_fn=shrink)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "out.xlsx: cannot be written" in result.stderr and not list(Path().glob("*out*"))


def test_a_language_without_a_file_is_a_profile_by_area(cli, data):
    text = cli("impute", "wals", "--language", "Welsh", "--system", "frequency").stdout
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert lines.index("Welsh (wel): Phonology") < lines.index("Welsh (wel): Word Order")
    assert "13A Tone No tones p = 0.56" in lines
    assert any(x.startswith("27A") and x.endswith("observed (Kibre 2001)") for x in lines)
    assert "Left empty, not applicable: 10B, 39B," in text and not list(Path().glob("*.csv"))


def test_a_table_that_is_no_better_than_the_majority_says_so_first(cli, survey):
    assert cli(*QUICK, "--language", "sim4").stdout.startswith("frequency does no better than")


def test_an_explanation_takes_two_lines_unless_all_is_asked_for(cli, survey):
    def evidence(option):
        text = cli("impute", "survey.csv", "--language", "sim4", option).stdout
        return [line for line in text.splitlines() if line.startswith(("    For", "    Against"))]

    gaps = survey.loc[3].isna().sum()
    assert 0 < len(evidence("--explain")) <= gaps < len(evidence("--explain-all"))


def test_a_constant_feature_is_no_failure(cli, survey):
    survey["F0"] = ["same", "same", None] * 50
    survey.to_csv("survey.csv", index=False)
    text = cli(*QUICK, "--review", "--column", "feature=F0").stdout
    assert "No better in this test: F1," in text and "F0" not in text


def test_a_table_in_a_pipe_is_not_mixed_with_the_summary(survey):
    result = call(*QUICK, "--out", "/dev/stdout", "--format", "long")
    assert len(result.stdout.splitlines()) == 1501 and "accuracy to expect" in result.stderr


def test_a_question_shows_its_name_once_with_the_guess_and_the_answers(cli):
    tone = ["yes", "yes", "yes", "no", None]
    table = pd.DataFrame({"Language": list("ABCDE"), "Tone": tone, "Case": list("xyxyx")})
    table.to_csv("table.csv", index=False)
    options = ["--system", "frequency", "--language", "E", "--ask-next", "1"]
    line = next(x for x in cli("impute", "table.csv", *options).stdout.splitlines() if ";" in x)
    assert line.split() == ["1", "Tone", "0.81", "yes", "0.75", "no;", "yes"]
