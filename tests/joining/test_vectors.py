"""`vectors`. Here `frequency` fills the gaps, and the benchmarks measure `stacked`."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import cosine_distances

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
        recorded, isos, names = uriel["data"].max(axis=2), uriel["langs"], uriel["feats"]
    assert list(features_of(everyone)) == list(names) and everyone.index.is_unique
    values = features_of(everyone).loc[isos].to_numpy()
    assert np.array_equal(values[recorded >= 0], recorded[recorded >= 0])
    assert ((values[recorded < 0] > 0) & (values[recorded < 0] < 1)).all()
    assert np.allclose(everyone.loc[isos, "observed"], (recorded >= 0).mean(axis=1), atol=1e-4)
    glottolog = pd.read_csv(data / "glottolog/languages.csv").query("Level == 'language'")
    assert set(glottolog["ID"]) <= set(everyone["glottocode"])
    assert "CC BY-SA 4.0" in everyone.attrs["licence"]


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
        ({"out": "vectors.xlsx"}, "Use .csv, .npz"),
        ({"out": "all.csv", "distances": True}, "up to 3,000 languages"),
    ],
)
def test_a_wrong_call_says_what_to_do(call, message):
    with pytest.raises(UsageError, match=message):
        walsbench.vectors(**call)


def test_the_sets_of_features_are_lang2vecs():
    sets = ("syntax", "phonology", "inventory", "syntax,phonology")
    widths = [features_of(walsbench.vectors("en", features=name)).shape[1] for name in sets]
    assert widths == [103, 28, 158, 131]


def test_distances_are_cosine_distances_of_the_vectors():
    names = ["en", "de", "ja"]
    distances = walsbench.vectors(names, features="syntax", distances=True)
    expected = cosine_distances(features_of(walsbench.vectors(names, features="syntax")))
    assert np.allclose(distances.loc[names, names], expected, atol=1e-4)
    assert distances.loc["en", "de"] < distances.loc["en", "ja"]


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
