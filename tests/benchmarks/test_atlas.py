"""The atlas of a whole database: its size, and its times against `import pandas`."""

import statistics
import sys

import pytest
from playwright.sync_api import sync_playwright

import walsbench
from benchmarks.targets import at_most
from reports.browsing import CHROMIUM
from reports.making import program

PANDAS_SECONDS = 0.6
"""The targets are for a machine that imports pandas in this time."""
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
OPENED = f"""async () => {{
    while (!document.querySelector("#dots path")) await {PAINTED};
    await {PAINTED};
    return performance.now() / 1000;
}}"""
CLICKED = f"""async (target) => {{
    const start = performance.now();
    target.click();
    await {PAINTED};
    return (performance.now() - start) / 1000;
}}"""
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


@pytest.mark.parametrize("database", ["wals", "grambank"])
def test_five_megabytes_a_second_to_open_and_a_tenth_for_a_click(database, data, tmp_path, measure):
    path = tmp_path / "atlas.html"
    walsbench.impute(database).save(path)
    openings, clicks = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=CHROMIUM)
        for _ in range(5):
            page = browser.new_page(offline=True, viewport={"width": 1400, "height": 900})
            page.goto(path.as_uri())
            openings.append(page.evaluate(OPENED))
            clicks.append([page.locator(x).first.evaluate(CLICKED) for x in CLICKS])
            page.close()
    peer, _ = measure([sys.executable, "-c", "import pandas"], rounds=5)
    opening = statistics.median(openings)
    click, slowest = max(
        zip(map(statistics.median, zip(*clicks, strict=True)), CLICKS, strict=True)
    )
    print(f"{path.stat().st_size:,} bytes, opens in {opening:.2f} s, peer {peer:.2f} s")
    print(f"the slowest click is on {slowest}: {click:.3f} s")
    at_most(path.stat().st_size, 5e6)
    at_most(opening / peer, 1 / PANDAS_SECONDS)
    at_most(click / peer, 0.1 / PANDAS_SECONDS)
