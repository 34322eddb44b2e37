"""The page in a real browser."""

import io
import re
import shutil
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader

import walsbench
from reports.browsing import PHONE, SCRIPT, boxes, dots, link_of, on_screen, shown
from reports.making import HOSTILE, submit, submit_many
from support import ANSWERS, write


def percent(share):
    return int(100 * Fraction(share).limit_denominator(10_000) + Fraction(1, 2))


def column(board, name):
    at = [system["name"] for system in board["systems"]].index(name)
    return f"#by-feature tbody [data-system='{at}']"


def test_features_sort_by_keyboard_and_can_be_searched_and_filtered(visit, made, demo):
    page, features = visit(made[0]), made[1]["breakdowns"]["feature"]
    page.locator("#by-feature").get_by_role("button", name="patchy").press("Enter")
    falling = sorted(features, key=lambda x: -x["accuracy"]["patchy"])
    assert shown(page, "#by-feature tbody th") == [x["feature"].replace("_", " ") for x in falling]
    figures = [percent(x["accuracy"]["patchy"]) for x in falling]
    assert list(map(int, shown(page, column(made[1], "patchy")))) == figures
    page.keyboard.press("Space")
    assert list(map(int, shown(page, column(made[1], "patchy")))) == figures[::-1]

    page.fill("#search", "VERB order_of")
    assert shown(page, "#by-feature tbody th") == ["Order of Subject, Object and Verb"]
    page.fill("#search", "")
    page.select_option("#area", "Lexicon")
    page.check("#solid")
    lexicon = {x.name for x in demo.features if x.area == "Lexicon"}
    wanted = {x["feature"] for x in features if x["feature"] in lexicon and x["cells"] >= 10}
    assert {x.replace(" ", "_") for x in shown(page, "#by-feature tbody th")} == wanted
    assert page.inner_text("#shown") == f"{len(wanted)} of {len(features)} features"


def test_figures_are_rounded_once_and_sorted_unrounded(visit):
    languages = tuple(walsbench.Language(f"l{at}") for at in range(400))
    features = tuple(walsbench.Feature(name, {1: "a", 2: "b"}) for name in "ABC")
    task = walsbench.Task.database("t", languages, features, np.ones((400, 3), np.int32))
    task = task.hide(np.arange(400)[:, None] < [101, 200, 399])
    right = np.arange(400)[:, None] < [51, 57, 199]  # .50495, .285 and .49875
    walsbench.report(submit("a.tsv", task, right), task, out="page.html")
    page = visit("page.html", "?by-feature=descending+system+a")
    assert shown(page, "#by-feature tbody th") == ["A", "C", "B"]
    assert shown(page, "#by-feature tbody [data-system]") == ["50", "50", "29"]


def test_everything_follows_the_metric(visit, made):
    page, board = visit(made[0]), made[1]
    for metric, order in (("macro", ["patchy", "even"]), ("micro", ["even", "patchy"])):
        page.get_by_label(metric.capitalize(), exact=True).check()
        assert shown(page, "#ranking .name a")[:2] == order
        assert shown(page, "#ranking .finding")[0].startswith(f"{order[0]} leads the constrained")
        assert re.match(
            f"{order[0]} leads {order[1]} by .* in {metric} ", page.inner_text("#verdict")
        )
        assert shown(page, "#by-feature th.system")[:2] == order
        assert shown(page, ".groups tbody th")[:2] == order
        (test, *_) = (x for x in board["comparisons"] if x["metric"] == metric)
        significant = (
            "The lead is significant" in shown(page, "#ranking .finding")[0].split("\n")[0]
        )
        assert significant == (test["p_corrected"] < 0.05)
    first = board["breakdowns"]["feature"][0]["accuracy"]
    assert shown(page, "#by-feature tbody tr:first-child [data-system]")[0] == str(
        percent(first["even"])
    )


