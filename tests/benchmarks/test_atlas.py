"""The atlas of a whole database: its size, and its CPU times against `import pandas`."""

import subprocess
import sys

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import walsbench
from benchmarks.targets import at_most
from reports.browsing import CHROMIUM
from reports.making import program

PANDAS_SECONDS = 0.6
"""The targets are for a machine that imports pandas in this time."""
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
CLICKS = [
    "#observed",
    "#observed",
    "[data-zoom='2']",
    "#side .isolating",
    *(f"[name=view][value={view}]" for view in ("cross", "family")),
    ".tree summary",
    ".leaf a",
    ".profile summary",
    "#side a",
    "[name=view][value=feature]",
]


def seconds_of_a_visit(browser, path):
    """The CPU time of the page's process to open it, and then of its main thread for each click."""
    page = browser.new_page(offline=True, viewport={"width": 1400, "height": 900})
    page.goto(path.as_uri())
    page.wait_for_function("document.querySelector('#dots path')")
    page.evaluate(PAINTED)
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent(name):
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(x["value"] for x in metrics if x["name"] == name)

    seconds = [spent("ProcessTime")]
    for selector in CLICKS:
        before = spent("ThreadTime")
        page.evaluate(f"x => (document.querySelector(x).click(), {PAINTED})", selector)
        seconds.append(spent("ThreadTime") - before)
    page.close()
    return seconds


def seconds_to_import_pandas():
    code = "import time, pandas; print(time.process_time())"
    return float(subprocess.check_output([sys.executable, "-c", code]))


@pytest.mark.parametrize("database", ["wals", "grambank"])
def test_five_megabytes_a_second_to_open_and_a_tenth_for_a_click(database, data, tmp_path):
    path = tmp_path / "atlas.html"
    walsbench.impute(database).save(path)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=CHROMIUM)
        opening, *clicks = np.median([seconds_of_a_visit(browser, path) for _ in range(5)], axis=0)
    peer = np.median([seconds_to_import_pandas() for _ in range(5)])
    print(f"{path.stat().st_size:,} bytes, opens in {opening:.2f} s, peer {peer:.2f} s")
    print(dict(zip(CLICKS, np.round(clicks, 3).tolist(), strict=True)))
    at_most(path.stat().st_size, 5e6)
    at_most(opening / peer, 1 / PANDAS_SECONDS)
    at_most(max(clicks) / peer, 0.1 / PANDAS_SECONDS, today=0.3)
