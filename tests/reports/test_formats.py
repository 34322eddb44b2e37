import csv
import io
import json
import os
import re
import subprocess
from html import unescape
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.cells import cell_len

import walsbench
from reports.making import HOSTILE, program, submit, submit_many
from support import ANSWERS, write
from walsbench.reports.render import render
from walsbench.toolkit import Column, Table

TEXT = st.text(st.sampled_from(list("ab 语_|\\*`[]()<>&#$~!-=:\n\x1b")), max_size=120)


@pytest.fixture(autouse=True)
def narrow(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


@pytest.fixture
def hostile(demo):
    return {x: submit(f"{at}.tsv", demo, 0.9 - at / 5, at) for at, x in enumerate(HOSTILE)}


def markdown_cells(text):
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    cells = re.findall(r"<td[^>]*>(.*?)</td>", page)
    return [unescape(x) for x in cells if "<" not in x]


@given(TEXT, TEXT)
def test_any_text_fits_the_terminal_and_none_is_lost(name, note):
    table = Table("Title", [Column("name"), Column("n")], [{"name": name, "n": 123456}], [note])
    text = render(table)
    assert max(map(cell_len, text.splitlines())) <= 80
    kept = re.sub(r"[\s─]|123,456", "", text)
    assert kept == "Titlenamen" + re.sub(r"[\s\x1b]", "", name + note)


@given(TEXT)
def test_any_text_stays_one_markdown_cell(name):
    text = render(Table("Title", [Column("a"), Column("b")], [{"a": name, "b": "x"}]), "markdown")
    assert markdown_cells(text) == [" ".join(name.replace("\x1b", " ").split()), "x"]


def test_twenty_systems_fit_80_columns_and_the_ranking_comes_last(real_task, tmp_path):
    text = walsbench.report(submit_many(tmp_path / "s", real_task, 20), real_task, by="feature")
    lines = text.splitlines()
    assert max(map(len, lines)) <= 80
    assert re.match(r" 1  system1\d +0\.7\d\d ", lines[4])
    assert sum(x.startswith("Order_of_Subject_and_Verb ") for x in lines) == 3  # 7 systems across
    assert "thin evidence" in text
    assert "with wins by feature" in "".join(lines[-30:])
    assert lines[-1].startswith("walsbench:")


def test_names_stay_text_in_markdown_and_json(hostile, demo):
    assert set(HOSTILE) <= set(markdown_cells(walsbench.report(hostile, demo, "markdown")))
    systems = json.loads(walsbench.report(hostile, demo, "json"))["systems"]
    assert [row["name"] for row in systems] == HOSTILE


def test_csv_is_one_rectangle_that_a_spreadsheet_runs_nothing_of(hostile, demo):
    walsbench.report({**hostile, "lost": "absent.tsv"}, demo, by="feature", out="board.csv")
    text = Path("board.csv").read_text("utf-8")
    assert text.startswith("\ufefffeature,name,")
    rows = list(csv.DictReader(io.StringIO(text[1:]), strict=True))
    assert len(rows) == 4 * demo.asked.any(axis=0).sum() + 1
    assert rows[1]["name"] == "'=|Hoan"
    assert "absent.tsv" in rows[-1]["error"]
    assert all(x["signature"] and x["task"] == demo.caption and None not in x for x in rows)


def compiled(latex):
    write("board.tex", latex)
    write(
        "paper.tex",
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{board}\end{document}",
    )
    command = [program("pdflatex"), "-halt-on-error", "-no-shell-escape", "-draftmode", "paper"]
    environment = os.environ | {"TEXMFVAR": str(Path("texmf").resolve())}
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        errors="replace",
        stdin=subprocess.DEVNULL,
        env=environment,
        timeout=120,
    )
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


def test_latex_bolds_the_best_marks_significance_and_compiles(hostile, demo):
    latex = walsbench.report(hostile, demo, "latex", by="feature")
    best, second = re.findall(r"^[12] & .*", latex, re.M)[:2]
    assert (r"\textbf" in best, r"\dagger" in best) == (True, False)
    assert (r"\textbf" in second, r"\dagger" in second) == (False, True)
    assert r"=\textbar{}Hoan" in second
    compiled(latex + walsbench.report(hostile, demo, "latex", baseline=HOSTILE[2]))


def test_latex_takes_a_caption_and_a_label_and_keeps_the_names(cli, demo):
    names = ["frequency", "ufal_probabilistic", "crosslingference_unconstrained", "knn", "stacked"]
    for at, name in enumerate(names):
        submit(f"s/{name}.tsv", demo, 0.9 - at / 10, at)
    call = ("leaderboard", "s", "--task", "demo", "--by", "group", "--format", "latex")
    latex = cli(*call, "--caption", "50% of R&D.", "--label", "tab:groups").stdout
    table = next(x for x in latex.split("\n\n") if r"\label{tab:groups}" in x)
    assert r"\caption{50\% of R\&D.}" in table and "other &" in table
    headings = "".join(x for x in latex.splitlines() if x.startswith("group &"))
    assert all(name in re.sub(r"\\", "", headings) for name in names)
    assert "multiply defined" not in compiled(latex) + compiled(latex)
    assert "A label has only" in cli(*call, "--label", r"a}\x", status=2).stderr


def test_latex_takes_any_character_and_any_number_of_rows():
    rows = [{"name": chr(code) * 2} for code in (*range(0x250), *range(0x2000, 0x2030), 0x1F600)]
    assert "too large" not in compiled(render(Table("[%]", [Column("name")], rows * 3), "latex"))


@pytest.mark.parametrize(
    ("out", "start"),
    [
        ("r.txt", "tiny: "),
        ("r.md", "### "),
        ("r.tex", "% "),
        ("r.csv", "\ufeffrank"),
        ("r.json", "{"),
        ("new/r.HTML", "<!DOCTYPE"),
    ],
)
def test_out_picks_the_format_and_every_report_is_signed(cli, tiny, out, start):
    write("a.tsv", ANSWERS)
    for _ in range(2):  # an earlier report is replaced
        assert cli("leaderboard", "a.tsv", "--task", tiny, "--out", out).stdout == f"{out}\n"
    text = Path(out).read_text("utf-8")
    assert text.startswith(start)
    assert f"walsbench:{walsbench.__version__}" in text


def test_an_unknown_extension_is_refused(cli, tiny):
    call = ("leaderboard", write("a.tsv", ANSWERS), "--task", tiny, "--out", "r.docx")
    assert ".html" in cli(*call, status=2).stderr
    assert ".json" in cli(*call, "--format", "json", status=2).stderr
    assert not Path("r.docx").exists()


@pytest.mark.parametrize(
    "out", ["s/a.csv", "s/a.json", "s/../s/a.csv", "s/empty.txt", "link.csv", "tiny/test_gold.csv"]
)
def test_out_never_replaces_an_input(cli, tiny, out):
    submit("s/a.csv", walsbench.load_task(tiny), 1, track="constrained")
    write("s/empty.txt", "\n")
    Path("link.csv").symlink_to("s/a.csv")
    before = Path(out).read_bytes()
    result = cli("leaderboard", "s", "--task", tiny, "--out", out, "--force", status=2)
    assert "an input, which is never overwritten" in result.stderr
    assert Path(out).read_bytes() == before
