"""The manual's examples, run as a reader would, page by page in an empty folder."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import walsbench
from support import ROOT, write

BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.M | re.S)


SHELLS = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}
PAGES = {
    page.stem: BLOCK.findall(page.read_text("utf-8")) for page in sorted(ROOT.glob("docs/*.md"))
}


def lines_lacking(shown, printed):
    """Spacing does not count, and `...` or `…` stands for any text."""
    rest, lacking = " ".join(printed.split()), []
    for line in filter(None, (" ".join(x.split()) for x in shown.splitlines())):
        pattern = ".*?".join(re.escape(x.strip()) for x in re.split(r"\.\.\.|…", line))
        if found := re.search(pattern, rest):
            rest = rest[found.end() :]
        else:
            lacking.append(line)
    return lacking


@pytest.mark.parametrize(
    "page", [name for name, blocks in PAGES.items() if any(x[0] in SHELLS for x in blocks)]
)
def test_the_examples_run(page, data):
    """A block with a title is a file to save, and a `console` block is too slow to run here.

    A `text` block after an example shows lines of its output, in their order.
    """
    if any(language == "perl" for language, _, _ in PAGES[page]) and not shutil.which("perl"):
        pytest.skip("needs perl")
    site = str(Path("site").resolve())
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "COLUMNS": "100",
        "PYTHONPATH": site,
        "PIP_TARGET": site,
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this as "isolation: off"
    }
    printed = None
    for language, title, text in PAGES[page]:
        if language == "text" and not title and printed is not None:
            assert not lines_lacking(text, printed), printed
        printed = None
        if title:
            write(title, text)
        if title or language not in SHELLS:
            continue
        result = subprocess.run(
            [*SHELLS[language], text],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert result.returncode == 0, text + result.stdout
        printed = result.stdout


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda x: x.name
)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", x).replace(" ", "-") for x in headings]


def readme_row(name):
    lines = (ROOT / "README.md").read_text("utf-8").replace("*", "").splitlines()
    return next(x for x in lines if re.match(rf"\| \[?`{re.escape(name)}`", x))


def test_the_readme_has_the_scores_of_the_committed_submissions(real_task):
    """A system that draws random numbers is quoted by its mean over the committed seeds."""
    once, seeds = (
        walsbench.leaderboard(ROOT / "submissions" / folder, real_task).set_index("name")
        for folder in ("sigtyp2020", "sigtyp2020-seeds")
    )
    assert set(once.index) == {"aligned", "frequency", "knn", "ngram", "nuig", "stacked", "text"}
    assert set(seeds["runs"]) == {5}
    for name in once.index.union(seeds.index):
        x = (seeds if name in seeds.index else once).loc[name]
        figures = f"{x.macro:.3f} | {x.macro_low:.3f}–{x.macro_high:.3f} | {x.micro:.3f}"
        row = readme_row(name.replace("-", " --set " if "=" in name else " --preset ", 1))
        assert f"| {x.track} | {figures.replace('0.', '.')} |" in row
