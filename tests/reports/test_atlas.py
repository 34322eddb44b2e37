"""The atlas in a real browser, against the table that the same filling gives."""

import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import walsbench
from reports.browsing import PHONE, SCRIPT, dots, link_of, on_screen, shown
from reports.making import HOSTILE

VIEWS = ("feature", "language", "compare", "cross", "family")


@pytest.fixture
def browse(visit):
    def opened(path, query="", **options):
        page = visit(path, query, **options)
        page.wait_for_selector("#subject bdi")
        return page

    return opened


def counts(page):
    """The legend: by value, a count for each kind of cell."""
    rows = (row.split("\t") for row in shown(page, "#side tbody tr"))
    return {name.strip(): [int(x) for x in figures] for name, *figures in rows}


def expected(cells):
    table = pd.crosstab(cells["Value"].astype(object), cells["Status"].astype(object))
    table = table.reindex(columns=["observed", "predicted"], fill_value=0)
    return {value: list(row) for value, row in table.iterrows()}


def present(counted):
    return {value: figures for value, figures in counted.items() if any(figures)}


def test_a_feature_is_counted_and_mapped_through_every_filter(browse, atlas):
    cells = atlas.cells.query("Parameter_ID == 'F3'")
    page = browse(atlas.path, "?feature=F3")
    assert present(counts(page)) == expected(cells)
    assert len(dots(page, ".solid")) == (cells["Status"] == "observed").sum()
    assert len(dots(page, ".hollow")) == (cells["Status"] == "predicted").sum() > 0
    accuracy = atlas.filled.features.set_index("Parameter_ID").at["F3", "Accuracy"]
    assert f"Expect {accuracy:.0%} " in page.inner_text(".accuracy")

    least = round(cells["Probability"].median(), 2)
    page.fill("#least", f"{least:g}")
    assert present(counts(page)) == expected(cells[~(cells["Probability"] < least)])
    page.check("#observed")
    family = cells["family"].mode()[0]
    page.select_option("#family", family)
    own = cells.query("Status == 'observed' and family == @family")
    assert present(counts(page)) == expected(own)
    page.locator("#side").get_by_role("button", name=own["Value"].iloc[0]).click()
    assert len(dots(page)) == (own["Value"] == own["Value"].iloc[0]).sum()

    view = page.inner_text("main")
    assert browse(atlas.path, link_of(page)).inner_text("main") == view
    for _ in range(4):
        page.go_back()
    assert present(counts(page)) == expected(cells)


def test_a_tap_names_a_language_and_leads_to_its_profile(browse, atlas):
    language = atlas.filled.source.task.languages[0]
    page = browse(atlas.path, "?region=atlantic", **PHONE)
    page.touchscreen.tap(*on_screen(page, language.longitude, language.latitude))
    page.locator("#tip").get_by_role("link", name=language.name, exact=True).tap()
    assert page.inner_text("#subject") == language.name

    cells = atlas.cells.query("Language_ID == @language.code")
    gaps = atlas.filled.uncertain.query("Language_ID == @language.code").set_index("Parameter_ID")
    for cell in cells.itertuples():
        text = page.inner_text(f"#cell-{cell.Parameter_ID} summary")
        assert cell.Value in text and ("guessed" in text) == (cell.Status == "predicted")
        if cell.Status == "predicted":
            gap = gaps.loc[cell.Parameter_ID]
            figures = [float(x) for x in re.findall(r"p = ([\d.]+)", text)]
            wanted = [cell.Probability, gap["Runner_Up_Probability"]]
            assert figures == pytest.approx(wanted, abs=0.00501)
            assert f"Runner-up: {gap['Runner_Up']}" in text

    feature = gaps.index[0]
    page.locator(f"#cell-{feature} summary small").last.tap()
    assert page.inner_text(".evidence li") == f"{language.code} and {feature}"
    observed = atlas.cells.query("Parameter_ID == @feature and Status == 'observed'")
    north, east = np.radians(observed[["latitude", "longitude"]].to_numpy(float)).T
    y, x = np.radians([language.latitude, language.longitude])
    cosines = np.sin(y) * np.sin(north) + np.cos(y) * np.cos(north) * np.cos(east - x)
    relative, *_, neighbour, _, _, _ = shown(page, ".grounds a")
    assert neighbour == observed["Language_Name"].iloc[cosines.argmax()]
    assert relative in set(observed.query("genus == @language.genus")["Language_Name"])


def test_languages_side_by_side_have_their_differences_first(browse, atlas):
    chosen = atlas.filled.source.task.languages[:100:50]
    page = browse(atlas.path, "?view=compare")
    for language in chosen:
        page.fill("#find-language", language.code)
        page.keyboard.press("Enter")
    values = atlas.cells.pivot(index="Parameter_ID", columns="Language_ID", values="Value")
    a, b = (values[x.code].astype(object) for x in chosen)
    different, listed = set(values.index[a != b]), shown(page, ".beside th[scope=row]")
    assert 0 < len(different) < len(listed) == len(values)
    assert set(listed[: len(different)]) == different
    assert "“nobody”" in shown(browse(atlas.path, "?view=compare&languages=nobody"), "#gone")[0]


