"""The page in a real browser."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import walsbench
from reports.making import CHROMIUM, HOSTILE, program, submit, submit_many

SCRIPT = "</script><script>alert(1)</script>"


@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Open a page. The test fails if it asks for anything more, logs anything or shows a dialog."""
    events, contexts = [], []

    def opened(path, **options):
        contexts.append(browser.new_context(offline=True, **options))
        page, address = contexts[-1].new_page(), Path(path).resolve().as_uri()
        page.set_default_timeout(20_000)
        page.on("request", lambda x: x.url == address or events.append(x.url))
        page.on("dialog", lambda x: (events.append(x.message), x.dismiss()))
        for event in ("console", "pageerror"):
            page.on(event, lambda x: events.append(str(x)))
        page.goto(address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not events


@pytest.fixture(scope="module")
def made(demo, tmp_path_factory):
    """The page of three systems, and their leaderboard by feature."""
    folder = tmp_path_factory.mktemp("page")
    submit(folder / "good.tsv", demo, 0.8, 0, track="constrained")
    submit(folder / "poor.tsv", demo, 0.4, 1)
    submit(folder / "text.tsv", demo, 0.78, 2, track="unconstrained", resources=["a corpus"])
    walsbench.report(folder, demo, out=folder / "report.html")
    return folder / "report.html", json.loads(walsbench.report(folder, demo, "json", "feature"))


def shown(page, selector):
    return page.locator(f"{selector}:visible").all_inner_texts()


def data_of(html):
    return json.loads(re.search(r'id="data">(.*?)</script>', html)[1])


def test_features_sort_by_keyboard_and_can_be_searched_and_filtered(visit, made, demo):
    page, features = visit(made[0]), made[1]["breakdowns"]["feature"]
    page.locator("#by-feature").get_by_role("button", name="poor").press("Enter")
    falling = sorted((int(100 * x["accuracy"]["poor"] + 0.5) for x in features), reverse=True)
    assert list(map(int, shown(page, "#by-feature tbody td:nth-child(5)"))) == falling
    page.keyboard.press("Space")
    assert list(map(int, shown(page, "#by-feature tbody td:nth-child(5)"))) == falling[::-1]

    page.fill("#search", "VERB order_of")
    assert shown(page, "#by-feature tbody th") == ["Order of Subject, Object and Verb"]
    page.fill("#search", "")
    page.select_option("#area", "Lexicon")
    page.check("#solid")
    lexicon = {x.name for x in demo.features if x.area == "Lexicon"}
    wanted = {x["feature"] for x in features if x["feature"] in lexicon and x["cells"] >= 10}
    assert {x.replace(" ", "_") for x in shown(page, "#by-feature tbody th")} == wanted
    assert page.inner_text("#shown") == f"{len(wanted)} of {len(features)} features"


def test_any_two_systems_go_head_to_head(visit, made):
    page, board = visit(made[0]), made[1]
    page.select_option("#first", label="poor")
    assert page.inner_text("#verdict") == "Choose two different systems."
    page.select_option("#second", label="good")
    test = board["comparisons"][0]
    assert re.fullmatch("good leads poor .* is significant.", page.inner_text("#verdict"))
    difference, _, interval, p = shown(page, "[data-metric=macro] td")
    assert (difference, p) == (f"−{test['difference']:.3f}", "<0.001")
    assert interval == f"−{test['high']:.3f} to −{test['low']:.3f}"
    features = [x["accuracy"] for x in board["breakdowns"]["feature"]]
    wins = sum(x["good"] > x["poor"] for x in features)
    assert shown(page, "[data-by=feature] h4")[1] == f"good wins {wins}"
    assert page.locator("[data-by=feature] ol").nth(1).locator("li").count() == wins
    page.select_option("#first", label="text")
    assert "cannot tell them apart" in page.inner_text("#verdict")


def test_the_charts_follow_the_chosen_system(visit, made):
    def charts(page):
        marks = "all => all.map(x => [x.getAttribute('class') || '', x.textContent])"
        return page.locator("#bars rect, #known .chosen text, #map circle").evaluate_all(marks)

    page = visit(made[0])
    good = charts(page)
    assert good == charts(visit(made[0], java_script_enabled=False))
    page.select_option("#system", label="poor")
    assert charts(page) != good
    heights = page.locator("#bars rect").evaluate_all("all => all.map(x => x.getBBox().height)")
    accuracy = sorted(x["accuracy"]["poor"] for x in made[1]["breakdowns"]["feature"])[::-1]
    assert np.corrcoef(heights, accuracy)[0, 1] > 0.999
    whole = page.get_attribute("#map", "viewBox")
    page.select_option("#zoom", index=1)
    assert page.get_attribute("#map", "viewBox") != whole


def test_it_reads_without_javascript(visit, made):
    page, systems = visit(made[0], java_script_enabled=False), made[1]["systems"]
    assert shown(page, "#ranking td.score")[0] == f"{systems[0]['macro']:.3f}"
    page.get_by_label("Macro", exact=True).press("ArrowRight")
    assert shown(page, "#ranking td.score")[0] == f"{systems[0]['micro']:.3f}"
    assert len(shown(page, "#by-feature tbody tr")) == made[1]["features"]
    assert not shown(page, "select")
    assert "(simulated data)" in page.inner_text("h1")
    for fact in ("A guess.", "luck=0.78", "a corpus", "1.5 s", "walsbench run text"):
        assert fact in page.inner_text("#system-3")


def test_it_fits_a_phone_and_follows_dark_mode(visit, data):
    walsbench.report(data / "submissions", baseline="ufal_neural", out="real.html")
    page = visit("real.html", viewport={"width": 360, "height": 740}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 50
    assert "not rescored" in page.inner_text("#macro .published")
    assert "Phonology" in page.inner_text("#area")


def test_strangers_text_stays_text(visit, demo):
    languages = tuple(replace(x, name=SCRIPT, macroarea=SCRIPT) for x in demo.languages)
    features = tuple(replace(x, name=f"<img src=x>{x.name}", area='"><b>') for x in demo.features)
    task = replace(demo, languages=languages, features=features, title=SCRIPT)
    record = {"description": SCRIPT, "command": SCRIPT, "settings": {SCRIPT: SCRIPT}}
    names = [SCRIPT, *HOSTILE]
    files = {x: submit(f"{at}.tsv", task, 1 - at / 5, at, **record) for at, x in enumerate(names)}
    walsbench.report({**files, "<i>lost": "absent.tsv"}, task, out="hostile.html")
    page = visit("hostile.html")
    assert shown(page, "#macro .name a") == names
    assert page.inner_text("#verdict").startswith(f"{SCRIPT} leads {HOSTILE[0]}")
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
    assert "<i>lost" in page.inner_text(".failed")
    page.select_option("#area", index=1)
    assert shown(page, "#by-feature tbody th")[0].startswith("<img src=x>")


def test_one_system_on_a_task_without_places_or_areas(visit, demo):
    bare = replace(
        demo, controlled=(), languages=tuple(walsbench.Language(x.code) for x in demo.languages)
    )
    walsbench.report(submit("a.tsv", bare, 0.5), bare, out="bare.html")
    page = visit("bare.html")
    assert not page.locator("#map, #compare, #by-macroarea").count()
    assert "mean over languages" in page.inner_text("#ranking")


def test_the_page_holds_no_values(demo):
    """Renumbering and relabelling every value, answers included, leaves the page as it was."""
    features = tuple(
        replace(x, labels={n + 7: f"Other {n}" for n in x.labels}) for x in demo.features
    )
    known, gold = (np.where(x < 0, x, x + 7) for x in (demo.known, demo.gold))
    pages = [
        walsbench.report([submit("a.tsv", x, 0.7), submit("b.tsv", x, 0.5, 1)], x, "html")
        for x in (demo, replace(demo, features=features, known=known, gold=gold))
    ]
    assert len({re.sub(r"task:[\w-]+", "", page) for page in pages}) == 1


def test_no_languages_figure_amounts_to_a_single_mark(real_task):
    languages = data_of(walsbench.report(submit("a.tsv", real_task, 0.5), real_task, "html"))[
        "language"
    ]
    assert min(x["cells"] for x in languages if x["accuracy"]) == 3
    group = dict(zip((x.code for x in real_task.languages), real_task.groups, strict=True))
    for name in set(group.values()):  # nor does a group's figure, less those of its languages
        rest = sum(x["cells"] for x in languages if group[x["label"]] == name and not x["accuracy"])
        assert rest not in (1, 2)


def test_the_page_comes_without_the_wals_tables_and_a_table_never_asks(cli, data, monkeypatch):
    shutil.copytree(data / "sigtyp2020", "data/sigtyp2020")
    monkeypatch.setenv("WALSBENCH_DATA", "data")
    file = data / "submissions/ufal_neural.tsv"
    assert not cli("leaderboard", file).stderr
    assert "without WALS's areas" in cli("leaderboard", file, "--out", "r.html").stderr
    assert len(data_of(Path("r.html").read_text("utf-8"))["feature"]) == 178


def test_ten_systems_take_under_a_megabyte(real_task, tmp_path):
    page = walsbench.report(submit_many(tmp_path / "s", real_task, 10), real_task, "html")
    assert len(page.encode()) < 10**6
