"""A real browser, and the pages that several test files read."""

import json
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import walsbench
from reports.making import program, submit

CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
]


@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Open a page. The test fails if it asks for anything more, logs anything or shows a dialog."""
    events, contexts = [], []

    def opened(path, query="", **options):
        contexts.append(browser.new_context(offline=True, **options))
        page, address = contexts[-1].new_page(), Path(path).resolve().as_uri()
        page.set_default_timeout(20_000)
        page.on("request", lambda x: x.url.partition("?")[0] == address or events.append(x.url))
        page.on("dialog", lambda x: (events.append(x.message), x.dismiss()))
        for event in ("console", "pageerror"):
            page.on(event, lambda x: events.append(str(x)))
        page.goto(address + query)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not events


@pytest.fixture(scope="module")
def made(demo, tmp_path_factory):
    """The page of four systems, and their leaderboard by feature.

    `even` is as right everywhere, and leads by micro. `patchy` is right in the held-out genera
    alone, and leads by macro. `frequency` has probabilities.
    """
    folder = tmp_path_factory.mktemp("page")
    held_out = np.array(demo.groups)[:, None] != "other"
    cells = demo.asked.sum(axis=1, keepdims=True)
    submit(folder / "even.tsv", demo, 0.75, 0, track="constrained")
    submit(folder / "patchy.tsv", demo, np.where(held_out & (cells < 20), 1, 0.45), 1)
    submit(folder / "text.tsv", demo, 0.74, 2, track="unconstrained", resources=["a corpus"])
    walsbench.run("frequency", demo, folder)
    board = json.loads(walsbench.report(folder, demo, "json", "feature"))
    path = tmp_path_factory.mktemp("out") / "report.html"
    path.write_text(walsbench.report(folder, demo, "html"), "utf-8")
    return path, board


@pytest.fixture(scope="module")
def crowded(real_task, tmp_path_factory):
    """The page of 40 systems on the real task, some with long or right-to-left names."""
    folder = tmp_path_factory.mktemp("crowded")
    names = [f"team{at}" for at in range(40)]
    names[::5] = (f"university_of_far_away_transformer_large_ensemble_v{at}" for at in range(8))
    names[39] = "\N{RIGHT-TO-LEFT OVERRIDE}leader \N{HEBREW LETTER ALEF}"
    files = {
        name: submit(folder / f"{at}.tsv", real_task, 0.4 + at / 80, at)
        for at, name in enumerate(names)
    }
    (folder / "page.html").write_text(walsbench.report(files, real_task, "html"), "utf-8")
    return folder / "page.html"
