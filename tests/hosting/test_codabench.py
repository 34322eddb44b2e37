"""The bundle, held to what Codabench's unpacker and compute worker do with one."""

import gzip
import io
import json
import shlex
import shutil
import subprocess
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
import yaml
from matplotlib.image import imread

import walsbench
from support import write


@pytest.fixture
def competition(cli, hosted):
    cli("bundle", "task", "--for", "codabench", "--out", "bundle.zip")
    shutil.unpack_archive("bundle.zip", "bundle")
    return yaml.safe_load(Path("bundle/competition.yaml").read_text())


@pytest.fixture
def upload(competition, bare_python):
    """Score files in a phase, laid out as the worker lays them out under /app."""
    environment = bare_python("numpy")

    def score(files, phase=0):
        task = competition["tasks"][competition["phases"][phase]["tasks"][0]]
        app = Path("app").resolve()
        for folder in ("input", "output"):
            shutil.rmtree(app / folder, ignore_errors=True)
            (app / folder).mkdir(parents=True)
        if not (app / "program").exists():
            shutil.copytree(Path("bundle", task["scoring_program"]), app / "program")
        shutil.copytree(Path("bundle", task["reference_data"]), app / "input/ref")
        (app / "input/res").mkdir()
        for name, content in (files | {"metadata": "exitCode: 0\nelapsedTime: 0.1\n"}).items():
            write(app / "input/res" / name, content)
        command = yaml.safe_load((app / "program/metadata.yaml").read_text())["command"]
        arguments = [x.replace("/app", str(app)) for x in shlex.split(command)]
        done = subprocess.run(
            arguments, cwd=app / "program", env=environment, capture_output=True, text=True
        )
        written = {path.name: path.read_text() for path in (app / "output").iterdir()}
        public = done.stdout + done.stderr + "".join(written.values())
        assert "Traceback" not in public and str(app) not in public, public
        assert "metadata" not in public
        assert (done.returncode == 0) == ("scores.json" in written)
        return written

    return score


def example():
    return Path("bundle/starting_kit/example_submission.tsv").read_bytes()


def test_the_unpacker_finds_all_that_it_requires(competition):
    assert competition["version"] == 2 and competition["docker_image"].endswith(":py312")
    assert competition["enable_detailed_results"] and not competition.get("make_programs_available")
    assert competition["registration_auto_approve"]
    for page in (competition["terms"], *(x["file"] for x in competition["pages"])):
        text = Path("bundle", page).read_text()
        assert text.strip() and "participants.zip" not in text
    assert imread(Path("bundle", competition["image"])).size
    (board,) = competition["leaderboards"]
    assert [(x["index"], x["key"]) for x in board["columns"]] == [(0, "macro"), (1, "micro")]
    assert board["submission_rule"] == "Force_Last"

    live, final = competition["phases"]
    times = [datetime.fromisoformat(x[edge]) for x in (live, final) for edge in ("start", "end")]
    assert times == sorted(set(times)) and final["end"] == "2099-07-01 11:59:59"
    assert (live["max_submissions"], final["max_submissions"]) == (3, 1)
    assert not final.get("auto_migrate_to_this_phase")


def test_the_starting_kit_is_the_package_and_no_file_has_the_seed(cli, competition):
    cli("bundle", "task", "--for", "participants", "--out", "task/participants.zip")
    kit = Path("bundle", competition["phases"][0]["starting_kit"])
    with zipfile.ZipFile("task/participants.zip") as package:
        expected = {name: package.read(name) for name in package.namelist()}
    assert b"A team may make 3 entries" in expected["README.md"]
    assert {path.name: path.read_bytes() for path in kit.iterdir()} == expected
    assert not any("seed" in path.read_text() for path in Path("bundle").glob("*/task.toml"))


def test_each_phase_scores_as_the_organiser_does(upload):
    walsbench.run("knn", "task/participants.zip", out="theirs")
    files = {f"run/{path.name}": path.read_bytes() for path in Path("theirs").iterdir()}
    scores = [json.loads(upload(files, phase)["scores.json"]) for phase in (0, 1)]
    for theirs, live in zip(scores, (True, False), strict=True):
        ours = walsbench.leaderboard("theirs", "task", final=not live, force=True).iloc[0]
        assert theirs == {"macro": round(ours.macro, 3), "micro": round(ours.micro, 3)}
    assert scores[0] != scores[1]


def test_it_reads_a_workbook_and_a_gzipped_file(upload, hosted):
    answers = hosted.asked_cells().assign(value=hosted.gold[hosted.asked])
    answers.to_excel(workbook := io.BytesIO(), index=False)
    packed = gzip.compress(answers.to_csv(index=False).encode())
    for files in ({"a.xlsx": workbook.getvalue()}, {"a.csv.gz": packed, "README.md": "Ours."}):
        assert json.loads(upload(files)["scores.json"]) == pytest.approx({"macro": 1, "micro": 1})


def test_an_upload_that_cannot_be_scored_fails_with_the_cause(upload):
    walsbench.run("frequency", "task/participants.zip", split="dev", out="dev")
    for files, cause in [
        ({}, "no submission"),
        ({x.name: x.read_bytes() for x in Path("dev").iterdir()}, "not the whole test set"),
        ({"a.tsv": b"\xff\xfe\x00"}, "a.tsv"),
        ({"a.tsv": example(), "b.tsv": example()}, "several entries"),
    ]:
        written = upload(files)
        assert "scores.json" not in written and cause in written["detailed_results.html"]


def test_the_details_are_plain_text_and_do_not_say_who_is_live(upload, hosted):
    header, *rows = example().decode().splitlines()
    kept = [row for row in rows if row.split("\t")[0] in hosted.live]
    text = "\n".join([header, *kept]) + "|<script>alert(1)</script>=1\n"
    live, final = (upload({"a.tsv": text}, phase)["detailed_results.html"] for phase in (0, 1))
    assert "&lt;script&gt;" in live and "<script" not in live
    assert live.partition("Unanswered")[2] == final.partition("Unanswered")[2] != ""


def test_a_bundle_needs_a_live_share_and_replaces_no_file_of_the_users(cli, tiny, hosted):
    for task in (tiny, "demo"):
        refusal = cli("bundle", task, "--for", "codabench", "--out", "b.zip", status=2)
        assert "--live-share" in refusal.stderr
    cli("bundle", "task", "--for", "codabench", "--out", "b.tar.gz", status=2)
    cli("bundle", "task", "--for", "github", "--out", "task/participants.zip", "--force", status=2)
    cli("bundle", "task", "--for", "github", "--out", write("mine.zip", "mine"), status=1)
    assert Path("mine.zip").read_text() == "mine" and not Path("b.zip").exists()
