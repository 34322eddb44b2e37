"""The named sources, and Glottolog as the register of languages."""

import time

import numpy as np
import pandas as pd
import pytest

import walsbench
from walsbench import UNKNOWN, UsageError
from walsbench.datasets.glottolog import read_glottolog
from walsbench.joining.join import join
from walsbench.sources.uriel import uriel_gaps


def table(**columns):
    count = len(next(iter(columns.values())))
    return walsbench.read_source(pd.DataFrame({**columns, "Kind": (["a", "b"] * count)[:count]}))


def meant(source, name):
    joined = join(source, languages=[name])
    return [joined.source.task.languages[at] for at in np.flatnonzero(joined.selected)]


@pytest.fixture(scope="module")
def wals(data):
    return walsbench.read_source("wals")


@pytest.mark.parametrize(
    ("name", "shape", "cells"),
    [("grambank", (2467, 195), 362_025), ("uriel", (7970, 289), 380_500)],
)
def test_a_named_source_has_all_its_cells(data, name, shape, cells):
    source = walsbench.read_source(name)
    assert (source.task.known.shape, (source.task.known != UNKNOWN).sum()) == (shape, cells)
    assert name in source.datasets


def test_a_macrolanguage_stands_where_its_languages_do(data):
    languages = {x.code: x for x in walsbench.read_source("uriel").task.languages}
    assert (languages["zho"].name, languages["zho"].family) == ("Chinese", "Sino-Tibetan")
    assert languages["ara"].family == "Afro-Asiatic"  # though a creole is among its languages
    assert languages["zho"].glottocode == ""


def test_uriels_gaps_are_real_gaps_with_grambanks_answers(data):
    task = uriel_gaps()
    assert task.asked.sum() == 11_004 and (task.known[task.asked] == UNKNOWN).all()
    row = [x.glottocode for x in task.languages].index("abad1241")  # noun before numeral
    answers = dict(zip((x.id for x in task.features), task.gold[row], strict=True))
    assert (answers["S_NUMERAL_BEFORE_NOUN"], answers["S_NUMERAL_AFTER_NOUN"]) == (0, 1)


def test_the_tree_agrees_with_glottologs_table_and_with_a_newick_parser(data):
    from commonnexus import Nexus

    glottolog = read_glottolog()
    for x in glottolog.languoids.values():
        if x.family_id not in ("", "book1242", "uncl1493", "unat1236") and not x.language_id:
            assert glottolog.lineage(x.id)[0] == x.family_id
    lines = (data / "glottolog/classification.nex").read_text().splitlines()
    uralic = next(line for line in lines if "tree ural1272" in line)
    for node in Nexus(f"#NEXUS\nBEGIN TREES;{uralic}END;").TREES.TREE.newick.walk():
        above = (node.ancestor.name,) if node.ancestor else ()
        assert glottolog.lineage(node.name)[-2:] == (*above, node.name)


@pytest.mark.parametrize(
    "columns",
    [
        {"Glottocode": ["wels1247", "basq1248"]},
        {"ISO": ["cym", "eus"]},
        {"ID": ["wels1247", "basq1248"]},
    ],
)
def test_a_standard_code_brings_what_the_source_lacks(data, columns):
    source = join(table(**columns)).source
    welsh, basque = source.task.languages
    assert (welsh.family, welsh.latitude, welsh.macroarea) == ("Indo-European", 52, "Eurasia")
    assert (welsh.lineage[0], welsh.lineage[-1]) == ("indo1319", "wels1247")
    assert (basque.family, basque.lineage) == ("", ("basq1248",))
    assert "2 with a lineage, 1 with a family, 2 with coordinates" in source.notes[-1]
    assert "glottolog" in source.datasets


def test_what_the_source_says_stays_and_names_the_family(data):
    source = table(
        Glottocode=["zulu1248", "yoru1245"],
        Family=["Niger-Congo", None],
        Latitude=[1, None],
        Longitude=[2, None],
    )
    zulu, yoruba = join(source).source.task.languages
    assert (zulu.latitude, zulu.family, yoruba.family) == (1, "Niger-Congo", "Niger-Congo")


def test_a_sources_own_code_is_never_taken_for_an_iso_code(data, wals, caplog):
    assert [x.lineage for x in join(table(ID=["nan", "eng"])).source.task.languages] == [(), ()]
    assert [x.name for x in meant(wals, "nan")] == ["Nandi"]
    assert "not of Min (Southern)" in caplog.text


def test_a_table_works_offline_at_once(monkeypatch):
    monkeypatch.delenv("WALSBENCH_DATA", raising=False)
    monkeypatch.setattr(time, "sleep", lambda seconds: pytest.fail("it waited to try again"))
    source = table(Glottocode=["wels1247", "basq1248"], Name=["Welsh", "Basque"])
    joined = join(source, languages=["Welsh"])
    assert joined.selected.tolist() == [True, False] and "glottolog" not in joined.source.datasets
    assert "Glottolog could not be downloaded" in joined.source.notes[-1]
    with pytest.raises(UsageError, match="Glottolog, which may have it, cannot be downloaded"):
        join(source, languages=["Manx"])


@pytest.mark.parametrize("name", ["Japanese", "jpn", "ja", "nucl1643", " JAPANESE "])
def test_a_language_of_the_source_is_found_by_any_of_its_names(wals, name):
    assert [x.code for x in meant(wals, name)] == ["jpn"]


@pytest.mark.parametrize("name", ["Gronings", "gron1242"])
def test_a_language_that_the_source_lacks_joins_its_relatives(wals, name):
    joined = join(wals, languages=[name])
    (added,) = meant(wals, name)
    assert (added.glottocode, added.genus, added.family) == (
        "gron1242",
        "Germanic",
        "Indo-European",
    )
    assert joined.question.asked[-1].all()
    assert joined.database.languages == join(wals).database.languages  # so the cached model serves


@pytest.mark.parametrize(
    ("name", "meaning"),
    [("rum-RO", "Romanian"), ("sw", "Swahili"), ("iw", "Hebrew (Modern)"), ("Ho", "Ho")],
)
def test_the_index_finds_a_row_of_the_source(wals, name, meaning):
    assert meaning in [x.name for x in meant(wals, name)]


def test_a_relative_of_creoles_is_no_creole(wals):
    (scots,) = meant(wals, "Scots")
    assert (scots.genus, scots.family) == ("Germanic", "Indo-European")


def test_a_code_finds_the_row_that_has_only_the_name(data):
    assert [x.code for x in meant(table(Name=["Welsh", "Basque"]), "cym")] == ["Welsh"]


def test_a_dialect_hangs_under_its_language(wals):
    (dialect,) = meant(wals, "Kaibu")
    assert dialect.lineage == ("fasu1242", "kaib1243") and not np.isnan(dialect.latitude)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Koro", r"(?s)several.*koro1316.*Sino-Tibetan.*koro1306.*a dialect of"),
        ("zh", "mand1415  Mandarin Chinese"),
        ("Arabic", "egyp1253"),
        ("Welch", "Did you mean 'Welsh'"),
    ],
)
def test_a_doubtful_name_lists_the_candidates(wals, name, message):
    with pytest.raises(UsageError, match=message):
        meant(wals, name)
