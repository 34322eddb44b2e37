"""Figures for papers."""

import io
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

import walsbench
from reports.making import HOSTILE, submit, submit_many
from support import ANSWERS, call, write


def test_the_ranking_is_one_column_wide_and_has_the_boards_figures(cli, demo, tmp_path):
    folder = submit_many(tmp_path / "s", demo, 3)
    cli("leaderboard", folder, "--task", "demo", "--out", "ranking.pdf")
    pdf = PdfReader("ranking.pdf")
    (sheet,) = pdf.pages
    assert float(sheet.mediabox.width) / 72 == pytest.approx(3.03)
    assert pdf.metadata.title.startswith("walsbench:")
    for system in walsbench.leaderboard(folder, demo).itertuples():
        assert system.name in sheet.extract_text() and f"{system.macro:.3f}" in sheet.extract_text()
    first = Path("ranking.pdf").read_bytes()
    cli("leaderboard", folder, "--task", "demo", "--out", "ranking.pdf")
    assert Path("ranking.pdf").read_bytes() == first


@pytest.mark.parametrize("by", [None, "group"])
def test_a_figure_is_grey_and_nothing_is_cut_off(demo, by):
    names = ["a_very_long_name_" * 5, *(f"system {at}" for at in range(8))]
    files = {name: submit(f"{at}.tsv", demo, 0.9 - at / 20, at) for at, name in enumerate(names)}
    walsbench.report(files, demo, by=by, out="figure.png")
    pixels = np.asarray(Image.open(io.BytesIO(Path("figure.png").read_bytes())).convert("RGB"))
    assert (pixels == pixels[..., :1]).all() and pixels.min() == 0
    assert pixels[[0, -1]].min() == pixels[:, [0, -1]].min() == 255


def test_names_stay_text_and_a_long_breakdown_says_what_it_leaves_out(demo, caplog):
    files = {
        name: submit(f"{at}.tsv", demo, 0.7, at) for at, name in enumerate(["$\\x$", *HOSTILE])
    }
    svg = walsbench.report(files, demo, "svg", by="feature")
    assert "<script" not in svg and "$\\x$" in svg
    assert "with the most cells" in svg
    assert "lacks some letters" in caplog.text


def test_matplotlib_is_loaded_for_a_figure_alone(tiny):
    arguments = ("leaderboard", write("a.tsv", ANSWERS), "--task", tiny, "--out", "r.html")
    imports = call(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}, check=True).stderr
    assert "jinja2" in imports and "matplotlib" not in imports