def test_crossed_features_keep_guesses_apart_on_the_page_and_in_the_download(browse, atlas):
    page = browse(atlas.path, "?view=cross&feature=F1&second=F2&third=F3")
    cells = atlas.cells.query("Parameter_ID in ['F1', 'F2', 'F3']")
    languages = cells.groupby("Language_ID", observed=True).agg(
        values=("Value", lambda x: " / ".join(x)), seen=("Status", lambda x: all(x == "observed"))
    )
    wanted = languages.groupby("values")["seen"].agg(lambda x: (x.sum(), (~x).sum()))
    texts = [f"{seen} +{guessed}" if guessed else f"{seen}" for seen, guessed in wanted]
    assert sorted(shown(page, ".crossed button")) == sorted(texts)
    commonest = shown(page, "#side tbody tr")[0].split("\t")
    assert commonest[1] == texts[list(wanted.index).index(commonest[0].strip())]

    page.locator(".crossed button").first.click()
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as("shown.csv")
    saved = pd.read_csv("shown.csv")
    assert len(saved) == 3 * len(dots(page)) < len(cells)
    assert len(saved.merge(cells, on=["Language_ID", "Parameter_ID", "Value", "Status"])) == len(
        saved
    )

    page.go_back()
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as("all.csv")
    read = walsbench.read_source("all.csv").task.known
    assert (read != walsbench.UNKNOWN).sum() == (cells["Status"] == "observed").sum()


def test_a_survey_gets_glottologs_tree_other_names_sources_and_licences(browse, data, cli):
    Path("survey.csv").write_text(
        'Language,Glottocode,"Order of Subject, Object and Verb",Tea\n'
        "Cymraeg,wels1247,,yes\nBreton,bret1244,SVO,\nManx,manx1243,,no\n"
        "Dutch,dutc1256,No dominant order,yes\nMāori,maor1246,VSO,no\n",
        "utf-8",
    )
    cli("impute", "survey.csv", "--with", "wals", "--system", "frequency", "--out", "atlas.html")
    page = browse("atlas.html", "?view=family&feature=Order+of+Subject,+Object+and+Verb")
    assert len(dots(page, ".ringed")) == 1 and counts(page)["VSO"][:2] == [1, 1]
    assert {"Cymraeg", "Māori"} <= set(page.locator("#labels text").all_text_contents())
    brythonic = page.locator(".tree details details details", has_text="Brythonic")
    assert sorted(brythonic.locator(".leaf a").all_inner_texts()) == ["Breton", "Cymraeg"]
    for credit in ("Dryer and Haspelmath", "Glottolog 5.1", "CC BY 4.0", "Natural Earth"):
        assert credit in page.inner_text("footer")

    page.get_by_label("Language", exact=True).check()
    for typed, name in {"maori": "Māori", "cy": "Cymraeg", "WELSH": "Cymraeg"}.items():
        page.fill("#find-language", typed)
        assert shown(page, ".found a")[0].startswith(name)
    page.keyboard.press("Enter")
    assert re.search("VSO.*looked up.*from wals", page.inner_text("#details"), re.S)


def test_strangers_text_stays_text_without_places_or_probabilities(browse):
    class Bare(walsbench.System):
        name = "bare"

        def predict(self, task, context):
            return walsbench.Prediction(
                walsbench.load_system("frequency").predict(task, context).values
            )

    names, values = [SCRIPT, *HOSTILE, "W" * 60], ["=1+1", "<img src=x>", None] * 2
    table = pd.DataFrame({"Language": names, "Family": SCRIPT, SCRIPT: values, "b": values[::-1]})
    walsbench.impute(table, Bare()).save("atlas.html")
    page = browse("atlas.html", **PHONE)
    assert set(shown(page, ".names a")) == set(names)
    assert not shown(page, "#map") and not shown(page, "#least")
    with page.expect_download() as download:
        page.click("#download")
    assert set(pd.read_csv(download.value.path())["Value"]) == {"'=1+1", "<img src=x>"}

    page.get_by_role("link", name="W" * 60).click()
    page.get_by_role("link", name="Compare it").click()
    for view in VIEWS:
        page.locator(f"[name=view][value={view}]").check()
        assert SCRIPT in page.inner_text("#details") or SCRIPT in page.inner_text("#subject")
        assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
        assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_an_empty_cell_says_why_and_a_selection_is_all_that_is_shown(browse, atlas):
    codes = list(atlas.cells.query("Status == 'predicted'")["Language_ID"].unique()[5:7])
    filled = walsbench.impute(atlas.filled.source, atlas.system, languages=codes, min_probability=1)
    filled.save("some.html")
    page = browse("some.html", f"?view=language&language={codes[1]}")
    assert "2 languages" in page.inner_text("header")
    doubted = filled.cells.query("Language_ID == @codes[1] and Status == 'too uncertain'")
    assert len(shown(page, ".profile .empty")) == len(doubted) > 0
    assert page.inner_text("#details").count("Perhaps") == len(doubted)
    feature = doubted["Parameter_ID"].iloc[0]
    page.click(f"#cell-{feature} .empty")
    assert page.inner_text(".evidence li") == f"{codes[1]} and {feature}"
    assert pickle.loads(pickle.dumps(filled)).cells.equals(filled.cells)


def test_wals_is_searched_by_its_other_names_and_by_macrolanguages(browse, data):
    languages = ["prs", "mnd", "xoo", "eng"]
    walsbench.impute("wals", "frequency", languages=languages, features="81A").save("atlas.html")
    page = browse("atlas.html", "?view=language&language=eng")
    for typed, name in {"Farsi, Western": "Persian", "zh": "Mandarin", "!xoo": "!Xóõ"}.items():
        page.fill("#find-language", typed)
        assert shown(page, ".found a")[0].startswith(name)
    page.keyboard.press("Enter")
    assert page.inner_text("#subject") == "!Xóõ"
