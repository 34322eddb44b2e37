"""A whole shared task, as docs/hosting.md tells it, with five teams and what they really send."""

import gzip
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

import walsbench
from support import write
from walsbench.tasks.folder import task_files

PACKAGE = "task/participants.zip"
TABLE = """\
team,file,name,track,role,time
ada,first.tsv,,,,2099-06-01 10:00Z
ada,knn.tsv,Ada's neighbours,,,2099-06-02 10:00Z
ada,late.tsv,,,,2099-07-01 12:00Z
bo,test_blinded.csv,,,,2099-07-01 11:59:59Z
bo,answers,,,contrastive,2099-06-03 10:00Z
cy,runs.zip,,,,2099-06-04 10:00Z
cy,book.xlsx,,unconstrained,,2099-06-05 10:00Z
cy,fourth.jsonl,,,,2099-06-06 10:00Z
di,half.csv.gz,,,,2099-06-07 10:00Z
di,broken.tsv,,,,2099-06-08 10:00Z
eve,live.csv,,,,2099-06-09 10:00Z
eve,frequency.tsv,,,,2099-06-10 10:00Z
"""
RANKED = {"ada/knn", "bo/test_blinded", "cy/runs/b", "cy/book", "di/half", "eve/live"}
UNRANKED = {
    "ada/first": "replaced",
    "ada/late": "late",
    "bo/answers": "contrastive",
    "cy/runs/a": "replaced",
    "cy/fourth": "over the limit",
}


def answers(task, right):
    """A table with the gold in the languages whose codes are `right`, and else a wrong value."""
    table = task.asked_cells().assign(value=task.gold[task.asked])
    return table.assign(value=table.value.where(table.language.isin(right), 99))


@pytest.fixture
def entries(cli, hosted):
    """Ada and Eve work from the package alone. Eve has also learnt every live answer."""
    with zipfile.ZipFile(PACKAGE) as package:
        example = package.read("example_submission.tsv")
    everyone = answers(hosted, [x.code for x in hosted.languages])
    cli("run", "knn", "--task", PACKAGE, "--out", "entries/ada")
    cli("run", "frequency", "--task", PACKAGE, "--split", "dev", "--out", "entries/eve")
    for file in ("ada/first.tsv", "ada/late.tsv", "bo/answers", "zipped/a.tsv", "zipped/b.tsv"):
        write(f"entries/{file}", example)
    shutil.make_archive("entries/cy/runs", "zip", "entries/zipped")
    shutil.rmtree("entries/zipped")
    write("entries/bo/test_blinded.csv", task_files(hosted)["test_gold.csv"])
    write("entries/bo/description.pdf", b"%PDF-1.7")
    write("entries/bo/.DS_Store", b"\0")
    everyone[::3].to_excel("entries/cy/book.xlsx", index=False)
    everyone.to_json("entries/cy/fourth.jsonl", orient="records", lines=True)
    write("entries/di/half.csv.gz", gzip.compress(everyone[::2].to_csv(index=False).encode()))
    write("entries/di/broken.tsv", b"\xff\xfe\x00")
    answers(hosted, hosted.live).to_csv("entries/eve/live.csv", index=False)
    write("entries.csv", TABLE)


def publish(cli, *stage):
    """The board as data, and the text of its page. The status is 1 since some files fail."""
    call = ("leaderboard", "entries", "--task", "task", *stage)
    for out in ("site/board.json", "site/index.html"):
        cli(*call, "--out", out, status=1)
    texts = [Path("site", file).read_text("utf-8") for file in ("board.json", "index.html")]
    assert not any(str(Path.cwd()) in text for text in texts)
    return json.loads(texts[0]), texts[1].replace("<wbr>", "")


def macro(board):
    return {x["name"]: x["macro"] for x in board["systems"]}


def test_from_the_first_entry_to_the_final_ranking(cli, hosted, entries):
    live, live_page = publish(cli)
    final, final_page = publish(cli, "--final", "--force")

    for board, page in ((live, live_page), (final, final_page)):
        assert set(macro(board)) == RANKED
        assert {x["name"]: x["status"] for x in board["unranked"]} == UNRANKED
        assert {x["name"] for x in board["failed"]} == {"di/broken", "eve/frequency"}
        assert [x["name"] for x in board["passed_over"]] == ["bo/description"]
        assert all(name in page for name in (*UNRANKED, "di/broken", "bo/description"))
        missing = {x["name"]: x["missing"] for x in board["systems"]}
        assert missing["di/half"] == hosted.asked.sum() // 2

    assert (macro(live)["eve/live"], macro(final)["eve/live"]) == (pytest.approx(1), 0)
    assert macro(live)["bo/test_blinded"] == round(macro(final)["bo/test_blinded"], 3)
    assert live["cells"] + final["cells"] == hosted.asked.sum()
    alone = walsbench.score("entries/ada/knn.tsv", "task")
    assert macro(final)["ada/knn"] == pytest.approx(alone.macro[0])

    def named_on(page):
        tested = np.flatnonzero(hosted.part == "test")
        codes = (hosted.languages[at].code for at in tested)
        return {code for code in codes if f"{code}<" in page or f'{code}"' in page}

    assert not live["breakdowns"] and not named_on(live_page)
    assert named_on(final_page) and not named_on(final_page) & hosted.live