def test_every_metric_ranks_within_tracks_and_follows_the_picker(visit, demo):
    for system in ("frequency", "knn"):
        walsbench.run(system, demo, "runs")
    submit("runs/a-sure.tsv", demo, 0.99, track="constrained")
    submit("runs/outside.tsv", demo, 1, track="unconstrained")
    walsbench.report("runs", demo, out="page.html")
    rows = walsbench.leaderboard("runs", demo).query("track == 'constrained'").set_index("name")
    page = visit("page.html")
    for label, metric in {"Log loss": "log_loss", "Brier": "brier", "ECE": "ece"}.items():
        page.get_by_label(label).check()
        scores = rows[metric].dropna().sort_values()
        assert shown(page, "#ranking .name a") == list(scores.index)
        assert shown(page, "#ranking td.score") == [f"{x:.3f}" for x in scores]
        assert shown(page, "#by-feature th.system") == [*scores.index, "a-sure", "outside"]
        assert "These give no probabilities: a-sure, outside." in page.inner_text("#ranking")
    page.get_by_label("Macro-F1").check()
    assert shown(page, "#ranking td.rank") == ["1", "2", "3", "1"]
    page.click("#picker summary")
    page.locator("#picker").get_by_label("knn").uncheck()
    assert shown(page, "#ranking .name a") == ["a-sure", "frequency", "outside"]


def test_all_who_tie_for_first_are_named_with_their_teams(visit, demo):
    for team, accuracy in {"ann": 0.9, "bob": 0.9, "cy": 0.9, "di": 0.5}.items():
        submit(f"entries/{team}.tsv", demo, accuracy)
    rows = "".join(f"{x},{x}.tsv,Model {x[0]}\n" for x in ("ann", "bob", "cy", "di"))
    entries = write("entries.csv", "team,file,name\n" + rows)
    walsbench.report("entries", demo, entries=entries, out="page.html")
    page = visit("page.html")
    names = ["Model a (ann)", "Model b (bob)", "Model c (cy)", "Model d (di)"]
    assert shown(page, "#ranking .finding")[0].startswith("{}, {} and {} share".format(*names))
    assert shown(page, "#ranking .name a") == shown(page, "#by-feature th.system") == names
    assert page.locator("#first option").all_inner_texts() == names


def test_arrow_keys_on_the_switch_do_not_scroll_and_headings_stay(visit, crowded):
    page = visit(crowded, "#breakdowns")
    before = page.evaluate("scrollY")
    page.get_by_label("Macro", exact=True).click()
    for key in ("ArrowRight", "ArrowLeft") * 2:
        page.keyboard.press(key)
    assert page.evaluate("scrollY") == pytest.approx(before, abs=30)

    page.locator("#by-family").evaluate("x => scrollBy(0, x.getBoundingClientRect().top + 200)")
    link_of(page)
    (heading,), (bar,) = boxes(page, "#by-family thead"), boxes(page, "#view")
    assert heading["top"] == pytest.approx(bar["bottom"], abs=2)


