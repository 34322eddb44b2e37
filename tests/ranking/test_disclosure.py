"""What a published leaderboard gives away: no gold, no local path and no secret."""

import json
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from html import unescape
from pathlib import Path

import numpy as np
import pytest

import walsbench
from reports.making import board, submit
from support import write
from walsbench.files.sigtyp_tasks import submission_text
from walsbench.tasks.folder import task_files
from walsbench.tasks.hosted import HostedTask, Rules

FORMATS = ["table", "markdown", "latex", "csv", "json", "html", "svg"]


@pytest.fixture
def folder(demo):
    """The demo as an organiser's task, whose gold is secret."""
    for name, text in task_files(demo).items():
        write(Path("task", name), text)
    return "task"


def test_the_page_does_not_show_where_a_baseline_is_right(folder):
    """The attack: rerun a baseline, and copy its answers wherever the page shows 100%."""
    walsbench.run("frequency", folder, "entries/organisers")
    answers = walsbench.score("entries", folder, by="cell")

    def copied(**options):
        page = walsbench.report("entries", folder, "html", **options)
        rows = [re.split("<.*?>", row) for row in re.findall("<tr.*?</tr>", page, re.S)]
        perfect = [texts for texts in rows if [x for x in texts if x.strip()][-1:] == ["100"]]
        labels = {unescape(text) for texts in perfect for text in texts}
        return answers[answers["feature"].str.replace("_", " ").isin(labels)], page

    stolen, _ = copied(final=True)
    assert len(stolen) and stolen["correct"].all()
    stolen, page = copied()
    assert not len(stolen) and "only the ranking" in page and "--final" not in page
    asked = {*answers["feature"], *(x.name for x in walsbench.load_task(folder).languages)}
    assert not [x for x in asked if f">{x.replace('_', ' ')}<" in page or f'"{x}"' in page]


@pytest.mark.parametrize("format", FORMATS)
def test_no_format_is_broken_down_until_the_task_is_over(cli, folder, demo, format):
    submit("entries/ann/run.tsv", demo, 0.7)
    call = ("leaderboard", "entries", "--task", folder, "--format", format)
    during, genus = cli(*call, "--by", "genus"), demo.controlled[0]
    assert during.stdout == cli(*call).stdout and genus not in during.stdout
    assert "--final" in during.stderr
    assert genus in cli(*call, "--by", "genus", "--final").stdout


def test_public_gold_keeps_the_whole_page(cli, folder, demo):
    submit("dev/a.tsv", walsbench.load_task(folder, "dev"), 0.7, track="constrained")
    submit("named/a.tsv", demo, 0.7)
    for path, task in (("dev", folder), ("named", "demo")):
        result = board(cli, path, "--task", task, "--by", "language")
        assert result["withheld"] is None and result["breakdowns"]["language"]


@pytest.fixture
def live(demo):
    codes = demo.asked_cells()["language"].unique()[::3]
    return HostedTask.of(demo, live=frozenset(codes))


@pytest.mark.parametrize("format", FORMATS)
def test_the_live_board_tells_nothing_of_the_other_languages(live, format):
    def published(rest):
        answers = np.where(live.scored, rest, live.gold)
        write("entries/ann/run.tsv", submission_text(live, answers))
        return re.sub(r"\d{4}-\d\d-\d\d.\d\d:\d\d", "", walsbench.report("entries", live, format))

    first = np.array([min(x.labels) for x in live.features])
    assert published(live.gold) == published(first)
    assert walsbench.score("entries", live)["cells"][0] == live.scored.sum() < live.asked.sum()


def test_the_final_board_waits_for_the_deadline(live):
    submit("sent/ann/run.tsv", live, 0.7)

    def stage(days_left, **options):
        task = replace(live, rules=Rules(deadline=datetime.now(UTC) + timedelta(days_left)))
        return json.loads(walsbench.report("sent", task, "json", **options))["stage"]

    assert [stage(1), stage(-1), stage(1, live=True)] == ["live"] * 3
    assert [stage(-1, final=True), stage(1, final=True, force=True)] == ["final"] * 2
    with pytest.raises(walsbench.UsageError, match="is open until"):
        stage(1, final=True)
    with pytest.raises(walsbench.UsageError, match="drop --live or --final"):
        stage(-1, live=True, final=True)


