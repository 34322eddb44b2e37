import pytest

import walsbench
from support import ANSWERS, BLINDED, GOLD, write
from walsbench import toolkit
from walsbench.files.sigtyp_tasks import submission_text


@pytest.mark.parametrize(
    ("text", "fault", "correct", "status"),
    [
        (ANSWERS.replace("Order=1 OV|", "", 1), ":1: missing cell: Order of 'xxx'", 3, 1),
        (ANSWERS.replace("yyy\tWhy\tF2\tOrder=2 VO\n", ""), ": missing language: 'yyy'", 3, 1),
        (ANSWERS.replace("2 VO", "?"), ":2: left as ?: Order of 'yyy'", 3, 1),
        (ANSWERS.replace("2 VO", "SVO"), ":2: unknown label: Order of 'yyy'", 3, 1),
        (ANSWERS + "qqq\tQ\tF\tOrder=1\n", ":4: unknown language: qqq", 4, 0),
        (ANSWERS.replace("2 VO", "2|Colour=1"), ":2: unknown feature: Colour", 4, 0),
        (ANSWERS.replace("2 VO", "2|Tone=2"), ":2: changed visible cell: Tone of 'yyy'", 4, 0),
        (ANSWERS.replace("1 None", "3", 1), ":1: value never shown: Tone of 'xxx' is 3", 5, 0),
    ],
)
def test_a_fault_is_reported_with_its_line(tiny, cli, text, fault, correct, status):
    file = write("a.tsv", text)
    found, verdict = cli("validate", file, "--task", tiny, status=status).stdout.splitlines()
    assert found.startswith(f"a.tsv{fault}") and "1 fault" in verdict
    assert f"a.tsv{fault}" in cli("score", file, "--task", tiny).stderr
    assert walsbench.score(file, tiny)["correct"].tolist() == [correct]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n\n", "a.tsv: the file is empty"),
        (BLINDED, "was not filled in"),
        (ANSWERS + "yyy\tWhy\tF2\tOrder=1\n", "a.tsv:4: two answers for Order of 'yyy'"),
        (ANSWERS.replace("\tWhy\tF2", "\tWhy"), "a.tsv:2: expected 3 columns"),
        (ANSWERS.replace("yyy", "aaa"), "a.tsv:2: Why has the code 'yyy'"),
        ("qqq\tQ\tF\tOrder=1\n", "another task"),
        ("Dear organisers,\nour results follow.\n", "a.tsv:1: neither cells"),
        ('language,feature,value\nxxx,"Order,1\n', "a.tsv:2: a quotation mark"),
        (b"\xff\xfa", "a.tsv:1: not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_scored_names_the_cause(tiny, cli, text, cause):
    file = write("a.tsv", text)
    assert cause in cli("validate", file, "--task", tiny, status=1).stdout
    assert cause in cli("score", file, "--task", tiny, status=1).stderr


def test_two_languages_with_one_name_need_codes_or_families(tiny):
    for file, text in {"test_blinded.csv": BLINDED, "test_gold.csv": GOLD}.items():
        write(tiny / file, text.replace("Zed", "Ex").replace("Why", "Ex"))
    assert walsbench.score(write("a.tsv", "Ex\tF1\tOrder=2\n"), tiny)["correct"].tolist() == [1]
    with pytest.raises(walsbench.InputError, match="name of both 'xxx' and 'yyy'"):
        walsbench.score(write("a.tsv", "Ex\tF2\tOrder=2\n"), tiny)


@pytest.mark.parametrize("with_names", [True, False])
def test_iso_codes_are_not_scored_as_wals_codes(real_task, with_names):
    table = real_task.language_table().assign(iso=toolkit.iso_codes(real_task))
    frame = real_task.asked_cells().assign(value=1)
    if with_names:
        frame["name"] = frame["language"].map(table["name"])
    frame["language"] = frame["language"].map(table["iso"])
    with pytest.raises(walsbench.InputError, match="ISO"):
        walsbench.score(frame[frame["language"] != ""], real_task)


@pytest.mark.parametrize("other", [("demo:400:1",), ("demo", "dev"), ("demo", "fold-1")])
def test_a_file_for_another_split_is_refused(demo, other):
    task = walsbench.load_task(*other)
    with pytest.raises(walsbench.InputError, match="another task"):
        walsbench.score(write("a.tsv", submission_text(task, task.gold)), demo)


def test_many_faults_of_one_kind_are_summed_up(cli, demo):
    answers = demo.asked_cells().assign(value=999)
    answers.to_csv("a.csv", index=False)
    lines = cli("validate", "a.csv", "--task", "demo").stdout.splitlines()
    assert len(lines) == 6 and f"and {len(answers) - 5} more" in lines[4]
    listed = cli("validate", "a.csv", "--task", "demo", "--format", "csv").stdout
    assert listed.count("value never shown") == len(answers)
