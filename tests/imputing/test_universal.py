"""The manual's test of a universal, run in R as it stands there."""

import os
import re
import shutil
import subprocess

import pytest

from support import ROOT, write


def test_object_and_verb_go_with_adpositions_within_families_and_areas(data, cli):
    """With fewer draws than the manual takes, for speed."""
    if not (shutil.which("Rscript") or os.environ.get("WALSBENCH_REQUIRE_DATA")):
        pytest.skip("needs Rscript")
    page = (ROOT / "docs" / "imputing.md").read_text("utf-8")
    script = re.search(r'title="universal.R"\n(.*?)```', page, re.S)[1]
    command = re.search(r"\$ walsbench (impute .* --draws .*)", page)[1]
    cli(*command.replace("--draws 20", "--draws 8").split())
    printed = subprocess.check_output(["Rscript", write("universal.R", script)], text=True)
    for row in ("observed", "pooled"):
        figures = re.compile(rf"^{row} +([\d.]+) +([\d.]+)$", re.M)
        shown, shown_error = map(float, figures.search(page).groups())
        estimate, error = map(float, figures.search(printed).groups())
        assert estimate == pytest.approx(shown, abs=shown_error)
        assert shown_error / 2 < error < shown_error * 2