def test_a_live_board_has_a_date(live):
    submit("entries/ann/run.tsv", live, 0.7)
    date = json.loads(walsbench.report("entries", live, "json"))["date"]
    assert datetime.now(UTC) - datetime.fromisoformat(date) < timedelta(minutes=2)
    assert "This board is from 20" in walsbench.report("entries", live)


@pytest.mark.parametrize("format", ["csv", "json"])
def test_a_secret_board_is_rounded(live, format):
    for seed, name in enumerate(("ann/a", "ann/b", "bob/a")):
        submit(f"entries/{name}.tsv", live, 0.7, seed)
    task = replace(live, rules=Rules(counts="last"))
    secret, final = (
        walsbench.report("entries", task, format, baseline="bob/a", final=x) for x in (False, True)
    )
    assert re.search(r"\.\d{4}", final) and not re.search(r"\.\d{4}", secret)
    assert walsbench.leaderboard("entries", task)["correct"].isna().all()


def test_the_reason_of_a_failure_quotes_no_answer(cli, folder, demo):
    code, feature = demo.asked_cells().iloc[-1]
    header, cell = "language,feature,value", f"{code},{feature}"
    write("entries/ann/twice.csv", f"{header}\n{cell},7771\n{cell},7772\n")
    write("entries/ann/odds.csv", f"{header},probability\n{cell},1,it's 7773\n")
    write("entries/ann/it's.tsv", f"{code}\tA\tB\t{feature}=1|{feature} 7774\n")
    write("entries/ann/shifted.csv", header + "".join(f"\n777{n},{feature},1" for n in range(5, 9)))
    result = cli("leaderboard", "entries", "--task", folder, "--format", "json", status=1)
    reasons = [x["error"] for x in json.loads(result.stdout)["failed"]]
    assert len(reasons) == 4 and "777" not in "".join(reasons)
    assert set(re.findall("777(.)", result.stderr)) >= set("12345")
    assert reasons[0].startswith("ann/it's.tsv:1") and "two answers for" in reasons[-1]


def test_unanswered_cells_do_not_tell_which_languages_are_live(live):
    answers = np.where(live.scored, walsbench.UNKNOWN, live.gold)
    write("entries/ann/run.tsv", submission_text(live, answers))
    counts = [walsbench.leaderboard("entries", live, final=x)["missing"][0] for x in (True, False)]
    assert counts == [live.scored.sum()] * 2


def test_an_entry_over_the_limit_gets_no_score_until_the_end(live):
    for name in ("a", "b"):
        submit(f"entries/ann/{name}.tsv", live, 0.7)
    task = replace(live, rules=Rules(limit=1))
    assert walsbench.leaderboard("entries", task, live=True)["macro"].isna().tolist() == [0, 1]
    assert walsbench.leaderboard("entries", task, final=True)["macro"].notna().all()


@pytest.mark.parametrize("format", FORMATS)
def test_no_local_path_and_no_secret_is_published(cli, demo, tmp_path, format):
    home, key = tmp_path / "My Private Folder", "sk-0123456789"
    submit(
        home / f"in/ann/llm-api_key={key}.tsv",
        demo,
        0.7,
        settings={
            "api_key": key,
            "vectors": f"{home}/v.txt",
            "other": r"C:\Users\Private\w.txt",
            "url": f"https://me:{key}x@example.org/v1",
            "model": "org/model-1.5B",
        },
        resources=[f"vectors ({home}/v.txt)", "~/Private/corpus"],
        description=f"Reads /srv/Private/data with {key}.",
        command=f"walsbench run Private/llm.py --task '{home}/task' --set api_key={key}"
        f" --set 'vectors={home}/v.txt'",
    )
    write(home / "in/bob/empty.tsv", "")
    write(home / "in/bob/README", "Hello")
    write(home / "in/bob/half.zip", "PK")
    submit(home / "in/bob/old.tsv", demo, 0.5, seconds="long")
    submit(home / "in/bob/moved.tsv", demo, 0.5, data_sha256="0")
    result = cli("leaderboard", home / "in", "--task", "demo", "--format", format, status=1)
    assert not re.search(f"Private|{tmp_path.name}|0123456789", result.stdout)
    assert key not in result.stderr
    if format == "json":
        found = json.loads(result.stdout)
        assert found["systems"][0]["settings"]["model"] == "org/model-1.5B"
        assert found["systems"][0]["command"].startswith("walsbench run llm.py --task task ")
        assert [x["error"].partition(":")[0] for x in found["failed"]] == [
            f"bob/{x}" for x in ("empty.tsv", "half.zip", "moved.tsv", "old.json")
        ]
