"""A real browser, and the pages that several test files read."""

import json
import re
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import walsbench
from reports.browsing import CHROMIUM
from reports.making import program, submit
from walsbench.tasks.demo import simulate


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
        page.on("request", lambda x: re.split("[?#]", x.url)[0] == address or events.append(x.url))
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


class Explaining(walsbench.System):
    """Answers as `knn` does. Its evidence names the cell."""

    name = "explaining"

    def predict(self, task, context):
        def explain(row, column):
            return [f"{task.languages[row].code} and {task.features[column].name}"]

        return replace(walsbench.load_system("knn").predict(task, context), explain=explain)


@pytest.fixture(scope="module")
def atlas(tmp_path_factory):
    """A simulated survey: its atlas's `path`, how it was `filled`, and its `cells` with places."""
    world, folder = simulate(120, 8, 0.7), tmp_path_factory.mktemp("atlas")
    languages = world.language_table()[["name", "genus", "family", "latitude", "longitude"]]
    values = {
        f"F{at}": [f"v{n}" if n > 0 else None for n in x] for at, x in enumerate(world.known.T)
    }
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CACHE_HOME", "XDG_STATE_HOME"):
            patch.setenv(name, str(folder))
        patch.setattr("walsbench.imputing.atlas.page.land_path", str)  # which would be downloaded
        table = pd.concat([languages.reset_index(), pd.DataFrame(values)], axis=1)
        filled = walsbench.impute(table, Explaining(), everywhere=True)
        filled.save(folder / "atlas.html")
    cells = filled.cells.merge(languages, left_on="Language_ID", right_index=True)
    return SimpleNamespace(
        path=folder / "atlas.html", filled=filled, cells=cells, system=Explaining()
    )