def test_a_phone_shows_ids_wraps_names_drags_the_map_and_prints_all_of_it(visit, real_task):
    names = ["W" * 60, "x" * 60]
    files = {x: submit(f"{at}.tsv", real_task, 0.9 - at / 5, at) for at, x in enumerate(names)}
    walsbench.report(files, real_task, out="page.html")
    page = visit("page.html", **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert "81A" in shown(page, "#by-feature .id")
    assert not page.inner_text("#in-view").startswith("149 of")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.inner_text("#in-view").startswith("149 of 149")
    page.evaluate("dispatchEvent(new Event('afterprint'))")

    page.get_by_label("Zoom in").click()
    (x, y), touch = on_screen(page, 60, 0), page.context.new_cdp_session(page)
    (box,) = boxes(page, "#map")
    for kind, down in (("touchStart", 150), ("touchMove", 120), ("touchMove", 90)):
        point = {"x": box["x"] + 100, "y": box["y"] + down}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    link_of(page)
    assert boxes(page, "#map") == [box]
    assert on_screen(page, 60, 0) == pytest.approx((x, y - 60), abs=5)


def test_a_phone_held_sideways_has_room_for_rows(visit, crowded):
    page = visit(crowded, viewport={"width": 740, "height": 340})
    page.locator("#features .scroll").evaluate("x => { x.scrollIntoView(); x.scrollTop = 500 }")
    link_of(page)
    (heading,), (footer,) = boxes(page, "#by-feature thead"), boxes(page, "#by-feature tfoot")
    assert min(340, footer["top"]) - heading["bottom"] > 150


def test_a_group_across_180_degrees_is_shown_alone(visit, demo):
    group = demo.controlled[0]
    languages = tuple(
        replace(x, latitude=-15, longitude=(177, -177)[at % 2]) if x.genus == group else x
        for at, x in enumerate(demo.languages)
    )
    task = replace(demo, languages=languages)
    walsbench.report(submit("a.tsv", task, 0.5), task, out="page.html")
    page = visit("page.html")
    page.select_option("#region", group)
    (west, _), (east, _) = on_screen(page, 177, -15), on_screen(page, -177, -15)
    assert 200 < east - west < 1000


def test_a_reload_and_a_link_give_the_same_view(visit, made):
    def view(page):
        return page.inner_text("main"), page.get_attribute("#ground", "transform")

    page = visit(made[0])
    usual = view(page)
    page.get_by_label("Micro", exact=True).check()
    for control, name in {"first": "text", "second": "frequency", "system": "even"}.items():
        page.select_option(f"#{control}", label=name)
    page.fill("#search", "feature")
    page.locator("#by-feature").get_by_role("button", name="text").click()
    page.click("#picker summary")
    page.locator("#picker").get_by_label("patchy").uncheck()
    assert shown(page, "#by-feature th.system") == ["even", "frequency", "text"]
    assert "patchy" not in shown(page, ".groups tbody th")
    chosen, link = view(page), "?" + page.url.partition("?")[2]
    assert chosen != usual
    page.reload()
    assert view(page) == view(visit(made[0], link)) == chosen
    assert view(visit(made[0], "?metric=x&first=gone&map=x&by-feature=x#%")) == usual


def test_any_two_systems_go_head_to_head(visit, made):
    page, board = visit(made[0]), made[1]
    page.select_option("#second", label="even")
    page.select_option("#first", label="even")
    assert page.inner_text("#verdict") == "Choose two different systems."
    page.select_option("#first", label="frequency")
    test = next(x for x in board["comparisons"] if (x["a"], x["b"]) == ("even", "frequency"))
    assert re.fullmatch("even leads frequency .* is significant.", page.inner_text("#verdict"))
    difference, _, interval, p = shown(page, "[data-metric=macro] td")
    assert (difference, p) == (f"−{test['difference']:.3f}", "<0.001")
    assert interval == f"−{test['high']:.3f} to −{test['low']:.3f}"

    features = board["breakdowns"]["feature"]
    gaps = np.array([x["accuracy"]["frequency"] - x["accuracy"]["even"] for x in features])
    cells = np.array([x["cells"] for x in features])

    def figures(at):
        texts = shown(page, f"#duel-feature td:nth-child({at})")
        return [float(x.replace("−", "-")) for x in texts]

    assert f"even wins {(gaps < 0).sum()}." in page.inner_text("[data-by=feature] .note")
    assert figures(2) == sorted((gaps * cells)[gaps != 0].round())
    page.locator("#duel-feature").get_by_role("button", name="Difference").click()
    assert figures(3) == pytest.approx(sorted(100 * gaps[gaps != 0])[::-1], abs=0.051)
    page.check("#duel-solid")
    assert min(figures(6)) >= 10 and len(figures(6)) == ((gaps != 0) & (cells >= 10)).sum()
    page.select_option("#first", label="text")
    assert "cannot tell them apart" in page.inner_text("#verdict")


def test_the_charts_follow_the_chosen_system(visit, made):
    def charts(page):
        marks = "all => all.map(x => [x.getAttribute('class') || '', x.textContent])"
        return page.locator("#bars rect, .chosen text, .subject").evaluate_all(marks)

    page = visit(made[0])
    first = charts(page)
    assert first == charts(visit(made[0], java_script_enabled=False))
    assert shown(page, "#uncalibrated")
    colours = page.inner_html("#dots")
    page.select_option("#system", label="frequency")
    assert page.inner_html("#dots") != colours
    assert set(shown(page, ".subject")) == {"frequency"}
    heights = page.locator("#bars rect").evaluate_all("all => all.map(x => x.getBBox().height)")
    accuracy = sorted(x["accuracy"]["frequency"] for x in made[1]["breakdowns"]["feature"])[::-1]
    assert np.corrcoef(heights, accuracy)[0, 1] > 0.999
    counts = page.locator("#calibration .chosen text").all_text_contents()
    assert sum(map(int, counts)) == made[1]["cells"]
    assert not shown(page, "#uncalibrated")


def test_every_dot_is_at_its_place_and_thin_evidence_is_hollow(visit, crowded, real_task):
    page = visit(crowded)
    inside = "(land, [x, y]) => land.isPointInFill(new DOMPoint(10 * x, -10 * y))"
    assert page.locator("#land").evaluate(inside, [20, 10])
    assert not page.locator("#land").evaluate(inside, [-30, 30])
    cells = real_task.asked.sum(axis=1)
    for kind, chosen in ((".hollow", (cells > 0) & (cells < 10)), (".solid", cells >= 10)):
        places = np.array([on_screen(page, x, y) for y, x in real_task.coordinates[chosen][::5]])
        drawn = dots(page, kind)
        assert len(drawn) == chosen.sum()
        assert np.linalg.norm(places[:, None] - drawn, axis=2).min(axis=1).max() < 0.5

    language = real_task.languages[cells.argmax()]
    place = on_screen(page, language.longitude, language.latitude)
    page.mouse.move(*place)
    assert re.search(rf"{language.name}: \d+% of {cells.max()} cells", page.inner_text("#tip"))
    page.mouse.dblclick(*place)
    assert on_screen(page, language.longitude, language.latitude) == pytest.approx(place, abs=2)
    page.keyboard.press("ArrowRight")
    assert on_screen(page, language.longitude, language.latitude)[0] < place[0] - 100
    moved = page.get_attribute("#ground", "transform")
    assert visit(crowded, link_of(page)).get_attribute("#ground", "transform") == moved


def test_forty_systems_stay_readable_and_features_are_found_by_number(visit, crowded):
    page = visit(crowded)
    assert "Sino-Tibetan" in shown(page, "#by-family tbody th")
    (frame,) = boxes(page, "#features .scroll")
    assert sum(x["right"] <= frame["right"] for x in boxes(page, "#by-feature th.system")) >= 14
    assert len(set(shown(page, "#by-feature th.system"))) == 40
    assert shown(page, "#features .onward")
    assert "\N{RIGHT-TO-LEFT OVERRIDE}" not in page.inner_text("main")

    headings = page.locator("#by-feature th.system button")
    headings.last.focus()
    for _ in range(25):
        page.keyboard.press("Shift+Tab")
    (focused,), (sticky,) = (
        boxes(page, "th:has(:focus)"),
        boxes(page, "#by-feature [data-key=name]"),
    )
    assert focused["left"] >= sticky["right"] - 1

    page.fill("#search", "81a")
    assert shown(page, "#by-feature tbody th") == ["Order of Subject, Object and Verb"]
    page.fill("#search", "1A")
    assert shown(page, "#by-feature tbody th") == ["Consonant Inventories"]


def test_a_printed_page_has_its_headings_and_every_column(visit, crowded):
    page = visit(crowded)
    page.select_option("#system", label="team7")
    page.fill("#search", "order")
    before = page.inner_text("main")
    sheets = PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    texts = [re.sub(r"\s", "", sheet.extract_text()) for sheet in sheets]
    tables = [text for text in texts if "WordOrder" in text and "Cells" in text]
    assert all("FeatureNo.TopicCells" in text for text in texts if text.count("WordOrder") > 3)
    assert all(f"team{at}" in "".join(tables) for at in range(39) if at % 5)
    assert "".join(texts).count("81AWordOrder") == 3  # 40 systems take three tables
    assert re.search(r"Search.*order.*\d+of178features", "".join(texts))
    assert "frombesttoworst:team7" in "".join(texts)
    assert page.inner_text("main") == before

    page.set_viewport_size({"width": 703, "height": 1000})  # A4 within its margins
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert max(x["right"] for x in boxes(page, "table")) <= 703.5
    positions = "all => all.map(x => getComputedStyle(x).position)"
    assert set(page.locator("tfoot, thead, .sticky").evaluate_all(positions)) == {"static"}


def test_it_reads_without_javascript(visit, made):
    page, systems = visit(made[0], java_script_enabled=False), made[1]["systems"]
    assert shown(page, "#ranking td.score")[0] == f"{systems[0]['macro']:.3f}"
    page.get_by_label("Macro", exact=True).press("ArrowRight")
    assert shown(page, "#ranking td.score")[0] == f"{systems[1]['micro']:.3f}"
    assert len(shown(page, "#by-feature tbody tr")) == made[1]["features"]
    assert not shown(page, "select")
    assert "(simulated data)" in page.inner_text("h1")
    for fact in ("A guess.", "luck=0.74", "a corpus", "1.5 s", "walsbench run text"):
        assert fact in page.inner_text("#system-text")


def test_it_fits_a_phone_and_follows_dark_mode(visit, data):
    walsbench.report(data / "submissions", baseline="ufal_neural", out="real.html")
    page = visit("real.html", color_scheme="dark", **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 50
    assert "not rescored" in page.inner_text("#macro .published")
    assert "Phonology" in page.inner_text("#area")
    assert boxes(page, "#map")[0]["height"] > 240
    for labels in ("#macro .axis span", "#known .band"):
        assert all(a["right"] + 2 < b["left"] for a, b in pairwise(boxes(page, labels)))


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
    assert "<i>lost" in page.inner_text("#unranked")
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


def test_secret_gold_and_an_empty_board_give_a_ranking_alone(visit, cli, tiny):
    Path("entries").mkdir()
    cli("leaderboard", "entries", "--task", tiny, "--out", "empty.html")
    assert "No entry is ranked" in visit("empty.html").inner_text("#ranking")
    for team in ("a", "b"):
        write(f"entries/{team}/run.tsv", ANSWERS.partition("zzz")[0] if team == "b" else ANSWERS)
    cli("leaderboard", "entries", "--task", tiny, "--out", "live.html")
    page = visit("live.html")
    assert page.locator("section").evaluate_all("x => x.map(y => y.id)") == ["ranking", "systems"]
    assert "only the ranking" in page.inner_text("#withheld")
    assert "--" not in page.inner_text("#ranking")
    assert shown(page, ".tag.warning") == ["3 unanswered"]


def test_folds_get_a_page_with_areas(cli, data):
    cli("run", "frequency", "--folds", 2)
    cli("leaderboard", "submissions/sigtyp2020-folds", "--out", "folds.html")
    assert "Eurasia" in Path("folds.html").read_text("utf-8")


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


def test_the_page_comes_without_other_datasets_and_a_table_never_asks(cli, data, monkeypatch):
    shutil.copytree(data / "sigtyp2020", "data/sigtyp2020")
    monkeypatch.setenv("WALSBENCH_DATA", "data")
    file = data / "submissions/ufal_neural.tsv"
    assert not cli("leaderboard", file).stderr
    warnings = cli("leaderboard", file, "--out", "r.html").stderr
    assert "without WALS's areas" in warnings and "a grid in place of land" in warnings
    page = Path("r.html").read_text("utf-8")
    assert 'id="graticule"' in page and page.count("<rect ") == 178


def test_ten_systems_take_under_a_megabyte(real_task, tmp_path):
    page = walsbench.report(submit_many(tmp_path / "s", real_task, 10), real_task, "html")
    assert len(page.encode()) < 10**6
