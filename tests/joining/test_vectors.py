"""`vectors`. Here `frequency` fills the gaps, and the benchmarks measure `stacked`."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import walsbench
from support import write
from walsbench import InputError, UsageError
from walsbench.imputing.vectors import completion, table


@pytest.fixture(scope="module")
def cache_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def quick(data, offline, cache_folder, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache_folder))
    monkeypatch.setattr(table, "SYSTEM", "frequency")


def features_of(frame):
    return frame.drop(columns=["name", "glottocode", "observed"])


def test_every_language_has_uriels_values_and_else_probabilities(data):
    everyone = walsbench.vectors()
    with np.load(data / "uriel/features.npz") as uriel:
        recorded = pd.DataFrame(uriel["data"].max(axis=2), uriel["langs"], uriel["feats"])
    recorded = recorded.drop(["alb", "gre"])  # old codes of sqi and ell
    assert list(features_of(everyone)) == list(recorded) and everyone.index.is_unique
    values = features_of(everyone).loc[recorded.index]
    assert ((values == recorded) | (recorded < 0)).all(axis=None)
    assert values.min(axis=None) == 0 and values.max(axis=None) == 1
    borrowing = (values.isin([0, 1]) & (recorded < 0)).any(axis=1)
    assert {"npi", "arb", "zsm", "srp", "nno"} <= set(recorded.index[borrowing])
    assert borrowing.sum() < 45 and not borrowing[["dty", "arz", "ind", "yue", "eng"]].any()
    observed = values.isin([0, 1]).mean(axis=1)
    assert np.allclose(everyone.loc[recorded.index, "observed"], observed, atol=1e-4)
    assert everyone.loc["npi", "observed"] >= everyone.loc["nep", "observed"] > 0.85
    glottolog = pd.read_csv(data / "glottolog/languages.csv").query("Level == 'language'")
    assert set(glottolog["ID"]) <= set(everyone["glottocode"])
    assert "CC BY-SA 4.0" in everyone.attrs["licence"]


def test_old_codes_short_names_and_tags_give_the_language_that_was_meant():
    meant = {"chi": "zho", "may": "msa", "gre": "ell", "alb": "sqi", "mol": "ron", "Mon": "mnw"}
    meant |= {"mon": "mon", "Ho": "hoc", "zho_Hant": "zho", "pt-BR": "por", "Punjabi": "pan"}
    assert walsbench.vectors(meant).to_numpy().tolist() == (
        walsbench.vectors(meant.values()).to_numpy().tolist()
    )


def test_every_language_and_dialect_of_glottolog_has_its_own_row_or_its_languages(data):
    lects = pd.read_csv(data / "glottolog/languages.csv").query("Level != 'family'")
    found = walsbench.vectors(lects["ID"], features="phonology")["glottocode"].to_numpy()
    assert ((lects["ID"] == found) | (lects["Language_ID"] == found)).all()


def test_a_sign_language_has_no_sounds(cli):
    signed = features_of(walsbench.vectors("ase")).loc["ase"]
    assert list(signed.isna()) == [not name.startswith("S_") for name in signed.index]
    pair = ["ase", "en"]
    by_syntax = walsbench.vectors(pair, features="syntax", distances=True)
    assert np.allclose(walsbench.vectors(pair, distances=True), by_syntax, atol=1e-4)
    printed = cli("vectors", *pair, "--features", "phonology", "--distances").stdout
    assert printed.splitlines()[1:] == ["ase,0,", "en,,0"]


def test_unknown_languages_are_skipped_only_on_request_and_named(caplog):
    names = ["en", "Ainu", "xx_Yyyy", float("nan"), "de"]
    with pytest.raises(UsageError, match=r"(?s)Hokkaido.*'xx_Yyyy', nan.*--skip-unknown"):
        walsbench.vectors(names)
    assert list(walsbench.vectors(names, distances=True, skip_unknown=True)) == ["en", "de"]
    assert "'Ainu', 'xx_Yyyy', nan" in caplog.text


def test_vectors_without_a_database_owe_nothing_to_it(data, monkeypatch):
    monkeypatch.setattr("walsbench.sources.grambank.read_grambank", None)
    everyone = walsbench.vectors(without=["WALS", "grambank"])
    with np.load(data / "uriel/features.npz") as uriel:
        elsewhere = uriel["data"][uriel["langs"] == "cym"][0][:, uriel["sources"] != "WALS"]
    assert list(features_of(everyone).loc["cym"].isin([0, 1])) == list(elsewhere.max(axis=1) >= 0)
    assert "World Atlas" not in everyone.attrs["licence"]
    assert "Grambank" not in everyone.attrs["licence"]


def test_a_language_is_found_by_any_code_or_name_and_indexed_as_given():
    names = ["cy", "cym", "wels1247", "Welsh", "welsh", "Patagonian Welsh"]
    frame = walsbench.vectors(names)
    assert list(frame.index) == names and len(frame.drop_duplicates()) == 1
    found = walsbench.vectors(["zh", "Chinese", "cmn", "nan", "sw", "Swahili", "nb", "fa"])["name"]
    assert list(found[:4]) == ["Chinese", "Chinese", "Mandarin Chinese", "Min Nan Chinese"]
    assert list(found[4:]) == ["Swahili (macrolanguage)", "Swahili", "Norwegian Bokmål", "Persian"]
    assert walsbench.vectors([]).shape == (0, 292)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ({"languages": "Koro"}, "several languages"),
        ({"languages": "Welch"}, "Did you mean 'Welsh'"),
        ({"features": "syntax_knn"}, "Did you mean 'syntax'"),
        ({"languages": "Unheard", "skip_unknown": True}, "Unknown language"),
        ({"languages": "Interslavic"}, "Neither URIEL nor Glottolog"),
        ({"nearest": "Ainu"}, "several languages"),
        ({"distance": "geo"}, "Unknown distance"),
        ({"without": "uriel"}, "cannot do without 'uriel'"),
        ({"out": "vectors.xlsx"}, "Use .csv, .npz"),
        ({"out": "all.csv", "distances": True}, "up to 3,000 languages"),
    ],
)
def test_a_wrong_call_says_what_to_do(call, message):
    with pytest.raises(UsageError, match=message):
        walsbench.vectors(**call)


def test_the_sets_of_features_are_lang2vecs():
    sets = ("syntax", "phonology", "inventory", "syntax,phonology", "order", "order,syntax")
    widths = [features_of(walsbench.vectors("en", features=name)).shape[1] for name in sets]
    assert widths == [103, 28, 158, 131, 49, 103]


def test_the_default_distance_is_the_expected_share_of_features_that_differ():
    names = ["en", "de", "Kalamang"]
    distances = walsbench.vectors(names, features="syntax", distances=True)
    p, _, q = features_of(walsbench.vectors(names, features="syntax")).to_numpy()
    assert distances.loc["en", "Kalamang"] == approx(np.mean(p * (1 - q) + q * (1 - p)), abs=1e-4)
    assert distances.equals(walsbench.vectors(names, features="syntax", distance="features"))


@pytest.mark.parametrize("kind", ["features", "genetic", "geographic", "combined"])
def test_a_distance_is_symmetric_and_0_from_a_language_to_itself(kind):
    sample = walsbench.vectors().sample(600, random_state=0).index
    distances = walsbench.vectors([*sample, sample[0]], distance=kind).to_numpy()
    assert np.allclose(distances, distances.T, atol=2e-4, equal_nan=True)
    assert not distances.diagonal().any() and distances[0, -1] == 0
    assert np.nanmin(distances) == 0 and np.nanmax(distances) <= 1
    assert np.isnan(distances).any() == (kind == "geographic")


def test_genetic_and_geographic_distances_follow_glottolog():
    genetic = walsbench.vectors(["sk", "cs", "pl", "ru", "lt", "hi", "hu"], distance="genetic")
    assert genetic.loc["sk"].is_monotonic_increasing and genetic.loc["sk"].is_unique
    assert genetic.loc["sk", "hu"] == 1
    assert walsbench.vectors(["Klingon", "Quenya"], distance="genetic").iloc[0, 1] == 1
    shares = walsbench.vectors(["en", "ja"], distance="geographic")
    assert shares.loc["en", "ja"] * 20_015 == approx(9_300, abs=200)


def test_nearest_ranks_the_others_and_shows_what_is_observed(cli):
    names = ["hu", "ja", "slk", "cs", "ru"]
    ranking = walsbench.vectors(names, nearest="Slovak", distance="combined")
    assert list(ranking.index) == ["cs", "ru", "hu", "ja"]
    assert list(ranking) == ["name", "glottocode", "observed", "distance"]
    square = walsbench.vectors(names, distance="combined")
    assert np.allclose(ranking["distance"], square.loc["slk", ranking.index], atol=1e-4)
    printed = cli("vectors", "--nearest", "sk", "--distance", "genetic").stdout.splitlines()
    assert len(printed) > 9000 and printed[1].startswith("ces,Czech,")


def test_the_command_prints_and_saves_what_python_gives(cli):
    names = ["yo", "nan", "Ta'izzi-Adeni Arabic"]
    expected = walsbench.vectors(names)
    printed = cli("vectors", *names).stdout
    read = pd.read_csv(io.StringIO(printed), index_col=0, keep_default_na=False)
    pd.testing.assert_frame_equal(read, expected, check_dtype=False, atol=1e-6)
    cli("vectors", *names, "--out", "three.csv")
    cli("vectors", *names, "--out", "three.npz")
    assert Path("three.csv").read_text("utf-8-sig").splitlines() == printed.splitlines()
    assert np.array_equal(np.load("three.npz")["values"], features_of(expected))
    assert "CC BY-SA 4.0" in Path("three.npz.licence.txt").read_text()


def test_the_vectors_are_made_once_and_replace_no_file_of_the_users(monkeypatch):
    first = walsbench.vectors("en")
    monkeypatch.setattr(completion, "completed_uriel", None)
    pd.testing.assert_frame_equal(walsbench.vectors("en"), first)
    with pytest.raises(InputError, match="--force"):
        walsbench.vectors("en", out=write("mine.csv", "my notes"))
    assert Path("mine.csv").read_text() == "my notes"
