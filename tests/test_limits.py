"""Input past a limit is refused by a process that may not take more than 1 GB."""

import os
import resource
import zipfile

import pytest

from support import HEADER, call, write


def refusal(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))

    result = call(*arguments, preexec_fn=cap, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    assert result.returncode == 1 and "Traceback" not in result.stderr
    return result.stderr


@pytest.mark.parametrize("file", ["a.tsv", "tiny/train.csv"])
def test_a_huge_file(tiny, file):
    os.truncate(write(file, ""), 4 * 2**30)
    assert f"{file}: too large" in refusal("score", "a.tsv", "--task", tiny)


def test_a_zip_that_unpacks_to_too_much(tiny):
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.tsv", bytes(65 * 2**20))
    assert "a.tsv: too large" in refusal("score", "a.zip", "--task", tiny)


@pytest.mark.parametrize(
    ("languages", "features", "unit"),
    [(50_001, 1, "languages"), (1, 5_001, "features"), (4_500, 4_500, "cells")],
)
def test_too_large_a_table(tiny, languages, features, unit):
    rows = [f"l{n}\tL\t0\t0\tG\tF\tC\tF0=1" for n in range(languages)]
    rows[0] += "".join(f"|F{n}=1" for n in range(features))
    write(tiny / "train.csv", HEADER + "\n".join(rows))
    assert f"0 {unit}" in refusal("run", "frequency", "--task", tiny)


def test_too_large_a_demo():
    assert "50,000 languages" in refusal("run", "frequency", "--task", "demo:99999999")


@pytest.mark.parametrize(
    ("cell", "cause"), [("Tone=2", "far more cells than the task has"), ("F{}=1", "0 spellings")]
)
def test_a_submission_with_too_many_cells(tiny, cell, cause):
    rows = ("|".join(map(cell.format, range(at, at + 10_000))) for at in range(0, 2**20, 10_000))
    write("a.tsv", "".join(f"yyy\tWhy\tF2\t{row}\n" for row in rows))
    assert cause in refusal("score", "a.tsv", "--task", tiny)


@pytest.mark.parametrize(("character", "unit"), [("\n", "lines"), (",", "characters in a line")])
def test_too_many_lines_or_too_long_a_line(tiny, character, unit):
    write("a.tsv", character * 11_000_000)
    assert f"0 {unit}" in refusal("score", "a.tsv", "--task", tiny)
