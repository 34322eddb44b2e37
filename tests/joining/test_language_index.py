"""The index of languages, and the Glottocodes of a user's table."""

import pandas as pd
import pytest

import walsbench
from support import write
from walsbench import UsageError
from walsbench.joining.join import join
from walsbench.toolkit import closest_iso_code, language_index


@pytest.fixture(scope="module")
def index(data):
    return language_index()


@pytest.fixture(scope="module")
def glottolog(data):
    return pd.read_csv(data / "glottolog/languages.csv", keep_default_na=False)


def test_every_code_of_glottolog_gives_its_language(index, glottolog):
    for x in glottolog.query("Level != 'family'").itertuples():
        for code in filter(None, (x.ID, x.ISO639P3code)):
            assert index.lookup(code) == [x.ID]
            assert x.ID in index.lookup(code.upper()) and code in index.codes(x.ID)


def test_every_name_of_glottolog_gives_its_language_or_a_refusal_that_lists_it(index, glottolog):
    refused = 0
    languages = glottolog.query("Level == 'language'")
    for x in languages.itertuples():
        assert x.ID in index.lookup(x.Name.upper()) or x.Name.upper().lower() != x.Name.lower()
        try:
            assert index.code(x.Name) == x.ID
        except UsageError as error:
            refused += 1
            assert x.ID in str(error)
    assert refused < 0.03 * len(languages)


def test_every_code_of_iso_639_is_known(index):
    import iso639

    for x in iso639.ALL_LANGUAGES:
        assert bool(index.lookup(x.part3)) == (x.scope != "S")
        for alias in filter(None, (x.part1, x.part2b)):
            assert index.lookup(alias) == index.lookup(x.part3)


MEANT = {
    "chi": "zho", "may": "msa", "rum": "ron", "mao": "mri", "gre": "ell", "alb": "sqi",
    "Mon": "mnw", "Ga": "gaa", "Ho": "hoc", "Fur": "fvr", "mon": "mon", "ga": "gle", "Eng": "eng",
    "eng_Latn": "eng", "zho_Hant": "zho", "pt-BR": "por", "iw": "heb", "ger": "deu", "DE": "deu",
    "prs_Arab": "prs", "tl-PH": "tgl", "apc_Arab_nort3139": "apc", "zh-yue": "yue",
    "zh-cmn-Hans": "cmn", "zh-min-nan": "nan", "sgn-US": "ase", "en_XX": "eng",
    "Punjabi": "pan", "Greek": "ell", "Cantonese": "yue", "Swahili": "swh", "Malay": "msa",
    "Norwegian Bokmal": "nob", " north  SAAMI ": "sme", "Serbo Croatian": "hbs",
}  # fmt: skip


def test_a_text_gives_the_obvious_language(index):
    assert {text: index.find(text).iso for text in MEANT} == MEANT
    assert index.find("mol").name == "Moldavian"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ainu", r"(?s)ainu1251.*ainu1240"),
        ("MON", r"(?s)monn1252.*Mongolian"),
        ("eml", r"(?s)Emiliano.*Romagnol"),
        ("Goidelic", r"(?s)not the name of one language.*Irish.*Manx"),
        ("Frnch", "Did you mean 'French'"),
        ("Engelskaspraket", r"Unknown language 'Engelskaspraket'\.$"),
        ("Mon-Khmer", "Unknown language"),
        ("ga-dan", "Unknown language"),
        ("stan1299x", r"Unknown language 'stan1299x'\.$"),
        ("Tod", "In lower case it is the code of Toma"),
        ("Chang", r"(?s)several.*Chang Naga"),
        ("und", "Unknown language"),
        ("", "Unknown language"),
    ],
)
def test_a_doubtful_text_is_refused(index, text, message):
    with pytest.raises(UsageError, match=message):
        index.find(text)


def test_a_language_has_all_its_names_and_codes(index):
    assert set(index.codes("stan1295")) == {"stan1295", "deu", "ger", "de"}
    assert {"Spanish", "Castilian"} <= set(index.names("stan1288"))


def test_offline_the_index_has_iso_639(monkeypatch):
    monkeypatch.delenv("WALSBENCH_DATA", raising=False)
    assert language_index(optional=True).find("cy-GB").name == "Welsh"
    assert closest_iso_code("chi", ["yue", "cmn"]) == "cmn"
    assert closest_iso_code("mo", ["ron"]) == "ron" and closest_iso_code("yue", ["cmn"]) is None
    table = write("t.csv", "Language,Order\nWelsh,VSO\nBasque,SOV\n")
    assert join(walsbench.read_source(table), languages=["eu"]).selected.tolist() == [False, True]


def test_any_iso_code_or_tag_in_a_table_places_its_language(data):
    table = write("t.csv", "Language,ISO,Order\nA,ger,SVO\nB,pt-BR,SVO\nC,zho,SOV\n")
    languages = join(walsbench.read_source(table)).source.task.languages
    assert [x.lineage[-1] for x in languages] == ["stan1295", "port1283", "mand1415"]


TABLE = """Language,Glottocode,Family,Latitude,Longitude,Order
A,stan1293,Indo-European,52,0,SVO
B,stan1295,Germanic,50,10,SOV
C,yoru1245,Niger-Congo,8,4,SVO
D,bamb1269,Niger-Congo,12,-8,SOV
E,aust1314,Indo-European,-33,151,SVO
"""


@pytest.mark.parametrize(
    ("row", "warning"),
    [
        ("F,wels1247,Indo-European,52,-4", None),
        ("F,wels1249,Indo-European,52,-4", "Glottolog has no 'wels1249'"),
        ("F,basq1248,Indo-European,,", "basq1248 is Basque, which is an isolate and not Indo"),
        ("F,finn1318,Turkic,,", "finn1318 is Finnish, which is Uralic and not Turkic"),
        ("F,beng1280,Indo-European,52,-4", "beng1280 is Bengali, which is spoken 8,"),
    ],
)
def test_a_doubtful_glottocode_gets_a_warning_that_names_its_row(data, caplog, row, warning):
    join(walsbench.read_source(write("t.csv", f"{TABLE}{row},VSO\n")))
    assert len(caplog.messages) == bool(warning)
    assert not warning or f"t.csv:7: check the Glottocode of F: {warning}" in caplog.text
